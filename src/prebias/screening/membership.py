"""Who is in which group: of each group column, and of each intersection of such columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from prebias.columns.ledger import MISSING, Entry, Ledger
from prebias.columns.values import Column
from prebias.errors import InputError, listed, option
from prebias.grouping import (
    MAX_GROUP_COLUMNS,
    MAX_GROUPS,
    Bins,
    Grouping,
    bins_by_column,
    crossed_label,
)

MAX_CELLS = 20_000
_ARRAY_COLUMN = re.compile(r"column ([1-9]\d*)")


@dataclass(frozen=True)
class GroupsWanted:
    """`names` are of the input's own columns, arrays or files. `given` has a value for each row."""

    names: Sequence[str] = ()
    given: Mapping[str, Any] = field(default_factory=dict)
    bins: Mapping[str, Bins] = field(default_factory=dict)
    merge_twins: bool = False

    def __post_init__(self) -> None:
        if self.count > MAX_GROUP_COLUMNS:
            raise InputError(f"The limit is {MAX_GROUP_COLUMNS} group columns, as all are crossed.")
        if (self.bins or self.merge_twins) and not self.count:
            name = "bins" if self.bins else "merge_twins"
            raise InputError(f"{option(name)} is for the columns of {option('group')}.")

    @property
    def count(self) -> int:
        return len(self.names) + len(self.given)

    @property
    def beside(self) -> list[str]:
        """For a file of arrays: the names that are not of the features' own columns."""
        return [name for name in self.names if not _ARRAY_COLUMN.fullmatch(name)]

    def as_arrays(self, read: Mapping[str, np.ndarray], features: Any) -> GroupsWanted:
        """With values in place of every name. `read` holds those of the names `beside`."""
        if self.beside and not read:
            raise InputError(
                f"An array has no column {self.beside[0]!r}. Give {option('group')} a value for "
                "each row, or a name such as 'column 1'."
            )
        width = features.shape[1] if isinstance(features, np.ndarray) and features.ndim == 2 else 0
        own = {}
        for found in filter(None, map(_ARRAY_COLUMN.fullmatch, self.names)):
            if int(found[1]) > width:
                raise InputError(f"The features are no dense table with a {found[0]!r}.")
            own[found[0]] = features[:, int(found[1]) - 1]
        return replace(self, names=(), given={**read, **own, **self.given})


NO_GROUPS = GroupsWanted()


@dataclass(frozen=True)
class GroupColumn:
    """`codes` has each input row's position in `values`, or -1 if it has none."""

    name: str
    values: list[str]
    codes: np.ndarray


def group_columns(
    columns: Sequence[Column], wanted: GroupsWanted, labels: np.ndarray, ledger: Ledger
) -> list[GroupColumn]:
    """The columns as groups, just as an audit would take them."""
    names = [column.name for column in columns]
    if twice := {name for name in names if names.count(name) > 1}:
        raise InputError(f"{option('group')} names {listed(twice)} twice.")
    bins, found = bins_by_column(wanted.bins, names), []
    for column in columns:
        name = column.name
        grouping = Grouping(
            column, bins.get(name), is_outcome=False, merge_twins=wanted.merge_twins
        )
        grouping.reconsider([lambda: labels], ledger)
        codes, values = grouping.codes(), grouping.categories.names
        if len(present := np.setdiff1d(codes[ledger.kept], [-1])) < 2:
            held = f"only {values[present[0]]!r}" if len(present) else "no values"
            raise InputError(f"There are no groups to compare: {name!r} has {held}.")
        entries = [*column.entries, *grouping.categories.entries]
        if cells := int(ledger.people[codes < 0].sum()):
            fact = f"Rows with no {name} count towards everyone, but none of its groups: {cells:,}."
            entries.append(Entry(MISSING, name, fact, cells=cells))
        ledger.add(*(each for each in entries if each not in ledger.entries))
        found.append(GroupColumn(name, values, codes))
    return found


@dataclass(frozen=True)
class Members:
    """`group` has its values alone, and `name` says enough of the columns to be understood."""

    columns: list[str]
    group: str
    name: str


class Crossing:
    """The rows by their combination of every group column's value, a missing one included.

    `of_row` has each row's combination, and `values` is combinations × columns of codes. For each
    column and each set of columns, `group_of` has every combination's place in `groups`, or -1.
    `holds` says the same as a sparse matrix of groups × combinations.
    """

    def __init__(self, columns: Sequence[GroupColumn], positions: np.ndarray, classes: int) -> None:
        from scipy import sparse

        self.columns = columns
        shape = [len(each.values) + 1 for each in columns]
        codes = [each.codes[positions].astype(np.intp) + 1 for each in columns]
        found, self.of_row = np.unique(np.ravel_multi_index(codes, shape), return_inverse=True)
        self.values = np.column_stack(np.unravel_index(found, shape)) - 1
        self.size = len(found)
        if self.size > MAX_GROUPS + 1 or self.size * classes > MAX_CELLS:
            raise InputError(
                f"{listed(each.name for each in columns)} make {self.size:,} groups, each with "
                f"{classes:,} classes. The limits are {MAX_GROUPS:,} groups, and {MAX_CELLS:,} "
                "groups × classes. Use fewer columns, or bin them."
            )
        self.groups: list[Members] = []
        counts = range(1, len(columns) + 1)
        sets = (each for count in counts for each in combinations(range(len(columns)), count))
        self.group_of = np.array([self._add_groups(chosen) for chosen in sets])
        is_in = self.group_of >= 0
        places = self.group_of[is_in], np.nonzero(is_in)[1]
        self.holds = sparse.csr_array((np.ones(is_in.sum()), places), (len(self.groups), self.size))

    def _add_groups(self, chosen: Sequence[int]) -> np.ndarray:
        columns, codes = [self.columns[i] for i in chosen], self.values[:, chosen]
        names, known = [each.name for each in columns], (codes >= 0).all(axis=1)
        found, places = np.unique(codes[known], axis=0, return_inverse=True)
        group_of = np.full(self.size, -1)
        group_of[known] = len(self.groups) + places.ravel()
        for row in found:
            values = [column.values[code] for column, code in zip(columns, row, strict=True)]
            self.groups.append(Members(names, " & ".join(values), crossed_label(names, values)))
        return group_of
