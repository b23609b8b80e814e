from pyboot.distributions.libm cimport exp, fabs, floor, lgamma, log, log1p

cdef double LOG_SQRT_2PI

cdef double log_beta(double a, double b) noexcept
cdef double stirling_error(double n) noexcept
cdef double log1p_minus_x(double x) noexcept
