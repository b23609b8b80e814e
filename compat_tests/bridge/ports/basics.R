# Loops, matrices and indexing, printed with cat.
set.seed(3)
n <- 12
B <- 10^2
warm.up <- runif(3)
y <- 1 + rexp(n)
spread <- sd(y)
cat("Spread:", round(spread, 3), "\n")

M <- matrix(rnorm(n * 3), n, 3)
centres <- colMeans(M)
print(centres)

pick <- sample(n, 4)
kept <- y[-pick]
cat(sprintf("kept %.4f, picked %.4f\n", mean(kept), mean(y[pick])))

firms <- c(30, 10, 30, 20, 50, 10, 40)
ids <- unique(firms)
chosen <- sample(ids, 3)
chosen

arm <- rep(1:2, 6)
cat("First arm:", mean(y[arm == 1]), "\n")
grid <- seq(0, 1, 0.25)
area <- sum(exp(grid))
area

capped <- y
capped[1] <- 0
cat("Totals:", sum(y), sum(capped), "\n")

weights <- c(1, 2, 3)
weights[2] <- 0.5
cat("Weighted:", sum(weights * centres), "\n")

medians <- numeric(B)
for (b in 1:B) {
  noise <- rnorm(n, sd = 0.1)
  i <- sample(n, replace = TRUE)
  medians[b] <- median(y[i] + noise)
}
cat("SE:", sd(medians), "largest at", which.max(medians), "\n")
hist(medians)
plot(jitter(y))
