"""The controls: crossed into strata where those will do, and otherwise left to a regression."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from prebias.columns.ledger import NOTED, Entry, Ledger
from prebias.errors import InputError, option
from prebias.grouping import MAX_GROUPS, Grouping

MAX_LEVELS = 1500
_ROWS_PER_STRATUM = 20  # Each stratum costs about one row's worth of precision.
_FEW_STRATA = 12


@dataclass(frozen=True)
class Strata:
    """`codes` has each row's position in `names`, or -1 if it has none."""

    names: list[str]
    codes: np.ndarray


def cross(groupings: Sequence[Grouping], kept: np.ndarray, most: float) -> Strata | None:
    """The combinations that the kept rows have; None if there are more than `most`."""
    names: list[tuple[int, ...]] = [()]
    codes = np.where(kept, 0, -1).astype(np.int32)
    for each in groupings:
        size, own = len(each.categories.names) + 1, each.codes()
        cells = (codes + 1) * size + (own + 1)
        present = np.bincount(cells, minlength=(len(names) + 1) * size).reshape(-1, size) > 0
        present[0] = present[:, 0] = False
        if present.sum() > most:
            return None
        names = [(*names[before - 1], code - 1) for before, code in np.argwhere(present)]
        codes = np.where(present.ravel(), np.cumsum(present) - 1, -1).astype(np.int32)[cells]
    spelt = [
        " & ".join(each.label(code) for each, code in zip(groupings, name, strict=True))
        for name in names
    ]
    return Strata(spelt, codes)


class ControlPlan:
    """`crossed` are the strata of all categorical controls, if those are not too thin.

    `numbers` are the quantities that the user did not bin. Their quartiles serve only to show.
    """

    def __init__(self, groupings: Sequence[Grouping], ledger: Ledger) -> None:
        self.groupings = groupings
        self.numbers = [each for each in groupings if each.binned_by_default]
        self.categorical = [each for each in groupings if each not in self.numbers]
        self.crossed = None
        if len(self.categorical) == 1:
            (only,) = self.categorical
            self.crossed = Strata(only.categories.names, only.codes())
        elif self.categorical:
            most = np.clip(ledger.rows / _ROWS_PER_STRATUM, _FEW_STRATA, MAX_GROUPS)
            self.crossed = cross(self.categorical, ledger.kept, most)
        levels = sum(len(each.categories.names) for each in self.categorical)
        if levels > MAX_LEVELS and not self.crossed:
            raise InputError(f"The controls have {levels:,} values; the limit is {MAX_LEVELS:,}.")
        for each in groupings:
            each.categories = replace(each.categories, entries=self._entries(each))

    def _entries(self, grouping: Grouping) -> list[Entry]:
        name, entries = grouping.column.name, grouping.categories.entries
        if grouping in self.numbers:
            return []
        if grouping.binned_by_user:
            fact = f"Bins leave some of the effect of {name} in, which can look like a gap."
            remedy = f"Without {option('bins')} for it, it is adjusted for as a number."
            return [*entries, Entry(NOTED, name, fact, remedy)]
        return entries

    @property
    def strata(self) -> Strata | None:
        """Those that hold all the controls, if any do."""
        return None if self.numbers else self.crossed

    def shown(self) -> list[Strata]:
        """The parts of the table in which the gap is also tested apart."""
        if self.strata:
            return [self.strata]
        return [
            Strata([*map(each.label, range(len(each.categories.names)))], each.codes())
            for each in self.groupings
        ]
