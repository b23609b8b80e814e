from pyboot.distributions.family_kernel cimport (
    Family, certainty, complement, log_lower_probability, lower_probability,
)
from pyboot.distributions.libm cimport (
    INFINITY, exp, fabs, floor, isinf, isnan, log, log1p, rint, sqrt,
)
from pyboot.distributions.qnorm_kernel cimport central_quantile, tail_quantile
from pyboot.distributions.special_kernel cimport LOG_SQRT_2PI

cdef double normal_quantile(double p, bint lower, bint logged) noexcept
cdef double normal_tail(double z, bint lower, bint logged) noexcept
cdef double normal_density(double z, double sd, bint logged) noexcept
