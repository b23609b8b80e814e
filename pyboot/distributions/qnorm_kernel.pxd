from libc.math cimport INFINITY, NAN, copysign, log, sqrt

cpdef double standard_quantile(double p) noexcept
cpdef double central_quantile(double offset) noexcept
cpdef double tail_quantile(double depth) noexcept
