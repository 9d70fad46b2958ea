"""Tests that are valid at any sample size: Fisher's, its extension, and the multinomial test.

Each p is the chance, under the null, of counts no likelier than those observed. With
`draws=None`, more than two outcomes get a quick chi-squared guess, which must decide nothing.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import chdtrc, gammaln

from prebias.seeds import generator
from prebias.stats.nulls import Hypergeometric, Multinomial, Null
from prebias.stats.simulated import simulated_p

DRAWS = 400_000
_RARE = 1e-5  # Above this, a bound is never of use.
_TINY = 1e-8  # Any family of tests flags a p below this, so a bound on it will do.
_ALL_TERMS = 1000
_MAX_HALF = 30_000


@dataclass(frozen=True)
class PValue:
    log10: float
    method: Literal["exact", "simulated", "bound", "approximate"]


def log_sum(logs: np.ndarray) -> float:
    """As SciPy's logsumexp, which takes ten times as long on short arrays."""
    top = logs.max(initial=-np.inf)
    return float(top + math.log(np.exp(logs - top).sum())) if top > -np.inf else -math.inf


def _two_tails(null: Null, ceiling: float) -> float:
    """Two categories: find where each tail starts, and sum the terms that can matter."""

    def score(first: Any) -> Any:
        return null.weight(0, first) + null.weight(1, null.rows - first)

    low, high = null.rows - int(null.caps[1]), int(null.caps[0])
    if high - low < _ALL_TERMS:
        scores = score(np.arange(low, high + 1))
        return log_sum(scores[scores <= ceiling])
    near = np.clip(null.modes[0] + np.arange(-2, 3), low, high)
    peak = int(near[score(near).argmax()])
    terms = 50 + 6 * math.isqrt(null.rows)  # Twelve standard deviations at least.
    tails = []
    for side in (range(peak, low - 1, -1), range(peak + 1, high + 1)):
        start = bisect_left(side, True, key=lambda first: score(first) <= ceiling)
        tail = side[start : start + terms]
        tails.append(np.arange(tail.start, tail.stop, tail.step))
    return log_sum(score(np.concatenate(tails)))


def _partial_tables(null: Null, categories: list[int]) -> tuple[np.ndarray, np.ndarray] | None:
    """The total and the weight of every way to fill these categories; None if too many."""
    totals, weights = np.zeros(1, np.int64), np.zeros(1)
    for category in categories:
        options = np.minimum(null.caps[category], null.rows - totals) + 1
        if options.sum() > _MAX_HALF:
            return None
        counts = np.arange(options.sum()) - np.repeat(np.cumsum(options) - options, options)
        weights = np.repeat(weights, options)
        weights += null.weight(category, np.arange(options.max()))[counts]
        totals = np.repeat(totals, options) + counts
    return totals, weights


def _enumerated(null: Null, ceiling: float) -> float | None:
    """List two halves of the categories apart, and join them on their totals."""
    halves: list[list[int]] = [[], []]
    for category in np.argsort(-null.caps, kind="stable"):
        min(halves, key=lambda half: np.log1p(null.caps[half]).sum()).append(category)
    tables = []
    for half in sorted(halves, key=len, reverse=True):  # The likelier to be too many comes first.
        if not (found := _partial_tables(null, half)):
            return None
        tables.append(found)
    (totals, weights), (other_totals, other_weights) = sorted(tables, key=lambda half: len(half[0]))
    keys = np.sort(totals + 1j * weights)  # Complex numbers sort by total, then by weight.
    totals = keys.real.astype(np.int64)
    starts = np.searchsorted(totals, np.arange(totals[-1] + 1))
    places = np.arange(len(keys)) - starts[totals]
    running = np.full((len(starts), places.max() + 2), -np.inf)
    running[totals, places + 1] = keys.imag
    running = np.logaddexp.accumulate(running, axis=1)

    fits = null.rows - other_totals < len(starts)
    needed, other_weights = null.rows - other_totals[fits], other_weights[fits]
    ends = np.searchsorted(keys, needed + 1j * (ceiling - other_weights), side="right")
    return log_sum(other_weights + running[needed, ends - starts[needed]])


