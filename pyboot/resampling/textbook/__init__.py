"""The jackknife and the bootstrap of Efron and Tibshirani's book."""

from pyboot.resampling.textbook.estimators import bootstrap, jackknife

__all__ = ["bootstrap", "jackknife"]
