"""optim's behaviour where it leaves R, and towards the user's function."""

import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

METHODS = ["Nelder-Mead", "BFGS", "CG", "L-BFGS-B", "SANN"]


def bowl(p):
    return pb.sum((p - 2) ** 2)


@pytest.mark.parametrize(("start", "centre"), [(100, 105), (1, 1.05), (0, 0.05)])
def test_tied_first_simplex_restarts(start, centre):
    with pytest.warns(pb.RDifferenceWarning, match="half the size"):
        fit = pb.optim([start, start], lambda p: pb.sum((p - centre) ** 2))
    np.testing.assert_allclose(fit.par, centre, rtol=1e-3)
    assert fit.convergence == 0


@pytest.mark.parametrize("method", METHODS[:3])
def test_convergence_without_a_move_points_to_the_scales(method):
    with pytest.warns(pb.PybootWarning, match="parscale.*fnscale"):
        fit = pb.optim([5, 5], lambda p: 1 + 1e-90 * bowl(p), method=method)
    assert fit.par.tolist() == [5, 5]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.filterwarnings("ignore:With maxit=0")
def test_no_iterations_give_the_start(method):
    fit = pb.optim([5, 1], bowl, method=method, control={"maxit": 0})
    assert (fit.par.tolist(), fit.value) == ([5, 1], 10)


@pytest.mark.parametrize("method", ["BFGS", "CG", "L-BFGS-B"])
def test_nan_gradient_is_an_error(method):
    with pytest.raises(pb.PybootError, match=r"gr returned NaN, at par = \[5, 1\]"):
        pb.optim([5, 1], bowl, lambda p: [np.nan, 1], method=method)


@pytest.mark.parametrize("method", METHODS[:4])
def test_non_finite_start_gives_the_parameters(method):
    with pytest.raises(pb.PybootError, match=r"par = \[mu=1, sd=-2\]"):
        pb.optim(
            {"mu": 1, "sd": -2},
            lambda p: np.log(p["sd"]),
            method=method,
            control={"parscale": [3, 4]},
        )


@pytest.mark.parametrize(
    ("fn", "kind", "note"),
    [
        (lambda p: math.log(p[0]), ValueError, r"par = \[-1, 3\].*np.log"),
        (lambda p: math.exp(1e4), OverflowError, r"par = \[-1, 3\].*np.exp"),
        (lambda p: {}["key"], KeyError, r"par = \[-1, 3\]\.$"),
    ],
)
def test_exceptions_propagate_with_a_note(fn, kind, note):
    with pytest.raises(kind, match=note) as caught:
        pb.optim([-1, 3], fn)
    assert caught.type is kind


def test_control_entry_passed_as_a_keyword_is_pointed_out():
    with pytest.raises(TypeError, match="maxit belongs in control"):
        pb.optim([0, 0], bowl, maxit=5)


@pytest.mark.parametrize(
    "data",
    [
        np.array([1.0, 3.0]),
        np.array([1.0, 3.0], ">f8"),
        np.array([1.0, 0.0, 3.0])[::2],
        [1.0, 3.0],
        pd.Series([1.0, 3.0]),
        {0: 1.0, 1: 3.0},
        pb.NamedArray([1.0, 3.0], ["a", "b"]),
    ],
)
def test_assignments_last_for_one_call(data):
    def careless(p, x):
        x[0] += 1
        p -= [x[0], x[1]]
        return p @ p

    np.testing.assert_allclose(pb.optim([0, 0], careless, x=data).par, [2, 3], atol=1e-3)
    assert data[0] == 1


def test_arrays_inside_containers_are_protected_too():
    def careless(p, d):
        d["x"][0][:] += 1
        return bowl(p - d["x"][0])

    data = {"x": (np.zeros(2),)}
    np.testing.assert_allclose(pb.optim([0, 0], careless, d=data).par, 3, atol=1e-3)


def test_extra_arguments_reach_their_names():
    def shifted(p, b=0, a=0, *, c=0):
        return bowl(p - [a, b + c])

    for extras in ({"b": 1, "a": 5}, {"a": 5, "b": 1}, {"a": 5, "c": 1}):
        np.testing.assert_allclose(pb.optim([0, 0], shifted, **extras).par, [7, 3], atol=0.01)


