"""Parameters that enter every branch of every generator, on both sides of each switch-over."""

import math

INF, NAN = math.inf, math.nan


def each(names, *rows):
    keys = names.split()
    return [dict(zip(keys, row if len(keys) > 1 else [row], strict=True)) for row in rows]


LOCATION_SCALE = [
    (0, 1), (-3.5, 0.01), (1e308, 1e308), (2, 0), (INF, 1), (0, INF), (0, -1), (NAN, 1),
    ([1, 2, NAN], [1, 0, 3, -1, 5]),
]  # fmt: skip

# fmt: off
GRID = {
    "runif": each(
        "min max", (0, 1), (-2.5, 7), (3, 3), (2, 1), (0, INF), (-1e308, 1e308), ([0, 1, 2], [1, 5])
    ),
    "rnorm": each("mean sd", *LOCATION_SCALE, ([], 1)),
    "rlnorm": each("meanlog sdlog", *LOCATION_SCALE, (-INF, 1), (700, 10)),
    "rcauchy": each("location scale", *LOCATION_SCALE),
    "rlogis": each("location scale", *LOCATION_SCALE),
    "rexp": each("rate", 1, 0.3, 1e-308, 1e308, 0, INF, -INF, -1, NAN, [1, 0, INF, 7]),
    "rweibull": each(
        "shape scale", (1, 1), (2.5, 1500), (1e-3, 1), (1e9, 2), (0, 1), (-1, 0), (INF, 1),
        (2, INF), ([0.5, 2], [1, 0, 3]),
    ),
    "rgamma": each(
        "shape", 1e-300, 1e-3, 0.4, 0.999999, 1, 1.2, 3.686, 3.687, 13.022, 13.023, 500, 1e15,
        1e300, 0, -1, INF, NAN, [0.5, 2, 0, 20, 2, 5],
    )
    + each("shape rate", (2, 3), (0.3, 0.7), (2, 0), (2, INF), (2, -1), ([1, 9], [0.1, 3, 7]))
    + each("shape scale", (1.5, 3), (0.3, 0.7), (2, 0), (-1, 0), (0, -1), (2, INF), (2, NAN)),
    "rchisq": each("df", 0.01, 1, 2, 7.5, 1e6, 0, -1, INF, [1, 30, 0]),
    "rt": each("df", 1e-3, 1, 2, 4.5, 1e10, INF, 0, NAN, [1, INF, 9]),
    "rf": each(
        "df1 df2", (1, 1), (4, 20), (1e-3, 1e-3), (INF, 3), (3, INF), (INF, INF), (0, 1), (2, NAN),
        ([1, 8], [3, INF, 40]),
    ),
    "rbeta": each(
        "shape1 shape2", (1, 1), (0.5, 0.5), (0.2, 7), (7, 0.2), (1, 3), (3, 1), (1.0001, 3),
        (2, 5), (5, 2), (4, 4),
        (1e-3, 1e-3), (1e-5, 2), (1e-300, 1e-310), (1e6, 3e6), (1e200, 1e200),
        (1e308, 0.5), (0, 0), (0, 2), (2, 0), (INF, INF), (INF, 2), (2, INF), (0, INF), (INF, 0),
        (-1, 2), (2, NAN), ([0.5, 3, 0], [2, 0.1]),
    ),
    "rbinom": each(
        "size prob", (1, 0.5), (10, 0.2), (10, 0.8), (59, 0.5), (60, 0.5), (299, 0.1), (301, 0.1),
        (301, 0.9), (200, 0.4), (5000, 0.37), (1e6, 0.999), (1e9, 2e-8), (46000, 0.5), (1e7, 0.3),
        (2**31 - 2, 0.01), (5, 1e-300), (0, 0.5), (7, 0), (7, 1), (1e30, 1), (2.5, 0.5), (-1, 0.5),
        (5, 1.1), (INF, 0.5), ([10, 1000, 0], [0.1, 0.5, 0.9, 1]),
    ),
    "rpois": each(
        "lambda_", 1e-300, 0.01, 1, 4.5, 9.999, 10, 11.3, 37, 1000, 3e9, 1e17, 1e300, 0, -1, INF,
        NAN, [0.5, 12, 0, 9, 12, 400],
    ),
    "rgeom": each("prob", 0.5, 0.05, 0.999, 1e-12, 1e-300, 1e-308, 1, 0, 1.5, [0.9, 0.01, 1]),
    "rnbinom": each(
        "size prob", (1, 0.5), (0.2, 0.01), (30, 0.3), (1e12, 0.5), (INF, 0.9), (5, 1), (0, 0.5),
        (5, 0), ([0.5, 8], [0.2, 1, 0.7]),
    )
    + each(
        "size mu", (2, 6), (0.1, 100), (INF, 4), (3, 0), (0, 3), (3, INF), (3, -1),
        ([1, 9], [2, 0, 50]),
    ),
    "rhyper": each(
        "m n k", (10, 7, 8), (7, 10, 8), (10, 7, 12), (7, 10, 12), (6, 6, 6), (8, 4, 6),
        (19, 19, 18), (19, 19, 19), (100, 200, 60), (200, 100, 240),
        (400, 400, 398), (400, 400, 400), (5000, 9000, 3000),
        (9e8, 1e9, 4e7), (5, 1e9, 3e8), (3e9, 5e9, 1), (0, 5, 3), (5, 0, 3),
        (5, 5, 0), (5, 4, 9), (0, 0, 0), (4.5, 5.5, 3.4), (5, 5, 11), (-1, 5, 2), (INF, 5, 2),
        ([10, 300], [20, 500, 9], [5, 15]),
    ),
}
# fmt: on

CASES = [(function, parameters) for function, rows in GRID.items() for parameters in rows]


def label(value):
    """A test's id for a function or its parameters."""
    return ",".join(f"{k}={v}" for k, v in value.items()) if isinstance(value, dict) else value
