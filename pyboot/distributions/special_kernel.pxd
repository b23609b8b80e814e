from pyboot.distributions.libm cimport exp, fabs, floor, lgamma, log, log1p

cdef double LOG_SQRT_2PI, _EULER

cdef double log_beta(double a, double b) noexcept
cdef double stirling_error(double n) noexcept
cdef double log1p_minus_x(double x) noexcept

cdef double _log_gamma(double x) noexcept
cdef double _artanh_remainder(double y) noexcept
cdef double _stirling_series(double n) noexcept
cdef double _gamma(double x) noexcept
cdef double _log_gamma1p(double a) noexcept
