from pyboot.distributions.libm cimport (
    INFINITY, exp, fabs, floor, isinf, ldexp, lgamma, log, log1p, logb, pow, sqrt,
)

cdef double LOG_SQRT_2PI, _EULER, _TWO_PI, _TINY

cdef double deviance(double x, double mean) noexcept
cdef double poisson_mass(double x, double mean, bint logged) except? -1
cdef (double, double) poisson_constants(double x) noexcept
cdef double poisson_term(double x, double mean, (double, double) constants, bint logged) except? -1
cdef (double, double) binomial_constants(double x, double n) noexcept
cdef double binomial_spread(double x, double n) noexcept
cdef double binomial_term(
    double x, double n, double p, double q, (double, double) constants, bint logged
) noexcept
cdef double binomial_mass(double x, double n, double p, double q, bint logged) noexcept
cdef double log_gamma_power(double a, double x) noexcept
cdef double log_beta_power(double a, double b, double x, double y) noexcept
cdef double log_beta(double a, double b) noexcept
cdef double integer_power(double base, int exponent) noexcept
cdef double stirling_error(double n) noexcept

cdef double _deviance(double x, double mean, double excess) noexcept
cdef double _share_deviance(double count, double n, double share, double excess) noexcept
cdef double _power(double base, double rest, double n, bint logged) noexcept
cdef (double, double) _split_deviance(double x, double mean) noexcept
cdef (double, double) _add_split((double, double) total, double term) noexcept
cdef double _numerator(int row) noexcept
cdef double _log1p_minus_x(double x) noexcept
cdef double _log_gamma(double x) noexcept
cdef double _artanh_remainder(double y) noexcept
cdef double _stirling_series(double n) noexcept
cdef double _gamma(double x) noexcept
cdef double _log_gamma1p(double a) noexcept
