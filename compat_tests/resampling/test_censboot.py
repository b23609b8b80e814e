"""censboot against R: the same data sets, and the same state afterwards."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

import pyboot as pb

AML = pb.data("aml")


def tied_times(seed, n):
    random = np.random.default_rng(seed)
    time = random.integers(1, 12, n) / 4 if seed % 2 else random.exponential(5, n).round(2) + 0.01
    columns = {"time": time, "cens": random.binomial(1, 0.6, n) * 1.0}
    columns |= {"f": random.integers(1, 3, n) * 1.0, "g": random.integers(1, 4, n) * 1.0}
    d = pd.DataFrame(columns)
    # R fails where a stratum's last time is both a failure and a censoring.
    is_last = d.time == d.groupby("g").time.transform("max")
    return d.assign(cens=d.cens.where(~is_last, seed // 2 % 2))


def fingerprint(d, strata=None):
    """Changes with any value, and with the order of the rows."""
    table = np.column_stack([d] if strata is None else [d, strata])
    return [len(table), *(np.arange(1, len(table) + 1) @ table), pb.runif(1)[0]]


FINGERPRINT = "function(d, ...) c(nrow(d), seq_len(nrow(d)) %*% cbind(as.matrix(d), ...), runif(1))"
FAILURE = "F.surv = survival::survfit(survival::Surv(time, cens) ~ {}, d)"
CENSORING = "G.surv = survival::survfit(survival::Surv(time - 0.001 * cens, 1 - cens) ~ {}, d)"
CASES = {
    "cases": ("d", "", {}),
    "cases in strata": ("d", "strata = d$g", {"strata": "g"}),
    "cond": ("d", f"{FAILURE.format(1)}, {CENSORING.format(1)}", {"sim": "cond"}),
    "cond in strata": (
        "d",
        f"{FAILURE.format('f')}, {CENSORING.format(1)}, strata = d$f",
        {"sim": "cond", "strata": "f"},
    ),
    "cond in both": (
        "d",
        f"{FAILURE.format('f')}, {CENSORING.format('g')}, strata = cbind(d$f, d$g)",
        {"sim": "cond", "strata": ["f", "g"]},
    ),
    "weird": ("d[1:2]", FAILURE.format(1), {"sim": "weird"}),
    "weird in strata": (
        "d[1:2]",
        f"{FAILURE.format('f')}, strata = d$f",
        {"sim": "weird", "strata": "f"},
    ),
}


@pytest.mark.filterwarnings("ignore:.*gets only the columns")
@pytest.mark.parametrize(("seed", "n"), [(1, 12), (2, 14), (3, 60), (4, 700)])
@pytest.mark.parametrize("case", CASES)
def test_data_sets(r, case, seed, n):
    d, (data, arguments, ours) = tied_times(seed, n), CASES[case]
    sim = f"sim = '{ours.get('sim', 'ordinary')}'"
    r.assert_matches(
        lambda: pb.censboot(d, fingerprint, 12, **ours).t,
        f"boot::censboot({data}, {FINGERPRINT}, 12, {', '.join(filter(None, [arguments, sim]))})$t",
        seed=seed,
        rtol=1e-12,
        d=d,
    )


def medians(d, group):
    curves = (SurvfuncRight(d[group == k, 0], d[group == k, 1]) for k in (1, 2))
    return [min(s.surv_times[s.surv_prob <= 0.5 + 1e-9], default=999) for s in curves]


MEDIANS = """function(d, group = d$group) sapply(1:2, function(k) {
    s <- survival::survfit(survival::Surv(d[group == k, 1], d[group == k, 2]) ~ 1)
    min(s$time[s$surv <= 0.5 + 1e-9], 999)
})"""


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("sim", ["ordinary", "cond", "weird"])
def test_remission_times_with_given_curves(r, sim):
    curves = {
        "F_surv": {k: SurvfuncRight(d.time, d.cens) for k, d in AML.groupby("group")},
        "G_surv": SurvfuncRight(AML.time - 0.001 * AML.cens, 1 - AML.cens),
    }
    given = dict(list(curves.items())[: {"ordinary": 0, "weird": 1, "cond": 2}[sim]])
    width, statistic = (2, medians) if sim == "weird" else (3, lambda d: medians(d, d[:, 2]))

    def ours():
        b = pb.censboot(
            AML.to_numpy()[:, :width], statistic, 99, strata=AML.group, sim=sim, **given
        )
        lines = str(b).splitlines()
        return {
            "t0": b.t0,
            "t": b.t,
            "shown": lines[:5] + lines[-4:],
            "ci": pb.boot_ci(b, 0.8, "norm").normal,
        }

    r.assert_matches(
        ours,
        f"""b <- boot::censboot(d[1:{width}], {MEDIANS}, 99, {FAILURE.format("group")},
            {CENSORING.format(1)}, strata = d$group, sim = '{sim}')
        lines <- capture.output(b)
        list(t0 = b$t0, t = b$t, shown = c(head(lines, 5), tail(lines, 4)),
            ci = boot::boot.ci(b, 0.8, 'norm')$normal)""",
        seed=7,
        d=AML,
    )
