"""optim_many equals optim, row for row."""

import pickle

import numpy as np
import pandas as pd
import pytest

import pyboot as pb


def loss(theta, x, weight=1.0):
    """Arithmetic only, and NaN for a negative scale; serves one problem or many."""
    z = (x - theta[..., :1]) / np.sqrt(theta[..., 1:])
    return weight * (theta[..., 1] + pb.mean(z * z, axis=-1))


def slope(theta, x, weight=1.0):
    d, s = x - theta[..., :1], theta[..., 1]
    parts = [-2 * pb.mean(d, axis=-1) / s, 1 - pb.mean(d * d, axis=-1) / (s * s)]
    return weight * np.stack(parts, axis=-1)


def samples(rows, n=7):
    pb.set_seed(4)
    return pb.rnorm(rows * n, 1, 2).reshape(rows, n)


def assert_rows_equal(many, singles):
    for field in ("par", "value", "counts", "convergence", "message"):
        np.testing.assert_array_equal(
            getattr(many, field), [getattr(fit, field) for fit in singles]
        )
    if many.hessian is not None:
        np.testing.assert_array_equal(many.hessian, [fit.hessian for fit in singles])


@pytest.mark.parametrize(("method", "gr"), [("Nelder-Mead", None), ("BFGS", None), ("BFGS", slope)])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"hessian": True, "control": {"fnscale": -3, "parscale": [0.3, 7]}, "weight": -1},
        {"control": {"maxit": 9}},
    ],
)
@pytest.mark.parametrize("rows", [1, 2, 12])
def test_rows_equal_optim(method, gr, options, rows):
    data = samples(rows)
    many = pb.optim_many([0, 0.5], loss, data, gr, method=method, **options)
    assert_rows_equal(
        many, [pb.optim([0, 0.5], loss, gr, x=x, method=method, **options) for x in data]
    )


def test_more_rows_than_one_block_each_with_its_start():
    data, starts = samples(40, 3000), np.linspace([0, 1], [3, 2], 40)
    many = pb.optim_many(pd.DataFrame(starts, columns=["m", "s"]), loss, data)
    assert many.names == ("m", "s")
    assert_rows_equal(many, [pb.optim(p, loss, x=x) for p, x in zip(starts, data, strict=True)])


def test_tied_rows_restart_and_warn_once():
    with pytest.warns(pb.RDifferenceWarning, match=r"\(2 times\)"):
        many = pb.optim_many(
            [100, 100], lambda p, c: ((p - c) ** 2).sum(axis=1), [[105], [90], [105]]
        )
    np.testing.assert_allclose(many.par[:, 0], [105, 90, 105], rtol=1e-3)


def test_assignments_last_for_one_call():
    def careless(pars, rows):
        rows -= pars
        pars[:] = 0
        return (rows**2).sum(axis=1)

    data = np.array([[1.0, 2.0], [5.0, 3.0]])
    np.testing.assert_allclose(pb.optim_many([0, 0], careless, data).par, data, atol=1e-3)


def test_print_tidy_and_pickle():
    many = pb.optim_many({"m": 0, "s": 1}, loss, samples(8), hessian=True)
    assert str(pickle.loads(pickle.dumps(many))).startswith("8 problems, of which 8 converged")
    table = pb.tidy(many)
    assert list(table.columns) == ["row", "parameter", "value", "std.error"]
    assert table.iloc[3].tolist()[:3] == [1, "s", many.par[1, 1]]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"data": []}, "one row for each"),
        ({"data": 3}, "one row for each"),
        ({"data": [["a"]]}, "hold numbers"),
        ({"data": [[1, 2], [1, np.nan]]}, "NaN at the start for row 1"),
        ({"par": np.ones((3, 2))}, "each of 2 problems"),
        ({"par": [[1, 1], [1, np.inf]]}, "be finite"),
        ({"fn": lambda p, x: 1.0}, "axis=1"),
        ({"fn": lambda p, x: None}, "returned nothing"),
        ({"fn": lambda p, x: -p.max(axis=1), "control": {"maxit": 1e5}}, "overflowed for row 0"),
        ({"method": "CG"}, "method must be one of"),
        ({"lower": 0}, "no bounds"),
        ({"control": {"trace": 1}}, "Trace one row"),
    ],
)
def test_bad_input(arguments, words):
    with pytest.raises(pb.PybootError, match=words):
        pb.optim_many(**{"par": [0, 1], "fn": loss, "data": [[1, 2], [3, 5]]} | arguments)


def test_pars_and_rows_go_to_the_arguments_that_the_extras_leave_free():
    def distances(shift, pars, rows):
        return pb.sum((pars - rows - shift) ** 2, axis=1)

    fits = pb.optim_many([0, 0], distances, [[1, 2], [3, 5]], shift=1)
    np.testing.assert_allclose(fits.par, [[2, 3], [4, 6]], atol=0.01)
