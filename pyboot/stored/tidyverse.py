"""The stored names of rsample's resamples."""

HOMES = {"tidyverse.Split": "tidyverse.splits:Split"}
