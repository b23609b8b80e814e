from pyboot.distributions.family_kernel cimport (
    Family, certainty, complement, from_log, log_lower_probability, lower_probability,
)
from pyboot.distributions.libm cimport (
    INFINITY, NAN, atan, exp, expm1, fabs, isinf, isnan, log, log1p, pow, tan,
)
