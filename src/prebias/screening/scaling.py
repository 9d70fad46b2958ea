"""Put features on one scale, as the float rows that measures and networks take."""

import numpy as np

from prebias.columns.ledger import MERGED, MISSING, NOTED, Entry, Ledger
from prebias.errors import InputError, listed
from prebias.reading.limits import check_cells
from prebias.screening.features import Features

MAX_LEVELS = 50
_SHARED_SCALE_COLUMNS = 32
_BLOCK_CELLS = 2**20
_SAMPLE = 5000
_FENCE = 2  # In spans of a column's middle 98%.


def _one_hot(codes: np.ndarray, name: str, ledger: Ledger) -> np.ndarray:
    """Missing is a category too. Past the commonest, rows share the code of all zeros."""
    codes = codes.astype(np.intp) + 1
    rows = np.bincount(codes)
    commonest = np.argsort(-rows, kind="stable")[: min(MAX_LEVELS, np.count_nonzero(rows))]
    if rows[0]:
        fact = f"In {name}, missing values count as a category of their own ({rows[0]:,})."
        ledger.add(Entry(MISSING, name, fact, cells=int(rows[0])))
    if rare := int(len(codes) - rows[commonest].sum()):
        fact = f"In {name}, only the {MAX_LEVELS} commonest values have columns ({rare:,} do not)."
        ledger.add(Entry(MERGED, name, fact, cells=rare))
    return codes[:, None] == commonest


def _enter(ledger: Ledger, action: str, what: str, names: list[str], cells: np.ndarray) -> None:
    """One entry for all the columns in which some `cells` were changed."""
    if changed := sorted(names[index] for index in np.flatnonzero(cells)):
        fact = f"In {listed(changed)}, {what} ({cells.sum():,})."
        column = changed[0] if len(changed) == 1 else None
        ledger.add(Entry(action, column, fact, cells=int(cells.sum())))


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


def scaled(
    features: Features, ledger: Ledger, fitted: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """Float32 rows on one scale, which only the `fitted` rows decide.

    Pixels run from 0 to 1, other numbers are standardised, categories are one-hot, and a column
    with gaps gets its mean there and a second column that marks them.
    """
    values = features.values
    extras = [_one_hot(values[:, i], features.names[i], ledger) for i in features.coded]
    names = [name for index, name in enumerate(features.names) if index not in features.coded]
    if features.coded:
        values = np.delete(values, list(features.coded), axis=1)
    gaps = np.zeros(0, np.intp)
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        values = np.where(np.isfinite(values), values, np.nan)
        gaps = np.flatnonzero(np.isnan(values).any(axis=0))
        extras.append(np.isnan(values[:, gaps]))
        what = "missing values were marked, and given the column's mean"
        _enter(ledger, MISSING, what, names, np.isnan(values).sum(axis=0))
        if not features.coded and extras[-1].all() and len(gaps) == values.shape[1]:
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
        if fences:
            far = np.count_nonzero((values < fences[0]) | (values > fences[1]), axis=0)
            _enter(ledger, NOTED, "values far from all others were clipped", names, far)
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
