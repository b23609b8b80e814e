"""Samples on which the order and precision of a sum show."""

import functools

import numpy as np

import pyboot as pb


def samples(count, n, seed=1):
    """One sample a row, some centred on zero, some far from it, over twelve orders of magnitude."""
    return _drawn(count, n, seed).copy()


@functools.cache  # uncompiled, drawing is the slow part
def _drawn(count, n, seed):
    with pb.with_seed(seed):
        shifts = pb.sample([0.0, 0.0, 1.0, 1e6], count, replace=True)
        scales = pb.sample([1e-6, 0.1, 1.0, 1e6], count, replace=True)
        return (pb.rnorm(count * n).reshape(count, n) + shifts[:, None]) * scales[:, None]


def with_gaps(values, share=0.15):
    with pb.with_seed(2):
        return np.where(pb.runif(values.size).reshape(values.shape) < share, np.nan, values)
