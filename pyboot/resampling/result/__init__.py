"""What `boot` and `tsboot` return, and how a summary selects from it."""

from pyboot.resampling.result.fields import BootResult as BootResult
