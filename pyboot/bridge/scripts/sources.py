"""The code of a script, a notebook or an R Markdown document, and the place of each line."""

from __future__ import annotations

import hashlib
import json
import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from pyboot.core.errors import PybootValueError

_OPENING = re.compile(r"([\s>]*)(`{3,})\s*(?:\{(\w+)(.*)\}\s*|[^`]*)$")
_INLINE = {"R": r"`(?:r|\{r\}) ([^`]+)`", "Python": r"`\{python\} ([^`]+)`"}
_NOT_RUN = re.compile(r"\beval\s*(=\s*F(ALSE)?|:\s*false)\b")
_MAY_FAIL = re.compile(r"\berror\s*(=\s*T(RUE)?|:\s*true)\b")
_MAGIC = re.compile(r"^(\s*)(?:%time\s+(.*)|%[a-zA-Z%].*|![^=].*|\?.*|[\w.]+\?+\s*)$")
_CELL_MAGICS_OF_PYTHON = ("%%time", "%%capture", "%%prun")
_TEXT = re.compile(r"""["']([^"'\n]{1,200})["']""")
_READING = re.compile(r"read|source|load|scan|open|genfromtxt")


@dataclass
class Script:
    """Code with one entry for each line; a document's prose is blank. Lines count from 1."""

    path: Path
    language: str
    lines: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)  # a notebook's name for each line
    shown: list[int] = field(default_factory=list)  # ends of cells, where a value is displayed
    may_fail: list[int] = field(default_factory=list)  # lines whose errors the document expects

    @property
    def code(self) -> str:
        return "\n".join(self.lines) + "\n"

    def place(self, line: int) -> str:
        """As ``lab.R:12``, or ``lab.ipynb:cell 3:2``."""
        return f"{self.path}:{self.cells[line - 1] if 0 < line <= len(self.cells) else line}"

    def command_to_record(self) -> str:
        return f"pyboot compare --record {subprocess.list2cmdline([self.path])}"

    def folder(self) -> Path:
        """Where it runs: here, unless it is a document or reads a file that lies beside it."""
        own = self.path.resolve().parent
        is_document = self.path.suffix.lower() in _READERS
        return own if is_document or self._files_read(own) else Path.cwd()

    def digest(self) -> str:
        return hashlib.sha256(self.code.encode()).hexdigest()

    def input_digests(self) -> dict[str, str]:
        """A digest of each file that the code reads by name, whatever its line ends."""
        digests = {}
        for name in self._files_read(self.folder()):
            digest = hashlib.sha256()
            with open(self.folder() / name, "rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block.replace(b"\r", b""))
            digests[name] = digest.hexdigest()
        return digests

    def _files_read(self, folder: Path) -> list[str]:
        reading = [line for line in self.lines if _READING.search(line)]
        names = [name for line in reading for name in _TEXT.findall(line)]
        return [name for name in names if os.path.isfile(folder / name)]


def read_script(path: str | os.PathLike[str], language: str) -> Script:
    """Read the code in `language`, "R" or "Python", from a file of any supported kind."""
    script = Script(Path(path), language)
    suffix = script.path.suffix.lower()
    if suffix == {"R": ".py", "Python": ".r"}[language]:
        raise PybootValueError(f"{path} is not {language}. Name the R script, then its port.")
    try:
        text = script.path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise PybootValueError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise PybootValueError(f"{path} is not UTF-8 ({error}). Save it as UTF-8.") from None
    _READERS.get(suffix, _read_plain)(script, text)
    if not script.code.strip():
        raise PybootValueError(f"{path} holds no {language} code.")
    return script


def _read_plain(script: Script, text: str) -> None:
    script.lines = text.removesuffix("\n").split("\n")


def _read_markdown(script: Script, text: str) -> None:
    lines = re.sub(r"(?ms)^<!--.*?-->", lambda m: "\n" * m[0].count("\n"), text).split("\n")
    script.lines = [""] * len(lines)
    at = 0
    while at < len(lines):
        opening = _OPENING.match(lines[at])
        if opening is None:
            if inline := re.findall(_INLINE[script.language], lines[at]):
                script.lines[at] = "; ".join(inline)
                script.shown.append(at + 1)
            at += 1
            continue
        indent, fence, engine, header = opening.groups()
        first = end = at + 1
        while end < len(lines) and not lines[end].lstrip(" \t>").startswith(fence):
            end += 1
        body = [line.removeprefix(indent) for line in lines[first:end]]
        options = " ".join([header or "", *(line for line in body if line.startswith("#|"))])
        if (engine or "").lower() == script.language.lower() and not _NOT_RUN.search(options):
            script.lines[first:end] = _without_magics(body, script.language)
            script.shown.append(end)
            if _MAY_FAIL.search(options):
                script.may_fail += range(first + 1, end + 1)
        at = end + 1


def _read_notebook(script: Script, text: str) -> None:
    try:
        notebook = json.loads(text)
        kernel = notebook.get("metadata", {}).get("kernelspec", {}).get("language", script.language)
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise PybootValueError(f"{script.path} is not a notebook ({error!r}).") from None
    if str(kernel).lower() != script.language.lower():
        return
    for number, (kind, source) in enumerate(cells, 1):
        is_foreign = source.startswith("%%") and not source.startswith(_CELL_MAGICS_OF_PYTHON)
        if kind == "code" and not is_foreign:
            body = _without_magics(source.replace("\r\n", "\n").split("\n"), script.language)
            script.lines += body
            script.cells += [f"cell {number}:{line}" for line in range(1, len(body) + 1)]
            script.shown.append(len(script.lines))


def _without_magics(lines: list[str], language: str) -> list[str]:
    if language == "R":
        return lines
    return [_MAGIC.sub(lambda magic: magic[1] + (magic[2] or "pass"), line) for line in lines]


_READERS = {".rmd": _read_markdown, ".qmd": _read_markdown, ".ipynb": _read_notebook}
