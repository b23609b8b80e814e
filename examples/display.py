"""How the course scripts show their results and keep their pictures."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import pyboot as pb


def use_digits(digits):
    """Like R's options(digits = ), for pyboot's results, arrays and data frames."""
    pb.options(digits=digits)
    np.set_printoptions(formatter={"float": lambda x: f"{x: .{digits}g}"}, linewidth=100)
    pd.set_option("display.float_format", lambda x: f"{x:.{digits}g}")


def show(label, value):
    print("\n##", label)
    print(np.array2string(np.array(value)) if isinstance(value, float) else value)


def save(name):
    """Save the current picture in figures/. In a notebook, or with plt.show(), you need not."""
    Path("figures").mkdir(exist_ok=True)
    plt.savefig(f"figures/{name}.png", dpi=110)
    plt.close()


def panels(count):
    """A picture with several plots in a row, like R's par(mfrow = c(1, count))."""
    return plt.subplots(1, count, figsize=(4.5 * count, 4), layout="constrained")[1]
