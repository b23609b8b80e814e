from pyboot.distributions.family_kernel cimport certainty, complement, from_log
from pyboot.distributions.libm cimport exp, expm1, fabs, isinf, log, log1p, sqrt
from pyboot.distributions.saddle_kernel cimport log_beta_power, log_gamma_power

cdef double gamma_tail(double x, double shape, bint lower, bint logged) except? -1
cdef double beta_tail(double x, double y, double a, double b, bint lower, bint logged) except? -1

cdef double _beta_body(double x, double y, double a, double b, bint lower) except? -1
cdef double _beta_near_mean(double z, double a, double b) except? -1
cdef double _beta_by_fraction(
    double x, double y, double a, double b, double shortfall, bint lower, bint logged
) noexcept
cdef double _legendre_fraction(double x, double shape) noexcept
cdef double _beta_fraction(double a, double bx, double x, double y, double shortfall) noexcept
