"""Numbers as people write them."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prebias.reading.arrow import matches, picked, to_floats

_CANDIDATE = r"(?i)^[^\pL\pN]*(\p{Nd}[^\pL]*(e[+-]?\d+)?|inf(inity)?)$"
_MAY_BE_NUMBER = r"(?i)\d|inf|[^ -~]"  # A quick look, before the thorough one.
_TIDYING = (
    ("−", "-"),
    (r"^[<>≤≥]=? *|\+$| *[\p{Sc}%] *", ""),
    (r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"),  # Accountants' minus signs.
    ("['’]", " "),
)
_END = r"|inf(inity)?)(e[+-]?\d+)?$"
_FORMS = {
    ".": r"(?i)^[+-]?((\d+|[1-9]\d{0,2}((,\d{2,3})*,\d{3}|( \d{3})+))(\.\d*)?|\.\d+" + _END,
    ",": r"(?i)^[+-]?((\d+|[1-9]\d{0,2}((\.\d{3})+|( \d{3})+))(,\d*)?|,\d+" + _END,
}
_SAMPLE = 50


@dataclass(frozen=True)
class Parsed:
    """`values` are NaN where the text is no number. `ambiguous` is a text with two readings."""

    values: np.ndarray
    bounds: list[str]
    ambiguous: str = ""


def _cast(text: pa.Array, mark: str) -> np.ndarray:
    text = pc.replace_substring_regex(text, "[ ,]" if mark == "." else "[ .]", "")
    return to_floats(pc.replace_substring(text, ",", "."))


def parse_numbers(text: pa.Array, decimal: str | None, *, doubtful_point: bool = False) -> Parsed:
    """Read trimmed text. Without `decimal`, the mark is the one under which most of it is numbers.

    "1,234" alone is ambiguous, and so is "1.234" if `doubtful_point`. A bound, such as "90+" or
    "<5", is read as the nearest float beyond it, so that it falls on its own side of any edge.
    """
    values = np.full(len(text), np.nan)
    if len(text) <= _SAMPLE and not matches(text, _MAY_BE_NUMBER).any():
        return Parsed(values, [])
    if decimal == "." or (decimal is None and not doubtful_point):
        with suppress(pa.ArrowInvalid):
            to_floats(text[:_SAMPLE])  # A failing cast is slow on a long column.
            return Parsed(to_floats(text), [])
    if not (candidates := matches(text, _CANDIDATE)).any():
        return Parsed(values, [])
    tidy = text = pc.utf8_normalize(picked(text, candidates), "NFKC")
    for pattern, replacement in _TIDYING:
        tidy = pc.replace_substring_regex(tidy, pattern, replacement)
    fits = {mark: matches(tidy, form) for mark, form in _FORMS.items()}
    mark = decimal or max(fits, key=lambda mark: fits[mark].sum())
    found = np.full(len(tidy), np.nan)
    found[fits[mark]] = _cast(picked(tidy, fits[mark]), mark)

    side = matches(text, r"^[>≥]|\+$").astype(int) - matches(text, "^[<≤]")
    bounded = (side != 0) & fits[mark]
    found[bounded] = np.nextafter(found[bounded], side[bounded] * np.inf)
    values[candidates] = found
    marked = matches(tidy, "[.,]" if doubtful_point else ",") & fits[mark]
    either = not decimal and np.array_equal(fits["."], fits[","]) and marked.any()
    ambiguous = min(picked(text, marked).to_pylist()) if either else ""
    return Parsed(values, sorted(picked(text, bounded).to_pylist()), ambiguous)


def parse_lists(text: pa.Array) -> pa.Array | None:
    """Text such as "[0.1, 0.2]" as lists of numbers; None if any is something else."""
    if not matches(text, r"^\[[-+\d\s,.eE]*\d[\s.]*\]$").all():
        return None
    with suppress(pa.ArrowInvalid):
        items = pc.split_pattern_regex(pc.utf8_trim(text, "[] \n"), r"[\s,]+")
        return items.cast(pa.list_(pa.float64()))
    return None


def placeholders(numbers: np.ndarray) -> list[float]:
    """Runs of nines, such as −999, that stand far outside the other numbers, for "not known"."""
    low, high = numbers.min(initial=0), numbers.max(initial=0)
    ends = [each for each in {low, high} if set(f"{abs(each):.0f}") == {"9"} and each % 1 == 0]
    others = numbers[~np.isin(numbers, ends)] if ends else numbers
    if not ends or len(others) < 2:
        return []
    bottom, top = others.min(), others.max()
    found = [low] if low < 0 and (bottom >= 0 or low < bottom - 2 * (top - bottom)) else []
    # A price may well be 999, so a large number needs more to set it apart.
    found += [high] if high >= 999 and high > 3 * abs(top) and len(others) > 12 else []
    return [float(each) for each in found if each in ends]
