cimport cython

from pyboot.core.buffers cimport doubles_of, integers_of
from pyboot.core.extended cimport add, divide, is_positive, narrow, subtract, widen
from pyboot.rng.discrete_kernel cimport Binomial
from pyboot.rng.stream_kernel cimport ROUNDING, Stream, bits_for


cpdef void fill_shuffled(Stream stream, long long n, out)
@cython.locals(rows=Py_ssize_t, n=Py_ssize_t, done=Py_ssize_t, left=Py_ssize_t)
cpdef void fill_permutations(Stream stream, out)
@cython.locals(slots=Py_ssize_t)
cpdef void fill_distinct(Stream stream, long long n, out)
cdef object _positions_below(Py_ssize_t n)
@cython.locals(positive=Py_ssize_t)
cpdef Py_ssize_t normalise(weights) except -1
@cython.locals(likely=Py_ssize_t)
cpdef void fill_weighted(Stream stream, shares, bint replace, out)

cdef void _sort_descending(Stream stream, double* prob, long long* items, Py_ssize_t n)
cdef void _sift(double* prob, long long* items, Py_ssize_t root, Py_ssize_t end) noexcept
@cython.locals(low=Py_ssize_t)
cdef void _fill_by_search(Stream stream, double* prob, long long* items, Py_ssize_t n, out)
cdef void _fill_by_removal(Stream stream, double* prob, long long* items, Py_ssize_t n, out)
@cython.locals(underfull=Py_ssize_t, donor=Py_ssize_t)
cdef void _fill_by_alias(Stream stream, double* prob, long long* alias, Py_ssize_t n, out)

@cython.locals(done=Py_ssize_t)
cpdef object multinomial_counts(Stream stream, Py_ssize_t n, double size, shares)
@cython.locals(left=cython.longdouble)
cdef void _condition_on_earlier_cells(double* prob, Py_ssize_t cells) noexcept
cdef void _condition_in_software(double* prob, Py_ssize_t cells) noexcept
