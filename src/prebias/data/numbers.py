"""Numbers as people write them."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prebias.errors import InputError
from prebias.reading.arrow import to_floats, to_mask

# These mean "missing" only in a column whose other cells are numbers.
_MISSING = r"(?i)^(|\?|-+|–|—|\.|#?n/?a|nan|null|none|missing|#div/0!|#value!)$"
_ORNAMENT = r"[\s\x{a0}\x{202f}\x{2009}'’$€£¥%]"
_POINT = r"(?i)^[+-]?((\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+|inf(inity)?)(e[+-]?\d+)?$"
_COMMA = r"(?i)^[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+|inf(inity)?)(e[+-]?\d+)?$"
_SAMPLE = 200


def is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def as_text(cells: pa.Array, name: str) -> pa.Array:
    try:
        return pc.cast(cells, pa.string())
    except pa.ArrowException as error:
        raise InputError(f"Column {name!r} holds {cells.type}, not text or numbers.") from error


def filled(text: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The trimmed cells that are not missing, and where they stand."""
    text = pc.utf8_trim_whitespace(text)
    present = pc.and_kleene(text.is_valid(), pc.invert(pc.match_substring_regex(text, _MISSING)))
    return text.filter(present), to_mask(present)


def _tidy(text: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The filled cells without ornaments, and with one kind of minus sign."""
    text, present = filled(text)
    if not to_mask(pc.string_is_ascii(text)).all():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
    text = pc.replace_substring_regex(text, _ORNAMENT, "")
    return pc.replace_substring_regex(text, r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"), present


def _matches(text: pa.Array, pattern: str) -> np.ndarray:
    return to_mask(pc.match_substring_regex(text, pattern))


def strays(cells: pa.Array, name: str) -> tuple[float, str | None]:
    """The share of filled cells that are not numbers, and the first of them."""
    original = as_text(cells, name)
    text, present = _tidy(original)
    odd = ~max(_matches(text, _POINT), _matches(text, _COMMA), key=np.sum)
    if not odd.any():
        return 0.0, None
    return float(odd.mean()), original[int(np.flatnonzero(present)[odd.argmax()])].as_py()


def parse_numbers(
    cells: pa.Array, name: str, decimal: str | None = None, *, doubtful_point: bool = False
) -> np.ndarray | None:
    """The cells as floats, NaN where missing; None if any is not a number.

    Without `decimal` the column itself must settle its decimal mark: "1,234" alone is refused,
    and so is "1.234" if `doubtful_point`.
    """
    if is_numeric(cells.type):
        return to_floats(cells)
    text = as_text(cells, name)
    if decimal == "." or (decimal is None and not doubtful_point):
        with suppress(pa.ArrowInvalid):
            pc.cast(text[:_SAMPLE], pa.float64())  # A failing cast is slow on a long column.
            return to_floats(pc.cast(text, pa.float64()))
    if strays(text[:_SAMPLE], name)[0]:
        return None
    text, present = _tidy(text)
    point, comma = (_matches(text, pattern).all() for pattern in (_POINT, _COMMA))
    if decimal is None and point and comma:
        marked = _matches(text, "[.,]" if doubtful_point else ",")
        if marked.any():
            raise InputError(
                f"{text[int(marked.argmax())].as_py()!r} in column {name!r} may be a decimal or a "
                "number in thousands. Give the decimal mark with --decimal . or --decimal ,"
            )
    decimal = decimal or ("." if point else ",")
    if not (point if decimal == "." else comma):
        return None
    text = pc.replace_substring(text, "," if decimal == "." else ".", "")
    values = np.full(len(present), np.nan)
    values[present] = to_floats(pc.replace_substring(text, ",", "."))
    return values
