"""Matrices as results: ``model_matrix`` of a fit or a formula, and a basis at new points."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.core.errors import bad_type, bad_value
from pyboot.core.labels import labelled_matrix
from pyboot.core.lazy import pd
from pyboot.formula.design import DesignMatrix, design_matrix
from pyboot.formula.factors import as_labels, drop_unused
from pyboot.formula.frame import ModelFrame, model_frame
from pyboot.formula.new_data import new_frame
from pyboot.formula.polynomials import Polynomials, poly
from pyboot.formula.splines import SplineBasis
from pyboot.formula.variables import Factor
from pyboot.models.fit import FIT_FUNCTIONS, ModelFit
from pyboot.models.generics import model_matrix, predict


@model_matrix.register(ModelFit)
def _of_fit(object: ModelFit, /, data: Any = None) -> Any:
    if data is None:
        return _as_table(object.design, object.frame)
    frame = new_frame(object.frame, data, FIT_FUNCTIONS)
    return _as_table(design_matrix(frame), frame)


@model_matrix.register(str)
def _of_formula(
    object: str,
    /,
    data: Any = None,
    contrasts_arg: Any = None,
    xlev: Any = None,
    *,
    env: Any = None,
) -> Any:
    frame = model_frame(
        object, data, env=env, contrasts=contrasts_arg, functions=FIT_FUNCTIONS, keep_levels=True
    )
    if xlev is not None and not isinstance(xlev, Mapping):
        raise bad_type("xlev", "be a dict of each factor's levels", xlev)
    for label, given in (xlev or {}).items():
        factor, levels = frame.variables.get(label), as_labels("xlev", given)
        if not isinstance(factor, Factor):
            raise bad_value("xlev", "name factors of the formula", label)
        if not set(drop_unused(factor).levels) <= set(levels):
            raise bad_value(f"xlev[{label!r}]", "hold every level that occurs", given)
        frame.variables[label] = factor.with_levels(levels)
    return _as_table(design_matrix(frame), frame)


@predict.register(Polynomials)
def _at_new_points(object: Polynomials, /, newdata: Any = None) -> Any:
    if object.names is None:
        raise bad_type("object", "be a whole result of poly, not a part or a copy of one", object)
    if newdata is None:
        return np.array(object)
    degree = max(sum(map(int, name.split("."))) for name in object.names)
    return poly(newdata, degree=degree, coefs=object.coefs, raw=object.coefs is None, simple=True)


@predict.register(SplineBasis)
def _splines_at_new_points(object: SplineBasis, /, newx: Any = None) -> Any:
    if object.knots is None:
        raise bad_type("object", "be a whole result of bs or ns, not a part or a copy", object)
    return object if newx is None else object.at(newx)


def _as_table(design: DesignMatrix, frame: ModelFrame) -> pd.DataFrame:
    table = labelled_matrix(design.values.copy(order="K"), frame.row_labels(), list(design.names))
    table.attrs["assign"] = list(design.assign)
    return table
