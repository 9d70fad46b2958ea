"""The verdict rule. A wide interval can leave a claim undecided, but can never pass it."""

import math
from decimal import Decimal
from typing import NamedTuple

REPRODUCED, INCONCLUSIVE, NOT_REPRODUCED = "reproduced", "inconclusive", "not reproduced"
DIFFERS, NOT_JUDGED = "differs", "not judged"
TOLERANCE = 0.1

RULE = (
    f"Each claim allows a range of values. A published correlation allows {TOLERANCE} either way, "
    "and a claim in words sets a bound, such as above zero. The claim is reproduced if our whole "
    "95% interval lies in that range, not reproduced if none of it does, and otherwise "
    "inconclusive. A number that is plain arithmetic must agree to its last printed digit, or "
    "else it differs. This rule and its tolerance were set after the results were known."
)


class Allowed(NamedTuple):
    """The values that a claim allows. `published` is NaN for a claim in words."""

    published: float
    low: float
    high: float
    exact: bool = False


def allowed(kind: str, printed: str) -> Allowed:
    """From the `kind` and `published` columns of `published.csv`."""
    value = Decimal(printed)
    half_digit = Decimal("0.5").scaleb(int(value.as_tuple().exponent))
    rounding, number = (value, value - half_digit, value + half_digit), float(value)
    match kind:
        case "correlation":
            return Allowed(number, number - TOLERANCE, number + TOLERANCE)
        case "exact":
            published, low, high = map(float, rounding)
            return Allowed(published, low, high, exact=True)
        case "exact log10":
            published, low, high = (float(each.log10()) for each in rounding)
            return Allowed(published, low, high, exact=True)
        case "above":
            return Allowed(math.nan, math.nextafter(number, math.inf), math.inf)
        case "at least":
            return Allowed(math.nan, number, math.inf)
        case "at most":
            return Allowed(math.nan, -math.inf, number)
    raise ValueError(f"{kind!r} is not a kind of claim.")


def verdict(low: float, high: float, claim: Allowed) -> str:
    """Judge our interval. One that is undefined decides nothing."""
    if claim.low <= low and high <= claim.high:
        return REPRODUCED
    if high < claim.low or claim.high < low:
        return DIFFERS if claim.exact else NOT_REPRODUCED
    return INCONCLUSIVE
