"""Read a table once, and count its rows by the columns that matter."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from prebias.auditing.columns import MAX_GROUPS, MAX_OUTCOMES, Bins, Column, Gatherer
from prebias.auditing.filters import Condition
from prebias.data.categories import encode, key, spellings
from prebias.data.numbers import parse_numbers, strays
from prebias.data.tables import Reading, Table
from prebias.errors import InputError
from prebias.reading.arrow import from_mask

MAX_ROWS = 10**9 - 1  # NumPy's hypergeometric sampler goes no further.
_DENSE = 2**22


@dataclass(frozen=True)
class Counts:
    """Cells of rows that share their categories. `weights` has the rows in each cell."""

    columns: dict[str, Column]
    weights: np.ndarray
    filtered_out: int
    notes: list[str]

    def tally(self, names: Sequence[str]) -> tuple[list[np.ndarray], np.ndarray]:
        """Each combination of these columns, and its rows. Empty cells are left out."""
        codes = [self.columns[name].codes for name in names]
        filled = np.logical_and.reduce([each >= 0 for each in codes])
        return _merge([each[filled] for each in codes], self.weights[filled])

    def missing(self, name: str) -> int:
        return int(self.weights[self.columns[name].codes < 0].sum())


def _merge(
    codes: Sequence[np.ndarray], weights: np.ndarray | None
) -> tuple[list[np.ndarray], np.ndarray]:
    """Join the rows whose codes, each -1 or more, are all the same."""
    shape = [int(each.max(initial=0)) + 2 for each in codes]
    flat: Any = np.zeros(len(codes[0]), np.int32 if math.prod(shape) < 2**31 else np.int64)
    for each, size in zip(codes, shape, strict=True):
        flat *= size
        flat += each
        flat += 1
    if math.prod(shape) <= _DENSE:
        totals = np.bincount(flat, weights)
        cells = np.flatnonzero(totals)
        totals = totals[cells]
    else:
        cells, inverse = np.unique(flat, return_inverse=True)
        totals = np.bincount(inverse, weights)
    merged = [(each - 1).astype(np.int16) for each in np.unravel_index(cells, shape)]
    return merged, totals.astype(np.int64)


def _weights(cells: pa.ChunkedArray, name: str, table: Table) -> np.ndarray:
    values, codes = encode(cells, name)
    numbers = parse_numbers(values, name, table.reading.decimal, doubtful_point=True)
    if numbers is None:
        raise InputError(f"The weight {strays(values, name)[1]!r} in {name!r} is not a number.")
    wrong = ~np.isnan(numbers) & ((numbers < 0) | (numbers % 1 != 0) | (numbers > MAX_ROWS))
    if wrong.any():
        raise InputError(
            f"The weight {numbers[wrong][0]:g} in {name!r} is not a count of rows: it must be a "
            f"whole number from 0 to {MAX_ROWS:,}. The tests do not hold for survey weights."
        )
    return numbers[codes]


def _repeated_headers(batch: Mapping[int, pa.ChunkedArray], table: Table) -> np.ndarray | None:
    """Rows that repeat the header, as files joined end to end have."""
    repeated = None
    for name, position in table.positions.items():
        if not pa.types.is_dictionary(batch[position].type):
            continue
        values, codes = encode(batch[position], name)
        if len(values) > 4 * MAX_GROUPS:
            continue
        same = [key(text) == key(name) for text in spellings(values, name)]
        if not any(same):
            return None
        repeated = np.array(same)[codes] & (True if repeated is None else repeated)
    return repeated if len(table.positions) > 1 else None


def count_rows(
    source: Any,
    names: Sequence[str],
    *,
    outcome: str | None = None,
    weight: str | None = None,
    where: Sequence[str] = (),
    bins: Mapping[str, Bins] | None = None,
    merge_twins: bool = False,
    reading: Reading | None = None,
) -> Counts:
    conditions = [Condition(text) for text in where]
    wanted = [*names, *([weight] if weight else []), *(each.column for each in conditions)]
    table = Table(source, wanted, reading or Reading())
    roles = [table.positions[name] for name in (*names, *([weight] if weight else []))]
    if len(set(roles)) < len(roles):
        twice = next(table.names[each] for each in roles if roles.count(each) > 1)
        raise InputError(f"Column {twice!r} is named twice. Give each column one role.")
    binning = {key(name): value for name, value in (bins or {}).items()}
    for name in binning.keys() - map(key, names):
        raise InputError(f"Bins are given for {name!r}, which is no outcome, group or stratum.")
    gatherers = [
        Gatherer(
            name, table, MAX_OUTCOMES if name == outcome else MAX_GROUPS, binning.get(key(name))
        )
        for name in names
    ]

    parts, filtered_out, unweighted = [], 0, 0
    for batch in table.batches():
        # Each column is hashed once, unless it has proved to hold measurements.
        continuous = {table.positions[each.name] for each in gatherers if each.continuous}
        batch = {
            position: cells if position in continuous else _coded(cells)
            for position, cells in batch.items()
        }
        if (repeated := _repeated_headers(batch, table)) is not None:
            batch = _keep(batch, ~repeated)
        for condition in conditions:
            kept = condition.holds(batch[table.positions[condition.column]], table)
            filtered_out += int(len(kept) - kept.sum())
            batch = _keep(batch, kept)
        cells = [each.read(batch[table.positions[each.name]]) for each in gatherers]
        weights = None
        if weight:
            weights = _weights(batch[table.positions[weight]], weight, table)
            unweighted += int(np.isnan(weights).sum())
            weights = np.nan_to_num(weights)
        if not any(each.continuous for each in gatherers):
            cells, weights = _merge(cells, weights)
        parts.append(
            np.ones(len(cells[0]), np.int8) if weights is None else weights.astype(np.int64)
        )
        for gatherer, part in zip(gatherers, cells, strict=True):
            gatherer.parts.append(part)

    for condition in conditions:
        condition.check_found()
    weights = np.concatenate(parts or [np.zeros(0, np.int64)])
    if not weights.any():
        raise InputError(f"There are no rows{' left' if filtered_out else ''} in {table.where}.")
    if weights.sum() > MAX_ROWS:
        raise InputError(f"The table stands for {weights.sum():,} rows; the limit is {MAX_ROWS:,}.")
    found = [each.finish(weights, merge_twins=merge_twins) for each in gatherers]
    cells, weights = _merge([column.codes for column in found], weights)
    notes = [note for column in found for note in column.notes]
    if unweighted:
        notes.append(f"Rows with an empty {weight}, left out: {unweighted:,}.")
    columns = {
        name: Column(column.names, codes, column.notes)
        for name, column, codes in zip(names, found, cells, strict=True)
    }
    return Counts(columns, weights, filtered_out, notes)


def _coded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    plain = not (pa.types.is_dictionary(cells.type) or pa.types.is_nested(cells.type))
    return pa.chunked_array([(cells.dictionary_encode() if plain else cells).combine_chunks()])


def _keep(batch: Mapping[int, pa.ChunkedArray], kept: np.ndarray) -> dict[int, pa.ChunkedArray]:
    mask = from_mask(kept)
    return {position: cells.filter(mask) for position, cells in batch.items()}
