library(boot)
set.seed(17)
x <- rweibull(40, 1.5, 10)
nll <- function(p, x) -sum(dweibull(x, exp(p[1]), exp(p[2]), log = TRUE))
init <- c(log(mean(x) / sd(x)), log(mean(x)))
fit <- optim(init, nll, x = x)
mle <- exp(fit$par)
mle
rg <- function(d, mle) rweibull(length(d), mle[1], mle[2])
pb <- boot(x, function(d) median(d), R = 300, sim = "parametric", ran.gen = rg, mle = mle)
boot.ci(pb, type = "basic")
M <- 600
th <- rep(NA, M); th[1] <- 1
for (i in 2:M) th[i] <- 0.5 * th[i - 1] + rnorm(1)
th <- th[-(1:100)]
c(mean(th), var(th))
grid <- 1:20
surv <- sapply(grid, function(t) mean(x > t))
tail(surv, 3)
X <- matrix(rnorm(24), 6)
round(colMeans(X), 3)
