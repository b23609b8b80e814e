set.seed(3)
tips <- data.frame(bill = round(rlnorm(60, 3, .4), 2), size = sample(1:5, 60, TRUE), day = sample(c("Thu","Fri","Sat"), 60, TRUE))
tips$tip <- round(0.15 * tips$bill + rnorm(60, 0, .5), 2)
tips$rate <- tips$tip / tips$bill
sat <- subset(tips, day == "Sat" & size >= 2)
nrow(sat)
aggregate(rate ~ day, tips, mean)
B <- 200
out <- rep(0, B)
for (b in 1:B) {
  s <- sat[sample(nrow(sat), replace = TRUE), ]
  out[b] <- sum(s$tip) / sum(s$bill)
}
cat("ratio se:", sd(out), "\n")
folds <- sample(rep(1:5, length.out = 60))
mse <- c()
for (k in 1:5) {
  f <- lm(tip ~ bill, tips[folds != k, ])
  mse <- c(mse, mean((tips$tip[folds == k] - predict(f, tips[folds == k, ]))^2))
}
mean(mse)
z <- scale(tips$bill)
range(z)
