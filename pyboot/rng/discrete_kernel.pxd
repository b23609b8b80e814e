cimport cython
from libc.float cimport DBL_MAX
from libc.math cimport NAN, exp, floor, isfinite, isinf, log, pow, sqrt, trunc

from pyboot.distributions.saddle_kernel cimport integer_power
from pyboot.rng.continuous_kernel cimport Gamma
from pyboot.rng.sampler_kernel cimport Sampler
from pyboot.rng.stream_kernel cimport Stream

cdef double NORMAL_PEAK
cdef double[10] FACTORIALS


cdef class Binomial(Sampler):
    cdef double size, p, q, odds, scaled_odds, mass_at_zero, mode, variance
    cdef double radius, middle, left, right, height, left_rate, right_rate
    cdef double body_area, area_without_right, area

    cdef bint prepare(self, double size, double prob, double _) noexcept
    cdef void _prepare_hat(self) noexcept
    cdef double draw(self, Stream stream) except? -1
    @cython.locals(count=cython.int)
    cdef double _invert(self, Stream stream) noexcept
    cdef double _reject(self, Stream stream) noexcept
    cdef bint _accepts(self, double count, double v) noexcept
    cdef double _relative_mass(self, double count) noexcept
    cdef double _log_relative_mass(self, double count) noexcept


cdef double _stirling_remainder(double x) noexcept
cdef double _upper_quantile(double u, double size, double prob) except? -1


cdef class Poisson(Sampler):
    cdef double mean, sd, always_accepted, last_mass
    cdef double[36] cumulative
    cdef int tabulated

    cdef bint prepare(self, double mean, double _, double __) noexcept
    cdef double draw(self, Stream stream) except? -1
    @cython.locals(start=cython.int, count=cython.int, step=cython.int)
    cdef double _invert(self, Stream stream) noexcept
    cdef void _tabulate(self, int end) noexcept
    cdef bint _accepts(self, double count, double u) noexcept
    cdef double _draw_under_hat(self, Stream stream) noexcept
    cdef (double, double) _mass(self, double count) noexcept
    cdef (double, double) _normal_mass(self, double count) noexcept


cdef class Geometric(Sampler):
    cdef double odds_against
    cdef Poisson poisson

    cdef bint prepare(self, double prob, double _, double __) noexcept
    cdef double draw(self, Stream stream) except? -1


cdef class GammaMixture(Sampler):
    cdef Gamma gamma
    cdef Poisson poisson

    cdef double draw(self, Stream stream) except? -1


cdef class NegativeBinomial(GammaMixture):
    cdef bint prepare(self, double size, double prob, double _) noexcept


cdef class NegativeBinomialByMean(GammaMixture):
    cdef bint prepare(self, double size, double mean, double _) noexcept
