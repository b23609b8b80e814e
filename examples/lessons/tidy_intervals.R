# Intervals with rsample: how much heavier is a cat's heart for each kilogram of its body?

library(rsample)

cats <- MASS::cats

# A statistic takes a split, and gives a table of terms, estimates and standard errors.
slope <- function(split, ...) {
  row <- coef(summary(lm(Hwt ~ Bwt, analysis(split))))["Bwt", ]
  data.frame(term = "Bwt", estimate = row[[1]], std.error = row[[2]])
}

# Every resample keeps the number of each sex. The apparent one is the data itself.
set.seed(21)
resamples <- bootstraps(cats, times = 1000, strata = Sex, apparent = TRUE)
resamples$slopes <- lapply(resamples$splits, slope)

percentile <- int_pctl(resamples, slopes)
student <- int_t(resamples, slopes)
bca <- int_bca(resamples, slopes, .fn = slope)
for (interval in list(percentile, student, bca)) {
  cat(interval$.method, interval$.lower, interval$.upper, "\n")
}

# The cats that a resample left out show how well its line predicts.
errors <- sapply(resamples$splits[1:50], function(split) {
  fit <- lm(Hwt ~ Bwt, analysis(split))
  left_out <- assessment(split)
  sqrt(mean((left_out$Hwt - predict(fit, left_out))^2))
})
cat("Out-of-bag error:", mean(errors), "\n")
