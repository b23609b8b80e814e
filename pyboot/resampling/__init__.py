"""The bootstrap. `bootstrap.py` shows a whole run; imports point only downwards in this list.

- `cluster_robust`, `censored`: `vcovCL` and `boottest`; `censboot`.
- `textbook`: Efron and Tibshirani's `jackknife` and `bootstrap`.
- `generics`, `refit`, `importance`, `intervals`: what is built on results.
- `time_series`, `bootstrap`: `tsboot`, and `boot` with the driver that both use.
- `influence`; `arrays`, `concat`, `rebuild`: a result's resamples, joined runs, and R's results.
- `result`, `execution`: what comes back, and the workers of a parallel run.
- `statistic`: how the user's function is called.
- `replicates`: the table of its values, and the loop that fills it.
- `schemes`: what each replicate is computed on.
- `groups`, `data`: strata and clusters; our own copy of the data.
"""

from pyboot.resampling import generics as generics  # registers tidy, confint and the rest
from pyboot.resampling.arrays import boot_array, freq_array
from pyboot.resampling.bootstrap import boot
from pyboot.resampling.concat import boot_concat
from pyboot.resampling.groups import resample_clusters
from pyboot.resampling.time_series import tsboot

__all__ = ["boot", "boot_array", "boot_concat", "freq_array", "resample_clusters", "tsboot"]
