"""Turn columns of any kind and scale into the float rows that measures and networks take."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prebias.data.categories import categorise, encode, spellings
from prebias.data.numbers import as_text, filled, parse_numbers, strays
from prebias.errors import InputError
from prebias.reading.arrow import to_floats

MAX_CELLS = 2**30
MAX_LEVELS = 50
_SHARED_SCALE_COLUMNS = 32
_BLOCK_CELLS = 2**20
_SAMPLE = 5000
_FENCE = 2  # In spans of a column's middle 98%.
_DAYS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%d %b %Y", "%b %d, %Y")
_DATE_FORMS = [day + time for day in _DAYS for time in ("", " %H:%M", " %H:%M:%S")]


@dataclass(frozen=True)
class Features:
    """Rows × columns of numbers, NaN where missing. Columns in `levels` hold category codes."""

    values: np.ndarray
    names: Sequence[str]
    levels: dict[int, int] = field(default_factory=dict)
    pixels: bool = False

    def without(self, dropped: Sequence[int]) -> "Features":
        if not dropped:
            return self
        kept = [index for index in range(len(self.names)) if index not in dropped]
        levels = {new: self.levels[old] for new, old in enumerate(kept) if old in self.levels}
        return Features(self.values[:, kept], [self.names[i] for i in kept], levels, self.pixels)


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows of {columns:,} features are past the limit of {MAX_CELLS:,} values."
        )


def category_codes(cells: pa.ChunkedArray, name: str) -> tuple[list[str], np.ndarray]:
    """A column's categories, and each row's one (-1 if empty)."""
    values, codes = encode(cells, name)
    names, merged = categorise(spellings(values, name), np.bincount(codes, minlength=len(values)))
    return names, merged[codes]


def _dates(cells: pa.Array, name: str) -> np.ndarray | None:
    """Dates and times as numbers; None if the column holds anything else."""
    if pa.types.is_temporal(cells.type):
        return to_floats(cells.view(pa.int64() if cells.type.bit_width == 64 else pa.int32()))
    text, present = filled(as_text(cells, name))
    text = pc.replace_substring_regex(text, r"^(\d{4})/(\d\d)/", r"\1-\2-")
    readings = []
    for form in (None, *_DATE_FORMS):
        with suppress(pa.ArrowInvalid):
            for part in (text[:20], text):  # Failing is slow on a long column.
                stamps = pc.strptime(part, form, "us") if form else part.cast(pa.timestamp("us"))
            readings.append(stamps)
            if not form:
                break
    if not readings:
        return None
    if not readings[0].equals(readings[-1]):
        raise InputError(
            f"Dates such as {text[0].as_py()!r} in column {name!r} may have the day or the month "
            "first. Write them as 2024-12-31, or leave the column out with --ignore."
        )
    values = np.full(len(present), np.nan)
    values[present] = to_floats(readings[0].view(pa.int64()))
    return values


def column_values(
    cells: pa.ChunkedArray, name: str, decimal: str | None, *, doubtful_point: bool
) -> tuple[np.ndarray, int | None]:
    """A column as numbers, or else as category codes with their number."""
    flat = cells.combine_chunks()
    if pa.types.is_dictionary(flat.type):
        flat = flat.dictionary_decode()
    numbers = parse_numbers(flat, name, decimal, doubtful_point=doubtful_point)
    if numbers is None and not pa.types.is_boolean(flat.type):
        numbers = _dates(flat, name)
    if numbers is not None:
        return numbers, None
    names, codes = category_codes(cells, name)
    if len(names) > MAX_LEVELS // 4:
        share, stray = strays(as_text(pc.unique(flat), name), name)
        if stray and share < 0.2:
            raise InputError(
                f"Column {name!r} holds numbers, but also {stray!r}. Mend or empty that cell, "
                "or leave the column out with --ignore."
            )
    return codes.astype(float), len(names)


def _one_hot(codes: np.ndarray) -> np.ndarray:
    """Empty is a category too. Past the commonest, rows share the code of all zeros."""
    codes = codes.astype(np.intp) + 1
    rows = np.bincount(codes)
    commonest = np.argsort(-rows, kind="stable")[: min(MAX_LEVELS, np.count_nonzero(rows))]
    return codes[:, None] == commonest


def _scaling(values: np.ndarray, *, pixels: bool) -> tuple[np.ndarray, np.ndarray, tuple | None]:
    """Each column's offset and scale, and the fences to clip it to, if any value lies outside."""
    low, high = (np.nan_to_num(f.reduce(values).astype(float)) for f in (np.fmin, np.fmax))
    if pixels:
        return np.full_like(low, low.min()), np.full_like(low, high.max() - low.min()), None
    # Columns that mostly share one range are pixels in all but name. Standardising them would
    # blow up the ones that are almost always zero.
    varied = (high - low)[high > low]
    shared = len(varied) >= _SHARED_SCALE_COLUMNS
    if shared and np.isclose(varied, np.median(varied), rtol=0.01, atol=0).mean() >= 0.5:
        return low, high - low, None

    # One stray 999999 must not flatten the rest of its column.
    sample = np.sort(values[:: len(values) // _SAMPLE + 1], axis=0).astype(float)
    last = np.maximum(np.count_nonzero(~np.isnan(sample), axis=0) - 1, 0)
    bottom, top = (sample[rows, np.arange(len(last))] for rows in (last // 100, last - last // 100))
    reach = np.where(top > bottom, _FENCE * (top - bottom), np.inf)
    inner = np.fmax(low, bottom - reach), np.fmin(high, top + reach)
    fences = inner if np.any(inner[0] > low) or np.any(inner[1] < high) else None
    low, spans = inner[0], inner[1] - inner[0]

    sums = np.zeros((3, values.shape[1]))
    for block in np.array_split(values, values.size // _BLOCK_CELLS + 1):
        unit = ((block - low) / np.where(spans > 0, spans, 1)).clip(0, 1)
        known = ~np.isnan(unit)
        unit[~known] = 0
        sums += known.sum(axis=0), unit.sum(axis=0), np.einsum("ij,ij->j", unit, unit)
    mean, square = sums[1:] / np.maximum(sums[0], 1)
    return low + mean * spans, np.sqrt(np.maximum(square - mean**2, 0)) * spans, fences


def scaled(features: Features, fitted: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Float32 rows on one scale, which only the `fitted` rows decide.

    Pixels run from 0 to 1, other numbers are standardised, categories are one-hot, and a column
    with gaps gets its mean there and a second column that marks them.
    """
    values = features.values
    extras = [_one_hot(values[:, index]) for index in features.levels]
    if features.levels:
        values = np.delete(values, list(features.levels), axis=1)
    gaps = np.zeros(0, np.intp)
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        values = np.where(np.isfinite(values), values, np.nan)
        gaps = np.flatnonzero(np.isnan(values).any(axis=0))
        extras.append(np.isnan(values[:, gaps]))
        if not features.levels and extras[-1].all() and len(gaps) == values.shape[1]:
            raise InputError("Every feature is missing in every row.")
    rows, width = values.shape
    check_cells(rows, total := width + sum(extra.shape[1] for extra in extras))
    result = np.empty((rows, total), np.float32)
    if width:
        offsets, scales, fences = _scaling(values[fitted], pixels=features.pixels)
        precision = np.float32 if values.dtype.itemsize <= 2 else float
        offsets, scales = (
            offsets.astype(precision),
            np.where(scales > 0, scales, 1).astype(precision),
        )
        step = max(_BLOCK_CELLS // width, 1)
        for start in range(0, rows, step):
            block = slice(start, start + step)
            part = values[block].clip(*fences) if fences else values[block]
            np.divide(part - offsets, scales, out=result[block, :width])
    for column in gaps:
        known = result[fitted, column][~np.isnan(result[fitted, column])]
        np.nan_to_num(result[:, column], copy=False, nan=known.mean() if len(known) else 0)
    if extras:
        result[:, width:] = np.hstack(extras)
    return result
