cpdef list[double] along(list[double] origin, list[double] direction, double step)
cpdef double dot(list[double] x, list[double] y)
