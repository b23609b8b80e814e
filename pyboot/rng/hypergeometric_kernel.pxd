cimport cython
from libc.math cimport NAN, exp, isfinite, log, rint, sqrt, trunc

from pyboot.rng.discrete_kernel cimport Binomial
from pyboot.rng.sampler_kernel cimport Sampler
from pyboot.rng.stream_kernel cimport Stream

cdef double[8] LOG_FACTORIALS


cdef class Hypergeometric(Sampler):
    cdef double white, black, drawn, rare, common, taken, most, mode, mass_at_zero
    cdef double left, right, left_rate, right_rate, log_weight_at_mode
    cdef double body_area, area_without_right, area
    cdef double[64] known_masses
    cdef bint is_huge
    cdef Binomial single_ball

    cdef bint prepare(self, double white, double black, double drawn) noexcept
    cdef void _prepare_inversion(self, double total) noexcept
    @cython.locals(slot=cython.int)
    cdef void _prepare_hat(self, double total) noexcept
    cdef double draw(self, Stream stream) except? -1
    cdef double _white_drawn(self, double count) noexcept
    cdef double _invert(self, Stream stream) noexcept
    cdef double _reject(self, Stream stream) noexcept
    cdef bint _accepts(self, double count, double v) noexcept
    cdef double _recall_relative_mass(self, double count) noexcept
    cdef double _relative_mass(self, double count) noexcept
    cdef double _log_relative_mass(self, double count, double offset) noexcept
    cdef (double, double) _squeeze(self, double count) noexcept


cdef (double, double) _log_series(double x) noexcept
cdef (double, double) _cell_term(double cell, double change) noexcept
cdef double _log_factorial(double k) noexcept
cdef double _upper_quantile(double u, double white, double black, double drawn) except? -1
