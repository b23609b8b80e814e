"""The code blocks of the README and the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    """Each block's language and code, and the `text` block that shows its output, if any.

    An R block and the Python block after it share one output.
    """
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    for k, (language, code) in enumerate(found):
        later = found[k + 1 + (language == "r") :]
        yield language, code, later[0][1] if later and later[0][0] == "text" else None


def has(language):
    return [page for page in PAGES if any(block[0] == language for block in blocks(page))]
