"""How many of a group's labels would have to change to clear its flag."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from prebias.auditing.effects import shares_of, stratum_weights
from prebias.stats.rounding import largest_remainder


def _gaps(counts: np.ndarray, reference: np.ndarray) -> np.ndarray:
    return stratum_weights(counts, reference) @ (shares_of(counts) - shares_of(reference))


def _level(amounts: np.ndarray, rates: np.ndarray, moves: int) -> np.ndarray:
    """Take `moves` from the entries with the highest amount / rate, until they are level."""
    order = np.argsort(-amounts / rates, kind="stable")
    level = ((np.cumsum(amounts[order]) - moves) / np.cumsum(rates[order])).max()
    return np.array(largest_remainder(np.maximum(amounts - level * rates, 0).tolist(), moves))


def relabelled(counts: np.ndarray, shares: np.ndarray, moves: int) -> np.ndarray:
    """Move labels from the most over-represented outcomes to the most under-represented."""
    if not moves:
        return counts
    rates = np.maximum(shares, 1e-12)
    return counts - _level(counts, rates, moves) + _level(-counts, rates, moves)


def labels_to_change(
    counts: np.ndarray,
    reference: np.ndarray,
    *,
    cleared: Callable[[np.ndarray], bool],
    guess: Callable[[np.ndarray], bool],
) -> int | None:
    """The fewest moves towards the reference's shares, in tables of strata × outcomes, that
    make `cleared` true. None if matching the reference is not enough.

    With two outcomes and one stratum no smaller number can do it. Otherwise it is enough.
    `guess` is a quicker `cleared`, which only guides the search.
    """
    shares = shares_of(reference)
    excess = counts - counts.sum(axis=1, keepdims=True) * shares
    room = np.ceil(np.maximum(excess, 0).sum(axis=1) - 1e-9).astype(np.int64)
    direction = None
    if len(counts) > 1 and counts.shape[1] == 2:
        # Strata that lean against the overall gap are left alone, so the gap can be overshot.
        direction = _gaps(counts, reference)
        room[excess @ direction <= 0] = 0
    most = int(room.sum())

    def after(moves: int) -> np.ndarray:
        each = largest_remainder((room * (moves / max(most, 1))).tolist(), moves)
        return np.array(list(map(relabelled, counts, shares, each, strict=True)))

    def far_enough(moves: int) -> bool:
        table = after(moves)
        overshot = direction is not None and _gaps(table, reference) @ direction <= 0
        return overshot or guess(table)

    moves = bisect_left(range(most), True, lo=min(1, most), key=far_enough)
    step = max(moves // 200, 1)
    while not cleared(after(moves)):
        if moves == most:
            return None
        moves, step = min(moves + step, most), 2 * step
    return moves
