from cpython.bytearray cimport PyByteArray_AS_STRING


cdef inline bytearray new_table(Py_ssize_t length):
    return bytearray(8 * length)


cdef inline double* cells_of(bytearray table, Py_ssize_t first) noexcept:
    return <double*> PyByteArray_AS_STRING(table) + first
