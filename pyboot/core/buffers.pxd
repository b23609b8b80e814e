from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer


cdef inline void* _start_of(array) except NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    cdef void* start = view.buf
    PyBuffer_Release(&view)
    return start


cdef inline double* doubles_of(array) except NULL:
    return <double*> _start_of(array)


cdef inline long long* integers_of(array) except NULL:
    return <long long*> _start_of(array)


cdef inline unsigned int* words_of(array) except NULL:
    return <unsigned int*> _start_of(array)
