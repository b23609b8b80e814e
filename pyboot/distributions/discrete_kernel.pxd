from pyboot.distributions.family_kernel cimport (
    DENSITY, QUANTILE, TAIL, Family, certainty, complement, from_log, log_lower_probability,
    lower_probability,
)
from pyboot.distributions.incomplete_kernel cimport beta_tail, gamma_tail
from pyboot.distributions.libm cimport (
    INFINITY, ceil, expm1, fabs, floor, isfinite, isinf, log, log1p, pow, rint, sqrt,
)
from pyboot.distributions.continuous_kernel cimport normal_quantile
from pyboot.distributions.saddle_kernel cimport (
    binomial_mass, binomial_spread, binomial_term, log_beta_power, poisson_mass, stirling_error,
)

cdef double _EPSILON

cdef bint _is_whole(double x) noexcept


cdef class _Counts(Family):
    cdef double mean, variance
    cdef void begin(self) noexcept
    cdef double mass(self, double k, bint logged) except? -1
    cdef double cumulative(self, double k, bint lower, bint logged) except? -1
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1
    cdef double search(self, double p, bint lower, bint logged) except? -1


cdef class Binomial(_Counts):
    cdef double size, prob
    cdef bint accept(self, double size, double prob, double _) noexcept
    cdef double mass(self, double k, bint logged) except? -1
    cdef double cumulative(self, double k, bint lower, bint logged) except? -1


cdef class Poisson(_Counts):
    cdef bint accept(self, double mean, double _, double __) noexcept
    cdef double mass(self, double k, bint logged) except? -1
    cdef double cumulative(self, double k, bint lower, bint logged) except? -1


cdef class Geometric(_Counts):
    cdef double prob
    cdef bint accept(self, double prob, double _, double __) noexcept
    cdef double mass(self, double k, bint logged) except? -1
    cdef double cumulative(self, double k, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1


cdef class NegativeBinomial(_Counts):
    cdef double size, success, failure, stirling_size, size_error
    cdef void begin(self) noexcept
    cdef bint accept(self, double size, double prob, double _) noexcept
    cdef double mass(self, double k, bint logged) except? -1
    cdef double mass_at_zero(self, bint logged) noexcept
    cdef double cumulative(self, double k, bint lower, bint logged) except? -1


cdef class NegativeBinomialByMean(NegativeBinomial):
    cdef bint accept(self, double size, double mu, double _) noexcept
    cdef double mass_at_zero(self, bint logged) noexcept


cdef class Hypergeometric(_Counts):
    cdef double white, black, drawn
    cdef bint accept(self, double white, double black, double drawn) noexcept
    cdef double mass(self, double k, bint logged) except? -1
    cdef double cumulative(self, double k, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1
