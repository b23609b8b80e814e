"""A labelled matrix stays an ordinary DataFrame in all but its print-out."""

import copy
import pickle

import numpy as np
import pandas as pd

import pyboot as pb

CARS = pb.data("cars")


def test_it_computes_like_a_data_frame():
    table = pb.cov(CARS)
    plain = pd.DataFrame(table)
    for use in (lambda t: t @ t, lambda t: pd.concat([t, t]), lambda t: t.groupby([0, 0]).sum()):
        pd.testing.assert_frame_equal(use(table), use(plain))
    assert type(table["dist"]) is type(table.iloc[0]) is pd.Series
    pd.testing.assert_series_equal(table["dist"], plain["dist"])


def test_copies_and_pickles_print_alike():
    table = pb.cov(CARS)
    for again in (table.copy(), copy.deepcopy(table), pickle.loads(pickle.dumps(table))):
        assert repr(again) == repr(table) != repr(pd.DataFrame(table))


def test_with_text_or_too_many_cells_it_prints_through_pandas():
    long = pb.model_matrix("~ x", {"x": np.arange(60_000.0)})
    for table in (pb.cov(CARS).assign(note="a"), long):
        assert repr(table) == repr(pd.DataFrame(table))
