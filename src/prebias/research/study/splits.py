"""Splits such as "30/70", "60/30/10" and "random 5", and how many rows of each class they take."""

import math
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import NamedTuple

from prebias.errors import InputError

# The fixed total is what the smallest class can supply as the majority of the paper's
# most uneven split. It is a constant, so that adding a split changes no other.
_PAPER_MAJORITY = Fraction(3, 4)
_PERCENTAGE = r"[0-9]{1,3}(?:\.[0-9]{1,6})?"
_SHARES = re.compile(rf"{_PERCENTAGE}(?:/{_PERCENTAGE})+")
_RANDOM = re.compile(r"random ([0-9]{1,4})")


class Split(NamedTuple):
    """`shares` run from the smallest to the largest. A random split has none of its own."""

    classes: int
    shares: tuple[Fraction, ...] = ()


def parse_split(split: str) -> Split:
    """The order of the shares does not count.

    >>> parse_split("70/30") == parse_split("30/70")
    True
    """
    if random := _RANDOM.fullmatch(split):
        if int(random[1]) < 2:
            raise InputError(f"The split {split!r} needs at least two classes.")
        return Split(int(random[1]))
    if not _SHARES.fullmatch(split):
        raise InputError(
            f'The split {split!r} is neither percentages, such as "30/70" or "60/30/10", nor '
            'random shares for a number of classes, such as "random 5".'
        )
    parts = sorted(map(Fraction, split.split("/")))
    if sum(parts) != 100:
        raise InputError(f"The split {split!r} sums to {float(sum(parts)):g}, not 100.")
    if parts[0] == 0:
        raise InputError(f"The split {split!r} leaves one class with no rows.")
    return Split(len(parts), tuple(part / 100 for part in parts))


def is_paired(split: str) -> bool:
    """Whether it has two shares, and so is trained on every pair of classes as in the paper."""
    return len(parse_split(split).shares) == 2


def paired_splits(splits: Iterable[str]) -> list[str]:
    return [split for split in splits if is_paired(split)]


def drawn_splits(splits: Iterable[str]) -> list[str]:
    """Those that are trained on seeded sets of classes, since there are too many to try all."""
    return [split for split in splits if not is_paired(split)]


def minority_share(split: str) -> Fraction:
    return parse_split(split).shares[0]


def apportion(total: int, shares: Iterable[Fraction | float]) -> list[int]:
    """Whole numbers that sum to `total`, each less than one away from its share of it."""
    ends = [round(total * share) for share in accumulate(shares)]
    return [end - start for start, end in pairwise([0, *ends])]


def fixed_total(largest_share: Fraction, smallest_class: int) -> int:
    """One total for all splits, or the most that a very uneven one reaches with no row repeated."""
    return math.floor(smallest_class / max(_PAPER_MAJORITY, largest_share))


def whole_majority(shares: Sequence[Fraction], available: Sequence[int]) -> list[int]:
    """The rows of each class, with the last kept whole if the others have enough to match it."""
    ratios = [share / shares[-1] for share in shares]
    most = min(math.floor(rows / ratio) for rows, ratio in zip(available, ratios, strict=True))
    return [round(most * ratio) for ratio in ratios]
