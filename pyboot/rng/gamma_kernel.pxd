from libc.math cimport INFINITY, NAN, exp, expm1, isfinite, isnan, log, sqrt

from pyboot.rng.sampler_kernel cimport Sampler
from pyboot.rng.stream_kernel cimport Stream


cdef class Gamma(Sampler):
    cdef double shape, scale, centre, squeeze, quotient_at_zero, hat_centre, hat_scale, hat_height

    cdef bint prepare(self, double shape, double scale, double _) noexcept
    cdef void _prepare_hat(self) noexcept
    cdef double draw(self, Stream stream) except? -1
    cdef bint _accepts(self, double t, double u) noexcept
    cdef double _log_quotient(self, double t) noexcept
    cdef double _draw_under_hat(self, Stream stream) noexcept
    cdef double _draw_small(self, Stream stream) noexcept


cdef class GammaByRate(Gamma):
    cdef bint prepare(self, double shape, double rate, double _) noexcept


cdef class ChiSquared(Gamma):
    cdef bint prepare(self, double df, double _, double __) noexcept


cdef class MeanSquare(Sampler):
    cdef ChiSquared chi_squared

    cdef bint prepare(self, double df, double _, double __) noexcept
    cdef double draw(self, Stream stream) except? -1


cdef class StudentT(Sampler):
    cdef MeanSquare variance

    cdef bint prepare(self, double df, double _, double __) noexcept
    cdef double draw(self, Stream stream) except? -1


cdef class FisherF(Sampler):
    cdef MeanSquare numerator, denominator

    cdef bint prepare(self, double df1, double df2, double _) noexcept
    cdef double draw(self, Stream stream) except? -1
