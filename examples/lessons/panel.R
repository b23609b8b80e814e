# A panel of ten firms: from pooled least squares to a wild cluster p-value.

library(plm)
library(lmtest)
library(sandwich)
library(car)
data("Grunfeld", package = "plm")

pooled <- plm(inv ~ value + capital, data = Grunfeld, model = "pooling")
within <- plm(inv ~ value + capital, data = Grunfeld, model = "within")
random <- plm(inv ~ value + capital, data = Grunfeld, model = "random")
print(summary(within))
slopes <- sapply(list(pooled, within, random), function(fit) coef(fit)[["capital"]])
cat(slopes, "\n")

# The firms differ, by both tests. Hausman's has nothing against random effects.
print(pFtest(within, pooled))
print(plmtest(pooled, type = "bp"))
print(phtest(within, random))

# But the errors are correlated over time, and their variance grows with the firm.
print(pbgtest(within, order = 2))
print(bptest(pooled))

# That undoes Hausman's test, whose robust form does reject, and the classical standard errors.
print(phtest(inv ~ value + capital, data = Grunfeld, method = "aux", vcov = vcovHC))
print(coeftest(within, vcov. = vcovHC))
print(coeftest(within, vcov. = vcovSCC))
print(linearHypothesis(within, "value = capital", vcov. = vcovHC))

# Ten clusters are too few for those. The wild cluster bootstrap is what
# fwildclusterboot::boottest does; here it is by refitting, for each of the 1024 patterns of signs.
t_of <- function(y) {
  fit <- lm(y ~ value + capital + factor(firm), data = Grunfeld)
  coef(fit)[["capital"]] / sqrt(vcovCL(fit, cluster = Grunfeld$firm)["capital", "capital"])
}
under_null <- lm(inv ~ value + factor(firm), data = Grunfeld)
signs <- as.matrix(expand.grid(rep(list(c(-1, 1)), 10)))
t_star <- apply(signs, 1, function(v) t_of(fitted(under_null) + resid(under_null) * v[Grunfeld$firm]))
t <- t_of(Grunfeld$inv)
p_value <- mean(abs(t_star) >= abs(t) - 1e-9)
cat("t:", t, "p-value:", p_value, "\n")
