"""Whether some group's outcomes are missing more often than the others'."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from prebias.auditing.counting import Counts
from prebias.columns.ledger import NOTED, Entry
from prebias.stats.exact import two_sample_test


def uneven_missing(
    counts: Counts, outcome: str, groups: Sequence[str], alpha: float
) -> Iterator[Entry]:
    """For each column, the group that stands out most, if Fisher's test with Bonferroni agrees."""
    for column in groups if counts.missing(outcome) else ():
        known, names = counts.codes[column] >= 0, counts.names[column]
        table = np.zeros((len(names), 2), np.int64)
        has_outcome = (counts.codes[outcome][known] >= 0).astype(int)
        np.add.at(table, (counts.codes[column][known], has_outcome), counts.people[known])
        total, sizes = table.sum(axis=0), table.sum(axis=1)
        excess = (table[:, 0] - sizes * (total[0] / total.sum())) / np.sqrt(np.maximum(sizes, 1))
        worst = int(excess.argmax())
        own, rest = table[worst], total - table[worst]
        if two_sample_test(own, rest).log10 <= math.log10(alpha / len(names)):
            yield Entry(
                NOTED,
                outcome,
                f"{names[worst]!r} in {column} has more missing {outcome} than the other groups: "
                f"{own[0] / own.sum():.1%} against {rest[0] / rest.sum():.1%}.",
                "Find out why before you trust a comparison of the rows that are left.",
            )
