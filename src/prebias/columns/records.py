"""A table loaded for analysis: its columns, and the ledger of its rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from prebias.columns.kinds import decide
from prebias.columns.ledger import NOTED, Entry, Ledger
from prebias.columns.non_records import leave_out_non_records, suspicious
from prebias.columns.units import Watch, may_name_units
from prebias.columns.values import NUMBER, Column, named
from prebias.errors import InputError, option
from prebias.reading.arrow import to_floats
from prebias.reading.cells import Cells, encode, stack
from prebias.reading.gathering import are_measurements
from prebias.reading.header import locate
from prebias.reading.limits import check_cells
from prebias.reading.options import Reading
from prebias.reading.tables import Table, explained, open_table

MAX_ROWS = 10**9 - 1  # NumPy's hypergeometric sampler goes no further.
_REREAD_ROWS, _REREAD_CELLS = 200_000, 2_000_000


def _same(first: Cells, second: Cells) -> bool:
    codes = stack([first, second]).codes
    return np.array_equal(codes[: len(first.codes)], codes[len(first.codes) :])


def _are_counts(numbers: np.ndarray) -> np.ndarray:
    return (numbers >= 0) & (numbers <= MAX_ROWS) & (numbers == numbers.round())


class Records:
    """One table, or several with the same columns. `sizes` has the rows of each.

    Only the `wanted` columns are loaded, unless `features` asks for all but those to `skip`.
    `watch_ids` makes a later call of `possible_ids` quick.
    """

    def __init__(
        self,
        sources: Sequence[Any],
        wanted: Sequence[str],
        reading: Reading,
        *,
        weight: str | None = None,
        features: bool = False,
        skip: Sequence[str] = (),
        watch_ids: bool = False,
    ) -> None:
        self.reading = reading
        self.tables = [open_table(each, [*wanted, *skip], reading) for each in sources]
        self.table, self.names = self.tables[0], self.tables[0].names
        copies = {name: locate(name, self.names, self.table.where) for name in wanted}
        self.positions = {name: found[0] for name, found in copies.items()}
        self.skipped = {i for name in skip for i in locate(name, self.names, self.table.where)}
        indices = {index for found in copies.values() for index in found}
        if features:
            indices |= set(range(len(self.names))) - self.skipped
        self._check_size(indices, features=features)
        for name in reading.types:
            if indices.isdisjoint(locate(name, self.names, self.table.where)):
                raise InputError(f"{option('types')} names {name!r}, which is not used.")
        unread = [index for index in range(len(self.names)) if index not in indices]
        large = not 0 < self.table.rows <= _REREAD_ROWS  # Text may be: it does not say.
        watched = [i for i in unread if watch_ids and large and may_name_units(self.names[i])]
        self._watch, self._unread = Watch(self.table, watched), unread
        self.cells = self._load(sorted(indices), replace(self.table, batches=self._watch.batches))
        for name, (first, *others) in copies.items():
            if not all(_same(self.cells[first], self.cells.pop(other)) for other in others):
                raise InputError(
                    f"{self.table.where} has {len(others) + 1} columns named {name!r}, and they "
                    "differ. Rename one."
                )
        self.ledger = Ledger(sum(self.sizes))
        if weight:  # A bad weight counts as 0 until it is known whether its line stays in.
            column = self._weights(weight)
            counts = np.where(_are_counts(column.parsed) & ~column.missing, column.parsed, 0)
            self.ledger = Ledger(sum(self.sizes), counts.astype(np.int32)[column.cells.codes])
            self.ledger.kept &= (column.parsed != 0)[column.cells.codes]  # These stand for no one.
        self.ledger.add(*(Entry(NOTED, None, fact) for t in self.tables for fact in t.remarks))
        self._note_unused_words()
        # A row is judged whole, and in a table of counts any column may mark a total.
        self.whole = self.cells
        small = sum(self.sizes) <= _REREAD_ROWS
        if small and not features and (weight or suspicious(self.names, self.cells, self.ledger)):
            self.all_columns()
        leave_out_non_records(self.names, self.whole, self.ledger)

    def _check_size(self, indices: set[int], *, features: bool) -> None:
        table = self.table
        if table.rows > MAX_ROWS:
            raise InputError(f"{table.where} has {table.rows:,} rows; the limit is {MAX_ROWS:,}.")
        if features:
            with explained(table.where):
                rows = sum(each.rows or each.count_lines() for each in self.tables)
            columns = indices - set(self.positions.values())
            check_cells(rows, sum(table.list_lengths.get(index, 1) for index in columns))

    def _note_unused_words(self) -> None:
        for word in self.reading.missing:
            if not any(named(cells, [word], self.reading).any() for cells in self.cells.values()):
                fact = f"No column that is used holds {word!r}, which was to mean missing."
                self.ledger.add(Entry(NOTED, None, fact))

    def _places(self, other: Table, indices: Sequence[int]) -> Sequence[int]:
        if other.names == self.names:
            return indices
        return [locate(self.names[index], other.names, other.where)[0] for index in indices]

    def _load(self, indices: Sequence[int], first: Table | None = None) -> dict[int, Cells]:
        if not indices:
            raise InputError(f"There are no feature columns in {self.table.where}.")
        tables = [first or self.table, *self.tables[1:]]
        parts = [table.read(self._places(table, indices), self.reading) for table in tables]
        self.sizes = [len(part[0].codes) for part in parts]
        if not all(self.sizes):
            raise InputError(f"There are no rows in {self.tables[self.sizes.index(0)].where}.")
        return dict(zip(indices, map(stack, zip(*parts, strict=True)), strict=True))

    def all_columns(self) -> dict[int, Cells]:
        if len(self.whole) < len(self.names):
            self.whole = self._load(range(len(self.names))) | self.cells
        return self.whole

    def possible_ids(self) -> dict[int, Cells]:
        """The columns with no role: all of a small table's, and of a large one those named as IDs.

        A column that cannot be read is no reason to refuse a table that does not need it.
        """
        named = [index for index in self._unread if may_name_units(self.names[index])]
        small = sum(self.sizes) * len(self._unread) <= _REREAD_CELLS
        for indices in (self._unread if small else [], named):
            if wanted := [index for index in indices if not self._watch.unique(index)]:
                with suppress(InputError):
                    return self._load(wanted)
        return {}

    def column(self, which: int | str, *, target: bool = False, kind: str = "") -> Column:
        """What a column is, going by the rows that are still in, unless its `kind` is given."""
        cells = self.cells[self.positions[which] if isinstance(which, str) else which]
        name = which if isinstance(which, str) else self.names[which]
        if cells.by_row and not are_measurements(to_floats(cells.values)[self.ledger.kept]):
            cells = encode(cells.values)  # The rows that are left may have few values.
        ledger = self.ledger
        rows = (
            ledger.people.copy() if cells.by_row else ledger.tally(cells.codes, len(cells.values))
        )
        reading = replace(self.reading, types={name: kind}) if kind else self.reading
        return decide(name, cells, rows, reading, target=target)

    def _weights(self, name: str) -> Column:
        cells = replace(self.cells[self.positions[name]], doubtful_point=True)  # No count is 1.000.
        lines = np.bincount(cells.codes[self.ledger.kept], minlength=len(cells.values))
        return decide(name, cells, lines, replace(self.reading, types={name: NUMBER}))

    def check_weights(self, name: str) -> None:
        """Leave out the lines with no weight, and refuse any other that is not a count."""
        column = self._weights(name)
        self.ledger.add(*column.entries)
        self.ledger.leave_out(column.missing[column.cells.codes], f"Lines with no {name}", name)
        if wrong := column.spellings(column.present & ~_are_counts(column.numbers())):
            raise InputError(
                f"The weight {min(wrong)} in {name!r} is not a count of rows: it must be a "
                f"whole number from 0 to {MAX_ROWS:,}. If it is a survey weight, use "
                f"{option('survey_weight', name)} in place of {option('weight')}."
            )
