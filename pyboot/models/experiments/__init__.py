"""The analysis of designed experiments: ``aov`` and Tukey's comparisons."""

from pyboot.models.experiments.fit import aov
from pyboot.models.experiments.tukey import TukeyHSD

__all__ = ["TukeyHSD", "aov"]
