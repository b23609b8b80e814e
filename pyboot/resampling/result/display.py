"""A bootstrap result as R prints it."""

from __future__ import annotations

import numpy as np

from pyboot.core.printing import format_matrix, format_number
from pyboot.resampling.result.fields import BootResult


def heading(result: BootResult) -> str:
    """The kind of bootstrap, in the lines that R puts above the call."""
    if result.kind == "tsboot":
        return _series_heading(result)
    stratified = "STRATIFIED " * result.stratified
    weighted = "WEIGHTED " * result.weighted
    if result.sim == "permutation":
        return f"{stratified}DATA PERMUTATION\n"
    if result.sim == "balanced" and not stratified:
        kind = f"BALANCED {weighted}"
    elif result.sim != "ordinary":
        kind = f"{stratified}{weighted}{result.sim.upper()} "
    else:
        kind = stratified + weighted + "CLUSTER " * (result.cluster is not None)
    return f"{kind or 'ORDINARY NONPARAMETRIC '}BOOTSTRAP\n"


def _series_heading(result: BootResult) -> str:
    if result.sim == "model":
        return "MODEL BASED BOOTSTRAP FOR TIME SERIES\n"
    if result.sim == "scramble":
        margins = "Normal" if result.norm else "Observed"
        return f"PHASE SCRAMBLED BOOTSTRAP FOR TIME SERIES\n\n{margins} margins used."
    kind, length = ("BLOCK", "Fixed") if result.sim == "fixed" else ("STATIONARY", "Average")
    blackened = "POST-BLACKENED " * (result.ran_gen is not None)
    assert result.l is not None
    return (
        f"{blackened}{kind} BOOTSTRAP FOR TIME SERIES\n\n"
        f"{length} Block Length of {format_number(float(result.l), 15)}"
    )


def print_out(result: BootResult) -> str:
    """R's print-out, and below it the count of any missing replicates."""
    lines = ["", result.heading(), "", "Call:", str(result.call), "", "", "Bootstrap Statistics :"]
    missing = np.isnan(result.t).sum(axis=0)
    shown = np.flatnonzero(missing < len(result.t))
    if len(shown):
        table = result.table()
        values = np.column_stack([np.asarray(column) for column in table.values()])[shown]
        undefined = "NaN" if np.isinf(result.t).any() else "NA"
        lines.append(
            format_matrix(values, [f"t{k + 1}*" for k in shown], list(table), na=undefined)
        )
    for number, count in enumerate(missing, 1):
        if count == len(result.t):
            lines.append(f"WARNING: All values of t{number}* are NA")
        elif count:
            lines.append(f"WARNING: {count} of {len(result.t)} values of t{number}* are NA")
    return "\n".join(lines)
