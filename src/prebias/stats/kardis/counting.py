"""Count the count vectors that lie at least as far from the centre as the observed one.

A vector's *shortfall* is the sum of what it lacks of the centre: half its L1 distance.
"""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from math import comb

import numpy as np
from scipy.special import gammaln, logsumexp

from prebias.errors import InputError
from prebias.stats.rounding import largest_remainder

# Work limits, in big-integer operations and in array cells.
_QUICK_EXACT, _SLOW_EXACT = 10**6, 3 * 10**7
_MAX_CELLS, _MAX_ARRAY = 4 * 10**9, 5 * 10**7
_LOG_COST = 10  # How much slower a sum is in logarithms.
_FLOAT_RANGE = 700  # Floats hold e^−700 to e^700. Counting from the low end uses all of that.


def centre_of(rows: int, shares: Sequence[Fraction]) -> list[int]:
    """rows · shares, in integers that sum to rows."""
    return largest_remainder([rows * share for share in shares], rows)


def space_size(rows: int, categories: int) -> int:
    return comb(rows + categories - 1, categories - 1)


def _ball(categories: int, radius: int) -> int:
    """Vectors with a shortfall of at most `radius`, if counts could be negative."""
    free = categories - 1
    return sum(comb(free, p) ** 2 * comb(radius + free - p, free) for p in range(categories))


def count_within(centre: Sequence[int], radius: int, budget: float = math.inf) -> int | None:
    """Vectors with a shortfall of at most `radius`, exactly; None if that takes over `budget`.

    Inclusion and exclusion over the sets of categories that would be negative. A set of a given
    size contributes a polynomial in the radius that it leaves over, so k values of it, in
    Newton's form, give all the rest. The cost does not depend on the number of rows.
    """
    k = len(centre)
    sets = Counter({(0, radius): 1})
    for middle in centre:
        for (size, left), ways in list(sets.items()):
            if left > middle:
                sets[size + 1, left - middle - 1] += ways
        if len(sets) > 1 and len(sets) * k + k**3 > budget:
            return None
    del sets[0, radius]
    total = _ball(k, radius)
    if not sets:
        return total

    nodes = range(min(k, radius))
    moments = {size: [0] * len(nodes) for size, _ in sets}
    for (size, left), ways in sets.items():
        moment = moments[size]
        for order in nodes:
            moment[order] += ways
            ways = ways * (left - order) // (order + 1)

    # With `above` categories over the centre: ways to share out the excess, and the shortfall.
    spreads = {}
    for above in range(1, k):
        excess = [comb(radius - 1 - unused, above - 1) for unused in nodes]
        lack = [comb(used + k - above - 1, used) for used in nodes]
        spreads[above] = [sum(excess[i] * lack[v - i] for i in range(v + 1)) for v in nodes]
    for size, moment in moments.items():
        choices = {above: comb(k - size, above) for above in range(1, k - size + 1)}
        values = [sum(ways * spreads[above][v] for above, ways in choices.items()) for v in nodes]
        for order in nodes:
            total += (-1) ** size * values[0] * moment[order]
            values = [after - before for before, after in pairwise(values)]
    return total


def _trailing_sums(values: np.ndarray, width: int, add: np.ufunc) -> np.ndarray:
    """The sum of the `width` values before each position, with no subtraction to lose digits."""
    length = len(values)
    blocks = np.full((length // width + 1, width), add.identity, float)
    blocks.reshape(-1)[1 : length + 1] = values
    sums = add.accumulate(blocks, axis=1)
    add(sums[1:, :-1], add.accumulate(blocks[:-1, :0:-1], axis=1)[:, ::-1], out=sums[1:, :-1])
    return sums.reshape(-1)[:length]


def log_shells(centre: Sequence[int], length: int, *, in_logs: bool) -> np.ndarray:
    """ln of the number of vectors at each shortfall below `length`, in O(k² · length).

    Expands Π(1 + t(z + … + z^m)) one category at a time; t counts categories below the centre.
    """
    k = len(centre)
    add: np.ufunc = np.logaddexp if in_logs else np.add
    ways = np.full((min(k, length), length), add.identity, float)
    ways[0, 0] = 0 if in_logs else math.exp(-_FLOAT_RANGE)
    reach = 1
    for seen, middle in enumerate(sorted(filter(None, centre))):
        reach = min(reach + middle, length)
        for below in range(min(seen + 1, len(ways) - 1), 0, -1):
            row = ways[below, :reach]
            add(row, _trailing_sums(ways[below - 1, :reach], min(middle, reach), add), out=row)
    shells = np.full(length, -np.inf)
    shortfall = np.arange(length)
    for below, row in enumerate(ways):
        excess = gammaln(shortfall + k - below) - gammaln(shortfall + 1) - gammaln(k - below)
        with np.errstate(divide="ignore"):
            shells = np.logaddexp(shells, (row if in_logs else np.log(row) + _FLOAT_RANGE) + excess)
    return shells


def count_extreme(counts: Sequence[int], centre: Sequence[int]) -> tuple[float, int | None]:
    """ln M, and M itself when it was counted in exact arithmetic."""
    k, rows = len(counts), sum(counts)
    space = space_size(rows, k)
    shortfall = sum(max(middle - count, 0) for count, middle in zip(counts, centre, strict=True))
    if shortfall == 0:
        return math.log(space), space

    if (within := count_within(centre, shortfall - 1, _QUICK_EXACT)) is None:
        most_within = _ball(k, shortfall - 1)
        if most_within * 10**16 < space:
            return math.log(space), None
        # Subtracting from the whole space is cheaper, and safe while most of the space is left.
        subtract = 2 * most_within < space
        length = shortfall if subtract else rows + 1
        in_logs = math.log(space) > 2 * _FLOAT_RANGE
        cells = min(k, length) * length
        if cells <= _MAX_ARRAY and k * cells * (_LOG_COST if in_logs else 1) <= _MAX_CELLS:
            shells = log_shells(centre, length, in_logs=in_logs)
            if subtract:
                share = math.exp(logsumexp(shells) - math.log(space))
                return math.log(space) + math.log1p(-share), None
            return float(logsumexp(shells[shortfall:])), None
        if (within := count_within(centre, shortfall - 1, _SLOW_EXACT)) is None:
            raise InputError(
                f"{k:,} categories with {rows:,} rows this far from the null are past the limit "
                "of the kardis count. Merge the rarest categories."
            )
    return math.log(space - within), space - within
