# Cross-validation: which polynomial in horsepower predicts fuel economy best?

library(boot)

# One split into a training set and a test set.
set.seed(5)
n <- nrow(mtcars)
train <- sample(n, 22)
fit <- lm(mpg ~ hp, data = mtcars, subset = train)
holdout <- mean((mtcars$mpg - predict(fit, mtcars))[-train]^2)
cat("Hold-out error:", holdout, "\n")

# Five folds by hand.
K <- 5
folds <- sample(rep(1:K, length.out = n))
errors <- matrix(NA, K, 3)
for (degree in 1:3) {
  for (k in 1:K) {
    fit <- lm(mpg ~ poly(hp, degree), data = mtcars[folds != k, ])
    test <- mtcars[folds == k, ]
    errors[k, degree] <- mean((test$mpg - predict(fit, newdata = test))^2)
  }
}
cat("Five folds:", colMeans(errors), "\n")
best <- which.min(colMeans(errors))
cat("Best degree:", best, "\n")

# cv.glm leaves out one car at a time, unless it is given K.
for (degree in 1:3) {
  fit <- glm(mpg ~ poly(hp, degree), data = mtcars)
  one_out <- cv.glm(mtcars, fit)$delta[1]
  eight_folds <- cv.glm(mtcars, fit, K = 8)$delta[1]
  cat("Degree", degree, "leave one out:", one_out, "eight folds:", eight_folds, "\n")
}

# For a classifier, count the mistakes.
gearbox <- glm(am ~ wt, family = binomial, data = mtcars)
mistakes <- function(y, p) mean(abs(y - p) > 0.5)
rate <- cv.glm(mtcars, gearbox, mistakes, K = 4)$delta
cat("Misclassified:", rate, "\n")
