# Sampling rows with dplyr: how far may the mean sales of a few stores be from those of all?

library(dplyr, exclude = c("filter", "lag"))

stores <- ISLR::Carseats
cat("Mean of all stores:", mean(stores$Sales), "\n")

# Simple random samples of 30 stores.
set.seed(11)
means <- replicate(200, mean(slice_sample(stores, n = 30)$Sales))
cat("Standard error, simple:", sd(means), "\n")

# The same share of each kind of shelf. The groups of group_by go in sorted order.
by_shelf <- group_by(stores, ShelveLoc)
stratified <- replicate(200, mean(sample_frac(by_shelf, 0.075)$Sales))
cat("Standard error, stratified:", sd(stratified), "\n")

# A bootstrap within groups. Those of `by` go in order of appearance.
gaps <- replicate(200, {
  again <- slice_sample(stores, prop = 1, replace = TRUE, by = US)
  mean(again$Sales[again$US == "Yes"]) - mean(again$Sales[again$US == "No"])
})
cat("Gap between the US and abroad:", quantile(gaps, c(0.05, 0.95)), "\n")

# Stores in larger towns are more likely to be held out.
held_out <- sample_n(stores, 5, weight = Population)$Population
cat("Populations:", held_out, "\n")
