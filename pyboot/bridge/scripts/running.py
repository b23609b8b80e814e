"""Run a script under its watcher, in a process of its own."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from pyboot.bridge.scripts.sources import Script
from pyboot.bridge.scripts.trace import Record

MOST_PRINTED = 100_000  # bytes of one statement's output that are compared
_QUIET_SECONDS, _SECONDS_BETWEEN_LOG_LINES = 3, 10
_WATCH_PYTHON = (
    "import sys; sys.path.append(sys.argv[2]); "
    "from pyboot.bridge.scripts.watchers.watch import main; main()"
)
Process = subprocess.Popen[bytes]


@dataclass(frozen=True)
class RunOptions:
    seed: int
    timeout: float | None
    progress: bool


def find_rscript() -> str | None:
    """Rscript under R_HOME, or else on the PATH."""
    home = os.environ.get("R_HOME")
    return (home and shutil.which("Rscript", path=Path(home, "bin"))) or shutil.which("Rscript")


def run_r(rscript: str, script: Script, settings: RunOptions) -> Record:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "code.R").write_text(script.code, encoding="utf-8")
        watcher = Path(__file__).parent / "watchers" / "watch.R"
        arguments = [watcher, folder, settings.seed, script.path.resolve(), *script.may_fail]
        return _run([rscript, *map(str, arguments)], script, Path(folder), "console.txt", settings)


def run_python(script: Script, settings: RunOptions) -> Record:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = str(script.path.resolve())
        job = {"code": script.code, "path": path, "seed": settings.seed, "shown": script.shown}
        Path(folder, "job.json").write_text(json.dumps(job), encoding="utf-8")
        home = str(Path(__file__).parents[3])
        command = [sys.executable, "-P", "-c", _WATCH_PYTHON, folder, home]
        return _run(command, script, Path(folder), "printed.txt", settings)


def _run(
    args: list[str], script: Script, folder: Path, output: str, settings: RunOptions
) -> Record:
    for name in ("steps.jsonl", "printed.txt"):
        (folder / name).touch()
    record: Record = {"start": [], "steps": []}
    with (
        open(folder / output, "ab") as stdout,
        open(folder / "errors.txt", "wb") as stderr,
        open(folder / "steps.jsonl", "rb") as steps,
    ):
        process = subprocess.Popen(
            args,
            cwd=script.folder(),
            env={**os.environ, "MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8", "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            is_in_time = _wait(process, script, record, steps, settings)
        finally:
            _end(process)
        _read_steps(steps, record)
    if not is_in_time:
        _blame_last_step(record, f"it passes the timeout of {settings.timeout:g} seconds")
    elif process.returncode != 0 and not any(step.get("error") for step in record["steps"]):
        last_words = _tail(folder / "errors.txt")
        _blame_last_step(record, f"its process ends with status {process.returncode}. {last_words}")
    elif record["steps"] and len(record["steps"][-1]) == 1:
        _blame_last_step(record, "its process ends here")
    _attach_printing(record, folder / "printed.txt")
    return record


def _wait(
    process: Process, script: Script, record: Record, steps: BinaryIO, settings: RunOptions
) -> bool:
    """Whether the process ended in time."""
    started, next_word, status = time.monotonic(), _QUIET_SECONDS, ""
    is_terminal = settings.progress and sys.stderr.isatty()
    try:
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
                return True
            elapsed = time.monotonic() - started
            if settings.timeout is not None and elapsed > settings.timeout:
                return False
            _read_steps(steps, record)
            if settings.progress and elapsed > next_word and record["steps"]:
                place = script.place(record["steps"][-1]["begin"][0])
                status = f"Running {place} ({elapsed:.0f} s)".ljust(len(status))
                print(status, end="\r" if is_terminal else "\n", file=sys.stderr, flush=True)
                next_word += 1 if is_terminal else _SECONDS_BETWEEN_LOG_LINES
    finally:
        if is_terminal and status:
            print(" " * len(status), end="\r", file=sys.stderr, flush=True)


def _end(process: Process) -> None:
    """End a process that still runs, and the workers that it started."""
    if process.poll() is not None:
        return
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        process.kill()  # if taskkill has failed, the wait below would never end
    else:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _read_steps(file: BinaryIO, record: Record) -> None:
    """Take in the lines that are complete."""
    while (line := file.readline()).endswith(b"\n"):
        fields = json.loads(line)
        if "begin" in fields:
            record["steps"].append(fields)
        else:
            (record if "start" in fields else record["steps"][-1]).update(fields)
    file.seek(-len(line), os.SEEK_CUR)


def _blame_last_step(record: Record, error: str) -> None:
    if not record["steps"]:
        record["steps"].append({"begin": [1, 1]})
    record["steps"][-1]["error"] = error.strip()


def _tail(path: Path) -> str:
    with open(path, "rb") as file:
        file.seek(max(0, path.stat().st_size - 300))
        return file.read().decode(errors="replace").strip().rpartition("\n")[2]


def _attach_printing(record: Record, path: Path) -> None:
    """Replace each step's place in the output by what it printed."""
    start = 0
    with open(path, "rb") as file:
        for step in record["steps"]:
            end = max(start, step.get("printed", path.stat().st_size))
            file.seek(start)
            text = file.read(min(end - start, MOST_PRINTED)).decode(errors="replace")
            is_cut = end - start > MOST_PRINTED
            step["printed"] = (text.rpartition("\n")[0] if is_cut else text).replace("\r\n", "\n")
            start = end
