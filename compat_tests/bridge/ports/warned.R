set.seed(2)
area <- spread <- total <- numeric(30)
for (k in 1:30) {
  x <- rnorm(10)
  lo <- if (k == 7) Inf else 0
  area[k] <- integrate(function(t) dnorm(t, x[1]), lo, 1)$value
  spread[k] <- mad(x)
}
mean(area)
mean(spread)
