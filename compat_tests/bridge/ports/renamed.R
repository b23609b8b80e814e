# Functions, boot and data frames. The port renames everything and prints at the end.
library(boot)
set.seed(21)
dat <- data.frame(total = round(runif(30, 10, 50), 1), size = rpois(30, 2) + 1)
dat$each <- dat$total / dat$size
summary(dat$each)

three.stats <- function(d, i) {
  v <- d$each[i]
  c(mean(v), sd(v), median(v))
}
boot.out <- boot(dat, three.stats, R = 120)
boot.out
ci <- boot.ci(boot.out, index = 2, type = "perc")
ci$percent[4:5]

model <- lm(total ~ size, dat)
res <- resid(model)
shuffle <- sample(30)
y.star <- fitted(model) + res[shuffle]
coef(lm(y.star ~ dat$size))

se.mean <- sd(dat$each) / sqrt(nrow(dat))
cat("Standard error", format(se.mean, digits = 4), "\n")

with.gap <- c(dat$total[1:5], NA)
gap.mean <- mean(with.gap)
print(gap.mean)

set.seed(4)
Z <- MASS::mvrnorm(20, c(0, 1), matrix(c(2, 1, 1, 3), 2))
cor(Z[, 1], Z[, 2])
system.time(sum(Z))
