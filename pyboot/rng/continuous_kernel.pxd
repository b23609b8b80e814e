cimport cython
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, M_PI, NAN, exp, expm1, isfinite, isinf, isnan, log, pow, sqrt, tan

from pyboot.core.buffers cimport doubles_of
from pyboot.rng.sampler_kernel cimport Sampler
from pyboot.rng.stream_kernel cimport Stream

cdef double LOG_4, ONE_PLUS_LOG_5


cdef class Uniform(Sampler):
    cdef double low, width

    cdef bint prepare(self, double low, double high, double _) noexcept
    cdef double draw(self, Stream stream) except? -1


cdef class Exponential(Sampler):
    cdef double scale

    cdef bint prepare(self, double rate, double _, double __) noexcept
    cdef double draw(self, Stream stream) except? -1


cdef class Weibull(Sampler):
    cdef double power, scale

    cdef bint prepare(self, double shape, double scale, double _) noexcept
    cdef double draw(self, Stream stream) except? -1


cdef class LocationScale(Sampler):
    cdef double location, scale

    cdef bint prepare(self, double location, double scale, double _) noexcept


cdef class Normal(LocationScale):
    cdef double draw(self, Stream stream) except? -1


cdef class Lognormal(LocationScale):
    cdef bint prepare(self, double location, double scale, double _) noexcept
    cdef double draw(self, Stream stream) except? -1


cdef class Cauchy(LocationScale):
    cdef double draw(self, Stream stream) except? -1


cdef class Logistic(LocationScale):
    cdef bint prepare(self, double location, double scale, double _) noexcept
    cdef double draw(self, Stream stream) except? -1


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


cdef class Beta(Sampler):
    cdef double smaller, larger, total, spread, slope, lower_cut, upper_cut

    cdef bint prepare(self, double shape1, double shape2, double _) noexcept
    @cython.locals(first_is_smaller=cython.bint)
    cdef double draw(self, Stream stream) except? -1
    cdef double _weight_of_small(self, Stream stream) noexcept
    cdef double _weight_of_large(self, Stream stream) noexcept
