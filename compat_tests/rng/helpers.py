"""Writing a Python call as R code."""

import math


def as_r(value):
    """A literal that R reads to the same bits: its decimal parser can miss the last one."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, list):
        return f"c({', '.join(map(as_r, value))})" if value else "numeric(0)"
    if isinstance(value, dict):
        return r_call("list", **value)
    if not math.isfinite(value):
        return {"inf": "Inf", "-inf": "-Inf", "nan": "NaN"}[str(value)]
    return str(value) if isinstance(value, int) else value.hex()


def r_call(function, *positional, **named):
    keywords = [f"{name.rstrip('_').replace('_', '.')} = {as_r(v)}" for name, v in named.items()]
    return f"{function.replace('_', '.')}({', '.join([*map(as_r, positional), *keywords])})"
