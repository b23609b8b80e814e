from pyboot.distributions.libm cimport (
    INFINITY, exp, fabs, floor, isinf, ldexp, log, log1p, logb, pow, sqrt,
)
from pyboot.distributions.special_kernel cimport LOG_SQRT_2PI, log1p_minus_x, stirling_error

cdef double _TWO_PI, _TINY

cdef double deviance(double x, double mean) noexcept
cdef double poisson_mass(double x, double mean, double error, bint logged) except? -1
cdef double binomial_mass(double x, double n, double p, double q, bint logged) noexcept
cdef double log_gamma_power(double a, double x) noexcept
cdef double log_beta_power(double a, double b, double x, double y) noexcept

cdef double _deviance(double x, double mean, double excess) noexcept
cdef double _share_deviance(double count, double n, double share, double excess) noexcept
cdef double _power(double base, double rest, double n, bint logged) noexcept
cdef (double, double) _split_deviance(double x, double mean) except *
cdef (double, double) _add_split((double, double) total, double term) noexcept
cdef double _numerator(int row) noexcept
