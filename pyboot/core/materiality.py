"""How wrong R's figure must be before pyboot gives another.

We take R's path and give R's figures. Only where they are off by more than these thresholds do we
give the right ones, with an `RDifferenceWarning` that has R's. ``docs/differences.md`` states them.
"""

LOG_LIKELIHOOD_SHORTFALL = 0.01  # below the maximum; about a seventh of a standard error
STANDARD_ERROR_GAP = 0.05  # as a share of the right standard error
INTERVAL_SHIFT = 0.05  # of one limit, as a share of the interval's width
