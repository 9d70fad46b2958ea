"""Numbers and names as a reader should see them."""

import math
import re
from typing import Any

MEASURES = {
    "alpha": "Alpha diversity",
    "entropy": "Entropy",
    "norm": "Euclidean norm",
    "rarity": "Rarity",
    "centroid_distance": "Centroid distance",
    "silhouette": "Silhouette",
    "simplified_silhouette": "Simplified silhouette",
    "forecast": "Forecast",
}


def undefined(value: Any) -> bool:
    return value is None or value != value


def number(value: Any, digits: int = 2, sign: str = "") -> str:
    return "undefined" if undefined(value) else f"{value:{sign},.{digits}f}".replace("-", "−")


def percent(share: Any, digits: int = 1) -> str:
    return "undefined" if undefined(share) else number(100 * share, digits) + "%"


def points(share: Any, digits: int = 1, sign: str = "") -> str:
    return number(None if undefined(share) else 100 * share, digits, sign)


def amount(value: float, scale: float, sign: str = "") -> str:
    """With as many decimals as give a number the size of `scale` four digits."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return number(value, max(3 - math.floor(math.log10(scale or 1)), 0), sign)


def interval(low: Any, high: Any, digits: int = 2) -> str:
    return "no interval" if undefined(low) else f"{number(low, digits)} to {number(high, digits)}"


def power_of_ten(log10: float, digits: int = 2) -> str:
    """A number that may be far outside the range of a float, from its logarithm."""
    if math.isinf(log10):
        return "0" if log10 < 0 else "infinite"
    if -3 <= log10 < digits - 0.01:
        return f"{10**log10:#.{digits}g}".removesuffix(".")
    mantissa, carry = f"{10 ** (log10 % 1):.{digits - 1}e}".split("e")
    return f"{mantissa}e{math.floor(log10) + int(carry)}"


def p_value(log10: float, method: str) -> str:
    return {"exact": "", "bound": "≤ "}.get(method, "≈ ") + power_of_ten(log10)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    """Control characters spelt out, so that a name cannot steer a terminal or break an SVG."""
    controls = r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]"
    return re.sub(controls, lambda match: ascii(match[0])[1:-1], text)


def short(text: str, length: int = 28) -> str:
    text = printable(text)
    return text if len(text) <= length else f"{text[: length * 2 // 3]}…{text[1 - length // 3 :]}"
