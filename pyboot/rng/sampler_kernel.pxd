cimport cython
from libc.math cimport NAN, isnan

from pyboot.rng.stream_kernel cimport Stream

cdef enum:
    PAUSE_EVERY = 16384


cdef class Sampler:
    cdef double first, second, third, constant
    cdef bint is_random, is_discrete
    cdef Stream stream
    cdef object signature, caveat

    cdef bint prepare(self, double first, double second, double third) noexcept
    cdef double draw(self, Stream stream) except? -1
    @cython.final
    cdef bint always(self, double value) noexcept
    @cython.final
    cdef void use(self, double first, double second, double third) noexcept
    @cython.final
    cdef double next(self, Stream stream) except? -1
    @cython.final
    cdef void give_caveat(self)
    @cython.final
    cdef object _generate(self, Py_ssize_t n, bint as_array, first, second, third)
    @cython.final
    @cython.locals(is_integer=cython.bint, number=object)
    cdef object _generate_one(self, bint as_array, double a, double b, double c)
    @cython.final
    @cython.locals(values='double[::1]', start=cython.Py_ssize_t)
    cdef object _generate_alike(self, Py_ssize_t n, double a, double b, double c)
    @cython.final
    @cython.locals(values='double[::1]', first='double[::1]', second='double[::1]')
    @cython.locals(third='double[::1]')
    @cython.locals(i=cython.Py_ssize_t, j=cython.Py_ssize_t, k=cython.Py_ssize_t)
    cdef object _generate_recycled(self, Py_ssize_t n, double a, double b, double c, tuple vectors)
    @cython.final
    cdef object _finish(self, out, double peak, tuple parameters)


@cython.locals(number=cython.double)
cdef double _as_scalar(value) except? -1
cdef double _peak(double peak, double value) noexcept
cdef Py_ssize_t _following(Py_ssize_t position, Py_ssize_t length) noexcept
