# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True, annotation_typing=False
"""The standard normal quantile, to R's last bit.

Wichura (1988), Algorithm AS 241: The percentage points of the normal distribution,
Applied Statistics 37, 477-484.
"""

import cython

if not cython.compiled:
    from math import copysign, log, sqrt
    from math import inf as INFINITY
    from math import nan as NAN


def standard_quantile(p: float) -> float:
    """The z with P(Z <= z) = p; NaN unless p lies in [0, 1]."""
    offset = p - 0.5
    if abs(offset) <= 0.425:
        return central_quantile(offset)
    tail = min(p, 1.0 - p)
    if not tail >= 0:
        return NAN
    z = tail_quantile(sqrt(-log(tail))) if tail > 0 else INFINITY
    return copysign(z, offset)


def central_quantile(offset: float) -> float:
    """The quantile at p = 0.5 + offset, for offsets of at most 0.425 either way."""
    r = 0.180625 - offset * offset
    top = r * 2509.0809287301226727 + 33430.575583588128105
    top = ((top * r + 67265.770927008700853) * r + 45921.953931549871457) * r
    top = ((top + 13731.693765509461125) * r + 1971.5909503065514427) * r
    top = (top + 133.14166789178437745) * r + 3.387132872796366608
    bottom = r * 5226.495278852854561 + 28729.085735721942674
    bottom = ((bottom * r + 39307.89580009271061) * r + 21213.794301586595867) * r
    bottom = ((bottom + 5394.1960214247511077) * r + 687.1870074920579083) * r
    bottom = (bottom + 42.313330701600911252) * r + 1.0
    return offset * top / bottom


def tail_quantile(depth: float) -> float:
    """The positive quantile of a tail below 0.075, from depth = sqrt(-log(tail)) up to 27."""
    if depth <= 5.0:
        r = depth - 1.6
        top = r * 7.7454501427834140764e-4 + 0.0227238449892691845833
        top = ((top * r + 0.24178072517745061177) * r + 1.27045825245236838258) * r
        top = ((top + 3.64784832476320460504) * r + 5.7694972214606914055) * r
        top = (top + 4.6303378461565452959) * r + 1.42343711074968357734
        bottom = r * 1.05075007164441684324e-9 + 5.475938084995344946e-4
        bottom = ((bottom * r + 0.0151986665636164571966) * r + 0.14810397642748007459) * r
        bottom = ((bottom + 0.68976733498510000455) * r + 1.6763848301838038494) * r
        bottom = (bottom + 2.05319162663775882187) * r + 1.0
    else:
        r = depth - 5.0
        top = r * 2.01033439929228813265e-7 + 2.71155556874348757815e-5
        top = ((top * r + 0.0012426609473880784386) * r + 0.026532189526576123093) * r
        top = ((top + 0.29656057182850489123) * r + 1.7848265399172913358) * r
        top = (top + 5.4637849111641143699) * r + 6.6579046435011037772
        bottom = r * 2.04426310338993978564e-15 + 1.4215117583164458887e-7
        bottom = ((bottom * r + 1.8463183175100546818e-5) * r + 7.868691311456132591e-4) * r
        bottom = ((bottom + 0.0148753612908506148525) * r + 0.13692988092273580531) * r
        bottom = (bottom + 0.59983220655588793769) * r + 1.0
    return top / bottom
