"""R's side of a comparison, kept as JSON beside the script."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from pyboot.bridge.scripts.sources import Script
from pyboot.bridge.scripts.trace import Record, Trace, build_trace
from pyboot.core.errors import PybootValueError

FORMAT_VERSION = 1
_KIND = "pyboot compare"
_STRING_OR_NON_NUMBER = re.compile(r'("(?:\\.|[^"\\])*")|(NaN|-?Infinity)')


def recording_path(script: Script) -> Path:
    return script.path.with_name(script.path.name + ".json")


def write_recording(script: Script, seed: int, record: Record) -> None:
    """One statement to a line, so that a diff shows which ones changed."""
    path = recording_path(script)
    if path.exists() and _KIND.encode() not in path.read_bytes()[:100]:
        raise PybootValueError(f"{path} exists and is not a recording. Move or delete it.")
    header = {"kind": _KIND, "format": FORMAT_VERSION, "version": record["version"], "seed": seed}
    header |= {"code": script.digest(), "inputs": script.input_digests(), "start": record["start"]}
    steps = ",\n".join(json.dumps(step, separators=(",", ":")) for step in record["steps"])
    steps = _STRING_OR_NON_NUMBER.sub(lambda m: m[1] or f'"{m[2]}"', steps)  # JSON has no NaN
    draft = path.with_suffix(f".{os.getpid()}.part")
    text = f'{json.dumps(header)[:-1]}, "steps": [\n{steps}\n]}}\n'
    try:
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(path)
    except OSError as error:
        raise PybootValueError(f"{path} cannot be written: {error.strerror}.") from None


def read_recording(script: Script, seed: int) -> Trace:
    """The recorded run, if it is of this code, these data files and this seed."""
    path = recording_path(script)
    again = f"Where R is installed, run: {script.command_to_record()}"
    try:
        record = json.loads(path.read_bytes())
        if record["kind"] != _KIND or record["format"] != FORMAT_VERSION:
            problem = f"has format {record['format']!r}, and this pyboot reads {FORMAT_VERSION}"
            again = "Upgrade pyboot."
        elif record["code"] != script.digest():
            problem = f"is stale: {script.path} has changed since it was recorded"
        elif record["seed"] != seed:
            problem = f"was recorded with --seed {record['seed']}, not {seed}"
        elif changed := _changed_inputs(script, record):
            problem = f"is stale: {changed[0]} has changed since it was recorded"
        else:
            return build_trace(script, record)
    except FileNotFoundError:
        problem = "does not exist"
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        problem = f"cannot be read ({error!r})"
    raise PybootValueError(f"The recording {path} {problem}. {again}")


def _changed_inputs(script: Script, record: Record) -> list[str]:
    digests = script.input_digests().items()
    return [name for name, digest in digests if record["inputs"].get(name, digest) != digest]
