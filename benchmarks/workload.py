"""A piece of work in R and in Python, with the same result, and how it is timed."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np

import pyboot as pb
from pyboot import bridge

_FEWEST_ROUNDS = 3
_SECONDS_FOR_A_ROW = 3  # after which a slow row stops at the fewest rounds


@dataclass(frozen=True)
class Fits:
    """The likelihood fits behind a workload: `samples` draws their data, and `fit` fits one."""

    samples: Callable[[], Any]
    fit: Callable[[Any], Any]
    loglik: Callable[[Any, Any], float]

    def check(self, ours, in_r, rtol):
        """Each row is R's, unless its fit warns that R stops short, and then it beats R's."""
        assert ours.shape == in_r.shape
        for sample, par, rs in zip(self.samples(), ours, in_r, strict=True):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                np.testing.assert_allclose(par, self.fit(sample).par, rtol=rtol)
            if any(issubclass(one.category, pb.RDifferenceWarning) for one in caught):
                assert self.loglik(par, sample) > self.loglik(rs, sample)
            else:
                np.testing.assert_allclose(par, rs, rtol=rtol)


@dataclass(frozen=True)
class Workload:
    """`target` is the speed aimed at, as a multiple of R's, or of SciPy's if `against_scipy`."""

    name: str
    r: str
    python: Callable[[], Any]
    target: float | None = None
    scipy: Callable[[], Any] | None = None
    against_scipy: bool = False
    rtol: float = 1e-10
    fits: Fits | None = None  # R's simplex stops materially short in about one fit of 4,000
    r_setup: str = "NULL"

    def check(self):
        """Raise unless the result is R's, from the same seed."""
        define_in_r(self.r_setup)
        if self.fits is None:
            bridge.assert_matches_r(self.python, self.r, rtol=self.rtol, seed=1)
            return
        in_r = np.asarray(bridge.eval(f"set.seed(1); suppressWarnings({self.r})"))
        pb.set_seed(1)
        ours = np.asarray(self.python())
        pb.set_seed(1)
        self.fits.check(ours, in_r, self.rtol)


def define_in_r(code):
    bridge.eval("invisible(eval(parse(text = code), globalenv()))", code=code)


@dataclass(frozen=True)
class Timer:
    """Medians of up to `repeats` rounds, by the wall clock or, on a busy machine, in CPU time."""

    repeats: int
    cpu: bool

    def seconds(self, work):
        clock = time.process_time if self.cpu else time.perf_counter
        start = clock()
        work()
        return clock() - start

    def seconds_in_r(self, code):
        now = "sum(proc.time()[1:2])" if self.cpu else "as.numeric(Sys.time())"
        return bridge.eval(
            f"invisible(gc(full = FALSE)); start <- {now}; suppressWarnings({code}); {now} - start"
        )

    def medians(self, one_round):
        """`one_round` times each rival in turn, so that all meet the same disturbances."""
        rounds, due = [], time.perf_counter() + _SECONDS_FOR_A_ROW
        while len(rounds) < self.repeats:
            rounds.append(one_round())
            if len(rounds) >= _FEWEST_ROUNDS and time.perf_counter() > due:
                break
        return [median(column) for column in zip(*rounds, strict=True)]

    def measure(self, workload):
        """Seconds in R, pyboot and SciPy. The check against R comes first, and warms both up."""
        workload.check()

        def one_round():
            pb.set_seed(1)
            bridge.eval("set.seed(1)")
            in_scipy = self.seconds(workload.scipy) if workload.scipy else 0
            return self.seconds_in_r(workload.r), self.seconds(workload.python), in_scipy

        return self.medians(one_round)
