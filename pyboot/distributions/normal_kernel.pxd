cdef double normal_quantile(double p, bint lower, bint logged) noexcept
cdef double normal_tail(double z, bint lower, bint logged) noexcept
cdef double normal_density(double z, double sd, bint logged) noexcept
