# A stratified bootstrap: do the last two series of measurements of gravity agree?

library(boot)

last_two <- subset(gravity, as.numeric(series) >= 7)
last_two$series <- droplevels(last_two$series)
cat("Sizes:", table(last_two$series), "\n")

# The difference of the means, and its variance for the studentized interval.
mean_gap <- function(d, i) {
  groups <- split(d$g[i], d$series[i])
  means <- sapply(groups, mean)
  variances <- sapply(groups, function(g) var(g) / length(g))
  c(means[[2]] - means[[1]], sum(variances))
}

# With strata, every resample keeps the size of each series.
set.seed(7)
b <- boot(last_two, mean_gap, R = 999, strata = last_two$series)
print(b)

ci <- boot.ci(b, conf = c(0.90, 0.95), type = c("norm", "stud", "perc", "bca"))
print(ci)
width <- ci$bca[2, 5] - ci$bca[2, 4]
cat("Width of the 95% BCa interval:", width, "\n")

z <- (b$t[, 1] - b$t0[1]) / sqrt(b$t[, 2])
p_value <- mean(abs(z) >= abs(b$t0[1]) / sqrt(b$t0[2]))
cat("Bootstrap-t p-value:", p_value, "\n")