def _bound(null: Null, ceiling: float) -> float:
    """Chernoff's bound: for 0 < u ≤ 1, p ≤ P(observed)^(1−u) · Σ P(x)^u over all tables.

    The others decide the largest category's count, so that sum is at most that category's top
    term times each other's own sum. A weight falls away from its peak, so each stretch of a
    widening grid is bounded by its inner end.
    """
    k = len(null.caps)
    peaks = null.weight(np.arange(k), null.modes)
    power = min(1.0, (k - 1) / 2 / max(peaks.sum() - ceiling, 1e-9))
    grid = np.unique(np.geomspace(1, null.rows + 1, 400).round().astype(np.int64))
    total = (1 - power) * ceiling + power * peaks.sum()
    for category in np.argsort(null.modes, kind="stable")[:-1]:
        mode, terms = null.modes[category], 1.0
        for sign, room in ((-1, mode), (1, null.caps[category] - mode)):
            steps = grid[grid <= room]
            drop = null.weight(category, mode + sign * steps) - peaks[category]
            terms += np.diff(steps, append=room + 1) @ np.exp(power * drop)
        total += math.log(terms)
    return total


def _test(null: Null, counts: np.ndarray, draws: int | None) -> PValue:
    def p_value(log_weight: float, method: Any) -> PValue:
        return PValue(min(0.0, float(log_weight - null.log_total) / math.log(10)), method)

    if len(counts) < 2:
        return PValue(0.0, "exact")
    # Tables that tie with the observed one count, whatever the rounding.
    scale = gammaln(null.largest + 1)
    ceiling = null.score(counts) + 1e-7 + 4e-15 * scale
    if len(counts) == 2:
        return p_value(_two_tails(null, ceiling), "exact")
    deviance = 2 * max(null.score(null.modes) - ceiling, 0)
    guess = max(chdtrc(len(counts) - 1, deviance), 1e-300)
    if draws is None:
        return PValue(math.log10(guess), "approximate")
    if (log_weight := _enumerated(null, ceiling)) is not None:
        return p_value(log_weight, "exact")
    bound = p_value(_bound(null, ceiling), "bound") if guess < _RARE or not draws else None
    if bound and (bound.log10 < math.log10(_TINY) or not draws):
        return bound
    rng = generator("p", counts.tolist(), null.modes.tolist())
    log10 = min(0.0, math.log10(simulated_p(null, ceiling, deviance, draws, rng)))
    return bound if bound and bound.log10 < log10 else PValue(log10, "simulated")


def two_sample_test(counts: Any, reference: Any, draws: int | None = DRAWS) -> PValue:
    """Fisher's exact test, or Freeman and Halton's extension, given the pooled counts."""
    # One order of groups and categories, so that the same table always draws the same numbers.
    few, many = sorted(
        (np.asarray(each, np.int64) for each in (counts, reference)), key=lambda row: row.sum()
    )
    if not few.any():
        return PValue(0.0, "exact")
    pooled = few + many
    order = np.lexsort((few, pooled))[np.count_nonzero(pooled == 0) :]
    return _test(Hypergeometric(pooled[order], int(few.sum())), few[order], draws)


def one_sample_test(
    counts: Any, shares: Sequence[float] | np.ndarray, draws: int | None = DRAWS
) -> PValue:
    """The exact multinomial test. A count where the share is 0 is impossible: p is truly 0."""
    counts, shares = np.asarray(counts, np.int64), np.asarray(shares, float)
    if counts[shares == 0].any():
        return PValue(-math.inf, "exact")
    order = np.lexsort((counts, shares))[np.count_nonzero(shares == 0) :]
    null = Multinomial(shares[order] / shares.sum(), int(counts.sum()))
    return _test(null, counts[order], draws)
