cpdef void autoregress(double[:] series, const double[:] ar)
