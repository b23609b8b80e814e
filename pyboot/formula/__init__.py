"""R's model formulas: from text to a model frame and a model matrix.

The text is parsed (`parser`) into a tree (`syntax`), whose operators expand into `terms`. Each
variable is computed (`evaluate`) from the names in `scope`; `frame` selects the rows to use, and
`design` codes them as numbers. On the way, `pairing` and `text_columns` refuse data that would give
a wrong figure. `new_data` and `whole_column` repeat the work for ``predict``.
"""

from pyboot.formula.polynomials import poly
from pyboot.formula.splines import bs, ns

__all__ = ["bs", "ns", "poly"]
