"""Count a table's rows by the columns that matter."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from prebias.auditing import design
from prebias.auditing.filters import Condition
from prebias.auditing.question import Question
from prebias.auditing.strata import ControlPlan
from prebias.columns.ledger import MISSING, Entry, Ledger
from prebias.columns.non_records import leave_out_margins
from prebias.columns.records import MAX_ROWS, Records
from prebias.columns.units import NO_UNIT, number_units
from prebias.errors import InputError
from prebias.grouping import Grouping, bins_by_column
from prebias.reading.options import Reading

STRATUM = ""  # No column has this name.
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


def _load(source: Any, question: Question, reading: Reading) -> tuple[Records, int]:
    """The table, with the rows that fail a filter struck out, and their number."""
    conditions = [Condition(text) for text in question.where]
    weights = [name for name in (question.weight, question.survey_weight) if name]
    roles = [*question.tested, *question.within, *weights]
    unit = [question.unit] if question.unit not in (None, NO_UNIT) else []
    wanted = [*roles, *unit, *(each.column for each in conditions)]
    records = Records(
        [source], wanted, reading, weight=question.weight, watch_ids=question.unit is None
    )
    positions = [records.positions[name] for name in roles]
    if unit and unit[0] not in question.within:  # A unit may also be a stratum.
        positions.append(records.positions[unit[0]])
    for name, position in zip(roles, positions, strict=False):
        if positions.count(position) > 1:
            raise InputError(f"Column {name!r} is named twice. Give each column one role.")

    ledger, filtered_out = records.ledger, 0
    for condition in conditions:
        column = records.column(condition.column)
        if records.positions[condition.column] not in positions:
            ledger.add(*(each for each in column.entries if each.action == MISSING))
        what = f"Rows that fail {condition.text}"
        filtered_out += ledger.leave_out(~condition.holds(column), what, column.name)
    if question.weight:
        records.check_weights(question.weight)
        leave_out_margins(records.names, records.whole, ledger, reading)
    return records, filtered_out


def _groupings(records: Records, question: Question) -> dict[str, Grouping]:
    names, outcome = [*question.tested, *question.within], question.outcome
    binning = bins_by_column(question.bins, names)
    groupings = {
        name: Grouping(
            records.column(name, target=name == outcome),
            binning.get(name),
            is_outcome=name == outcome,
            merge_twins=question.merge_twins,
        )
        for name in names
    }
    for name, grouping in groupings.items():
        opposite = [groupings[n].codes for n in names if (n == outcome) != (name == outcome)]
        grouping.reconsider(opposite, records.ledger)
    return groupings


class Census:
    """The rows of a table that pass the filters, each in a category of every named column.

    `units` and `survey_weights` have an item for each row, or are None.
    """

    def __init__(self, source: Any, question: Question, reading: Reading) -> None:
        records, self.filtered_out = _load(source, question, reading)
        self.ledger = ledger = records.ledger
        self.survey_weights = None
        if question.survey_weight:
            self.survey_weights = design.survey_weights(records, question.survey_weight)
        if not (rows := ledger.rows):
            left = " left" if ledger.entries else ""
            raise InputError(f"There are no rows{left} in {records.table.where}.")
        if question.weight:
            design.check_counts(records, question.weight, [*question.tested, *question.within])
        if rows > MAX_ROWS:
            raise InputError(f"The table stands for {rows:,} rows; the limit is {MAX_ROWS:,}.")

        self.groupings = groupings = _groupings(records, question)
        self.controls = ControlPlan([groupings[name] for name in question.within], ledger)
        self.missing = {}
        for name, grouping in groupings.items():
            ledger.add(*grouping.column.entries, *grouping.categories.entries)
            self.missing[name] = int(grouping.column.rows[grouping.categories.codes < 0].sum())
        self.codes = {name: groupings[name].codes() for name in question.tested}
        self._set_units(records, question)

        categories = {name: groupings[name].categories.names for name in question.tested}
        if strata := self.controls.strata:
            categories[STRATUM], self.codes[STRATUM] = strata.names, strata.codes
        elif question.within:  # One stratum, of the rows that have every control.
            known = np.all([groupings[name].codes() >= 0 for name in question.within], axis=0)
            categories[STRATUM], self.codes[STRATUM] = ["all"], known.astype(np.int8) - 1
        merged, people = _merge(list(self.codes.values()), ledger)
        self.counts = Counts(categories, dict(zip(self.codes, merged, strict=True)), people)

    def _set_units(self, records: Records, question: Question) -> None:
        index = None
        if question.unit is None:
            groups = [self.codes[name] for name in question.group or question.tested]
            index = design.find_unit(records, groups, counted=bool(question.weight))
        elif question.unit != NO_UNIT:
            index = records.positions[question.unit]
        self.unit, self.units = None, None
        if index is not None:
            self.unit = records.names[index]
            self.units = number_units(records.cells[index], self.unit, self.ledger)

    @property
    def is_plain(self) -> bool:
        """Whether the rows are independent, and all weigh the same."""
        return self.units is None and self.survey_weights is None

    def count_units(self) -> int | None:
        if self.units is None:
            return None
        return int(np.count_nonzero(np.bincount(self.units[self.ledger.kept])))

    def account_for_missing(self, tallies: Sequence[Sequence[str]]) -> None:
        """Leave out the rows that have no place in any of the tallies of columns to be tested."""
        gaps = {n: each.codes() < 0 for n, each in self.groupings.items() if self.missing[n]}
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
