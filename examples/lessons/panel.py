"""A panel of ten firms: from pooled least squares to a wild cluster p-value."""

import pyboot as pb

grunfeld = pb.data("Grunfeld")

pooled = pb.plm("inv ~ value + capital", data=grunfeld, model="pooling")
within = pb.plm("inv ~ value + capital", data=grunfeld, model="within")
random = pb.plm("inv ~ value + capital", data=grunfeld, model="random")
print(pb.summary(within))
slopes = [pb.coef(fit)["capital"] for fit in (pooled, within, random)]
print(*slopes)

# The firms differ, by both tests. Hausman's has nothing against random effects.
print(pb.pFtest(within, pooled))
print(pb.plmtest(pooled, type="bp"))
print(pb.phtest(within, random))

# But the errors are correlated over time, and their variance grows with the firm.
print(pb.pbgtest(within, order=2))
print(pb.bptest(pooled))

# That undoes Hausman's test, whose robust form does reject, and the classical standard errors.
print(pb.phtest("inv ~ value + capital", data=grunfeld, method="aux", vcov=pb.vcovHC))
print(pb.coeftest(within, vcov_=pb.vcovHC))
print(pb.coeftest(within, vcov_=pb.vcovSCC))
print(pb.linearHypothesis(within, "value = capital", vcov_=pb.vcovHC))

# Ten clusters are too few for those. The wild cluster bootstrap tries all 1024 patterns of signs.
wild = pb.boottest(within, param="capital", clustid="firm")
p_value = wild.p_value
print(f"t: {wild.statistic:.7g} p-value: {p_value:.7g}")
