# The block bootstrap: one year's catch of lynx resembles the last, so resample runs of years.

library(boot)

y <- log10(lynx)
n <- length(y)
cat("Order chosen by AIC:", ar(y)$order, "\n")

mean_and_lag1 <- function(x) c(mean(x), acf(x, lag.max = 1, plot = FALSE)$acf[2])

# Moving blocks by hand. Blocks of one year are the ordinary bootstrap.
moving_blocks <- function(x, l) {
  starts <- sample(1:(n - l + 1), ceiling(n / l), replace = TRUE)
  x[as.vector(outer(0:(l - 1), starts, "+"))][1:n]
}
set.seed(1821)
for (l in c(1, 5, 20)) {
  draws <- replicate(300, mean_and_lag1(moving_blocks(y, l)))
  cat("Length", l, "se of the mean:", sd(draws[1, ]), "mean lag 1:", mean(draws[2, ]), "\n")
}

# The same with tsboot, and then with blocks of random length.
fixed <- tsboot(y, mean_and_lag1, R = 499, l = 20, sim = "fixed")
print(fixed)
stationary <- tsboot(y, mean_and_lag1, R = 499, l = 20, sim = "geom")
print(boot.ci(stationary, index = 2, type = c("basic", "perc")))
