from pyboot.distributions.family_kernel cimport (
    DENSITY, QUANTILE, Family, certainty, complement, from_log, log_lower_probability,
    lower_probability,
)
from pyboot.distributions.libm cimport (
    INFINITY, atan, exp, expm1, fabs, floor, isinf, isnan, log, log1p, pow, rint, sqrt, tan,
)
from pyboot.distributions.qnorm_kernel cimport central_quantile, tail_quantile
from pyboot.distributions.saddle_kernel cimport LOG_SQRT_2PI

cdef double _PEAK, _PI, _UNDERFLOW

cdef double normal_quantile(double p, bint lower, bint logged) noexcept
cdef double normal_tail(double z, bint lower, bint logged) noexcept
cdef double normal_density(double z, double sd, bint logged) noexcept

cdef double _from_hazard(double hazard, bint lower, bint logged) noexcept
cdef double _central_area(double z) noexcept
cdef double _scaled_tail(double z) noexcept
cdef double _far_quantile(double log_tail) noexcept


cdef class Normal(Family):
    cdef double mean, sd, log_sd
    cdef bint accept(self, double mean, double sd, double _) noexcept
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1


cdef class LogNormal(Normal):
    cdef bint accept(self, double meanlog, double sdlog, double _) noexcept
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1


cdef class Uniform(Family):
    cdef bint accept(self, double lowest, double highest, double _) noexcept
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1


cdef class Exponential(Family):
    cdef double scale, log_scale
    cdef bint accept(self, double rate, double _, double __) noexcept
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1


cdef class Weibull(Family):
    cdef double shape, scale
    cdef bint accept(self, double shape, double scale, double _) noexcept
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1


cdef class _Shifted(Family):
    cdef double location, scale
    cdef bint accept(self, double location, double scale, double _) noexcept
    cdef double standardise(self, double x) noexcept


cdef class Logistic(_Shifted):
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1


cdef class Cauchy(_Shifted):
    cdef bint accept(self, double location, double scale, double _) noexcept
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1
