"""A progress bar that short runs never pay for."""

from __future__ import annotations

import math
import sys
from time import monotonic
from typing import Any

from pyboot.core.coerce import is_instance

DELAY_SECONDS = 2.0
_REFRESH_SECONDS = 0.1


class Progress:
    """Shows a bar: always, never, or (None) once a run in a terminal or notebook proves long."""

    def __init__(self, total: int, show: bool | None) -> None:
        self._total = total
        self._bar: Any = None
        self._stays = bool(show)
        if show is None:
            self._due = monotonic() + DELAY_SECONDS if _is_watched(sys.stderr) else math.inf
        else:
            self._due = -math.inf if show else math.inf

    def report(self, finished: int) -> None:
        if monotonic() < self._due and (self._bar is None or finished < self._total):
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(
                total=self._total, initial=finished, unit=" replicates", leave=self._stays
            )
        self._bar.update(finished - self._bar.n)
        self._due = monotonic() + _REFRESH_SECONDS

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _is_watched(stream: Any) -> bool:
    in_notebook = is_instance(stream, "ipykernel.iostream", "OutStream")
    return in_notebook or (hasattr(stream, "isatty") and stream.isatty())
