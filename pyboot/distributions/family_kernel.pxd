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
    cdef double lowest, highest, last_logged, last_log
    cdef int task
    cdef bint lower, logged, discrete, made_nan
    cdef object fractional, departure

    cdef void begin(self) noexcept
    cdef bint accept(self, double first, double second, double third) noexcept
    cdef double density(self, double x, bint logged) except? -1
    cdef double tail(self, double x, bint lower, bint logged) except? -1
    cdef double quantile(self, double p, bint lower, bint logged) except? -1
    cdef double point_mass(self, double x, bint logged) noexcept
    cdef double parameter_log(self, double value) noexcept


cdef object _apply(Family family, tuple arguments)
cdef object _operand(Family family, Py_ssize_t position, object value)
cdef object _loop(Family family, list operands)
cdef void _loop_over_counts(Family family, double* values, Py_ssize_t n) except *
cdef object _loop_with_varying_parameters(Family family, list operands)
cdef bint _have_the_shape_of_x(list operands) except -1
cdef double _quantile_or_end(Family family, double p, bint lower, bint logged) except? -1
cdef double _refuse(Family family, double x, double first, double second, double third) except? -1
cdef bint _flag(str name, object value) except -1
