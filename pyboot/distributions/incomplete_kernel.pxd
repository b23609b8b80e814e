cdef double gamma_tail(double x, double shape, bint lower, bint logged) except? -1
cdef double beta_tail(double x, double y, double a, double b, bint lower, bint logged) except? -1
