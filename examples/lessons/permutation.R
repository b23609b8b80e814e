# A permutation test: does orange juice make guinea pigs' teeth grow more than ascorbic acid?

len <- ToothGrowth$len
supp <- ToothGrowth$supp
print(tapply(len, supp, mean))

mean_gap <- function(labels) mean(len[labels == "OJ"]) - mean(len[labels == "VC"])
observed <- mean_gap(supp)
cat("Observed difference:", observed, "\n")

# If the supplement does not matter, any shuffle of the labels is as likely as the real one.
set.seed(2024)
B <- 1999
shuffled <- replicate(B, mean_gap(sample(supp)))
p_value <- (1 + sum(abs(shuffled) >= abs(observed))) / (B + 1)
print(quantile(shuffled, c(0.025, 0.975)))
cat("Permutation p-value:", p_value, "\n")

# The doses differ a lot, so shuffling within each dose gives a sharper test.
within_dose <- numeric(B)
for (b in 1:B) {
  labels <- supp
  for (dose in unique(ToothGrowth$dose)) {
    rows <- which(ToothGrowth$dose == dose)
    labels[rows] <- sample(supp[rows])
  }
  within_dose[b] <- mean_gap(labels)
}
p_within <- (1 + sum(abs(within_dose) >= abs(observed))) / (B + 1)
cat("Within doses:", p_within, "\n")

print(t.test(len ~ supp, data = ToothGrowth))
