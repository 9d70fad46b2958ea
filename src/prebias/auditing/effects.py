"""How large a gap is, with intervals."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from prebias.stats.intervals import wilson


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


def _with_intervals(counts: np.ndarray, alpha: float) -> list[list[float]]:
    rows = counts.sum()
    return np.column_stack([counts / rows, *wilson(counts, rows, alpha)]).tolist()


def _lowest_ratio(top: float, top_low: float, bottom: float, bottom_high: float) -> float:
    """Donner and Zou's (2012) limit for a ratio, from the limits of its two parts."""
    if top == 0:
        return 0.0
    spread = top_low * (2 * top - top_low)
    square = (top * bottom) ** 2 - spread * bottom_high * (2 * bottom - bottom_high)
    below = top * bottom + math.sqrt(max(square, 0))
    return spread / below if below else math.inf


def rates(
    outcomes: list[str], counts: np.ndarray, reference: np.ndarray, alpha: float, *, known: bool
) -> list[Rate]:
    """Each outcome's gap (Newcombe's interval) and ratio. `known` shares have no error."""
    theirs = (
        [[share] * 3 for share in reference.tolist()]
        if known
        else _with_intervals(reference, alpha)
    )
    result = []
    for outcome, (p, p_low, p_high), (q, q_low, q_high) in zip(
        outcomes, _with_intervals(counts, alpha), theirs, strict=True
    ):
        low, inverse = _lowest_ratio(p, p_low, q, q_high), _lowest_ratio(q, q_low, p, p_high)
        result.append(
            Rate(
                outcome=outcome,
                share=p,
                reference_share=q,
                gap=p - q,
                gap_low=p - q - math.hypot(p - p_low, q_high - q),
                gap_high=p - q + math.hypot(p_high - p, q - q_low),
                ratio=p / q if q else None,
                ratio_low=low if low < math.inf else None,
                ratio_high=1 / inverse if inverse else None,
            )
        )
    return result


def shares_of(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)


def adjusted_gaps(
    counts: np.ndarray, reference: np.ndarray, alpha: float = 0.05
) -> tuple[np.ndarray, np.ndarray]:
    """Each outcome's Mantel–Haenszel gap over strata that hold both groups, and its margin.

    The margin adds z²/2 rows to each side of each group, shared among the strata, so that it
    does not vanish when a stratum has one outcome only.
    """
    z = NormalDist().inv_cdf(1 - alpha / 2)
    sizes = [table.sum(axis=1, keepdims=True) for table in (counts, reference)]
    weights = 1 / (1 / sizes[0] + 1 / sizes[1])
    weights /= weights.sum()
    variance = np.zeros(counts.shape)
    for table, rows in zip((counts, reference), sizes, strict=True):
        share = (table + weights * z * z / 2) / (rows + weights * z * z)
        # The unbiased variance, and the largest possible one for a single row.
        variance += np.where(rows > 1, share * (1 - share) / np.maximum(rows - 1, 1), 0.25)
    gaps = shares_of(counts) - shares_of(reference)
    return (weights * gaps).sum(axis=0), z * np.sqrt((weights**2 * variance).sum(axis=0))
