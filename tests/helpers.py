"""What the tests of several areas share."""

import subprocess
import sys

import numpy as np
import pandas as pd

import pyboot as pb

# Data that no function should trip over.
ODD_VALUES = [
    None,
    "text",
    ["1", "2"],
    object(),
    len,
    3,
    [],
    np.empty((0, 2)),
    np.empty((2, 0)),
    np.ones((2, 2, 2)),
    [[1, 2], [3]],
    [np.nan, np.nan],
    [1, np.inf, -np.inf],
    [1e308, -1e308, 1e308],
    [5e-324, 0, 1e-323],
    [7, 7, 7],
    [1j, 2],
    [10**400, 1],
    range(10**15),
    {1, 2},
    pd.DataFrame(),
    pd.Series(pd.to_datetime(["2020-01-01", "2021-01-01"])),
    pd.Categorical([]),
]


def seeded(function, *args, **kwargs):
    pb.set_seed(1)
    return function(*args, **kwargs)


def output_of(code):
    """The words that `code` prints in a fresh Python."""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return done.stdout.split()
