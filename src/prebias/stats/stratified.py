"""The exact Cochran–Mantel–Haenszel test: is there a gap in one direction across the strata?"""

import math
from collections.abc import Callable

import numpy as np

from prebias.stats.exact import DRAWS, PValue, two_sample_test
from prebias.stats.nulls import log_choose

_MAX_TILT = 50.0


def informative(counts: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The strata (rows) that hold both groups and more than one outcome."""
    varied = np.count_nonzero(counts + reference, axis=1) > 1
    return counts.any(axis=1) & reference.any(axis=1) & varied


def _log_upper_tail(
    observed: int, rows: np.ndarray, marked: np.ndarray, total: np.ndarray
) -> float:
    """ln P(Σ X ≥ observed), where each X counts the marked among `rows` drawn from `total`.

    Tilting every X by e^(θx) moves the sum's bulk to the observed value, where a Fourier
    transform is accurate, however far out in the tail that is.
    """
    from scipy.optimize import brentq  # Loads slowly, and only strata need it.

    low, high = np.maximum(rows + marked - total, 0), np.minimum(rows, marked)
    if observed <= low.sum():
        return 0.0
    target = min(observed, high.sum() - 0.25)

    def rough_means(tilt: float) -> np.ndarray:
        """The table with these margins whose odds ratio is e^tilt."""
        odds = math.exp(tilt)
        linear = total - marked - rows + odds * (marked + rows)
        root = np.sqrt(np.maximum(linear**2 + 4 * (1 - odds) * odds * marked * rows, 0))
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(
                linear > 0,
                2 * odds * marked * rows / (linear + root),
                (root - linear) / (2 * (1 - odds)),
            )

    def solve(means: Callable[[float], np.ndarray]) -> float:
        def gap(tilt: float) -> float:
            return means(tilt).sum() - target

        if gap(0) >= 0 or gap(_MAX_TILT) <= 0:
            return 0.0 if gap(0) >= 0 else _MAX_TILT
        return brentq(gap, 0, _MAX_TILT, xtol=1e-9)

    centres = rough_means(solve(rough_means)).round().astype(np.int64)
    reach = min(int((high - low).max()), 20 + 6 * math.isqrt(int((high - low).max())))
    offsets = np.arange(-reach, reach + 1)
    values = centres[:, None] + offsets
    possible = (values >= low[:, None]) & (values <= high[:, None])
    values = np.clip(values, low[:, None], high[:, None])
    logs = log_choose(marked[:, None], values) - log_choose(total, rows)[:, None]
    logs += log_choose((total - marked)[:, None], rows[:, None] - values)
    logs[~possible] = -np.inf

    def tilted(tilt: float) -> tuple[np.ndarray, float]:
        raised = logs + tilt * offsets
        top = raised.max(axis=1, keepdims=True)
        shares = np.exp(raised - top)
        sums = shares.sum(axis=1, keepdims=True)
        return shares / sums, float((top + np.log(sums)).sum())

    tilt = solve(lambda tilt: centres + tilted(tilt)[0] @ offsets)
    shares, log_scale = tilted(tilt)
    size = 1 << (len(offsets) + 40 + 12 * math.isqrt(int((high - low).sum()))).bit_length()
    spectrum = np.ones(size // 2 + 1, complex)
    for stratum in shares:
        spectrum *= np.fft.rfft(stratum, size)
    excess = int(observed - centres.sum())
    beyond = np.arange(size // 2)
    tail = np.fft.irfft(spectrum, size)[(excess + reach * len(rows) + beyond) % size]
    return log_scale - tilt * excess + math.log(tail @ np.exp(-tilt * beyond))


def stratified_test(counts: np.ndarray, reference: np.ndarray, draws: int | None = DRAWS) -> PValue:
    """Test tables of strata × outcomes, given each stratum's pooled counts.

    p is twice the smaller tail. With more than two outcomes, each is tested against the rest,
    and the smallest p times their number bounds the whole. One stratum gets the plain test.
    """
    kept = informative(counts, reference)
    counts, reference = counts[kept], reference[kept]
    if len(counts) <= 1:
        return two_sample_test(counts.sum(axis=0), reference.sum(axis=0), draws)
    pooled = counts + reference
    rows, total = counts.sum(axis=1), pooled.sum(axis=1)
    outcomes = np.flatnonzero(pooled.any(axis=0))
    tested = outcomes[:1] if len(outcomes) == 2 else outcomes
    tails = []
    for outcome in tested:
        observed, marked = int(counts[:, outcome].sum()), pooled[:, outcome]
        if observed < rows @ (marked / total):
            observed, marked = int(rows.sum()) - observed, total - marked
        tails.append(_log_upper_tail(observed, rows, marked, total))
    log10 = min(0.0, (min(tails) + math.log(2 * len(tested))) / math.log(10))
    return PValue(log10, "exact" if len(tested) == 1 else "bound")
