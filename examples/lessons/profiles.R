# Three models, each from its data to a profile plot and a bootstrap interval.

library(boot)
library(bbmle)
if (!interactive()) pdf(NULL)

percentile_limits <- function(b) {
  limits <- sapply(seq_along(b$t0), function(k) boot.ci(b, type = "perc", index = k)$percent[4:5])
  matrix(limits, ncol = 2, byrow = TRUE, dimnames = list(names(b$t0), c("2.5 %", "97.5 %")))
}

# A censored regression: a response below zero is recorded as zero.
set.seed(21)
x <- rnorm(100)
spending <- data.frame(x = x, y = pmax(0, 0.5 + x + rnorm(100)))

# mle2 looks for a density among the global variables.
dcensored <<- function(x, mean, sd, log = FALSE) {
  value <- ifelse(x > 0, dnorm(x, mean, sd, log = TRUE), pnorm(0, mean, sd, log.p = TRUE))
  if (log) value else exp(value)
}
fit_censored <- function(d, start) mle2(y ~ dcensored(a + b * x, exp(log_sd)), start, data = d)

censored <- fit_censored(spending, list(a = 0, b = 0, log_sd = 0))
print(summary(censored))
plot(profile(censored))
censored_profile <- confint(censored)
print(round(censored_profile, 4))

b <- boot(spending, function(d, i) coef(fit_censored(d[i, ], as.list(coef(censored)))), R = 199)
censored_boot <- percentile_limits(b)
print(round(censored_boot, 4))

# A zero-inflated Poisson: some sites have no fish at all.
dzip <<- function(x, lambda, p, log = FALSE) {
  value <- p * (x == 0) + (1 - p) * dpois(x, lambda)
  if (log) log(value) else value
}
rzip <- function(n, lambda, p) rbinom(n, 1, 1 - p) * rpois(n, lambda)
fit_inflated <- function(d, start) mle2(y ~ dzip(exp(log_mean), plogis(logit_p)), start, data = d)

catches <- data.frame(y = rzip(120, 3, 0.3))
inflated <- fit_inflated(catches, list(log_mean = 1, logit_p = 0))
print(summary(inflated))
plot(profile(inflated))
inflated_profile <- confint(inflated)
print(round(inflated_profile, 4))

b <- boot(catches, function(d) coef(fit_inflated(d, as.list(coef(inflated)))), R = 199,
          sim = "parametric", mle = coef(inflated),
          ran.gen = function(d, theta) data.frame(y = rzip(120, exp(theta[1]), plogis(theta[2]))))
inflated_boot <- percentile_limits(b)
print(round(inflated_boot, 4))

# A Michaelis-Menten curve, which finds its own start.
treated <- subset(Puromycin, state == "treated")
kinetics <- nls(rate ~ SSmicmen(conc, Vm, K), treated)
print(round(coef(kinetics), 4))
plot(profile(kinetics))
kinetics_profile <- confint(kinetics)
print(round(kinetics_profile, 4))

refit <- function(d, i) coef(nls(rate ~ SSmicmen(conc, Vm, K), d[i, ], coef(kinetics)))
kinetics_boot <- percentile_limits(boot(treated, refit, R = 199))
print(round(kinetics_boot, 3))