def test_each_call_gets_its_own_parameters():
    seen = []
    fit = pb.optim([0, 0], lambda p, log: log.append(p) or bowl(p), log=seen)
    assert len(seen) == fit.counts["function"]
    assert seen[0].tolist() == [0, 0]


def test_our_warnings_come_once_and_numpys_not_at_all(recwarn):
    pb.optim([0.1, 1], lambda p: bowl(p) + 0 * np.nan_to_num(np.log(-1) + pb.dnorm(0, sd=-1)))
    assert len(recwarn) == 1
    assert "times)" in str(recwarn[0].message)
    assert recwarn[0].filename == __file__


@pytest.mark.parametrize("wrap", [int, np.float32, np.atleast_2d, lambda v: [v], pd.Series])
def test_one_number_in_any_wrapping(wrap):
    assert pb.optim([5, 9], lambda p: wrap(1e6 * bowl(p))).par == pytest.approx([2, 2], abs=0.01)


def test_bounds_by_name_and_equal_bounds():
    fit = pb.optim({"a": 0, "b": 0}, bowl, method="L-BFGS-B", lower={"b": 3}, upper={"b": 3})
    assert fit.par.tolist() == pytest.approx([2, 3])


def test_lbfgsb_stays_in_its_box():
    def guarded(p):
        assert np.all((p >= 0.1) & (p <= 0.7))
        return bowl(p * [1, -1, 5])

    fit = pb.optim([9, 9, 9], guarded, method="L-BFGS-B", lower=0.1, upper=0.7)
    assert fit.par == pytest.approx([0.7, 0.1, 0.4])


def test_lbfgsb_on_thousands_of_parameters():
    target = np.linspace(-1, 1, 3000)
    fit = pb.optim(
        np.ones(3000),
        lambda p: np.sum((p - target) ** 2),
        lambda p: 2 * (p - target),
        method="L-BFGS-B",
        lower=0,
    )
    np.testing.assert_allclose(fit.par, np.maximum(target, 0), atol=1e-6)


def test_result_is_frozen_and_pickles():
    fit = pb.optim({"a": 0, "b": 0}, bowl, hessian=True)
    assert str(pickle.loads(pickle.dumps(fit))) == str(fit)
    with pytest.raises(ValueError, match="read-only"):
        fit.par[0] = 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"par": [5]}, "one-dimensional"),
        ({"lower": 3}, "bounds can only be used"),
        ({"control": {"maxiter": 3}}, "unknown names in control: maxiter. Did you mean 'maxit'"),
        ({"method": "L-BFGS-B", "control": {"reltol": 0.1}}, "uses 'factr'"),
        ({"control": {"temp": 3}}, "no effect on Nelder-Mead"),
        ({"gr": lambda p: 2 * (p - 2)}, "gr has no effect"),
        ({"control": {"maxit": 0}}, "par is the start"),
    ],
)
def test_warnings(arguments, words):
    with pytest.warns(pb.PybootWarning, match=words):
        pb.optim(**{"par": [5, 4], "fn": bowl} | arguments)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"par": []}, "at least one"),
        ({"par": None}, "par must hold numbers"),
        ({"par": ["a", "b"]}, "par must hold numbers"),
        ({"par": [np.nan, 1]}, "par must be finite"),
        ({"par": np.ones((2, 2))}, "be a vector"),
        ({"par": np.ones(10**6)}, "GB"),
        ({"fn": 3}, "fn must be a function"),
        ({"fn": lambda p: p}, "a vector of 2"),
        ({"fn": lambda p: None}, "returned nothing"),
        ({"fn": lambda p: "1"}, "value of fn must hold numbers"),
        ({"fn": lambda p: 1j}, "value of fn must hold numbers"),
        ({"fn": lambda p: -max(p), "control": {"maxit": 1e5}}, "overflowed.*fnscale"),
        ({"fn": lambda p: np.sqrt(p[0]), "method": "BFGS"}, "no gradient"),
        ({"gr": np.ones(5)}, "Pass data by name"),
        ({"gr": lambda p: 1, "method": "BFGS"}, "gr must return 2 numbers"),
        ({"gr": lambda p: p * np.nan, "method": "SANN"}, "proposed"),
        ({"method": "bfgs"}, "Did you mean 'BFGS'"),
        ({"method": "Brent", "lower": 0, "upper": 1}, "one value"),
        ({"method": "Brent", "par": 1}, "be finite"),
        ({"lower": 2, "upper": 1}, "leave room"),
        ({"lower": [1, 2, 3]}, "each of the 2"),
        ({"lower": np.nan}, "not be missing"),
        ({"lower": {"a": 1}}, "name only parameters"),
        ({"control": [1]}, "be a dict"),
        ({"control": {"fnscale": 0}}, "not zero"),
        ({"control": {"parscale": [1]}}, "each of the 2"),
        ({"control": {"maxit": -1}}, "at least 0"),
        ({"control": {"type": 4}, "method": "CG"}, "between 1 and 3"),
        ({"hessian": "TRUE"}, "True or False"),
    ],
)
def test_bad_input(arguments, words):
    with pytest.raises(pb.PybootError, match=words):
        pb.optim(**{"par": [0, 4], "fn": bowl} | arguments)


