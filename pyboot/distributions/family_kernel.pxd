from pyboot.core.buffers cimport doubles_of
from pyboot.distributions.libm cimport INFINITY, NAN, exp, expm1, isnan, log, log1p

cdef double LOG_HALF
cdef int DENSITY, TAIL, QUANTILE

cdef double certainty(bint holds, bint logged) noexcept
cdef double from_log(double value, bint logged) noexcept
cdef double complement(double p, bint logged) noexcept
cdef double lower_probability(double p, bint lower, bint logged) noexcept
cdef double log_lower_probability(double p, bint lower, bint logged) noexcept


cdef class Family:
    cdef double lowest, highest
    cdef int task
    cdef bint lower, logged, discrete, made_nan
    cdef object fractional, departure

    cdef bint accept(self, double first, double second, double third) noexcept
    cdef double density(self, double x, bint logged) except *
    cdef double tail(self, double x, bint lower, bint logged) except *
    cdef double quantile(self, double p, bint lower, bint logged) except *
    cdef double point_mass(self, double x, bint logged) noexcept

    cdef object _apply(self, int task, tuple arguments, bint lower, bint logged)
    cdef void _give_warnings(self)
    cdef object _loop(self, list operands)
    cdef object _loop_over_all(self, list operands)
    cdef double _at(self, double x) except? -1
    cdef double _refuse(self, double x, double first, double second, double third) except? -1


cdef object _common_shape(list operands)
cdef object _stacked(list operands, object shape)
cdef bint _flag(str name, object value) except *
