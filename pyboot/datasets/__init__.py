"""R's example data sets. ``export.R`` writes the files; ``docs/datasets.md`` credits them."""

from pyboot.datasets.loader import data

__all__ = ["data"]
