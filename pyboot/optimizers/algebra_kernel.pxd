cdef bytearray new_table(Py_ssize_t length)
cdef double* cells_of(bytearray table, Py_ssize_t first) except NULL
cpdef list[double] along(list[double] origin, list[double] direction, double step)
cpdef double dot(list[double] x, list[double] y)
cdef bint eliminate(double* system, Py_ssize_t n, Py_ssize_t width) except -1
