"""Working memory for the kernels: doubles in a ``bytearray``. Compiled, cells.pxd gives pointers.

An array with a memoryview takes over a microsecond to make, as long as several steps of a search.
The caller keeps the bytearray alive for as long as it uses the cells.
"""

from typing import Any


def new_table(length: int) -> bytearray:
    """Room for `length` doubles, all zero."""
    return bytearray(8 * length)


def cells_of(table: bytearray, first: int) -> Any:
    """The doubles of a table, from position `first` on."""
    return memoryview(table).cast("d")[first:]
