import copy
import dataclasses
import pickle
import warnings

import numpy as np
import pytest

import pyboot as pb
from pyboot.core.call import capture_call
from pyboot.core.errors import WarningsOnce, warn
from pyboot.core.likelihood import LogLik
from pyboot.core.result import Result


class Estimate(Result):
    values: np.ndarray


def test_results_stay_immutable_through_pickling():
    result = pickle.loads(pickle.dumps(Estimate(values=np.zeros(2)), protocol=4))
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.values = None
    with pytest.raises(ValueError, match="read-only"):
        result.values[0] = 1


def test_a_log_likelihood_is_immutable():
    with pytest.raises(dataclasses.FrozenInstanceError):
        pickle.loads(pickle.dumps(LogLik(-1.0, 2, 9))).df = 3


def test_a_message_shows_a_result_by_its_type():
    with pytest.raises(pb.PybootError, match="got <SessionInfo>"):
        pb.coef(pb.session_info())


def test_warnings_in_nested_loops_come_once_at_the_users_line():
    with warnings.catch_warnings(record=True, action="always") as caught, WarningsOnce():
        for _ in range(2):
            with WarningsOnce():
                for k in range(3):
                    warn(f"Stopped at {k + 0.5}.")
    assert [(str(w.message), w.filename) for w in caught] == [
        ("Stopped at 0.5. (6 times)", __file__)
    ]


def test_the_call_is_read_from_the_source_or_else_from_the_values():
    written = capture_call("capture_call", x=np.zeros(9))
    assert str(written) == "capture_call('capture_call', x=np.zeros(9))"
    assert written.argument("x", 1) == "np.zeros(9)"
    assert str(capture_call("f", x=np.zeros(9), y=None)) == "f(x=<ndarray of shape (9,)>)"


def test_a_generic_names_what_it_cannot_take():
    with pytest.raises(pb.PybootError, match=r"coef\(\) must be a result that has coef, got 3"):
        pb.coef(3)


def test_a_generic_names_the_arguments_that_its_method_takes():
    fit = pb.lm("dist ~ speed", data=pb.data("cars"))
    assert pb.nobs(object=fit) == 50
    with pytest.raises(pb.PybootError, match=r"confint\(\) of .* Did you mean 'level'"):
        pb.confint(fit, levl=0.9)
    with pytest.raises(pb.PybootError, match="needs its first argument"):
        pb.coef()


def test_a_deep_copy_of_a_table_keeps_its_print_out():
    table = pb.coeftest(pb.lm("dist ~ speed", pb.data("cars")))
    assert str(copy.deepcopy(table)) == str(table)


@pytest.mark.parametrize(
    ("habit", "advice"),
    [
        (lambda fit: fit.summary(), r"write pb.summary\(x\)"),
        (lambda fit: fit.params, "pb.tidy"),
        (lambda _: pb.optim(lambda p: p @ p, [1, 1]), "before the function"),
        (lambda fit: pb.boot_ci(pb.Boot(fit, R=99), method="bca"), "Did you mean 'type'"),
    ],
)
def test_a_habit_from_another_library_gets_the_fix(habit, advice):
    with pytest.raises((AttributeError, TypeError), match=advice):
        habit(pb.lm("dist ~ speed", pb.data("cars")))


def test_a_failing_property_keeps_its_own_error():
    class Faulty(Result):
        total = property(lambda self: self.parts)

    with pytest.raises(AttributeError, match="no field 'parts'"):
        _ = Faulty().total
