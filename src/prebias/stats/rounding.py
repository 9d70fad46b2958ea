"""Rounding that keeps a total."""

import math
from collections.abc import Sequence
from fractions import Fraction


def largest_remainder(ideal: Sequence[Fraction] | Sequence[float], total: int) -> list[int]:
    """Integers near `ideal` that sum to `total`. Ties go to the earlier entry.

    >>> largest_remainder([1.5, 1.5, 2.0], 5)
    [2, 1, 2]
    """
    whole = [math.floor(each) for each in ideal]
    by_remainder = sorted(range(len(ideal)), key=lambda index: whole[index] - ideal[index])
    for index in by_remainder[: total - sum(whole)]:
        whole[index] += 1
    return whole
