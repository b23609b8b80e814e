cimport cython
from libc.float cimport DBL_MAX
from libc.math cimport NAN, exp, isinf, log, sqrt

from pyboot.rng.sampler_kernel cimport Sampler
from pyboot.rng.stream_kernel cimport Stream

cdef double LOG_4, ONE_PLUS_LOG_5


cdef class Beta(Sampler):
    cdef double smaller, larger, total, spread, slope, lower_cut, upper_cut

    cdef bint prepare(self, double shape1, double shape2, double _) noexcept
    @cython.locals(first_is_smaller=cython.bint)
    cdef double draw(self, Stream stream) except? -1
    cdef double _weight_of_small(self, Stream stream) noexcept
    cdef double _weight_of_large(self, Stream stream) noexcept
