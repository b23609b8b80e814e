from pyboot.distributions.family_kernel cimport (
    LOG_HALF, TAIL, Family, certainty, complement, from_log, log_lower_probability,
    lower_probability,
)
from pyboot.distributions.incomplete_kernel cimport beta_tail, gamma_tail
from pyboot.distributions.libm cimport INFINITY, exp, fabs, isinf, isnan, log, log1p, sqrt
from pyboot.distributions.continuous_kernel cimport normal_density, normal_quantile, normal_tail
from pyboot.distributions.saddle_kernel cimport (
    LOG_SQRT_2PI, binomial_constants, binomial_term, deviance, log_beta, log_beta_power,
    log_gamma_power, poisson_constants, poisson_term, stirling_error,
)

cdef double _expand_normal(double z, double df) noexcept
cdef double _solve(Family family, double p, bint lower, bint logged, double x) except? -1


cdef class Gamma(Family):
    cdef double shape, scale, log_scale, count
    cdef (double, double) constants
    cdef void begin(self) noexcept
    cdef bint accept(self, double shape, double scale, double _) noexcept
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1


cdef class GammaByRate(Gamma):
    cdef bint accept(self, double shape, double rate, double _) noexcept


cdef class ChiSquared(Gamma):
    cdef bint accept(self, double df, double _, double __) noexcept


cdef class Beta(Family):
    cdef double a, b, atom, log_factor
    cdef (double, double) constants
    cdef bint accept(self, double a, double b, double _) noexcept
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1


cdef class Student(Family):
    cdef double df, log_peak
    cdef bint loses_digits_in_r(self, double x) except *
    cdef bint accept(self, double df, double _, double __) noexcept
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1


cdef class Fisher(Family):
    cdef double a, b, successes, trials
    cdef (double, double) constants
    cdef bint accept(self, double df1, double df2, double _) noexcept
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1
