"""Faithful ports raise no alarm, and each of the porting guide's mistakes is found at its line."""

from pathlib import Path

import pytest

import pyboot as pb

PORTS = Path(__file__).parent / "ports"
PAIRS = {
    "basics": ("basics.R", "basics.py"),
    "power": ("power.R", "power.py"),
    "ratio": ("ratio.R", "ratio.py"),
    "renamed": ("renamed.R", "renamed.py"),
    "report": ("report.Rmd", "report.qmd"),
    "search": ("search.R", "search.py"),
    "tables": ("tables.R", "tables.py"),
    "tidy": ("tidy.R", "tidy.py"),
    "warned": ("warned.R", "warned.py"),
}
# The port; its right text; the wrong one; the line to be reported, if another; words of the cause.
MISTAKES = {
    "dropped draw": ("basics", "warm_up = pb.runif(3)", "", "pb.rexp", "Port every draw"),
    "extra draw": ("basics", "spread = ", "u = pb.runif(2)\nspread = ", "u = pb", "no such draw"),
    "dropped in a loop": ("basics", "pb.rnorm(n, sd=0.1)", "0", "i = pb.s", "Port every draw"),
    "other seed": ("basics", "set_seed(3)", "set_seed(4)", "", "same seed"),
    "no seed": ("basics", "pb.set_seed(3)", "", "warm_up", "same seed"),
    "no second seed": ("renamed", "pb.set_seed(4)", "", "pairs =", "same seed"),
    "numpy stream": ("basics", "pb.rexp(n)", "np.random.exponential(size=n)", "", "other streams"),
    "numpy in a loop": (
        "tidy",
        "pb.sample(group)",
        "np.random.permutation(group)",
        "",
        "other streams",
    ),
    "numpy in a function": (
        "report",
        "pb.rexp(n)",
        "np.random.exponential(size=n)",
        "",
        "other streams",
    ),
    "swapped draws": (
        "renamed",
        "    amounts = pb.runif(30, 10, 50).round(1)\n    guests = pb.rpois(30, 2) + 1",
        "    guests = pb.rpois(30, 2) + 1\n    amounts = pb.runif(30, 10, 50).round(1)",
        "guests = pb",
        "another order",
    ),
    "before R 3.6": ("report", 'pb.RNGversion("3.5.0")', "", "means =", "RNGversion"),
    "exclusive or": ("basics", "10**2", "10^2", "", "exclusive or"),
    "np.std": ("basics", "pb.sd(y)", "np.std(y)", "", "n - 1"),
    "std method": ("basics", "pb.sd(y)", "y.std()", "", "n - 1"),
    "np.std, printed": ("basics", "pb.sd(medians)", "np.std(medians)", "", "n - 1"),
    "np.std, renamed": ("renamed", 'pb.sd(bills["each"])', 'np.std(bills["each"])', "", "n - 1"),
    "np.std in a statistic": ("renamed", "pb.sd(shares)", "np.std(shares)", "result =", "n - 1"),
    "np.std in a function": ("report", "pb.sd(x)", "np.std(x)", "coverage =", "n - 1"),
    "np.mean": ("report", "lambda: pb.mean(", "lambda: np.mean(", "below =", "breaks ties"),
    "by row": ("basics", ', order="F"', "", "M =", "by column"),
    "values as positions": (
        "basics",
        "pb.sample(range(n), 4)",
        "pb.sample(n, 4)",
        "kept =",
        "range(n)",
    ),
    "np.unique": ("basics", "pd.unique", "np.unique", "", "np.unique sorts"),
    "negative index": ("basics", "np.delete(y, pick)", "y[-pick]", "", "np.delete"),
    "index from 1": ("renamed", "index=1", "index=2", "", "counts from 0"),
    "aligned": ("renamed", "errors.to_numpy()[order]", "errors.iloc[order]", "", "aligns"),
    "d.size": ("renamed", 'bills["size"]', "bills.size", "", 'd["size"]'),
    "repeat": ("basics", "np.tile", "np.repeat", "", "np.tile"),
    "arange": ("basics", "np.linspace(0, 1, 5)", "np.arange(0, 1, 0.25)", "", "their end"),
    "round": (
        "report",
        "np.array([0.1, 0.2, 1.4])",
        "np.round([0.15, 0.25, 1.37], 1)",
        "",
        "halves",
    ),
    "no copy": ("basics", "y.copy()", "y", "capped[0]", ".copy()"),
    "integer array": ("basics", "[1.0, 2, 3]", "[1, 2, 3]", "weights[1]", "integer array"),
    "skipped NA": ("renamed", "pb.mean(incomplete)", "incomplete.mean()", "", "skips missing"),
    "loop for boot": (
        "renamed",
        "result = pb.boot(bills, statistics, R=120)",
        "draws = [statistics(bills, pb.sample(range(30), replace=True)) for _ in range(120)]",
        "",
        "pb.boot",
    ),
    "numpy seed": ("basics", "pb.set_seed(3)", "np.random.seed(3)", "", "pb.set_seed"),
    "integer zeros": ("ratio", "np.zeros(B)", "np.repeat(0, B)", "out[b] =", "integer array"),
    "integer chain": ("search", "np.ones(600)", "np.full(600, 1)", "th[i] =", "integer array"),
    "np.std in a start": ("search", "pb.sd(x)", "np.std(x)", "", "n - 1"),
    "d.size in a filter": ("ratio", 'tips["size"] >=', "tips.size >=", "", 'd["size"]'),
    "no copy of a table": ("tables", "df.copy()", "df", 'perm["count"] =', ".copy()"),
    "aligned column": ("tables", '"].to_numpy()[pb', '"].iloc[pb', "", "aligns"),
    "beside a warning": ("warned", "pb.mad(x)", "pb.IQR(x)", "", ""),
    "in turns without a warning": ("warned", "x[0]", "x[1]", "", ""),
    "draw beside a warning": ("warned", "pb.mad(x)", "pb.mad(x); pb.runif()", "", "no such draw"),
    "short grid": ("power", "np.linspace(0, 1, 5)", "np.arange(0, 1, 0.25)", "", "their end"),
    "short inner loop": ("power", "replicate(20", "replicate(19", "t = np", ""),
    "unknown cause": ("basics", "pb.median(y[i]", "pb.mean(y[i]", "", ""),
}
QUICK = {"basics", "report", "warned", "dropped in a loop", "np.std", "by row"}
QUICK |= {"np.std in a start", "aligned column", "beside a warning"}


