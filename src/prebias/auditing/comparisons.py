"""Which groups are compared with which, and on what counts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from prebias.auditing.counting import STRATUM, Counts
from prebias.auditing.question import Question, check_shares
from prebias.columns.categories import find
from prebias.errors import InputError, nearest, option
from prebias.grouping import crossed_label

MAX_TESTS = 20_000


@dataclass(frozen=True)
class Comparison:
    """Tables of strata × outcomes. If `known`, the reference holds shares and not counts."""

    columns: list[str]
    group: str
    reference: str
    outcomes: list[str]
    counts: np.ndarray
    reference_counts: np.ndarray
    strata: Sequence[str] = ()
    stratum: str | None = None
    known: bool = False
    labels: tuple[str, str] | None = None

    @property
    def shared(self) -> np.ndarray:
        """The strata that hold both groups."""
        return np.asarray(self.counts.any(axis=1) & self.reference_counts.any(axis=1))

    def inside(self, stratum: str, counts: np.ndarray, reference: np.ndarray) -> Comparison:
        return replace(
            self, counts=counts[None], reference_counts=reference[None], strata=(), stratum=stratum
        )

    def by_stratum(self) -> list[Comparison]:
        return [
            self.inside(self.strata[index], self.counts[index], self.reference_counts[index])
            for index in (np.flatnonzero(self.shared).tolist() if self.strata else [])
        ]


@dataclass(frozen=True)
class Partition:
    """The groups that some columns make. `base` is the position of the reference.

    `members` has each group's code in each column, and `tables` its strata × outcomes.
    """

    columns: list[str]
    members: np.ndarray
    names: list[str]
    labels: list[str]
    tables: np.ndarray
    base: int
    outcomes: list[str]
    strata: Sequence[str]

    def count_tests(self, strata: int) -> int:
        """At most one for each comparison, and one for each of so many strata that it can fill."""
        if len(self.strata) > 1:
            filled = self.tables.sum(axis=2) > 0
            most = filled[:, filled[self.base]].sum(axis=1)
        else:
            most = np.minimum(self.tables.sum(axis=(1, 2)), strata)
        return int(np.delete(1 + most, self.base).sum())

    def comparisons(self) -> Iterator[tuple[int, Comparison]]:
        """Each other group's position, and that group against the reference."""
        for index, name in enumerate(self.names):
            if index != self.base:
                yield (
                    index,
                    Comparison(
                        self.columns,
                        name,
                        self.names[self.base],
                        self.outcomes,
                        self.tables[index],
                        self.tables[self.base],
                        self.strata,
                        labels=(self.labels[index], self.labels[self.base]),
                    ),
                )


def _named_references(
    counts: Counts, groups: Sequence[str], references: Sequence[str]
) -> dict[str, int]:
    """Each column's reference, from names such as `Male` or `sex=Male`."""
    chosen: dict[str, int] = {}
    for text in references:
        options = {column: find(text, counts.names[column]) for column in groups}
        prefix, _, value = text.partition("=")
        if (index := find(prefix, groups)) is not None and value:
            options[groups[index]] = find(value, counts.names[groups[index]])
        found = {column: code for column, code in options.items() if code is not None}
        if not found:
            known = [name for column in groups for name in counts.names[column]]
            raise InputError(f"There is no group {text!r}. {nearest(value or text, known)}")
        if len(found) > 1:
            raise InputError(
                f"{text!r} is a group in {' and '.join(found)}. Write it as COLUMN={text}."
            )
        if twice := found.keys() & chosen.keys():
            raise InputError(f"Two references are named for {twice.pop()!r}.")
        chosen |= found
    return chosen


def check_size(tests: int) -> None:
    if tests > MAX_TESTS:
        raise InputError(
            f"This audit needs more than the limit of {MAX_TESTS:,} comparisons. "
            "Use fewer group columns, or fewer groups or strata."
        )


def _partition(
    counts: Counts, outcome: str, columns: Sequence[str], references: Mapping[str, int]
) -> Partition | None:
    size = len(columns)
    outcomes, strata = counts.names[outcome], counts.names.get(STRATUM, [])
    codes, rows = counts.tally([*columns, outcome, *([STRATUM] if strata else [])])
    shape = [len(counts.names[column]) for column in columns]
    cells, member = np.unique(np.ravel_multi_index(codes[:size], shape), return_inverse=True)
    if len(cells) < 2:
        return None
    check_size(len(cells) * max(len(strata) // 10, 1))
    members = np.column_stack(np.unravel_index(cells, shape))
    tables = np.zeros((len(members), max(len(strata), 1), len(outcomes)), np.int64)
    tables[member, codes[-1] if strata else 0, codes[size]] = rows
    # The largest group among those that match the most named references.
    matches = (members == [references.get(column, -1) for column in columns]).sum(axis=1)
    if size == 1 and columns[0] in references and not matches.any():
        raise InputError(f"The reference in {columns[0]!r} has no rows with an outcome.")
    base = int(np.lexsort((-tables.sum(axis=(1, 2)), -matches))[0])
    spelt = [counts.names[column] for column in columns]
    values = [[spelt[place][code] for place, code in enumerate(each)] for each in members.tolist()]
    names = [" & ".join(each) for each in values]
    labels = [crossed_label(columns, each) for each in values]
    return Partition(list(columns), members, names, labels, tables, base, outcomes, strata)


def partitions(counts: Counts, outcome: str, question: Question) -> list[Partition]:
    """One for every group column, and then one for every intersection of columns."""
    for name in question.tested:
        if len(values := counts.names[name]) < 2:
            held = f"only {values[0]!r}" if values else "no values"
            raise InputError(f"The audit is undefined: column {name!r} has {held}.")
    references = _named_references(counts, question.group, question.reference)
    found = (
        _partition(counts, outcome, columns, references)
        for size in range(1, len(question.group) + 1)
        for columns in combinations(question.group, size)
    )
    return [each for each in found if each]


def expected_comparison(
    counts: Counts, candidates: Sequence[str], expected: Mapping[str, float]
) -> Comparison:
    """All rows against given shares, in the column whose values the shares name."""
    given = [str(name) for name in expected]
    matched = {
        column: sum(find(name, counts.names[column]) is not None for name in given)
        for column in candidates
    }
    column, *rivals = (name for name in matched if matched[name] == max(matched.values()))
    if rivals and matched[column]:
        raise InputError(f"The expected shares fit both {column!r} and {rivals[0]!r}. Test one.")
    observed = np.zeros(len(given), np.int64)
    (codes,), rows = counts.tally([column])
    for code, count in zip(codes, rows, strict=True):
        name = counts.names[column][code]
        if (index := find(name, given)) is None:
            raise InputError(
                f"{name!r} in {column} has no expected share. {nearest(name, given)} "
                f"Give it one, or add {option('where', f'{column}!={name}')}."
            )
        observed[index] = count
    if not observed.any():
        raise InputError(f"Column {column!r} is empty.")
    shares = check_shares(expected)
    return Comparison(
        [column], "all rows", "expected shares", given, observed[None], shares[None], known=True
    )
