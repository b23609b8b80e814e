"""The bootstrap.

A run passes from top to bottom through:

- `bootstrap`, `time_series`: the arguments of `boot` and `tsboot`; `groups` reads strata, clusters.
- `nonparametric`, `simulation`: the steps in R's order, for resampled rows and for simulated data.
- `schemes`: which rows each replicate uses.
- `execution`: where the replicates are computed.
- `statistic`: how the user's function is called, and its value read.
- `result`: what comes back. `arrays` shows its resamples, `concat` joins runs, `rebuild` reads R's.

On results are built `influence`, `intervals`, `importance` and, for fitted models, `refit`.
"""

from pyboot.resampling.arrays import boot_array, freq_array
from pyboot.resampling.bootstrap import boot, resample_clusters
from pyboot.resampling.concat import boot_concat
from pyboot.resampling.time_series import tsboot

__all__ = ["boot", "boot_array", "boot_concat", "freq_array", "resample_clusters", "tsboot"]
