from pyboot.distributions.family_kernel cimport (
    Family, certainty, complement, log_lower_probability, lower_probability,
)
from pyboot.distributions.libm cimport (
    INFINITY, exp, fabs, floor, isinf, isnan, log, log1p, rint, sqrt,
)
from pyboot.distributions.qnorm_kernel cimport central_quantile, tail_quantile
from pyboot.distributions.special_kernel cimport LOG_SQRT_2PI

cdef double _PEAK

cdef double normal_quantile(double p, bint lower, bint logged) noexcept
cdef double normal_tail(double z, bint lower, bint logged) noexcept
cdef double normal_density(double z, double sd, bint logged) noexcept

cdef double _central_area(double z) noexcept
cdef double _scaled_tail(double z) noexcept
cdef double _far_quantile(double log_tail) noexcept


cdef class Normal(Family):
    cdef double mean, sd
    cdef bint accept(self, double mean, double sd, double _) noexcept
    cdef double density(self, double x, bint logged) except *
    cdef double tail(self, double x, bint lower, bint logged) except *
    cdef double quantile(self, double p, bint lower, bint logged) except *


cdef class LogNormal(Normal):
    cdef bint accept(self, double meanlog, double sdlog, double _) noexcept
    cdef double density(self, double x, bint logged) except *
    cdef double tail(self, double x, bint lower, bint logged) except *
    cdef double quantile(self, double p, bint lower, bint logged) except *
