# Maximum likelihood and the parametric bootstrap.
# Each section draws from one unbroken random stream, so the order of calls matters.
# Lines marked "published" print figures that also stand in the course notes.
options(digits = 10, warn = -1)
show <- function(label, value) { cat("\n##", label, "\n"); print(value) }

normal_loglik <- function(theta, x) -(log(theta[2]) + 0.5 * mean(((x - theta[1]) / theta[2])^2))
fit_normal <- function(x)
  optim(c(0, 0.5), normal_loglik, x = x, control = list(fnscale = -1, maxit = 1000))
refit_normal <- function(times, n, theta)
  t(replicate(times, fit_normal(rnorm(n, theta[1], theta[2]))$par))

# A. Normal model, n = 150. Pictures: normal Q-Q plot of each parameter's replicates.
set.seed(41852)
x <- rnorm(150, mean = 1, sd = 2)
fit <- fit_normal(x)
show("A1 optim result (par published)", fit)
once <- rnorm(150, fit$par[1], fit$par[2])
show("A2 one simulated sample (published)", head(once))
show("A3 its estimate (published)", fit_normal(once)$par)
reps <- refit_normal(5000, 150, fit$par)
show("A4 first replicates (published)", head(reps, 5))
show("A5 bootstrap standard errors (published)", apply(reps, 2, sd))
show("A6 fitdistr (published)", MASS::fitdistr(x, "normal"))
show("A7 the same through boot()", {
  set.seed(1)
  boot::boot(x, function(d) fit_normal(d)$par, R = 999, sim = "parametric",
             ran.gen = function(d, mle) rnorm(length(d), mle[1], mle[2]), mle = fit$par)
})

# B. Normal model, n = 6. Pictures: Q-Q plots, histograms, scatter of the two parameters.
set.seed(4182)
fit <- fit_normal(rnorm(6, mean = 1, sd = 2))
show("B1 estimate (published)", fit$par)
reps <- refit_normal(5000, 6, fit$par)
show("B2 first replicates (published)", head(reps, 5))
show("B3 percentile intervals", apply(reps, 2, quantile, c(0.025, 0.975)))
show("B4 correlation of the two estimates", cor(reps[, 1], reps[, 2]))

# C. A wrong and a right model for skewed data. Pictures: Q-Q plot against each fitted model.
set.seed(32)
x <- rgamma(150, 0.4, 1)
show("C1 exponential (rate published)", MASS::fitdistr(x, "exponential"))
show("C2 gamma", gamma_fit <- MASS::fitdistr(x, "gamma"))
show("C3 largest Q-Q abscissae",
     tail(qgamma(ppoints(150), gamma_fit$estimate[1], gamma_fit$estimate[2]), 3))

# D. Restaurant bill per person, lognormal by meal. Pictures: Q-Q plot for each meal.
tips <- reshape2::tips
for (meal in levels(tips$time)) {
  per_person <- with(tips[tips$time == meal, ], total_bill / size)
  show(paste("D", meal, "(published)"), MASS::fitdistr(per_person, "lognormal"))
}

# E. Ten-question exams, a share of them guessed: a binomial mixture on the logit scale.
# It is badly identified at a success rate of 0.29 and well identified at 0.75.
# Pictures: scatter of the replicates on the probability scale.
expit <- function(z) exp(z) / (1 + exp(z))
logit <- function(p) log(p / (1 - p))
draw_scores <- function(n, theta) {
  p <- expit(theta)
  replicate(n, if (rbinom(1, 1, 1 - p[1]) == 0) rbinom(1, 10, 0.2) else rbinom(1, 10, p[2]))
}
mixture_loglik <- function(theta, x) {
  p <- expit(theta)
  sum(log(p[1] * dbinom(x, 10, 0.2) + (1 - p[1]) * dbinom(x, 10, p[2])))
}
fit_mixture <- function(x) optim(c(0, 0), mixture_loglik, x = x, control = list(fnscale = -1))
for (success in c(0.29, 0.75)) {
  tag <- if (success == 0.29) "(published)" else ""
  set.seed(12)
  theta <- fit_mixture(draw_scores(200, logit(c(0.3, success))))$par
  show(paste("E1 estimate at", success, tag), rbind(logit = theta, probability = expit(theta)))
  set.seed(8934)
  reps <- t(replicate(500, with(fit_mixture(draw_scores(200, theta)), c(par, convergence))))
  show(paste("E2 first replicates and their convergence codes", tag), head(reps))
  show("E3 correlation on the probability scale", cor(expit(reps[, 1]), expit(reps[, 2])))
}
