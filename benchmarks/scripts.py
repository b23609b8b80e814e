"""Whole scripts, each in a new process, so that imports count."""

import os
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from pyboot import bridge


@dataclass(frozen=True)
class Script:
    """Both print the same text. Ours should take at most `limit` times as long as one import."""

    name: str
    r: str
    python: str
    library: str
    limit: float | None = None

    def measure(self, timer):
        """Seconds in R, in pyboot, and for a process that only imports `library`."""
        rscript = Path(bridge.eval("R.home('bin')"), "Rscript")
        in_r = [rscript, "-e", self.r]
        ours = [sys.executable, "-c", f"import pyboot as pb; {self.python}"]
        commands = in_r, ours, [sys.executable, "-c", f"import {self.library}"]
        assert figures_printed(ours) == figures_printed(in_r), self.name
        return timer.medians(lambda: [seconds(command, timer.cpu) for command in commands])


def output_of(command):
    # Bytecode is cached, as it is in an installed package.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    return subprocess.check_output(command, env=environment, text=True)


def figures_printed(command):
    """The words of the output, but for the paragraph that shows the call."""
    paragraphs = output_of(command).split("\n\n")
    return [word for each in paragraphs if "Call" not in each for word in each.split()]


def seconds(command, cpu):
    def clock():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) if cpu else time.perf_counter()

    start = clock()
    output_of(command)
    return clock() - start


SCRIPTS = [
    Script(
        "Script: one draw",
        "set.seed(1); cat(sprintf('%.8f', rnorm(1)))",
        "pb.set_seed(1); print('%.8f' % pb.rnorm(1)[0])",
        "numpy",
        2,
    ),
    Script(
        "Script: `t_test`",
        "set.seed(1); x <- rnorm(20); t.test(x)",
        "pb.set_seed(1); x = pb.rnorm(20); print(pb.t_test(x))",
        "numpy",
    ),
    Script(
        "Script: `boot` and BCa limits, R = 9,999",
        "library(boot); set.seed(1); b <- boot(rexp(200), function(d, i) median(d[i]), 9999); "
        "cat(sprintf('%.8f', boot.ci(b, type = 'bca')$bca[4]))",
        "pb.set_seed(1); b = pb.boot(pb.rexp(200), lambda d, i: pb.median(d[i]), 9999); "
        "print('%.8f' % pb.boot_ci(b, type='bca').bca.lower)",
        "numpy",
    ),
    Script(
        "Script: an `lm` summary",
        "summary(lm(dist ~ speed, cars))",
        "print(pb.summary(pb.lm('dist ~ speed', pb.data('cars'))))",
        "pandas",
    ),
    Script(
        "Script: a `glm` summary",
        "summary(glm(am ~ wt, binomial, mtcars))",
        "print(pb.summary(pb.glm('am ~ wt', 'binomial', pb.data('mtcars'))))",
        "pandas",
        1.6,
    ),
]
