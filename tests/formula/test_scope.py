"""Names are columns, then env=, then the caller's locals, then its globals."""

import gc
import pickle
import types
import weakref

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

shared = [1.0, 1.0]
T = 20


def column(table):
    return table.iloc[:, -1].tolist()


def test_globals_come_last():
    assert column(pb.model_matrix("~ shared")) == [1, 1]


def test_data_hides_env_which_hides_locals_which_hide_globals():
    shared = [2, 2]
    assert column(pb.model_matrix("~ shared")) == shared
    assert column(pb.model_matrix("~ shared", env={"shared": [3, 3]})) == [3, 3]
    assert column(pb.model_matrix("~ shared", {"shared": [4, 4]}, env={"shared": [3, 3]})) == [4, 4]


@pytest.mark.parametrize("name", ["shared", "T"])
def test_a_nested_function_skips_the_globals(name):
    def nested(x):
        return pb.model_matrix(f"~ I(x * {name})")

    with pytest.raises(pb.PybootError, match=f'nested function.*env={{"{name}": ...}}'):
        nested([1, 2])


def test_a_nested_function_sees_its_arguments_and_what_it_closes_over():
    factor = 3

    def nested(x):
        return column(pb.model_matrix("~ poly(x * factor * pi, 1, raw = T)")), factor

    assert nested([1, 2])[0] == [3 * np.pi, 6 * np.pi]


def test_a_comprehension_sees_the_function_around_it():
    x = [1, 2]
    found = [column(pb.model_matrix("~ I(x * k * shared)")) for k in (1, 2)]
    assert found == [x, [2, 4]]


def test_residuals_are_resampled_by_position():
    cars = pb.data("cars").set_axis(range(149, 99, -1))
    fit = pb.lm("dist ~ speed", cars)
    e, i = pb.residuals(fit), np.arange(50)[::-1] // 2
    expected = pb.coef(pb.lm("y ~ speed", cars.assign(y=pb.fitted(fit) + e[i])))
    assert pb.coef(pb.lm("fitted(fit) + e[i] ~ speed", cars)).tolist() == expected.tolist()


def test_matrices_and_their_columns():
    X, k = np.array([[1, 2], [3, 5]]), 1
    table = pb.model_matrix("~ 0 + X + X[:,0] + X[:, k]")
    assert list(table.columns) == ["X1", "X2", "X[:, 0]", "X[:, k]"]
    assert table.to_numpy().tolist() == X[:, [0, 1, 0, k]].tolist()


def test_only_functions_in_env_can_be_called():
    def shift(x, by):
        return np.roll(x, by)

    data = {"x": [1, 2, 3]}
    assert column(pb.model_matrix("~ shift(x, by = 1)", data, env={"shift": shift})) == [3, 1, 2]
    with pytest.raises(pb.PybootError, match="cannot call shift"):
        pb.model_matrix("~ shift(x, 1)", data)
    with pytest.raises(ZeroDivisionError):
        pb.model_matrix("~ f(x)", data, env={"f": lambda x: 1 / 0})


def test_a_fit_keeps_only_the_names_that_it_used():
    class Bulky:
        pass

    def make():
        bulky, degree = Bulky(), 2
        env = {"half": lambda x: x / degree, "unused": bulky}
        fit = pb.lm("dist ~ poly(half(speed), degree)", pb.data("cars"), env=env)
        return fit, weakref.ref(bulky)

    fit, bulky = make()
    gc.collect()
    assert bulky() is None
    copy = pickle.loads(pickle.dumps(fit))
    assert str(copy) == str(fit)
    assert pb.predict(copy, {"speed": 4}) == pytest.approx(pb.fitted(fit)[0])
    assert pb.coef(pb.update(copy)).tolist() == pb.coef(fit).tolist()


def test_update_reads_variables_where_the_fit_was_made():
    def elsewhere(fit, y):
        return pb.update(fit)

    y = np.array([1.0, 3])
    fit = pb.lm("y ~ 1")
    for _ in range(2):
        y = y * 10
        fit = pb.update(fit)
        assert pb.coef(fit)[0] == pytest.approx(y.mean())
    assert pb.coef(elsewhere(fit, [0, 0]))[0] == pytest.approx(y.mean())


def test_newdata_must_supply_every_variable():
    x, y = [1, 2, 4], [1, 2, 3]
    for fit in pb.lm("y ~ x"), pb.lm("y ~ x", {"x": x, "y": y}):
        with pytest.raises(pb.PybootError, match="newdata must have a column 'x'"):
            pb.predict(fit, {"X": [7, 8, 9]})


def test_the_callers_t_is_used_after_a_keyword_too():
    assert column(pb.model_matrix("~ log(x, base = T)", {"x": [400]})) == pytest.approx([2])


def test_a_nested_function_does_not_take_an_enclosing_pi_for_the_constant():
    pi = 0.3
    with pytest.raises(pb.PybootError, match="a nested function"):
        (lambda x: pb.model_matrix("~ I(x * pi)"))([1, 2])
    assert column(pb.model_matrix("~ I(x * pi)", {"x": [1]})) == [pi]


@pytest.mark.parametrize("name", ["shared", "T"])
def test_a_function_parted_from_its_globals_asks_for_env(name):
    sent = types.FunctionType(times.__code__, {"__name__": __name__, "pb": pb})
    assert column(times(name))[0] in (1, 20)
    with pytest.raises(pb.PybootError, match=f'a worker.*env={{"{name}": ...}}'):
        sent(name)


def times(name):
    return pb.model_matrix(f"~ I(x * {name})", {"x": [1, 2]})


def test_update_remembers_a_variable_that_is_gone():
    y = [1.0, 3]
    fit = pb.lm("y ~ 1")
    del y
    assert pb.coef(pb.update(fit))[0] == pytest.approx(2)


def test_update_does_not_take_one_lambda_for_another():
    make, again = (
        lambda y: pb.lm("y ~ 1"),
        lambda fit, y: pb.update(fit),
    )
    assert pb.coef(again(make([1.0, 3]), [0, 0]))[0] == pytest.approx(2)


@pytest.mark.parametrize("hold", [list, np.array, pd.Series])
@pytest.mark.parametrize("by_env", [False, True])
def test_predictions_ignore_later_changes_to_a_variable(hold, by_env):
    knot = hold([10.0])
    env = {"knot": knot} if by_env else None
    fit = pb.lm("dist ~ pmax(speed, knot)", pb.data("cars"), env=env)
    knot[0] = 20
    assert pb.predict(fit, {"speed": [4]}) == pytest.approx(pb.fitted(fit)[0])
