"""pytest's marker ``requires_r`` and fixture ``r``.

pytest loads this module in every project of the environment, so it imports the bridge, and with it
NumPy and R, only for a test that asks for one of the two. For the same reason it keeps to what
pytest 6.2 and pluggy 0.13 offer: no stash, and no new-style hook wrapper.
"""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from pyboot.bridge.recording import Recorder


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the three modes beside the default, which uses R where it is installed."""
    group = parser.getgroup("pyboot", "comparison with R")
    for mode, purpose in (
        ("record", "ask R, and replace the recorded answers"),
        ("live", "fail where R or a recording is missing"),
        ("replay", "use the recorded answers alone, even where R is installed"),
    ):
        group.addoption(
            f"--r-{mode}", dest="r_mode", action="store_const", const=mode, help=purpose
        )


def pytest_configure(config: pytest.Config) -> None:
    """Declare the marker, and refuse a mode that needs R where there is none."""
    config.addinivalue_line("markers", "requires_r: skip this test where R cannot be called")
    config.pluginmanager.register(_Ledger(config))
    if config.option.r_mode in ("record", "live") and (reason := why_not_live(config)):
        raise pytest.UsageError(f"--r-{config.option.r_mode} needs R. {reason}")


def why_not_live(config: pytest.Config) -> str | None:
    """Why this run does not call R; None if it does."""
    if config.option.r_mode == "replay":
        return "--r-replay was given."
    from pyboot.bridge.session import obstacle

    return obstacle()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    """Skip a test marked ``requires_r``, with the reason, where there is no R."""
    if item.get_closest_marker("requires_r") and (reason := why_not_live(item.config)):
        pytest.skip(f"Needs R. {reason}")


def _recording_path(item: pytest.Item) -> Path:
    module = Path(getattr(item, "path", None) or item.fspath)
    return module.parent / "recorded" / f"{module.stem}.json"


@pytest.fixture(scope="session")
def _r_recordings() -> Any:
    from pyboot.bridge.recording import read_answers

    return functools.lru_cache(maxsize=4)(read_answers)


@pytest.fixture
def r(request: pytest.FixtureRequest, _r_recordings: Any) -> Recorder:
    """Compare with R: live where it is installed, and from ``recorded/<module>.json`` elsewhere."""
    from pyboot.bridge.recording import Recorder

    mode = request.config.option.r_mode
    recorder = Recorder(
        test=request.node.nodeid.partition("::")[2],
        recorded=_r_recordings(_recording_path(request.node)),
        live=why_not_live(request.config) is None,
        overwrite=mode == "record",
        may_add=mode != "live",
    )
    request.node.pyboot_recorder = recorder
    return recorder


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, None]:
    """Send new answers with the report, so that under xdist too one process writes the files."""
    outcome = yield
    recorder = getattr(item, "pyboot_recorder", None)
    if recorder is not None and call.when == "teardown":
        from pyboot.bridge.recording import r_version

        outcome.get_result().r_usage = {
            "path": str(_recording_path(item)),
            "new": recorder.new,
            "version": r_version() if recorder.new else None,
            "replayed": recorder.replayed,
        }


class _Ledger:
    """Collect a run's new answers, write them at its end, and say what was only replayed."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.new: defaultdict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
        self.replayed = 0

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        usage = getattr(report, "r_usage", None)
        if usage is not None and not hasattr(self.config, "workerinput"):
            self.replayed += usage["replayed"]
            if usage["new"]:
                self.new[usage["path"], usage["version"]].update(usage["new"])

    def pytest_sessionfinish(self) -> None:
        for (path, version), answers in self.new.items():
            from pyboot.bridge.recording import write_answers

            write_answers(Path(path), answers, version)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for (path, _), answers in self.new.items():
            terminalreporter.line(f"Recorded {len(answers)} of R's answers in {path}")
        if self.replayed:
            terminalreporter.line(
                f"Replayed {self.replayed} recorded answers and skipped asking R: "
                f"{why_not_live(self.config)}",
                yellow=True,
            )