def test_parscale_as_a_dict_goes_by_name():
    def fit(parscale):
        return pb.optim({"a": 1, "b": 0, "c": 3}, bowl, control={"parscale": parscale}).par.tolist()

    assert fit({"c": 5, "a": 0.1}) == fit([0.1, 1, 5])


def test_none_is_no_bound():
    assert pb.optim([0, 0], bowl, method="L-BFGS-B", lower=None, upper=1).par.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("fn", "words"),
    [
        (lambda p: p[0] ^ 2, r"R's \^ is \*\*"),
        (lambda p: p[1] + p[2], "count from 0"),
        (lambda mu, sd: mu + sd, "par as one argument"),
    ],
)
def test_porting_mistakes_get_the_fix(fn, words):
    with pytest.raises((TypeError, IndexError), match=words):
        pb.optim([0, 0], fn)


def test_html_is_escaped_complete_and_silent():
    fit = pb.optim({"<a>": 0, "b": 0}, lambda p: -bowl(p), control={"fnscale": -1}, hessian=True)
    page = fit._repr_html_()
    assert "<a>" not in page
    assert all(words in page for words in ("&lt;a&gt;", "$counts", "$hessian"))


def test_notebook_shows_the_print_out_and_no_standard_errors():
    page = pb.optim([0, 0], bowl, hessian=True)._repr_html_()
    assert not any(words in page for words in ("std.error", "<details>", "did not converge"))


def test_failure_is_in_plain_sight_and_tidy_warns_of_it():
    control = {"maxit": 5}
    one = pb.optim([0, 0], bowl, control=control)
    many = pb.optim_many([0, 0], lambda p, c: pb.sum((p - c) ** 2, axis=1), [[2]], control=control)
    for fit in (one, many):
        assert "did not converge" in fit._repr_html_().partition("<pre")[0]
        with pytest.warns(pb.PybootWarning, match="did not converge.*convergence = 1"):
            pb.tidy(fit)


def test_each_call_gets_its_own_array():
    kept = []

    def careless(p, x):
        x[0] = len(kept)
        kept.append(x)
        x.shape = (1, *x.shape)
        return bowl(p)

    pb.optim([0, 0], careless, x=np.zeros(3))
    assert [x.tolist() for x in kept] == [[[k, 0, 0]] for k in range(len(kept))]


@pytest.mark.parametrize("keep", [lambda x: x[1:], memoryview, lambda x: x.base, pd.Series])
@pytest.mark.parametrize("dtype", [float, np.int8])
def test_a_kept_part_of_an_array_outlives_later_calls(keep, dtype):
    kept, calls = {}, itertools.count()

    def careless(p, x):
        assert x.tolist() == [0, 0, 0]
        x += (k := next(calls))
        if k % 3 == 0 and (part := keep(x)) is not None:
            kept[k] = part
        x.flags.writeable = False
        return bowl(p)

    pb.optim([0, 0], careless, x=np.zeros(3, dtype), control={"maxit": 30})
    assert next(calls) > 30
    assert all(np.asarray(part)[-1] == k for k, part in kept.items())


def test_writing_through_a_columns_array_lasts_one_call():
    def careless(p, d):
        d["x"].array[0] += 1
        return bowl(p - d["x"][0])

    data = pd.DataFrame({"x": [0.0]})
    assert pb.optim([0, 0], careless, d=data).par == pytest.approx([3, 3], abs=1e-3)
    assert data["x"][0] == 0
