from libc.float cimport DBL_MAX
from libc.math cimport NAN, exp, floor, isfinite, isinf, log, pow, sqrt

from pyboot.rng.gamma_kernel cimport Gamma
from pyboot.rng.sampler_kernel cimport Sampler
from pyboot.rng.stream_kernel cimport Stream

cdef double NORMAL_PEAK
cdef double[10] FACTORIALS


cdef class Poisson(Sampler):
    cdef double mean, sd, always_accepted, last_mass
    cdef double[36] cumulative
    cdef int tabulated

    cdef bint prepare(self, double mean, double _, double __) noexcept
    cdef double draw(self, Stream stream) except? -1
    cdef double _invert(self, Stream stream) noexcept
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
