cimport cython
from libc.math cimport NAN, isnan

from pyboot.rng.stream_kernel cimport Stream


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
    cdef object _generate_one(self, bint as_array, double first, double second, double third)
    @cython.final
    @cython.locals(values='double[::1]')
    cdef object _generate_alike(self, Py_ssize_t n, double first, double second, double third)
    @cython.final
    @cython.locals(values='double[::1]', i=cython.Py_ssize_t, j=cython.Py_ssize_t, k=cython.Py_ssize_t)
    cdef object _generate_recycled(
        self, Py_ssize_t n, const double[:] first, const double[:] second, const double[:] third
    )
    @cython.final
    cdef object _finish(self, out, double peak, tuple parameters)


@cython.locals(number=cython.double)
cdef double _as_scalar(value) except? -1
cdef double _peak(double peak, double value) noexcept
