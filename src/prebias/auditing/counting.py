"""Count a table's rows by the columns that matter."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from prebias.auditing.filters import Condition
from prebias.auditing.grouping import Bins, Grouping
from prebias.columns.ledger import MISSING, Entry, Ledger
from prebias.columns.non_records import leave_out_margins
from prebias.columns.records import MAX_ROWS, Records
from prebias.errors import InputError, option
from prebias.reading.header import matching
from prebias.reading.options import Reading

_DENSE = 2**22


@dataclass(frozen=True)
class Counts:
    """Cells of rows that share their categories. `codes` index `names`; -1 stands for missing."""

    names: dict[str, list[str]]
    codes: dict[str, np.ndarray]
    people: np.ndarray

    def tally(self, columns: Sequence[str]) -> tuple[list[np.ndarray], np.ndarray]:
        """Each combination of these columns, and its rows. Missing values are left out."""
        codes = [self.codes[name] for name in columns]
        filled = np.logical_and.reduce([each >= 0 for each in codes])
        return _merge([each[filled] for each in codes], Ledger(filled.sum(), self.people[filled]))

    def missing(self, name: str) -> int:
        return int(self.people[self.codes[name] < 0].sum())


def _merge(codes: Sequence[np.ndarray], ledger: Ledger) -> tuple[list[np.ndarray], np.ndarray]:
    """Join the rows whose codes, each -1 or more, are all the same."""
    shape = [int(each.max(initial=0)) + 2 for each in codes]
    size = math.prod(shape)
    flat: Any = np.zeros(len(codes[0]), np.min_scalar_type(-size - 1))
    for each, length in zip(codes, shape, strict=True):
        flat *= length
        flat += each
        flat += 1
    cells, flat = (
        (np.arange(size), flat) if size <= _DENSE else np.unique(flat, return_inverse=True)
    )
    people = ledger.tally(flat, len(cells))
    merged = np.unravel_index(cells[people > 0], shape)
    return [(each - 1).astype(np.int16) for each in merged], people[people > 0]


class Census:
    """The rows of a table that pass the filters, each in a category of every named column."""

    def __init__(
        self,
        source: Any,
        names: Sequence[str],
        reading: Reading,
        *,
        outcome: str | None = None,
        weight: str | None = None,
        where: Sequence[str] = (),
        bins: Mapping[str, Bins] | None = None,
        merge_twins: bool = False,
    ) -> None:
        binning = {}
        for name, value in (bins or {}).items():
            if not (found := matching(name, names)):
                raise InputError(f"{option('bins')} names {name!r}: no outcome, group or stratum.")
            binning[names[found[0]]] = value
        conditions = [Condition(text) for text in where]
        roles = [*names, *([weight] if weight else [])]
        wanted = [*roles, *(each.column for each in conditions)]
        records = Records([source], wanted, reading, weight=weight)
        self.ledger = ledger = records.ledger
        positions = [records.positions[name] for name in roles]
        for name, position in zip(roles, positions, strict=True):
            if positions.count(position) > 1:
                raise InputError(f"Column {name!r} is named twice. Give each column one role.")

        self.filtered_out = 0
        for condition in conditions:
            column = records.column(condition.column)
            if records.positions[condition.column] not in positions:
                ledger.add(*(each for each in column.entries if each.action == MISSING))
            what = f"Rows that fail {condition.text}"
            self.filtered_out += ledger.leave_out(~condition.holds(column), what, column.name)
        if weight:
            records.check_weights(weight)
            leave_out_margins(records.names, records.whole, ledger, reading)
        if not (rows := ledger.rows):
            left = " left" if ledger.entries else ""
            raise InputError(f"There are no rows{left} in {records.table.where}.")
        if rows > MAX_ROWS:
            raise InputError(f"The table stands for {rows:,} rows; the limit is {MAX_ROWS:,}.")

        self.groupings = {
            name: Grouping(
                records.column(name, target=name == outcome),
                binning.get(name),
                is_outcome=name == outcome,
                merge_twins=merge_twins,
            )
            for name in names
        }
        for name, grouping in self.groupings.items():
            opposite = [self.groupings[n] for n in names if (n == outcome) != (name == outcome)]
            grouping.reconsider(opposite, ledger)
            ledger.add(*grouping.column.entries, *grouping.categories.entries)
        merged, people = _merge([each.codes() for each in self.groupings.values()], ledger)
        categories = {name: each.categories.names for name, each in self.groupings.items()}
        self.counts = Counts(categories, dict(zip(names, merged, strict=True)), people)

    def account_for_missing(self, tallies: Sequence[Sequence[str]]) -> None:
        """Leave out the rows that have no place in any of the tallies of columns to be tested."""
        gaps = {n: each.codes() < 0 for n, each in self.groupings.items() if self.counts.missing(n)}
        if not gaps:
            return
        unused = np.ones(len(self.ledger.kept), bool)
        for tally in tallies:
            unused &= np.any([gaps[name] for name in tally if name in gaps], axis=0)
        for name, gap in gaps.items():
            self.ledger.leave_out(gap & unused, f"Rows with no {name}", name)
            if cells := int(self.ledger.people[gap].sum()):
                fact = f"Rows with no {name}, used only where it is not needed: {cells:,}."
                self.ledger.add(Entry(MISSING, name, fact, cells=cells))
