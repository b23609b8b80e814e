cimport cython
from libc.math cimport NAN, isnan

from pyboot.core.buffers cimport doubles_of, integers_of
from pyboot.rng.stream_kernel cimport Stream

cdef enum:
    PAUSE_EVERY = 16384  # a power of two


cdef class Sampler:
    cdef double first, second, third, constant
    cdef bint is_random, is_discrete
    cdef Stream stream
    cdef object signature, caveat

    cdef bint prepare(self, double first, double second, double third) noexcept
    cdef double draw(self, Stream stream) except? -1
    cdef bint always(self, double value) noexcept
    cdef void use(self, double first, double second, double third) noexcept
    cdef double next(self, Stream stream) except? -1
    cdef void give_caveat(self)
    cdef Py_ssize_t _as_count(self, n) except -1
    cdef object _as_vector(self, int place, value, n)
    cdef object _draw_number(self, double a, double b, double c)
    @cython.locals(is_integer=cython.bint, is_recycled=cython.bint)
    @cython.locals(i=Py_ssize_t, j=Py_ssize_t, k=Py_ssize_t)
    @cython.locals(first_length=Py_ssize_t, second_length=Py_ssize_t, third_length=Py_ssize_t)
    cdef object _draw_array(self, Py_ssize_t n, double a, double b, double c, first, second, third)


cpdef object as_flat_copy(name, value)
cdef object _as_doubles(integers, Py_ssize_t filled)
@cython.locals(number=cython.double)
cdef double _as_scalar(value) except? -1
cdef Py_ssize_t _following(Py_ssize_t position, Py_ssize_t length) noexcept
