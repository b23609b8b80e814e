cimport cython

from pyboot.rng.stream_kernel cimport ROUNDING, Stream, bits_for


@cython.locals(pool='long long[::1]')
cpdef void fill_shuffled(Stream stream, long long n, long long[::1] out)
@cython.locals(seen='long long[::1]', slots=cython.Py_ssize_t)
cpdef void fill_distinct(Stream stream, long long n, long long[::1] out)
@cython.locals(positive=cython.Py_ssize_t)
cpdef Py_ssize_t normalise(double[::1] weights) except -1
@cython.locals(items='long long[::1]', likely=cython.Py_ssize_t)
cpdef void fill_weighted(Stream stream, double[::1] prob, bint replace, long long[::1] out)

cdef void _sort_descending(double[::1] prob, long long[::1] items) noexcept
cdef void _sift(double[::1] prob, long long[::1] items, Py_ssize_t root, Py_ssize_t end) noexcept
@cython.locals(low=cython.Py_ssize_t)
cdef void _fill_by_search(Stream stream, double[::1] prob, long long[::1] items, long long[::1] out)
cdef void _fill_by_removal(
    Stream stream, double[::1] prob, long long[::1] items, long long[::1] out
)
@cython.locals(queue='long long[::1]', donor=cython.Py_ssize_t)
cdef void _fill_by_alias(Stream stream, double[::1] prob, long long[::1] alias, long long[::1] out)
