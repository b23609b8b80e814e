"""What `boot` and `tsboot` return: its fields, print-out, generics, pickling and selection."""

from pyboot.resampling.result import generics as generics  # registers tidy, confint and the rest
from pyboot.resampling.result.fields import BootResult as BootResult
