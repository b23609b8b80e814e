"""How wrong R's figure must be before pyboot gives another.

We take R's path and give R's figures. Only where they are off by more than these thresholds do we
give the right ones, with an `RDifferenceWarning` that has R's. ``docs/differences.md`` states them.
"""

LOG_LIKELIHOOD_SHORTFALL = 0.01  # below the maximum; about a seventh of a standard error
STANDARD_ERROR_GAP = 0.05  # as a share of the right standard error
INTERVAL_SHIFT = 0.05  # of one limit, as a share of the interval's width
ODDS_RATIO_GAP = 0.05  # as a share of the estimate or limit of `fisher_test`

# An objective of `optim` or `optimize` may be a log-likelihood, a mean, or a sum of squares in any
# units. `optimizers/review.py` combines these with LOG_LIKELIHOOD_SHORTFALL.
NEGLIGIBLE_SHARE = 1e-6  # of the optimal value: a smaller shortfall never counts
SMALL_OBJECTIVE = 30.0  # a smaller value may be a mean, so shortfalls count as shares of it:
LARGE_SHARE = 2e-4  # this share always,
SMALL_SHARE = 2e-5  # and this one if it comes with
PARAMETER_SHIFT = 0.01  # this change in a parameter, as a share of its size
INTEGRAL_GAP = 1e-3  # as a share of the integral of |f|
DERIVATIVE_GAP = 1e-3  # as a share of the derivative
