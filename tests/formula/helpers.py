"""A small table for formulas to work on."""

import numpy as np
import pandas as pd


def table():
    return pd.DataFrame(
        {
            "y": [1.5, 2.5, 2.0, 4.5, 5.5, 4.0],
            "x": [1.0, 2, 3, 4, 5, 7],
            "k": [3, 1, 2, 2, 3, 1],
            "g": ["a", "b", "a", "b", "c", "c"],
            "f": pd.Categorical(list("uvuvuv"), ["v", "u", "t"], ordered=True),
            "flag": [True, False, False, True, True, False],
            "gaps": [1, np.nan, 2, 5, 3, 0],
            "price": ["1,5", "2,5", "1", "4,25", "3", "2"],
            "day": pd.date_range("2020-01-01", periods=6),
        }
    )