def cases(names):
    """Each starts a process, so all but a few wait for the long run that asks R."""
    return [pytest.param(x, marks=[pytest.mark.requires_r] * (x not in QUICK)) for x in names]


@pytest.mark.slow
@pytest.mark.parametrize("pair", cases(PAIRS))
def test_a_faithful_port_agrees(r, pair):
    result = r.assert_scripts_match(*(PORTS / name for name in PAIRS[pair]))
    assert min(result.draws, result.variables, result.printed) > 0
    assert bool(result.documented) == (pair == "warned")


@pytest.mark.slow
@pytest.mark.parametrize("mistake", cases(MISTAKES))
def test_a_mistake_is_reported_first(mistake, tmp_path):
    pair, right, wrong, reported, cause = MISTAKES[mistake]
    r_script, faithful = (PORTS / name for name in PAIRS[pair])
    assert faithful.read_text().count(right) == 1
    code = faithful.read_text().replace(right, wrong)
    port = tmp_path / faithful.name
    port.write_text(code)

    result = pb.bridge.compare(r_script, port, replay=True, progress=False)

    line = code[: code.index(reported or wrong)].count("\n") + 1
    assert result.status == 1, result
    assert result.differences[0].python_place == f"{port}:{line}", result
    assert cause in result.differences[0].cause, result
    assert bool(cause) == bool(result.differences[0].cause), result


@pytest.mark.slow
@pytest.mark.requires_r
def test_a_counter_that_stays_at_zero_is_reported_at_its_loop(tmp_path):
    port = tmp_path / "power.py"
    port.write_text((PORTS / "power.py").read_text().replace("pb.mean(pb.s", "np.mean(pb.s"))
    result = pb.bridge.compare(PORTS / "power.R", port, replay=True, progress=False)
    assert result.differences[0].r_place.endswith("power.R:13"), result
