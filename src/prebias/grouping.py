"""A column as the categories that are compared: its own, or bins of its numbers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from prebias.columns.categories import Categories, case_question, categorise, find, near_twins
from prebias.columns.kinds import ID, ID_SHARE, TEXT
from prebias.columns.ledger import BINNED, NOTED, Entry, Ledger
from prebias.columns.values import DATE, FEW, NUMBER, TRUTH, Column
from prebias.errors import InputError, nearest, option
from prebias.reading.header import matching
from prebias.stats.independence import within_lumps

MAX_GROUPS, MAX_OUTCOMES, MAX_GROUP_COLUMNS = 1000, 50, 4
_QUARTILES = 4
_SURE = 1e-4  # So rare by chance that looking at the outcome adds next to no false flags.
_AMPLE_ROWS = 10
_VAGUE = ("other", "none", "unknown", "low", "medium", "high")

Bins = int | Sequence[float] | None


def labelled(column: str, value: str) -> str:
    """A value with its column's name, which a bin has already.

    >>> labelled("afam", "yes"), labelled("age", "30 < age ≤ 50")
    ('afam = yes', '30 < age ≤ 50')
    """
    named = f"{column} ≤ " in value or value.startswith((f"{column} > ", f"{column} = "))
    return value if named else f"{column} = {value}"


def crossed_label(columns: Sequence[str], values: Sequence[str]) -> str:
    """In an intersection, a word speaks for itself, unless it is a yes or a no.

    >>> crossed_label(["sex", "single", "region"], ["Female", "yes", "4"])
    'Female & single = yes & region = 4'
    """
    parts = []
    for column, value in zip(columns, values, strict=True):
        telling = sum(map(str.isalpha, value)) > 2 and value.lower() not in (*TRUTH, *_VAGUE)
        parts.append(value if telling and len(values) > 1 else labelled(column, value))
    return " & ".join(parts)


def find_favourable(value: str, names: Sequence[str], column: str) -> int:
    if (index := find(value, names)) is None:
        raise InputError(
            f"No row has the favourable {value!r} in {column}. {nearest(value, names)}"
        )
    return index


def bins_by_column(bins: Mapping[str, Bins], names: Sequence[str]) -> dict[str, Bins]:
    """The user's bins, under the columns' names as they are in `names`."""
    binning = {}
    for name, value in bins.items():
        if not (found := matching(name, names)):
            raise InputError(f"{option('bins')} names {name!r}: no outcome, group or stratum.")
        binning[names[found[0]]] = value
    return binning


def _edge_names(edges: np.ndarray, *, dated: bool) -> list[str]:
    if dated:
        return np.datetime_as_string(edges.astype("int64").astype("M8[us]"), "auto").tolist()
    names = [f"{edge:.15g}" if edge % 1 == 0 else f"{edge:.7g}" for edge in edges]
    return names if len(set(names)) == len(names) else [str(edge) for edge in edges]


def _binned(column: Column, bins: int | Sequence[float], limit: int) -> Categories:
    name, numbers = column.name, column.numbers()
    finite = np.isfinite(numbers)
    if not finite.any():
        raise InputError(f"Column {name!r} has no numbers to bin.")
    if not 2 <= (bins if isinstance(bins, int) else len(bins) + 1) <= limit:
        raise InputError(f"Give {name!r} between 2 and {limit} bins.")
    if isinstance(bins, int):
        values, cuts = numbers[finite], np.arange(1, bins) / bins
        weights = column.rows[finite] if column.rows.max() > 1 else None  # Far quicker without.
        if weights is None:
            values.sort()  # Quicker than the search for quantiles in unsorted values.
        edges = np.quantile(values, cuts, method="inverted_cdf", weights=weights)
        # An edge at the top would leave its upper bin empty.
        top = values.max()
        edges[edges == top] = values.max(where=values < top, initial=values.min())
        how = f"at its {'quartiles' if bins == _QUARTILES else f'{bins}-quantiles'}"
    elif column.dated:
        raise InputError(f"{name!r} holds dates, which are binned by quantiles and not at edges.")
    else:
        edges, how = np.asarray(bins), "at the given edges"
    edges = np.unique(edges.astype(numbers.dtype))
    shown = _edge_names(edges, dated=column.dated)
    names = [f"{low} < {name} ≤ {high}" for low, high in pairwise(shown)]
    names = [f"{name} ≤ {shown[0]}", *names, f"{name} > {shown[-1]}"]
    codes = np.searchsorted(edges, numbers).astype(np.int16)
    codes[np.isnan(numbers)] = -1
    what = "a date" if column.dated else "numeric"
    fact = f"{name} is {what}, and was binned {how}: {', '.join(shown)}."
    keep = f"To keep each value, add {option('bins', {name: 0})}."
    cells = int(column.rows[column.present].sum())
    entry = Entry(BINNED, name, fact, keep if column.distinct <= limit else "", cells=cells)
    return Categories(names, codes, [entry])


class Grouping:
    """A column with its `categories`, of which there may be `limit`."""

    def __init__(self, column: Column, bins: Bins, *, is_outcome: bool, merge_twins: bool) -> None:
        self.column, self.merge_twins = column, merge_twins
        self.limit = MAX_OUTCOMES if is_outcome else MAX_GROUPS
        self.role = "outcomes" if is_outcome else "groups or strata"
        quantity = column.kind == NUMBER
        if column.kind == DATE:  # A few dates are waves or terms. Many are a time line.
            quantity = column.distinct > min(self.limit, ID_SHARE * column.rows.sum())
        self.binned_by_default = bins is None and quantity and column.distinct > FEW
        if bins is None and column.kind in (ID, TEXT):
            raise self._refusal("looks like an ID" if column.kind == ID else "is free text")
        # A quantity is also used as a number, unless the user chose its bins.
        declared = column.settled and column.kind == NUMBER
        numeric = self.binned_by_default or (bins is None and declared)
        self.is_quantity = numeric and not column.dated
        self.binned_by_user = bool(bins)
        if bins or self.binned_by_default:
            self.categories = _binned(column, bins or _QUARTILES, self.limit)
            if is_outcome and self.is_quantity:
                fact = f"{column.name} is compared as a number. Its shares are by quartiles."
                entries = [replace(each, fact=fact) for each in self.categories.entries]
                self.categories = replace(self.categories, entries=entries)
        else:
            self.categories = self._own()

    def _refusal(self, what: str) -> InputError:
        column = self.column
        remedy = f" If it is a quantity, bin it, as with {option('bins', {column.name: 4})}."
        return InputError(
            f"Column {column.name!r} {what}: {column.counted}. The limit is {self.limit:,} "
            f"{self.role}.{'' if column.obstacle else remedy}"
        )

    def _own(self) -> Categories:
        column = self.column
        if column.distinct <= 4 * MAX_GROUPS:  # Spellings may yet be joined.
            found = categorise(column, merge_twins=self.merge_twins)
            if len(found.names) <= self.limit:
                remedy = f"{option('merge_twins', True)} joins them."
                twins = near_twins(column.name, found.names, remedy)
                return replace(found, entries=found.entries + twins)
        raise self._refusal("has too many values")

    def codes(self) -> np.ndarray:
        """Each row's category, and -1 if it has none."""
        return self.categories.codes[self.column.cells.codes]

    def numbers(self) -> np.ndarray:
        """Each row's number, and NaN if it has none."""
        numbers = self.column.numbers().astype(float)
        if np.isinf(numbers).any():
            remedy = f"If that means missing, add {option('missing', 'inf')}."
            raise InputError(f"Column {self.column.name!r} holds an infinite number. {remedy}")
        return numbers if self.column.cells.by_row else numbers[self.column.cells.codes]

    def label(self, code: int) -> str:
        return labelled(self.column.name, self.categories.names[code])

    def _lost(self, finer: Categories, other: np.ndarray, ledger: Ledger) -> bool:
        """Whether the categories hide most of what `finer` ones would show about other codes."""
        shape = len(finer.names) + 1, int(other.max()) + 2
        cells = (finer.codes.astype(np.int32) + 1)[self.column.cells.codes] * shape[1]
        table = ledger.tally(cells + other + 1, shape[0] * shape[1]).reshape(shape)[1:, 1:]
        lumps = np.zeros(len(finer.names), int)
        lumps[finer.codes[self.column.present]] = self.categories.codes[self.column.present]
        hidden, p = within_lumps(table, lumps)
        if not self.binned_by_default:
            return p < _SURE
        return p < _SURE and 2 * hidden > within_lumps(table, np.zeros_like(lumps))[0]

    def reconsider(self, others: Sequence[Callable[[], np.ndarray]], ledger: Ledger) -> None:
        """Joining spellings and binning are guesses. Neither may hide a difference in `others`.

        Each of those gives another column's codes, and is called only if it is needed.
        """
        column = self.column
        if self.binned_by_default:
            if column.distinct > self.limit or np.median(column.rows[column.present]) < _AMPLE_ROWS:
                return
            own = self._own()
            if any(self._lost(own, other(), ledger) for other in others):
                fact = f"{column.name} was not binned, since bins would hide how its values differ."
                remedy = f"To bin it, add {option('bins', {column.name: 4})}."
                entries = [*own.entries, Entry(NOTED, column.name, fact, remedy)]
                self.categories = replace(own, entries=entries)
                self.binned_by_default = self.is_quantity = False
        elif not self.merge_twins and (question := case_question(column)):
            apart = categorise(column, exact=True)
            if not others or any(self._lost(apart, other(), ledger) for other in others):
                raise InputError(question)
