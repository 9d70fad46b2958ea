"""Which groups are compared with which, and on what counts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from prebias.auditing.counting import Counts
from prebias.columns.categories import find
from prebias.errors import InputError, nearest, option

MAX_TESTS = 20_000
_SUM_TOLERANCE = 0.0101  # Published shares are rounded.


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

    @property
    def shared(self) -> np.ndarray:
        """The strata that hold both groups."""
        return np.asarray(self.counts.any(axis=1) & self.reference_counts.any(axis=1))

    def by_stratum(self) -> list["Comparison"]:
        return [
            Comparison(
                self.columns,
                self.group,
                self.reference,
                self.outcomes,
                self.counts[[index]],
                self.reference_counts[[index]],
                stratum=self.strata[index],
            )
            for index in (np.flatnonzero(self.shared).tolist() if self.strata else [])
        ]


def named_references(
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


def group_comparisons(
    counts: Counts,
    outcome: str,
    groups: Sequence[str],
    within: str | None,
    references: Mapping[str, int],
) -> Iterator[Comparison]:
    """Each group against its reference, for every column and every intersection of columns."""
    outcomes = counts.names[outcome]
    strata = counts.names[within] if within else []
    for size in range(1, len(groups) + 1):
        for columns in combinations(groups, size):
            codes, rows = counts.tally([*columns, outcome, *([within] if within else [])])
            members, member = np.unique(np.column_stack(codes[:size]), axis=0, return_inverse=True)
            if len(members) < 2:
                continue
            check_size(len(members) * max(len(strata) // 10, 1))
            tables = np.zeros((len(members), max(len(strata), 1), len(outcomes)), np.int64)
            tables[member.ravel(), codes[-1] if within else 0, codes[size]] = rows
            # The largest group among those that match the most named references.
            matches = (members == [references.get(column, -1) for column in columns]).sum(axis=1)
            if size == 1 and columns[0] in references and not matches.any():
                raise InputError(f"The reference in {columns[0]!r} has no rows with an outcome.")
            base = int(np.lexsort((-tables.sum(axis=(1, 2)), -matches))[0])
            names = [
                " & ".join(counts.names[c][i] for c, i in zip(columns, each, strict=True))
                for each in members
            ]
            for index, name in enumerate(names):
                if index != base:
                    yield Comparison(
                        list(columns),
                        name,
                        names[base],
                        outcomes,
                        tables[index],
                        tables[base],
                        strata,
                    )


def check_shares(expected: Mapping[str, float]) -> np.ndarray:
    shares = np.array(list(expected.values()), float)
    if not np.all(shares >= 0):
        raise InputError("Expected shares must be numbers, and not negative.")
    total = math.fsum(shares)
    if not any(abs(total / whole - 1) <= _SUM_TOLERANCE for whole in (1, 100)):
        raise InputError(f"The expected shares sum to {total:g}. They must sum to 1 or to 100.")
    return shares / total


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
