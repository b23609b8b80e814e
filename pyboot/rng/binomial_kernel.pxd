cimport cython
from libc.math cimport NAN, floor, isfinite, log, sqrt, trunc

from pyboot.rng.sampler_kernel cimport Sampler
from pyboot.rng.stream_kernel cimport Stream


cdef class Binomial(Sampler):
    cdef double size, p, q, odds, scaled_odds, mass_at_zero, mode, variance
    cdef double radius, middle, left, right, height, left_rate, right_rate
    cdef double body_area, area_without_right, area

    cdef bint prepare(self, double size, double prob, double _) noexcept
    cdef void _prepare_hat(self) noexcept
    cdef double draw(self, Stream stream) except? -1
    cdef double _invert(self, Stream stream) noexcept
    cdef double _reject(self, Stream stream) noexcept
    @cython.locals(is_wrong=cython.bint)
    cdef bint _accepts(self, double count, double v) noexcept
    cdef double _relative_mass(self, double count) noexcept
    cdef double _log_relative_mass(self, double count) noexcept


cdef double _stirling_remainder(double x) noexcept
cdef double _integer_power(double base, int exponent) noexcept
cdef double _upper_quantile(double u, double size, double prob) except? -1
cpdef void fill_multinomial(Stream stream, double size, double[::1] prob, long long[:, ::1] out)
@cython.locals(left=cython.longdouble)
cdef void _condition_on_earlier_cells(double[::1] prob) noexcept
