"""The draws of dplyr, infer and rsample, on pandas or polars. Their resamples are not boot's."""

from pyboot.tidyverse.intervals import int_bca, int_pctl, int_t
from pyboot.tidyverse.sampling import rep_sample_n, sample_frac, sample_n, slice_sample
from pyboot.tidyverse.splits import analysis, assessment, bootstraps

__all__ = [
    "analysis",
    "assessment",
    "bootstraps",
    "int_bca",
    "int_pctl",
    "int_t",
    "rep_sample_n",
    "sample_frac",
    "sample_n",
    "slice_sample",
]
