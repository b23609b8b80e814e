"""The bootstrap for a regression, a rank test and a panel: resampling.R, line by line.

The analyses are those of "Statistiques non-paramétriques" (P. Polomé, Université Lumière Lyon 2).
"""

import numpy as np
import pandas as pd
from display import save, show, use_digits

import pyboot as pb

use_digits(10)

# F. Demand for economics journals, resampled in pairs.
journals = pb.data("Journals").assign(citeprice=lambda d: d["price"] / d["citations"])
journals = journals[["subs", "price", "citeprice"]]


def demand(d):
    return pb.lm("log(subs) ~ log(citeprice)", data=d)


show("F1 classical table", pb.coeftest(demand(journals)))

pb.set_seed(123)
b = pb.boot(journals, lambda d, i: pb.coef(demand(d.iloc[i])), R=999)
show("F2 coefficients", b)
show("F3 quantiles of the slope", pb.quantile(b.t[:, 1], [0.025, 0.975]))
intervals = pb.boot_ci(b, index="log(citeprice)", type=["norm", "basic", "perc", "bca"])
show("F4 intervals for the slope", intervals)
full = [intervals.normal, intervals.basic, intervals.percent, intervals.bca]
show("F5 the same, in full", "\n".join(str(interval.matrix) for interval in full))
pb.plot(b, index="log(citeprice)")
save("F-slope")


def slope_and_variance(d, i):
    fit = demand(d.iloc[i])
    return pb.coef(fit)[1], pb.vcov(fit).iloc[1, 1]


pb.set_seed(123)
b = pb.boot(journals, slope_and_variance, R=999)
show("F6 studentized interval for the slope", pb.boot_ci(b, type="stud").student.matrix)

pb.set_seed(123)
b = pb.boot(journals, lambda d, i: pb.summary(demand(d.iloc[i])).coefficients["t value"], R=999)
show("F7 t statistics", b)

pb.set_seed(123)
b = pb.boot(journals, lambda d, i: pb.summary(demand(d.iloc[i])).r_squared, R=999)
show("F8 R squared", pb.boot_ci(b, type=["perc", "bca"]))

pb.set_seed(123)
fit = demand(journals)


def refit_with_residuals(e, i):
    return pb.coef(pb.lm("fitted(fit) + e[i] ~ log(citeprice)", data=journals))


b = pb.boot(pb.residuals(fit), refit_with_residuals, R=999)
show("F9 residuals resampled instead of pairs", b)

# G. Ozone by month. Ozone has missing values; rows are resampled before they are dropped.
airquality = pb.data("airquality")
show("G1 test", pb.kruskal_test("Ozone ~ Month", data=airquality))


def rank_test(d, i):
    test = pb.kruskal_test("Ozone ~ Month", data=d.iloc[i])
    return test.statistic, test.p_value


pb.set_seed(123)
b = pb.boot(airquality, rank_test, R=999)
show("G2 statistic and p-value", b)
intervals = pb.boot_ci(b, index=1, type=["perc", "bca"])
show("G3 interval for the p-value", f"{intervals.percent.matrix}\n{intervals.bca.matrix}")

# H. Investment by ten firms over twenty years.
# Whole firms, or whole years, are resampled; each copy gets a fresh label.
grunfeld = pb.data("Grunfeld")


def within_fit(d):
    return pb.plm("inv ~ value + capital", data=d, index=["firm", "year"], model="within")


def redraw_and_refit():
    return pb.coef(within_fit(pb.resample_clusters(grunfeld, by)))


show("H1 within estimator", pb.summary(within_fit(grunfeld)))
estimate = pb.coef(within_fit(grunfeld))
for by in ["firm", "year"]:
    pb.set_seed(123)
    reps = np.asarray(pb.replicate(99, redraw_and_refit)).T
    show(f"H2 first replicates by {by}", pd.DataFrame(reps[:3], columns=estimate.names))
    pooled = np.vstack([estimate, reps])  # the course counts the original fit as a replicate
    figures = np.vstack(
        [pb.colMeans(pooled), pb.sd(pooled, axis=0), pb.quantile(pooled, [0.025, 0.975], axis=0)]
    )
    rows = ["mean", "se", "2.5%", "97.5%"]
    show(f"H3 summary by {by}", pd.DataFrame(figures, index=rows, columns=estimate.names))
