# Logistic regression by maximum likelihood, with optim and then with glm.

set.seed(11)
n <- 200
X <- cbind(1, matrix(rnorm(2 * n), ncol = 2))
y <- rbinom(n, 1, plogis(X %*% c(-0.5, 1, 2)))

minus_loglik <- function(beta, X, y) -sum(dbinom(y, 1, plogis(X %*% beta), log = TRUE))
gradient <- function(beta, X, y) -t(X) %*% (y - plogis(X %*% beta))

fit <- optim(c(b0 = 0, b1 = 0, b2 = 0), minus_loglik, gradient, X = X, y = y,
             method = "BFGS", hessian = TRUE)
print(fit$counts)
cat("Log-likelihood:", -fit$value, "\n")

# The inverse of the observed information estimates the covariance.
se <- sqrt(diag(solve(fit$hessian)))
z <- fit$par / se
wald <- cbind(estimate = fit$par, se = se, z = z)
print(round(wald, 4))

# A likelihood-ratio test of b1 = 0.
smaller <- optim(c(0, 0), minus_loglik, gradient, X = X[, -2], y = y, method = "BFGS")
ratio <- 2 * (smaller$value - fit$value)
p_value <- pchisq(ratio, df = 1, lower.tail = FALSE)
cat("Likelihood ratio:", ratio, "p-value:", p_value, "\n")

d <- data.frame(y = y, x1 = X[, 2], x2 = X[, 3])
print(coef(glm(y ~ x1 + x2, family = binomial, data = d)))
