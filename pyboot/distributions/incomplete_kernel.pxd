from pyboot.distributions.family_kernel cimport certainty, complement
from pyboot.distributions.libm cimport exp, expm1, fabs, isinf, log, log1p, sqrt
from pyboot.distributions.saddle_kernel cimport log_beta_power, log_gamma_power

cdef double gamma_tail(double x, double shape, bint lower, bint logged) except? -1
cdef double beta_tail(double x, double y, double a, double b, bint lower, bint logged) except? -1
