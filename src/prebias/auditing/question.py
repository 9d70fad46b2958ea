"""What to audit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from prebias.errors import InputError, option
from prebias.grouping import MAX_GROUP_COLUMNS, Bins
from prebias.stats.kardis.statistic import check_alpha

MAX_CONTROLS = 20
_SUM_TOLERANCE = 0.0101  # Published shares are rounded.


def check_shares(expected: Mapping[str, float]) -> np.ndarray:
    shares = np.array(list(expected.values()), float)
    if not np.all(shares >= 0):
        raise InputError("Expected shares must be numbers, and not negative.")
    total = math.fsum(shares)
    if not any(abs(total / whole - 1) <= _SUM_TOLERANCE for whole in (1, 100)):
        raise InputError(f"The expected shares sum to {total:g}. They must sum to 1 or to 100.")
    return shares / total


@dataclass(frozen=True, kw_only=True)
class Question:
    """`prebias.audit` describes each field."""

    outcome: str | None = None
    group: Sequence[str] = ()
    favourable: str | None = None
    reference: Sequence[str] = ()
    within: Sequence[str] = ()
    unit: str | None = None
    weight: str | None = None
    survey_weight: str | None = None
    alpha: float = 0.05
    min_gap: float | None = None
    expected: Mapping[str, float] = field(default_factory=dict)
    where: Sequence[str] = ()
    bins: Mapping[str, Bins] = field(default_factory=dict)
    merge_twins: bool = False

    @property
    def tested(self) -> list[str]:
        return [self.outcome, *self.group] if self.outcome else list(self.group)

    @property
    def compares_groups(self) -> bool:
        return bool(self.outcome and self.group)

    def check(self) -> None:
        check_alpha(self.alpha)
        both = f"{option('outcome')} and {option('group')}"
        if not (self.compares_groups or (self.expected and self.tested)):
            raise InputError(f"Give both {both}, or one of them with {option('expected')}.")
        for name in ("reference", "within", "favourable"):
            if getattr(self, name) and not self.compares_groups:
                raise InputError(f"{option(name)} needs both {both}.")
        if len(self.group) > MAX_GROUP_COLUMNS:
            raise InputError(f"The limit is {MAX_GROUP_COLUMNS} group columns, as all are crossed.")
        if len(self.within) > MAX_CONTROLS:
            raise InputError(f"The limit is {MAX_CONTROLS} columns for {option('within')}.")
        if self.min_gap is not None and not 0 < self.min_gap <= 100:
            raise InputError(
                f"{option('min_gap')} is in percentage points, above 0 and up to 100, not "
                f"{self.min_gap:g}."
            )
        if self.expected:
            check_shares(self.expected)
