"""Run an R script and its port, and compare them."""

from __future__ import annotations

import os
from typing import Any

from pyboot.bridge.scripts.report import ScriptComparison, failure_lines, write_report
from pyboot.bridge.scripts.running import RunOptions, find_rscript, run_python, run_r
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
    if record and replay:
        raise PybootValueError("record asks R, and replay does not. Give one of them.")
    settings = _as_settings(seed, timeout, progress)
    theirs, ours = _read("r_script", r_script, "R"), _read("port", port, "Python")
    has_recording = recording_path(theirs).exists()
    if replay or (has_recording and not record and find_rscript() is None):
        r = read_recording(theirs, settings.seed)
        footnote = f"R's side is from {recording_path(theirs)}."
    else:
        r = _ask_r(theirs, settings, record)
        footnote = f"Recorded R's side in {recording_path(theirs)}." * record
    python = build_trace(ours, run_python(ours, settings))
    return write_report(Verdict(r, python), footnote)


def record_script(r_script: File, seed: int, timeout: float | None) -> str:
    """Save R's side alone, and give the file's name."""
    script = _read("r_script", r_script, "R")
    _ask_r(script, _as_settings(seed, timeout, progress=True), record=True)
    return str(recording_path(script))


def compare_for_test(
    r_script: File, port: File, *, live: bool, overwrite: bool, may_add: bool, **options: Any
) -> ScriptComparison:
    """Compare under pytest, where a missing or stale recording fails even if there is R."""
    script = _read("r_script", r_script, "R")
    record = live and (overwrite or (may_add and not recording_path(script).exists()))
    if live and not record:
        read_recording(script, options["seed"])
    return compare(r_script, port, record=record, replay=not live, progress=False, **options)


def _read(name: str, path: File, language: str) -> Script:
    if not isinstance(path, str | os.PathLike):
        raise bad_type(name, "be the path of a file", path)
    return read_script(path, language)


def _as_settings(seed: int, timeout: float | None, progress: bool) -> RunOptions:
    number = as_number("seed", seed)
    if not abs(number) < 2**31 or number != int(number):
        raise bad_value("seed", "be a whole number between -2147483647 and 2147483647", seed)
    if timeout is not None and not as_number("timeout", timeout) > 0:
        raise bad_value("timeout", "be a positive number of seconds", timeout)
    return RunOptions(int(number), timeout, as_flag("progress", progress))


def _ask_r(script: Script, settings: RunOptions, record: bool) -> Trace:
    rscript = find_rscript()
    if rscript is None:
        raise RUnavailableError(
            "Rscript is neither on the PATH nor under R_HOME. Install R, or set R_HOME to its "
            f"folder; or, where R is installed, run '{script.command_to_record()}' and "
            f"copy {recording_path(script).name} beside the script."
        )
    run = run_r(rscript, script, settings)
    trace = build_trace(script, run)
    if record and trace.failure:
        raise RError("\n".join([*failure_lines(trace.failure), "Nothing was recorded."]))
    if record:
        write_recording(script, settings.seed, run)
    return trace
