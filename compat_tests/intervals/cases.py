"""Bootstraps of the boot package's data sets, each written in R and in Python."""

from dataclasses import dataclass, field

import numpy as np

import pyboot as pb


@dataclass
class Case:
    data: str
    r_statistic: str
    statistic: object
    r_options: str = ""
    options: dict = field(default_factory=dict)

    def run(self, R=399):
        return pb.boot(pb.data(self.data), self.statistic, R, **self.options)

    def code(self, R=399):
        options = f", {self.r_options}" if self.r_options else ""
        return f"library(boot); b <- boot({self.data}, {self.r_statistic}, {R}{options}); "


def mean_and_variance(d, i):
    hours = d["hours"].to_numpy()[i]
    return pb.mean(hours), pb.var(hours) / len(hours)


def ratio(d, w):
    return pb.sum(d["x"].to_numpy() * w) / pb.sum(d["u"].to_numpy() * w)


def gravity_contrast(d, w):
    g, late = d["g"].to_numpy(), d["series"].cat.codes.to_numpy() >= 4
    return np.log(pb.sum((g * w)[late]) / pb.sum(w[late])) - pb.sum((g * w)[~late]) / 400


RATIO = "function(d, w) sum(d$x * w) / sum(d$u * w)"
CONTRAST = """function(d, w) {
  late <- as.integer(d$series) > 4
  log(sum((d$g * w)[late]) / sum(w[late])) - sum((d$g * w)[!late]) / 400
}"""
CASES = {
    "mean": Case(
        "aircondit",
        "function(d, i) c(mean(d$hours[i]), var(d$hours[i]) / length(i))",
        mean_and_variance,
    ),
    "ratio by weights": Case("bigcity", RATIO, ratio, 'stype = "w"', {"stype": "w"}),
    "ratio by frequencies": Case("city", RATIO, ratio, 'stype = "f"', {"stype": "f"}),
    "balanced": Case(
        "bigcity", RATIO, ratio, 'stype = "f", sim = "balanced"', {"stype": "f", "sim": "balanced"}
    ),
    "strata": Case(
        "gravity",
        CONTRAST,
        gravity_contrast,
        'stype = "f", strata = gravity$series',
        {"stype": "f", "strata": "series"},
    ),
    "correlation": Case(
        "cd4",
        "function(d, i) cor(d$baseline[i], d$oneyear[i])",
        lambda d, i: pb.cor(d["baseline"].to_numpy()[i], d["oneyear"].to_numpy()[i]),
    ),
}
