from libc.math cimport M_PI, NAN, exp, isfinite, isnan, log, pow, tan

from pyboot.rng.sampler_kernel cimport Sampler
from pyboot.rng.stream_kernel cimport Stream


cdef class Uniform(Sampler):
    cdef double low, width

    cdef bint prepare(self, double low, double high, double _) noexcept
    cdef double draw(self, Stream stream) except? -1


cdef class Exponential(Sampler):
    cdef double scale

    cdef bint prepare(self, double rate, double _, double __) noexcept
    cdef double draw(self, Stream stream) except? -1


cdef class Weibull(Sampler):
    cdef double power, scale

    cdef bint prepare(self, double shape, double scale, double _) noexcept
    cdef double draw(self, Stream stream) except? -1


cdef class LocationScale(Sampler):
    cdef double location, scale

    cdef bint prepare(self, double location, double scale, double _) noexcept


cdef class Normal(LocationScale):
    cdef double draw(self, Stream stream) except? -1


cdef class Lognormal(LocationScale):
    cdef bint prepare(self, double location, double scale, double _) noexcept
    cdef double draw(self, Stream stream) except? -1


cdef class Cauchy(LocationScale):
    cdef double draw(self, Stream stream) except? -1


cdef class Logistic(LocationScale):
    cdef bint prepare(self, double location, double scale, double _) noexcept
    cdef double draw(self, Stream stream) except? -1
