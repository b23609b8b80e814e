from libc.math cimport NAN, fabs

from pyboot.core.extended cimport (
    Extended, accumulate, add, divide, fits_double, is_positive, leading_power, multiply, narrow,
    square_root, subtract, widen,
)
from pyboot.core.buffers cimport doubles_of

cdef object _DOUBLE
cdef Extended ZERO
cdef double LAST_PLACE

cdef double total_of(double* x, Py_ssize_t n, double divisor, bint is_strict) noexcept
cdef double mean_of(double* x, Py_ssize_t n) noexcept
cdef double covariance_of(
    double* x, double x_mean, double* y, double y_mean, Py_ssize_t n, bint root
) noexcept

cdef Extended _total(double* x, Py_ssize_t n) noexcept
cdef double _mean_of_huge(double* x, Py_ssize_t n) noexcept
cdef double _size(double* x, Py_ssize_t n) noexcept
cdef Extended _excess(double* x, Py_ssize_t n, Extended centre, double size) noexcept
cdef Extended _excess_in_doubles(double* x, Py_ssize_t n, Extended centre, double size) noexcept
cdef double _rounded_fine(double coarse, double fine, double finest) noexcept
cdef double _nearest(double x, double unit) noexcept
cdef Extended _covariance(
    double* x, Extended x_mean, double* y, Extended y_mean, Py_ssize_t n
) noexcept
