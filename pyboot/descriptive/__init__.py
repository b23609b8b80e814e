"""Summaries of data, with R's bits wherever a last bit can change a bootstrap's answer."""

from pyboot.core.generics import summary
from pyboot.descriptive import overview  # noqa: F401  (registers summary of data)
from pyboot.descriptive.bandwidths import bw_bcv, bw_nrd, bw_nrd0, bw_SJ, bw_ucv
from pyboot.descriptive.covariance import cor, cov
from pyboot.descriptive.empirical import ecdf
from pyboot.descriptive.margins import colMeans, colSums, rowMeans, rowSums
from pyboot.descriptive.moments import mean, median, sd, sum, var, weighted_mean
from pyboot.descriptive.quantiles import IQR, mad, quantile
from pyboot.descriptive.shortcuts import cov2cor, fivenum, round, signif
from pyboot.descriptive.smoothing import density

__all__ = [
    "IQR",
    "bw_SJ",
    "bw_bcv",
    "bw_nrd",
    "bw_nrd0",
    "bw_ucv",
    "colMeans",
    "colSums",
    "cor",
    "cov",
    "cov2cor",
    "density",
    "ecdf",
    "fivenum",
    "mad",
    "mean",
    "median",
    "quantile",
    "round",
    "rowMeans",
    "rowSums",
    "sd",
    "signif",
    "sum",
    "summary",
    "var",
    "weighted_mean",
]
