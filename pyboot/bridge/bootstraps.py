"""A `boot` result as R's ``boot`` object, and the reverse."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import numpy as np

from pyboot.bridge import transport
from pyboot.bridge.decoding import decode
from pyboot.bridge.tree import Tree, integers, named_list, text
from pyboot.core.call import Call
from pyboot.core.errors import PybootValueError, unwarned
from pyboot.core.lazy import pd
from pyboot.core.named_array import named_if_any
from pyboot.resampling.data import columns_of, count_rows_of
from pyboot.resampling.influence import empinf
from pyboot.resampling.rebuild import rebuild_result
from pyboot.resampling.result import BootResult, column_of
from pyboot.resampling.schemes import SCHEMES
from pyboot.resampling.schemes.base import DrawnAhead, Resamples

_SHARED_FIELDS = (
    "t0", "t", "R", "data", "seed", "statistic", "sim", "stype", "strata", "weights", "L", "pred_i",
    "ran_gen", "mle", "l", "endcorr", "n_sim", "norm", "ran_args",
)  # fmt: skip


def why_r_cannot_rebuild(result: BootResult) -> str | None:
    """R's BCa interval draws the resamples again from the seed. Say when it would get others."""
    if result.resamples is None or not result.scheme.gives_indices:
        return None
    if type(result.scheme) is not type(SCHEMES.get(result.sim)):
        return "it has no such scheme"
    (record, finished), *later_runs = result.resamples.runs
    if result.cluster is not None:
        return "whole clusters were drawn"
    if later_runs or not finished.all():
        return "they do not come from one whole run"
    if not isinstance(record, DrawnAhead):
        return "they were drawn one at a time (simple=True)"
    if result.scheme.strata_unlike_r and result.stratified:
        return "each stratum was drawn within itself"
    return None


def export(result: BootResult, index: Any, encode: Callable[[Any], Tree]) -> Tree:
    """R's object for a result or, with `index`, for one of its statistics."""
    obstacle = why_r_cannot_rebuild(result)
    if obstacle and index is None:
        raise PybootValueError(
            f"R cannot rebuild these resamples from the seed, since {obstacle}. Export one "
            "statistic with its influence values: bridge.to_r(b, index=0)."
        )
    fields = {name: getattr(result, name) for name in _SHARED_FIELDS}
    if isinstance(result.data, dict) and result.resamples is not None:
        fields["data"] = _as_frame(result.data)
    columns: Any = slice(None)
    if index is not None:
        columns = [column_of(result, index)]
        fields.update(t=result.t[:, columns], t0=None if result.t0 is None else result.t0[columns])
    if result.evaluator is not None:
        fields["strata"] = result.evaluator.strata + 1
        fields["statistic"] = _statistic_for_r(result, columns)
        if index is not None and result.scheme.counts_vary:
            with unwarned():  # a warning that R's values differ is needless, as R gets ours
                given = result.L is not None and columns == [0]
                fields["L"] = result.L if given else empinf(result, index=columns[0])
    if obstacle:
        fields["strata"] = None  # R's boot.array now stops, and cannot return other resamples
    if result.pred_i is not None:
        fields["pred_i"] = result.pred_i + 1
    entries = {
        name.replace("_", "."): encode(value) for name, value in fields.items() if value is not None
    }
    # R reads from the call whether strata and weights were given.
    arguments = ["data", "statistic", "R", *["strata"] * result.stratified]
    entries["call"] = Tree("call", [result.kind, *arguments, *["weights"] * result.weighted])
    entries["seed"] = integers(result.seed)
    return named_list(entries).having({"class": text(["boot"]), "boot_type": text([result.kind])})


def _as_frame(data: dict[Any, Any]) -> Any:
    """R counts the rows of the data, and would take a list's entries for them."""
    columns = {".".join(map(str, path)): column for path, column in columns_of(data)}
    return pd.DataFrame(columns, index=range(count_rows_of(data)))


def _statistic_for_r(result: BootResult, columns: Any) -> Callable[..., Any]:
    """What R's jackknife calls: the statistic with its extra arguments, on rows counted from 1."""
    evaluator = result.evaluator
    assert evaluator is not None
    confirm_unchanged = functools.cache(evaluator.on_original)

    def statistic(_data: Any, resample: Any) -> Any:
        if result.cluster is not None:
            raise PybootValueError("This statistic resamples clusters; use the object's L.")
        if evaluator.estimate is not None and evaluator.estimate.seed is None:
            confirm_unchanged()
        resample = np.atleast_1d(resample)
        if evaluator.stype == "i":
            rows = resample.astype(np.int64)
            resample = np.delete(evaluator.original(), -rows - 1) if min(rows) < 0 else rows - 1
        return named_if_any(evaluator(resample), result.names)[columns]

    return statistic


def is_boot_object(tree: Tree) -> bool:
    """Whether R's ``boot`` or ``tsboot`` made this value."""
    return tree.inherits("boot") and tree.attribute("boot_type") in (["boot"], ["tsboot"])


def adopt(tree: Tree, fields: Mapping[Any, Any]) -> BootResult:
    """The result for R's object, given its converted `fields`."""
    call = decode(transport.run("describe_boot_call", tree.entries()["call"]))
    given: dict[str, Any] = {name: fields.get(name.replace("_", ".")) for name in _SHARED_FIELDS}
    if given["pred_i"] is not None:
        given["pred_i"] = given["pred_i"] - 1
    if call.has_extra_arguments:
        given["statistic"] = _statistic_without_arguments
    result = rebuild_result(
        **given,
        call=Call(call.text),
        kind=tree.attributes["boot_type"].data[0],
        weighted=call.weighted,
        stratified=call.stratified,
    )
    if result.evaluator is None or not (call.simple or given["strata"] is None):
        return result
    assert result.resamples is not None
    lost = Resamples(result.resamples.units, 0, ((_LostResamples(), np.ones(len(result.t), bool)),))
    return dataclasses.replace(result, resamples=lost)


def _statistic_without_arguments(data: Any, i: Any = None, *_: Any) -> NoReturn:
    raise PybootValueError(
        "R's boot object does not keep the statistic's extra arguments, so it cannot be called "
        "again. Give L=, or run pb.boot with the R function and those arguments."
    )


class _LostResamples:
    def replay(self) -> NoReturn:
        raise PybootValueError(
            "The seed of this R object does not give its resamples (as after simple=TRUE). "
            'Give L=, for instance L=pb.empinf(b, type="jack").'
        )
