"""The verdict rule. It was written before any claim was set against a result."""

import math

from prebias.research.study.intervals import Estimate

REPRODUCED, SAME_DIRECTION, NOT_REPRODUCED = "reproduced", "same direction", "not reproduced"
NOT_JUDGED = "not judged"

RULE = (
    "A published number stands for a range: one unit of its last digit either way, or what the "
    "paper's words allow. It is reproduced if our 95% interval meets that range and excludes "
    "zero, in the same direction if our value only has its sign, and otherwise not reproduced. "
    "A claim in words sets a bound. It is reproduced if our whole interval keeps to the bound, in "
    "the same direction if only our value does, and otherwise not reproduced."
)


def verdict(estimate: Estimate, kind: str, low: float, high: float) -> str:
    """Judge an estimate against a published range (`number`) or bound (`words`)."""
    if math.isnan(estimate.value):
        return NOT_JUDGED
    if kind == "number":
        meets = estimate.low <= high and estimate.high >= low
        if meets and estimate.low * estimate.high > 0:
            return REPRODUCED
        return SAME_DIRECTION if estimate.value * (low + high) > 0 else NOT_REPRODUCED
    if low <= estimate.low and estimate.high <= high:
        return REPRODUCED
    return SAME_DIRECTION if low <= estimate.value <= high else NOT_REPRODUCED
