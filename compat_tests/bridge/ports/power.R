set.seed(6)
t.value <- function(n, shift) {
  x <- rnorm(n, shift)
  mean(x) / sd(x) * sqrt(n)
}
shifts <- seq(0, 1, 0.25)
values <- sapply(shifts, function(s) replicate(20, t.value(8, s)))
print(data.frame(shifts, power = colMeans(abs(values) > 2)))
waits <- rexp(4)
noise <- rnorm(3) * runif(3)
v <- c(0.1, 0.2, 0.3, 0.7, 0.6)
below <- 0
for (b in 1:50) if (mean(sample(v)) < mean(v)) below <- below + 1
below
