"""R's model formulas: from text to a model frame and a model matrix.

The text is parsed (`parser`) into a tree (`syntax`), whose operators expand into `terms`. Each
variable is computed (`evaluate`) from the names in `scope`, or read directly if it is `plain`;
`frame` selects the rows to use, and `design` codes them as numbers.
"""

from pyboot.formula.polynomials import poly

__all__ = ["poly"]
