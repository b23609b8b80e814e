# dplyr, tibbles, factors and an optimiser.
suppressPackageStartupMessages(library(dplyr))
set.seed(12)
trial <- tibble(group = sample(c("treated", "control"), 40, replace = TRUE),
                time = rgamma(40, 2, 0.5)) %>%
  mutate(log.time = log(time), group = factor(group))
trial
by.group <- trial %>% group_by(group) %>% summarise(n = n(), m = mean(time), s = sd(time))
by.group
table(trial$group)

gaps <- vapply(1:60, function(k) {
  trial %>% mutate(group = sample(group)) %>% with(diff(tapply(time, group, mean)))
}, 0)
quantile(gaps, c(0.05, 0.95))

nll <- function(p) -sum(dgamma(trial$time, exp(p[1]), exp(p[2]), log = TRUE))
fit <- optim(c(0, 0), nll, method = "L-BFGS-B", hessian = TRUE)
fit
est <- exp(fit$par)
message("shape ", signif(est[1], 3))
summary(lm(time ~ group, trial))
t.test(time ~ group, trial)$p.value
