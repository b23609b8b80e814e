"""Cross-validation: which polynomial in horsepower predicts fuel economy best?"""

import numpy as np

import pyboot as pb

mtcars = pb.data("mtcars")

# One split into a training set and a test set.
pb.set_seed(5)
n = len(mtcars)
train = pb.sample(range(n), 22)
fit = pb.lm("mpg ~ hp", data=mtcars, subset=train)
holdout = pb.mean(np.delete(mtcars["mpg"] - pb.predict(fit, mtcars), train) ** 2)
print(f"Hold-out error: {holdout:.7g}")

# Five folds by hand.
K = 5
folds = pb.sample(np.resize(range(K), n))
errors = np.full((K, 3), np.nan)
for degree in [1, 2, 3]:
    for k in range(K):
        fit = pb.lm("mpg ~ poly(hp, degree)", data=mtcars[folds != k])
        test = mtcars[folds == k]
        errors[k, degree - 1] = pb.mean((test["mpg"] - pb.predict(fit, newdata=test)) ** 2)
print("Five folds:", pb.colMeans(errors))
best = np.argmin(pb.colMeans(errors)) + 1
print("Best degree:", best)

# cv_glm leaves out one car at a time, unless it is given K.
for degree in [1, 2, 3]:
    fit = pb.glm("mpg ~ poly(hp, degree)", data=mtcars)
    one_out = pb.cv_glm(mtcars, fit).delta[0]
    eight_folds = pb.cv_glm(mtcars, fit, K=8).delta[0]
    print(f"Degree {degree} leave one out: {one_out:.7g} eight folds: {eight_folds:.7g}")


# For a classifier, count the mistakes.
def mistakes(y, p):
    return pb.mean(abs(y - p) > 0.5)


gearbox = pb.glm("am ~ wt", family="binomial", data=mtcars)
rate = pb.cv_glm(mtcars, gearbox, mistakes, K=4).delta
print("Misclassified:", rate)
