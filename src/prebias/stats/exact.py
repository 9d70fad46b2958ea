"""Tests that are valid at any sample size: Fisher's, its extension, and the multinomial test.

Each p is the chance, under the null, of counts no likelier than those observed. With
`draws=None`, a large table gets a quick chi-squared guess instead, which must decide nothing.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import chdtrc, gammaln

from prebias.seeds import generator

DRAWS = 100_000
_HITS = 100  # A simulation stops at this many extreme tables: p is then within about 10%.
_MAX_HALF = 30_000


@dataclass(frozen=True)
class PValue:
    log10: float
    method: Literal["exact", "simulated", "bound", "rough"]


def log_choose(n: Any, k: Any) -> Any:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def log_sum(logs: np.ndarray) -> float:
    """As SciPy's logsumexp, which takes ten times as long on short arrays."""
    top = logs.max(initial=-np.inf)
    return float(top + math.log(np.exp(logs - top).sum())) if top > -np.inf else -math.inf


class _Null:
    """Independent counts given their total: ln P(x) = Σ weight(i, xᵢ) − `log_total`.

    Category i holds at most `caps[i]`, and its weight is concave, with its peak at `modes[i]`.
    """

    rows: int
    caps: np.ndarray
    modes: np.ndarray
    log_total: float
    largest: int  # The largest number whose factorial the weights use.

    def weight(self, category: Any, count: Any) -> Any:
        raise NotImplementedError

    def draw(self, rng: np.random.Generator, size: int) -> np.ndarray:
        raise NotImplementedError

    def score(self, counts: np.ndarray) -> Any:
        return self.weight(np.arange(len(self.caps)), counts).sum(axis=-1)


class _Hypergeometric(_Null):
    def __init__(self, pooled: np.ndarray, rows: int) -> None:
        total = int(pooled.sum())
        self.pooled, self.rows, self.caps = pooled, rows, np.minimum(pooled, rows)
        self.modes = np.minimum((pooled + 1) * rows // total, self.caps)
        self.log_odds = math.log(rows / (total - rows))
        self.largest = int(pooled.max())
        self.log_total = log_choose(total, rows) + rows * self.log_odds

    def weight(self, category: Any, count: Any) -> Any:
        return log_choose(self.pooled[category], count) + count * self.log_odds

    def draw(self, rng: np.random.Generator, size: int) -> np.ndarray:
        return rng.multivariate_hypergeometric(self.pooled, self.rows, size)


class _Multinomial(_Null):
    def __init__(self, shares: np.ndarray, rows: int) -> None:
        self.shares, self.rows, self.caps = shares, rows, np.full(len(shares), rows)
        self.modes = (rows * shares).astype(np.int64)
        self.log_means = np.log(rows * shares)
        self.largest = rows
        self.log_total = rows * math.log(rows) - gammaln(rows + 1)

    def weight(self, category: Any, count: Any) -> Any:
        return count * self.log_means[category] - gammaln(count + 1)

    def draw(self, rng: np.random.Generator, size: int) -> np.ndarray:
        return rng.multinomial(self.rows, self.shares, size)


def _two_tails(null: _Null, ceiling: float) -> float:
    """Two categories: find where each tail starts, and sum the terms that can matter."""

    def score(first: Any) -> Any:
        return null.weight(0, first) + null.weight(1, null.rows - first)

    low, high = null.rows - int(null.caps[1]), int(null.caps[0])
    near = np.clip(null.modes[0] + np.arange(-2, 3), low, high)
    peak = int(near[score(near).argmax()])
    terms = 50 + 6 * math.isqrt(null.rows)  # Twelve standard deviations at least.
    tails = []
    for side in (range(peak, low - 1, -1), range(peak + 1, high + 1)):
        start = bisect_left(side, True, key=lambda first: score(first) <= ceiling)
        tail = side[start : start + terms]
        tails.append(np.arange(tail.start, tail.stop, tail.step))
    return log_sum(score(np.concatenate(tails)))


def _partial_tables(null: _Null, categories: list[int]) -> tuple[np.ndarray, np.ndarray] | None:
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


def _enumerated(null: _Null, ceiling: float) -> float | None:
    """List two halves of the categories apart, and join them on their totals."""
    halves: list[list[int]] = [[], []]
    for category in np.argsort(-null.caps, kind="stable"):
        min(halves, key=lambda half: np.log1p(null.caps[half]).sum()).append(category)
    left, right = (_partial_tables(null, half) for half in halves)
    if left is None or right is None:
        return None
    (totals, weights), (other_totals, other_weights) = sorted(
        (left, right), key=lambda half: len(half[0])
    )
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


def _bound(null: _Null, ceiling: float) -> float:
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


def _simulated(null: _Null, ceiling: float, draws: int, rng: np.random.Generator) -> float:
    """Besag and Clifford's (1991) sequential Monte Carlo p, itself a valid p-value."""
    hits, done, size = 0, 0, 256
    while done < draws:
        size = min(size, draws - done)
        found = np.flatnonzero(null.score(null.draw(rng, size)) <= ceiling)
        if hits + len(found) >= _HITS:
            return _HITS / (done + found[_HITS - hits - 1] + 1)
        hits, done, size = hits + len(found), done + size, min(2 * size, 2**15)
    return (hits + 1) / (draws + 1)


def _test(null: _Null, counts: np.ndarray, draws: int | None) -> PValue:
    def p_value(log_weight: float, method: Any) -> PValue:
        return PValue(min(0.0, float(log_weight - null.log_total) / math.log(10)), method)

    if len(counts) < 2:
        return PValue(0.0, "exact")
    # Tables that tie with the observed one count, whatever the rounding.
    scale = gammaln(null.largest + 1)
    ceiling = null.score(counts) + 1e-7 + 4e-15 * scale
    if len(counts) == 2:
        return p_value(_two_tails(null, ceiling), "exact")
    if (log_weight := _enumerated(null, ceiling)) is not None:
        return p_value(log_weight, "exact")
    if draws is None:
        deviance = 2 * max(null.score(null.modes) - ceiling, 0)
        return PValue(math.log10(max(chdtrc(len(counts) - 1, deviance), 1e-300)), "rough")
    bound = p_value(_bound(null, ceiling), "bound")
    if bound.log10 <= -math.log10(draws + 1):  # Lower than any simulation could show.
        return bound
    rng = generator("p", counts.tolist(), null.modes.tolist())
    return PValue(math.log10(_simulated(null, ceiling, draws, rng)), "simulated")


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
    return _test(_Hypergeometric(pooled[order], int(few.sum())), few[order], draws)


def one_sample_test(
    counts: Any, shares: Sequence[float] | np.ndarray, draws: int | None = DRAWS
) -> PValue:
    """The exact multinomial test. A count where the share is 0 is impossible: p is truly 0."""
    counts, shares = np.asarray(counts, np.int64), np.asarray(shares, float)
    if counts[shares == 0].any():
        return PValue(-math.inf, "exact")
    order = np.lexsort((counts, shares))[np.count_nonzero(shares == 0) :]
    null = _Multinomial(shares[order] / shares.sum(), int(counts.sum()))
    return _test(null, counts[order], draws)
