# The wild bootstrap: stopping distances vary more at high speeds.

library(sandwich)
library(lmtest)

fit <- lm(dist ~ speed, data = cars)
print(coeftest(fit, vcov = vcovHC(fit, type = "HC3")))

# Each residual stays with its own car, and gets a random sign.
n <- nrow(cars)
e <- resid(fit) / sqrt(1 - hatvalues(fit))
set.seed(99)
coefs <- t(replicate(499, {
  y_star <- fitted(fit) + e * sample(c(-1, 1), n, replace = TRUE)
  coef(lm(y_star ~ speed, data = cars))
}))
se <- apply(coefs, 2, sd)
print(se)
limits <- apply(coefs, 2, quantile, probs = c(0.025, 0.975))
print(round(limits, 3))

# To test for a curve, simulate from the straight line, here with Mammen's weights.
robust_t <- function(d) {
  curved <- lm(dist ~ speed + I(speed^2), data = d)
  coef(curved)[3] / sqrt(vcovHC(curved, type = "HC1")[3, 3])
}
golden <- (1 + sqrt(5)) / 2
t_star <- numeric(499)
for (b in seq_along(t_star)) {
  v <- sample(c(1 - golden, golden), n, replace = TRUE, prob = c(golden, golden - 1) / sqrt(5))
  d <- cars
  d$dist <- fitted(fit) + e * v
  t_star[b] <- robust_t(d)
}
p_value <- mean(abs(t_star) >= abs(robust_t(cars)))
cat("t:", robust_t(cars), "p-value:", p_value, "\n")
