"""A printed number without its trailing zeros is as precise as the code that rounded it."""

from pathlib import Path

import pytest

from pyboot.bridge.scripts.report import write_report
from pyboot.bridge.scripts.sources import Script
from pyboot.bridge.scripts.trace import build_trace
from pyboot.bridge.scripts.verdict import Verdict

IN_FULL = "var(x)", "[1] 2.005013"


def trace(language, code, printed):
    script = Script(Path("lab"), language, [code])
    steps = [{"begin": [1, 1], "printed": printed + "\n"}]
    return build_trace(script, {"start": [0] * 5, "steps": steps})


def differs(r, port):
    return write_report(Verdict(trace("R", *r), trace("Python", *port)), "").status == 1


@pytest.mark.parametrize(
    ("r", "port"),
    [
        (IN_FULL, ("print(round(np.var(x), 3))", "2.0")),
        (IN_FULL, ("print(np.var(x).round(3))", "2.0")),
        (IN_FULL, ("print([np.var(x)])", "[2.0]")),
        (("signif(var(x), 4)", "[1] 2.005"), ('print(f"{np.var(x):.4g}")', "2")),
        (("round(var(x), 3)", "[1] 2"), ("print(np.var(x))", "1.995")),
    ],
)
def test_dropped_zeros_hide_no_difference(r, port):
    assert differs(r, port)


@pytest.mark.parametrize(
    ("r", "port"),
    [
        (IN_FULL, ('print(f"{pb.var(x):.2g}")', "2")),
        (IN_FULL, ("print(round(pb.var(x), 1))", "2.0")),
        (IN_FULL, ("print(round(pb.var(x)))", "2")),
        (IN_FULL, ("print(round(round(pb.var(x), k), 3))", "2.0")),
        (("round(var(x), 3)", "[1] 0"), ("print(pb.var(x))", "0.0004")),
        (("{ k <- 1:2; cat(round(round(var(x)), 3)) }", "2"), ("print(pb.var(x))", "2.005")),
    ],
)
def test_coarser_rounding_is_no_difference(r, port):
    assert not differs(r, port)
