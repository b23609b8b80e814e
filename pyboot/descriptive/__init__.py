"""Summaries of data, with R's bits wherever a last bit can change a bootstrap's answer."""

from pyboot.descriptive.covariance import cor, cov
from pyboot.descriptive.margins import colMeans, colSums, rowMeans, rowSums
from pyboot.descriptive.moments import mean, median, sd, sum, var, weighted_mean
from pyboot.descriptive.quantiles import IQR, mad, quantile

__all__ = [
    "IQR",
    "colMeans",
    "colSums",
    "cor",
    "cov",
    "mad",
    "mean",
    "median",
    "quantile",
    "rowMeans",
    "rowSums",
    "sd",
    "sum",
    "var",
    "weighted_mean",
]
