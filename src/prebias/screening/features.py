"""Columns of any kind as one array of numbers."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from prebias.columns.categories import case_question, categorise
from prebias.columns.kinds import ID, TEXT, UNIT, decide
from prebias.columns.ledger import LEFT_OUT, NOTED, Entry, Ledger
from prebias.columns.values import DATE, LIST, NUMBER, Column
from prebias.errors import InputError, option
from prebias.reading.arrow import from_numbers
from prebias.reading.cells import encode
from prebias.reading.limits import check_cells
from prebias.reading.options import Reading

_NO_FEATURE = {ID: "looks like an ID", UNIT: "looks like an ID", TEXT: "is free text"}


@dataclass(frozen=True)
class Features:
    """Rows × columns of numbers, NaN where missing. Columns in `coded` hold category codes."""

    values: np.ndarray
    names: Sequence[str]
    coded: Collection[int] = ()
    pixels: bool = False

    def _take(self, indices: Any, axis: int) -> np.ndarray:
        """Indexing is several times slower, as is `take` across an array that lies by columns."""
        if self.values.flags.f_contiguous:
            return self.values.T.take(indices, 1 - axis).T
        return self.values.take(indices, axis)

    def pick_rows(self, rows: np.ndarray) -> "Features":
        return replace(self, values=self._take(rows, 0))

    def pick(self, columns: Sequence[int]) -> "Features":
        if list(columns) == list(range(len(self.names))):
            return self
        coded = [new for new, old in enumerate(columns) if old in self.coded]
        names = [self.names[index] for index in columns]
        return replace(self, values=self._take(columns, 1), names=names, coded=coded)


def column_left_out(name: str, why: str, remedy: str = "") -> Entry:
    return Entry(LEFT_OUT, name, f"Column {name!r} {why}. It was left out.", remedy)


def _values(column: Column, ledger: Ledger) -> tuple[np.ndarray, bool]:
    """Each distinct value as a row of numbers, and whether they are category codes."""
    ledger.add(*column.entries)
    if column.kind in (NUMBER, DATE, LIST, ID, UNIT):
        return column.numbers().reshape(len(column.rows), -1), False
    # Kept apart, spellings lose nothing: a model can learn that they mean the same.
    if question := case_question(column):
        fact = f"In {column.name}, letter case may mean something, so spellings were kept apart."
        remedy = f"To join them, add {option('types', {column.name: 'word'})}."
        ledger.add(Entry(NOTED, column.name, fact, remedy))
    categories = categorise(column, exact=bool(question))
    ledger.add(*categories.entries)
    return categories.codes[:, None], True


def _side_by_side(columns: Iterable[Column], ledger: Ledger) -> Features:
    parts, names, coded = [], list[str](), []
    for column in columns:
        values, is_coded = _values(column, ledger)
        if np.array_equal(narrow := values.clip(-1e38, 1e38).astype("f"), values, equal_nan=True):
            values = narrow
        parts.append((values, column.cells.codes))
        coded += [len(names)] if is_coded else []
        many = column.kind == LIST
        names += [f"{column.name}[{i}]" for i in range(values.shape[1])] if many else [column.name]
    check_cells(ledger.rows, len(names))
    kind = np.result_type("f", *{values.dtype for values, _ in parts})
    table, start = np.empty((ledger.rows, len(names)), kind, order="F"), 0
    for values, codes in parts:
        table[:, start : start + values.shape[1]] = values[codes[ledger.kept]]
        start += values.shape[1]
    return Features(table, names, coded)


def from_columns(columns: Iterable[Column], ledger: Ledger) -> tuple[Features, list[Column]]:
    """The features of the rows that are still in, and the columns that only name rows."""
    names: list[Column] = []

    def is_feature(column: Column) -> bool:
        if not column.distinct:
            ledger.add(column_left_out(column.name, "is empty"))
        elif column.kind in _NO_FEATURE:
            names.append(column)
        return column.distinct > 0 and column.kind not in _NO_FEATURE

    features = _side_by_side(filter(is_feature, columns), ledger)
    if not features.names and (numbers := [each for each in names if not each.obstacle]):
        features = _side_by_side(numbers, ledger)  # With nothing else, they must be what is meant.
        names = [each for each in names if each.obstacle]
    if not features.names:
        reasons = ", ".join(f"{each.name!r} {_NO_FEATURE[each.kind]}" for each in names)
        raise InputError(
            f"No feature is left: {reasons}. Free text needs embedding first."
            if names
            else "There are no feature columns with anything in them."
        )
    for each in names:
        keep = option("types", {each.name: "word" if each.obstacle else NUMBER})
        remedy = "Screen its embeddings." if each.kind == TEXT else f"To keep it, add {keep}."
        ledger.add(column_left_out(each.name, _NO_FEATURE[each.kind], remedy))
    return features, names


def from_array(array: np.ndarray, ledger: Ledger) -> Features:
    """An array says what it holds: numbers, or pixels if it has three axes or more."""
    check_cells(len(array), array[0].size)
    if np.ma.is_masked(array):
        array = np.ma.filled(array.astype(np.result_type("f", array.dtype)), np.nan)
    values = np.asarray(array).reshape(len(array), -1)
    values = values.view(np.uint8) if values.dtype == bool else values
    values = values if ledger.kept.all() else values[ledger.kept]
    names = [f"column {index + 1}" for index in range(values.shape[1])]
    features = Features(values, names, pixels=array.ndim > 2)
    if features.pixels or len(names) == 1:
        return features
    # Only a column of whole numbers with room for most of the rows can be numbering them.
    whole = np.flatnonzero(np.all(values[:100] == values[:100].round(), axis=0))
    spans = values.max(axis=0).astype(float) - values.min(axis=0) if len(whole) else whole
    ids = set()
    for index in (index for index in whole if spans[index] > len(values) / 3):
        cells = encode(from_numbers(values[:, index].astype(float)))
        if decide(names[index], cells, np.bincount(cells.codes), Reading()).kind in _NO_FEATURE:
            ids.add(index)
    if len(ids) == len(names):
        return features
    ledger.add(*(column_left_out(names[index], _NO_FEATURE[ID]) for index in sorted(ids)))
    return features.pick([index for index in range(len(names)) if index not in ids])
