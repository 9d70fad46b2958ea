"""Every group's own outcomes, and the four-fifths rule."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prebias.auditing import effects
from prebias.auditing.comparisons import Partition
from prebias.auditing.findings import INCONCLUSIVE, Group

FOUR_FIFTHS = 0.8
PASSES, FAILS = "passes", "fails"
STANDARD_ROWS, STANDARD_SHARE = 30, 0.02


@dataclass(frozen=True)
class Estimates:
    """Groups × measures of `shares`, the outcomes' first, and the `rows` that each is worth.

    `sizes` counts each group's independent rows or units.
    """

    shares: np.ndarray
    rows: np.ndarray
    sizes: np.ndarray
    numbers: Sequence[dict[str, float]] = ()


def _add_impact(groups: list[Group], estimates: Estimates, favourable: int, alpha: float) -> None:
    """Against the best-off group among those large enough for that not to be luck."""
    shares, rows = estimates.shares[:, favourable], estimates.rows[:, favourable]
    sizes = estimates.sizes
    large = sizes >= max(min(STANDARD_ROWS, sizes.max()), STANDARD_SHARE * sizes.max())
    standard = int(np.lexsort((-sizes, -shares, ~large))[0])
    groups[standard].sets_standard = True
    # The best of several groups is partly the luckiest, so the intervals allow for the choice.
    limits = effects.limits(shares, rows, alpha / max(int(large.sum()) - 1, 1))
    for group, own in zip(groups, limits, strict=True):
        rate = effects.rate("", own, limits[standard])
        group.favourable_share, group.impact_ratio = rate.share, rate.ratio
        low, high = rate.ratio_low, rate.ratio_high
        if group.sets_standard and rate.ratio:
            low = high = 1.0
        group.impact_ratio_low, group.impact_ratio_high = low, high
        if low is not None and low >= FOUR_FIFTHS:
            group.four_fifths = PASSES
        else:
            group.four_fifths = FAILS if high is not None and high < FOUR_FIFTHS else INCONCLUSIVE


def groups_of(
    partition: Partition, estimates: Estimates, favourable: int | None, alpha: float
) -> list[Group]:
    """`favourable` is the position of that share among the measures."""
    ends = np.transpose(effects.limits(estimates.shares, estimates.rows, alpha), (0, 2, 1)).tolist()
    rows = partition.tables.sum(axis=(1, 2)).tolist()
    groups = []
    for index, name in enumerate(partition.names):
        shares, low, high = (dict(zip(partition.outcomes, x, strict=False)) for x in ends[index])
        groups.append(
            Group(
                columns=list(partition.columns),
                group=name,
                label=partition.labels[index],
                is_reference=index == partition.base,
                rows=rows[index],
                shares=shares,
                shares_low=low,
                shares_high=high,
                numbers=estimates.numbers[index] if estimates.numbers else {},
            )
        )
    if favourable is not None:
        _add_impact(groups, estimates, favourable, alpha)
    return groups
