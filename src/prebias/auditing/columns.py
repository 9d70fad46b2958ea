"""Gather one column over the batches of a table, and turn it into categories."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from prebias.data.categories import categorise, encode, key, spellings, twin_notes
from prebias.data.leaks import ID_ROWS, looks_like_id
from prebias.data.numbers import parse_numbers, strays
from prebias.data.tables import Table
from prebias.errors import InputError
from prebias.reading.arrow import from_texts

MAX_GROUPS, MAX_OUTCOMES = 1000, 50
MAX_UNBINNED = 12
_QUARTILES = 4
_PLACEHOLDERS = ("?", "-", "n/a", "#n/a", "nan", "null")

Bins = int | Sequence[float] | None


@dataclass(frozen=True)
class Column:
    """`codes` index `names`, and -1 stands for an empty cell."""

    names: list[str]
    codes: np.ndarray
    notes: list[str]


class Gatherer:
    """Keeps codes while a column has few distinct values, and numbers once it has many."""

    def __init__(self, name: str, table: Table, limit: int, bins: Bins) -> None:
        self.name, self.table, self.limit, self.bins = name, table, limit, bins
        self.texts: dict[str, int] = {}
        self.parts: list[np.ndarray] = []
        self.continuous = False

    def _numbers(self, values: pa.Array) -> np.ndarray | None:
        table = self.table
        return parse_numbers(
            values, self.name, table.reading.decimal, doubtful_point=table.doubtful_point
        )

    def _refusal(self, values: pa.Array) -> InputError:
        share, stray = strays(values, self.name)
        if stray and (share < 0.5 or self.bins):
            return InputError(
                f"Column {self.name!r} cannot be binned: {stray!r} is not a number. "
                f"Mend it, or add --where {self.name + '!=' + stray!r}."
            )
        return InputError(
            f"Column {self.name!r} looks like an ID: it has more than the limit of "
            f"{self.limit:,} different values."
        )

    def _known_numbers(self) -> np.ndarray:
        values = from_texts(list(self.texts))
        if self.bins == 0 or (numbers := self._numbers(values)) is None:
            raise self._refusal(values)
        return numbers

    def read(self, cells: pa.ChunkedArray) -> np.ndarray:
        """A batch's rows, as codes or as numbers."""
        if not self.continuous:
            values, codes = encode(cells, self.name)
            if len(values) <= 4 * MAX_GROUPS and len(self.texts) <= 4 * MAX_GROUPS:
                texts = spellings(values, self.name)
                known = [self.texts.setdefault(text, len(self.texts)) for text in texts]
                return np.array(known, np.int16)[codes]
            known_numbers = self._known_numbers()
            self.parts = [known_numbers[part] for part in self.parts]
            self.continuous = True
        values = cells.combine_chunks()
        if pa.types.is_dictionary(values.type):
            values = values.dictionary_decode()
        if (numbers := self._numbers(values)) is None:
            raise self._refusal(values)
        if not self.parts:
            self._refuse_id(numbers)
        return numbers

    def _refuse_id(self, numbers: np.ndarray) -> None:
        if self.bins is None and looks_like_id(self.name, numbers):
            raise InputError(
                f"Column {self.name!r} looks like an ID: every row has its own whole number. "
                f"If it is a quantity, say how to bin it, such as --bins {self.name}=4."
            )

    def finish(self, weights: np.ndarray, *, merge_twins: bool) -> Column:
        cells, self.parts = np.concatenate(self.parts), []
        if self.continuous:
            return self._binned(cells, weights)
        texts = list(self.texts)
        rows = np.bincount(cells, weights, len(texts))
        names, codes = categorise(texts, rows, merge_twins=merge_twins)
        if self.bins or (self.bins is None and len(names) > MAX_UNBINNED):
            share = strays(from_texts(names), self.name)[0]
            if self.bins or share < 0.2:
                numbers = self._known_numbers()
                if rows.max() == 1:
                    self._refuse_id(numbers[rows > 0])
                column = self._binned(numbers, rows.astype(np.int64))
                return Column(column.names, column.codes[cells], column.notes)
        if len(names) > self.limit:
            raise self._refusal(from_texts(names))
        if len(names) >= ID_ROWS and len(names) > 0.8 * rows.sum():
            raise InputError(
                f"Column {self.name!r} looks like an ID: it has {len(names):,} different values "
                f"in {int(rows.sum()):,} rows, past the limit of 80%."
            )
        notes = [
            f"In {self.name}, {name!r} was taken as a value. If it means missing, add "
            f"--where {self.name + '!=' + name!r}."
            for name in names
            if key(name) in _PLACEHOLDERS
        ]
        return Column(names, codes[cells], twin_notes(self.name, names) + notes)

    def _binned(self, numbers: np.ndarray, weights: np.ndarray) -> Column:
        present = np.isfinite(numbers) & (weights > 0)
        if not present.any():
            raise InputError(f"Column {self.name!r} has no numbers to bin.")
        bins = self.bins or _QUARTILES
        if not 1 <= (bins - 1 if isinstance(bins, int) else len(bins)) < self.limit:
            raise InputError(f"Give {self.name!r} between 2 and {self.limit} bins.")
        if isinstance(bins, int):
            values, counts = numbers[present], weights[present]
            cuts = np.arange(1, bins) / bins
            edges = np.quantile(
                values, cuts, method="inverted_cdf", weights=counts if counts.max() > 1 else None
            )
            # An edge at the top would leave its upper bin empty.
            top = values.max()
            edges[edges == top] = values.max(where=values < top, initial=values.min())
            how = f"at its {'quartiles' if bins == _QUARTILES else f'{bins}-quantiles'}"
        else:
            edges, how = np.asarray(bins, float), "at the given edges"
        edges = np.unique(edges)
        shown = [f"{edge:.0f}" if edge % 1 == 0 else f"{edge:.7g}" for edge in edges]
        if len(set(shown)) < len(shown):
            shown = [str(edge) for edge in edges]
        names = [f"{low} < {self.name} ≤ {high}" for low, high in pairwise(shown)]
        names = [f"{self.name} ≤ {shown[0]}", *names, f"{self.name} > {shown[-1]}"]
        codes = np.searchsorted(edges, numbers).astype(np.int16)
        codes[np.isnan(numbers)] = -1
        note = f"{self.name} is numeric, and was binned {how}: {', '.join(shown)}."
        return Column(names, codes, [note])


def find(name: object, names: Sequence[str]) -> int | None:
    """The position of a category that the user named."""
    keys = [key(each) for each in names]
    return keys.index(key(str(name))) if key(str(name)) in keys else None
