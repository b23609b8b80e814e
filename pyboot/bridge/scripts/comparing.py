"""Run an R script and its port, and compare them."""

from __future__ import annotations

import os

from pyboot.bridge.scripts.report import ScriptComparison, failure_lines, write_report
from pyboot.bridge.scripts.running import find_rscript, run_python, run_r
from pyboot.bridge.scripts.sources import Script, read_script
from pyboot.bridge.scripts.stored import read_recording, recording_path, write_recording
from pyboot.bridge.scripts.trace import Trace, build_trace
from pyboot.bridge.scripts.verdict import Verdict
from pyboot.bridge.session import RError, RUnavailableError
from pyboot.core.checks import as_flag, as_number
from pyboot.core.errors import PybootValueError, bad_type, bad_value

File = str | os.PathLike[str]


def compare(
    r_script: File,
    port: File,
    *,
    seed: int = 1,
    timeout: float | None = None,
    record: bool = False,
    replay: bool = False,
    progress: bool = True,
) -> ScriptComparison:
    """Run an R script and its port, and say where they first differ.

    It watches the random stream, the variables and the printed numbers after each top-level
    statement. It needs ``Rscript`` or a recording, and not rpy2.

    Parameters
    ----------
    r_script, port : str or path
        Scripts, or ``.Rmd``, ``.qmd`` or ``.ipynb`` files. Each runs in a process of its own.
    seed : int, default 1
        Where both streams start.
    timeout : float, optional
        Seconds that each script may take.
    record : bool, default False
        Save R's side beside the script, as ``lab.R.json``. That file stands in where there is no R.
    replay : bool, default False
        Use the recording even where there is R.
    progress : bool, default True
        Show the running line of a long script on standard error.

    Returns
    -------
    ScriptComparison
        It prints as the report; `status` is 0 if they agree, 1 if they differ, and 2 if a script
        failed or nothing could be compared.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     r_script, port = pathlib.Path(folder, "lab.R"), pathlib.Path(folder, "lab.py")
    ...     _ = r_script.write_text("x <- rnorm(5)")
    ...     _ = port.write_text("import pyboot as pb; x = pb.rnorm(5)")
    ...     pb.bridge.compare(r_script, port)
    No difference found: 5 draws, 1 variable and 0 printed numbers agree.
    """
    record, replay = as_flag("record", record), as_flag("replay", replay)
    progress = as_flag("progress", progress)
    if record and replay:
        raise PybootValueError("record asks R, and replay does not. Give one of them.")
    seed, timeout = _as_limits(seed, timeout)
    theirs, ours = _read("r_script", r_script, "R"), _read("port", port, "Python")
    has_recording = recording_path(theirs).exists()
    if replay or (has_recording and not record and find_rscript() is None):
        r, footnote = read_recording(theirs, seed), f"R's side is from {recording_path(theirs)}."
    else:
        r = _ask_r(theirs, seed, timeout, progress, record)
        footnote = f"Recorded R's side in {recording_path(theirs)}." * record
    python = build_trace(ours, run_python(ours, seed, timeout, progress))
    return write_report(Verdict(r, python), footnote)


def record_script(r_script: File, seed: int, timeout: float | None) -> str:
    """Save R's side alone, and give the file's name."""
    script = _read("r_script", r_script, "R")
    _ask_r(script, *_as_limits(seed, timeout), progress=True, record=True)
    return str(recording_path(script))


def compare_for_test(
    r_script: File, port: File, seed: int, timeout: float | None, *, live: bool, record: bool
) -> ScriptComparison:
    """Without `record`, a missing or stale recording is refused even where there is R."""
    if live and not record:
        read_recording(_read("r_script", r_script, "R"), seed)
    source = {"record": record, "replay": not live}
    return compare(r_script, port, seed=seed, timeout=timeout, progress=False, **source)


def is_recorded(r_script: File) -> bool:
    """Whether a recording lies beside the script."""
    return recording_path(_read("r_script", r_script, "R")).exists()


def _read(name: str, path: File, language: str) -> Script:
    if not isinstance(path, str | os.PathLike):
        raise bad_type(name, "be the path of a file", path)
    return read_script(path, language)


def _as_limits(seed: int, timeout: float | None) -> tuple[int, float | None]:
    number = as_number("seed", seed)
    if not abs(number) < 2**31 or number != int(number):
        raise bad_value("seed", "be a whole number between -2147483647 and 2147483647", seed)
    if timeout is not None and not as_number("timeout", timeout) > 0:
        raise bad_value("timeout", "be a positive number of seconds", timeout)
    return int(number), timeout


def _ask_r(script: Script, seed: int, timeout: float | None, progress: bool, record: bool) -> Trace:
    rscript = find_rscript()
    if rscript is None:
        raise RUnavailableError(
            "Rscript is neither on the PATH nor under R_HOME. Install R, or set R_HOME to its "
            f"folder; or, where R is installed, run '{script.command_to_record()}' and "
            f"copy {recording_path(script).name} beside the script."
        )
    run = run_r(rscript, script, seed, timeout, progress)
    trace = build_trace(script, run)
    if record and trace.failure:
        raise RError("\n".join([*failure_lines(trace.failure), "Nothing was recorded."]))
    if record:
        write_recording(script, seed, run)
    return trace
