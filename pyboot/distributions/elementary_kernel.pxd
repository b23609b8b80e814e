from pyboot.distributions.family_kernel cimport (
    Family, certainty, complement, from_log, log_lower_probability, lower_probability,
)
from pyboot.distributions.libm cimport (
    INFINITY, NAN, atan, exp, expm1, fabs, isinf, isnan, log, log1p, pow, tan,
)

cdef double _PI

cdef double _from_hazard(double hazard, bint lower, bint logged) noexcept


cdef class Uniform(Family):
    cdef bint accept(self, double lowest, double highest, double _) noexcept
    cdef double density(self, double x, bint logged) except *
    cdef double tail(self, double x, bint lower, bint logged) except *
    cdef double quantile(self, double p, bint lower, bint logged) except *


cdef class Exponential(Family):
    cdef double scale
    cdef bint accept(self, double rate, double _, double __) noexcept
    cdef double density(self, double x, bint logged) except *
    cdef double tail(self, double x, bint lower, bint logged) except *
    cdef double quantile(self, double p, bint lower, bint logged) except *


cdef class Weibull(Family):
    cdef double shape, scale
    cdef bint accept(self, double shape, double scale, double _) noexcept
    cdef double density(self, double x, bint logged) except *
    cdef double tail(self, double x, bint lower, bint logged) except *
    cdef double quantile(self, double p, bint lower, bint logged) except *


cdef class _Shifted(Family):
    cdef double location, scale
    cdef bint accept(self, double location, double scale, double _) noexcept
    cdef double standardise(self, double x) noexcept


cdef class Logistic(_Shifted):
    cdef double density(self, double x, bint logged) except *
    cdef double tail(self, double x, bint lower, bint logged) except *
    cdef double quantile(self, double p, bint lower, bint logged) except *


cdef class Cauchy(_Shifted):
    cdef double density(self, double x, bint logged) except *
    cdef double tail(self, double x, bint lower, bint logged) except *
    cdef double quantile(self, double p, bint lower, bint logged) except *
