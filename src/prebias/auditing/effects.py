"""How large a gap is, with intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from prebias.stats.intervals import wilson

_SPARE_ROWS = 2  # So that no variance vanishes when each stratum has one outcome only.

Limits = Sequence[Sequence[float]]  # For each outcome: its share, and the interval's two ends.


@dataclass(frozen=True)
class Rate:
    """One outcome's share in the group and in the reference. An infinite ratio is None."""

    outcome: str
    share: float
    reference_share: float
    gap: float
    gap_low: float
    gap_high: float
    ratio: float | None
    ratio_low: float | None
    ratio_high: float | None


@dataclass(frozen=True)
class Difference:
    """A numeric outcome's mean or quantile in the group and in the reference.

    A gap counts as a share of `scale`: the reference's value, or its mean size if that is more.
    """

    measure: str
    value: float
    reference_value: float
    gap: float
    gap_low: float
    gap_high: float
    scale: float


def rounded(numbers: Any) -> Any:
    """To eight digits, which hides the last bits that the order of a sum can change."""
    return np.reshape([float(f"{x:.8g}") for x in np.ravel(numbers)], np.shape(numbers))[()]


def limits(shares: np.ndarray, rows: Any, alpha: float) -> list:
    """Wilson's intervals, for shares that are as precise as if from so many independent rows.

    Each share becomes a list of itself and the two ends.
    """
    ends = np.empty((*shares.shape, 3))
    ends[..., 0] = shares
    ends[..., 1], ends[..., 2] = wilson(shares * rows, rows, alpha)
    return ends.tolist()


def count_limits(groups: Sequence[np.ndarray], alpha: float) -> list[Limits]:
    counts = np.array(groups)
    rows = counts.sum(axis=1, keepdims=True)
    return limits(counts / rows, rows, alpha)


def known_limits(shares: np.ndarray) -> Limits:
    return [[share] * 3 for share in shares.tolist()]


def gap_limits(own: Sequence[float], other: Sequence[float]) -> tuple[float, float, float]:
    """A gap and its interval, from those of its two parts. For shares, it is Newcombe's."""
    (p, p_low, p_high), (q, q_low, q_high) = own, other
    gap = p - q
    return gap, gap - math.hypot(p - p_low, q_high - q), gap + math.hypot(p_high - p, q - q_low)


def _lowest_ratio(top: float, top_low: float, bottom: float, bottom_high: float) -> float:
    """Donner and Zou's (2012) limit for a ratio, from the limits of its two parts."""
    if top == 0:
        return 0.0
    spread = top_low * (2 * top - top_low)
    square = (top * bottom) ** 2 - spread * bottom_high * (2 * bottom - bottom_high)
    below = top * bottom + math.sqrt(max(square, 0))
    return spread / below if below else math.inf


def rate(outcome: str, own: Sequence[float], other: Sequence[float]) -> Rate:
    (p, p_low, p_high), (q, q_low, q_high) = own, other
    low, inverse = _lowest_ratio(p, p_low, q, q_high), _lowest_ratio(q, q_low, p, p_high)
    return Rate(
        outcome,
        p,
        q,
        *gap_limits(own, other),
        ratio=p / q if q else None,
        ratio_low=low if low < math.inf else None,
        ratio_high=1 / inverse if inverse else None,
    )


def rates(outcomes: Sequence[str], own: Limits, other: Limits) -> list[Rate]:
    return [*map(rate, outcomes, own, other, strict=True)]


def shares_of(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)


def stratum_weights(counts: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Mantel and Haenszel's, for tables of strata × outcomes whose strata hold both groups."""
    return shares_of(1 / (1 / counts.sum(axis=1) + 1 / reference.sum(axis=1)))


def stratified_limits(counts: np.ndarray, weights: np.ndarray, alpha: float) -> Limits:
    """One group's shares, averaged over strata. Only the variance inside strata counts."""
    rows, shares = counts.sum(axis=1, keepdims=True), shares_of(counts)
    mean = np.clip(weights @ shares, 0, 1)
    # A single row says nothing of its stratum's variance, which is then taken as the whole's.
    inside = np.where(rows > 1, shares * (1 - shares) / np.maximum(rows - 1, 1), mean * (1 - mean))
    row_share = weights**2 @ (1 / rows)
    spare = _SPARE_ROWS * row_share
    worth = (mean * (1 - mean) + spare) / (weights**2 @ inside + spare * row_share)
    return limits(mean, worth, alpha)
