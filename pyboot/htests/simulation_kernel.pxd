from libc.math cimport exp

from pyboot.core.buffers cimport doubles_of
from pyboot.rng.stream_kernel cimport Stream

cdef double _log_choose(double n, double k, double[::1] log_factorials) noexcept
cdef double _draw_cell(
    double row, double column, double total, double[::1] log_factorials, Stream stream
) noexcept
