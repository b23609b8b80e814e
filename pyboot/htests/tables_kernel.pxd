from pyboot.distributions.saddle_kernel cimport binomial_mass

cdef double _draw_cell(double row, double column, double total, object uniform) except *
