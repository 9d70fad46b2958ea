"""Splits such as 30/70, and how many rows of each class they take."""

import math
import re
from fractions import Fraction

from prebias.errors import InputError

# The fixed total is what the smallest class can supply as the majority of the paper's
# most uneven split. It is a constant, so that adding a split changes no other.
_PAPER_MAJORITY = Fraction(3, 4)
_SPLIT = re.compile(r"([0-9]{1,3}(?:\.[0-9]{1,6})?)/([0-9]{1,3}(?:\.[0-9]{1,6})?)")


def minority_share(split: str) -> Fraction:
    """The smaller share of a split: 3/10 for "30/70" and for "70/30"."""
    match = _SPLIT.fullmatch(split)
    if not match:
        raise InputError(f'The split {split!r} is not two percentages such as "30/70".')
    parts = [Fraction(part) for part in match.groups()]
    if sum(parts) != 100:
        raise InputError(f"The split {split!r} sums to {float(sum(parts)):g}, not 100.")
    if min(parts) == 0:
        raise InputError(f"The split {split!r} leaves one class with no rows.")
    return min(parts) / 100


def split_sizes(
    split: str, training_size: str, *, minority: int, majority: int, smallest: int
) -> tuple[int, int]:
    """Minority and majority rows to train on, given the rows that the classes have.

    `fixed` keeps one total for all splits, or the largest total that a very uneven split can
    reach without repeating rows. `majority` keeps the majority whole where the minority has
    enough rows to match it.
    """
    share = minority_share(split)
    if training_size == "fixed":
        total = math.floor(smallest / max(_PAPER_MAJORITY, 1 - share))
        few = round(total * share)
        many = total - few
    else:
        many = min(majority, math.floor(minority * (1 - share) / share))
        few = round(many * share / (1 - share))
    if few == 0 or many > majority:
        raise InputError(
            f"The split {split} cannot be drawn: the smallest class has only {smallest} training "
            "rows. Drop the split, or leave that class out with `classes`."
        )
    return few, many
