"""To how many digits a statement prints its numbers, as far as its code says."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from pyboot.bridge.scripts.trace import Step

_ARGUMENTS = r"(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*"
# round(x, 3), x.round(3) and signif(x, 3); %.3f and %.3g; {x:.3f} and {x:.3g}
_CALL = re.compile(rf"\b(round|signif)(?=\((?:{_ARGUMENTS},)?\s*(\d+)\))")
_FORMAT = re.compile(r"(?:%|:(?=[^{}]*\}))\d*\.(\d+)([fg])")
_ANY_ROUNDING = re.compile(
    r"round|signif|format|digits|prettyNum|%[-+ \d.*]*[dfgeGE]|:(?=[^{}]*\})"
)
_OPTIONS = re.compile(r"options\(|use_digits|set_option")
_R_DIGITS, _NUMPY_DECIMALS = 7, 8


@dataclass
class Precision:
    """The fewest decimals, and the fewest significant digits, that any of its numbers gets."""

    decimals: float
    digits: int

    def slack(self, value: float) -> float:
        """How far the number may lie from `value`, which was printed for it."""
        if not math.isfinite(value):
            return 0
        return float(max(0.5 * 10.0**-self.decimals, 5 * 10.0**-self.digits * abs(value)))


def stated_precision(step: Step) -> Precision | None:
    """None unless it prints plain numbers, and all the rounding on their way is understood."""
    if not _prints_plain_numbers(step) or _OPTIONS.search(step.script.code):
        return None
    roundings = [(int(k), name == "round") for name, k in _CALL.findall(step.code)]
    roundings += [(int(k), kind == "f") for k, kind in _FORMAT.findall(step.code)]
    if step.is_rounded:
        is_understood = 0 < len(roundings) == len(_ANY_ROUNDING.findall(step.code))
        if not is_understood or any(used.step.is_rounded for used in step.inputs):
            return None
    is_array = step.script.language == "Python" and "[" in step.printed
    decimals = [k for k, is_fixed in roundings if is_fixed] + [_NUMPY_DECIMALS] * is_array
    digits = [k for k, is_fixed in roundings if not is_fixed]
    return Precision(min(decimals, default=math.inf), min([_R_DIGITS, *digits]))


def _prints_plain_numbers(step: Step) -> bool:
    """As against a table or a summary, which chooses its own digits."""
    if step.script.language == "Python":
        return step.printed.count("\n") == 1 and "print(" in step.code
    is_cat = "cat(" in step.code and not re.search(r"\bprint|summary|str\(", step.code)
    return is_cat or bool(re.fullmatch(r"\[1\] \S+\n", step.printed))
