"""Redraw the manual's pictures from its own code: ``python -m docs.draw``.

An image shows the figure that the Python block before it drew last.
"""

import re
from pathlib import Path
from typing import Any

from matplotlib import pyplot

BLOCK_OR_IMAGE = re.compile(r"^```python\n(.*?)^```$|^!\[[^]]*]\((.*?)\)", re.DOTALL | re.MULTILINE)


def draw(page: Path) -> None:
    steps = BLOCK_OR_IMAGE.findall(page.read_text("utf-8"))
    while steps and not steps[-1][1]:  # code after the last image need not run
        steps.pop()
    scope: dict[str, Any] = {"__name__": "__main__"}
    for code, image in steps:
        if code:
            pyplot.close("all")
            exec(compile(code, page.name, "exec"), scope)
        elif pyplot.get_fignums():
            pyplot.savefig(page.parent / image, dpi=80, metadata={"Software": None})
        else:
            raise SystemExit(f"{page.name}: the block before {image} draws nothing.")


if __name__ == "__main__":
    pyplot.switch_backend("agg")
    for page in sorted(Path(__file__).parent.glob("*.md")):
        draw(page)
