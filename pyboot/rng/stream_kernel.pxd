cimport cython
from libc.math cimport M_LN2, M_PI, ceil, cos, floor, log, log2, logb, sin, sqrt

from pyboot.core.buffers cimport words_of

# Literals, so that the compiler can turn each remainder into multiplications.
cdef extern from *:
    const long long M1 "4294967087LL"
    const long long M2 "4294944443LL"

cdef unsigned int MATRIX_ROW, TEMPER_B, TEMPER_C, WORD_MASK
cdef int TWISTER, LECUYER, INVERSION, ROUNDING, REJECTION
cdef double[34] MULTIPLES_OF_LOG_2
cdef double[16] EXPONENTIAL_THRESHOLDS


@cython.final
cdef class Stream:
    cdef readonly int kind
    cdef public int normal_kind, sample_kind
    cdef readonly object lock
    cdef public bint is_seeded
    cdef unsigned int[624] key
    cdef unsigned int[624] words
    cdef int position, pauses
    cdef double spare_normal
    cdef long long[512] batch

    cdef void pause(self)
    @cython.locals(word=cython.uint, i=cython.int)
    cpdef void seed(self, unsigned int seed, int kind)
    cpdef void load(self, state)
    @cython.locals(i=cython.int)
    cpdef void restore(self, Stream other)
    @cython.locals(i=cython.int)
    cdef void _read(self, const unsigned int* words, Py_ssize_t start) noexcept
    @cython.locals(i=cython.int)
    cdef void _write(self, unsigned int* words, Py_ssize_t start) noexcept

    @cython.locals(i=cython.int)
    cdef void _twist(self) noexcept
    @cython.locals(word=cython.uint, i=cython.int)
    cdef void _temper(self) noexcept
    cdef inline unsigned int _next_word(self) noexcept
    @cython.locals(first=cython.longlong, second=cython.longlong)
    cdef double _next_lecuyer(self) noexcept
    cdef double next_uniform(self) noexcept
    cdef double next_normal(self) noexcept
    @cython.locals(zeros=cython.int, i=cython.int)
    cdef double next_exponential(self) noexcept
    @cython.locals(value=cython.ulonglong, chunk=cython.ulonglong)
    cdef inline long long _next_bits(self, int bits) noexcept
    @cython.locals(index=cython.longlong)
    cdef long long next_index(self, long long n, int bits) noexcept
    @cython.locals(mask=cython.uint, candidate=cython.uint, found=cython.int, width=cython.int)
    cdef int _next_batch(self, long long n, int bits, long long wanted) noexcept

    @cython.locals(is_wide=cython.bint, done=cython.Py_ssize_t, size=cython.Py_ssize_t)
    cpdef void fill_indices(self, out, long long n)
    cpdef void skip_indices(self, long long n, long long count)
    cpdef column_states(self, long long n, long long rows, Py_ssize_t columns)


@cython.locals(joined=cython.uint)
cdef unsigned int _mix(unsigned int word, unsigned int following) noexcept
@cython.locals(bits=cython.int)
cdef int bits_for(long long n) noexcept
@cython.locals(done=cython.Py_ssize_t, length=cython.Py_ssize_t)
cpdef void fill_columns(states, out, long long n)
