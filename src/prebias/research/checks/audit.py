"""Check the audit's verdicts by simulation: false alarms, and power beside chi-squared."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import chdtrc

from prebias.auditing.comparisons import Comparison
from prebias.auditing.from_counts import count_finding
from prebias.auditing.verdicts import judge
from prebias.seeds import generator
from prebias.stats.holm import holm
from prebias.stats.intervals import wilson

GROUPS, REFERENCE_ROWS = (1, 10, 50), (5, 50, 500, 5000)
_GROUP_ROWS = (300, 1000, 30, 100, 5)  # In turn, so that every family mixes sizes.
_LEAST_EXPECTED = 5


def _chi_squared(tables: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Pearson's log10 p for each group, without a continuity correction."""
    pairs = np.stack(np.broadcast_arrays(tables, reference), axis=1)
    expected = pairs.sum(2, keepdims=True) * pairs.sum(1, keepdims=True)
    expected = expected / pairs.sum((1, 2), keepdims=True)
    statistic = ((pairs - expected) ** 2 / np.maximum(expected, 1e-300)).sum(axis=(1, 2))
    freedom = np.maximum(np.count_nonzero(pairs.sum(axis=1), axis=1) - 1, 1)
    return np.log10(np.maximum(chdtrc(freedom, statistic), 1e-300))


def _flags(tables: np.ndarray, reference: np.ndarray, alpha: float) -> list[bool]:
    names = [str(index) for index in range(len(reference))]
    comparisons = [Comparison([], "", "", names, row[None], reference[None]) for row in tables]
    findings = [count_finding(each, alpha) for each in comparisons]
    judge(findings, alpha)
    return [each.flagged for each in findings]


def calibration_rows(
    outcomes: int, draws: int, seed: int, alpha: float, groups: tuple[int, ...] = GROUPS
) -> Iterator[dict[str, Any]]:
    """False alarms: any flag when all groups are alike. Power: a flag on the one that is not."""
    null = np.linspace(1, 2, outcomes) / np.linspace(1, 2, outcomes).sum()
    for count in groups:
        sizes = np.resize(_GROUP_ROWS, count)
        families = draws if count == 1 else max(draws // 2, 1)
        for rows in REFERENCE_ROWS:
            rng = generator("calibration", seed, outcomes, count, rows)
            # A gap that leaves chi-squared with middling power, where a loss would show.
            lean = np.linspace(-1, 1, outcomes)
            lean -= null @ lean
            strength = 4 + 2 * np.log(count) + 2.5 * np.sqrt(outcomes - 1)
            lean *= np.sqrt(strength * (1 / sizes[0] + 1 / rows) / (null @ lean**2))
            shifted = np.maximum(null * (1 + lean), 0.001)
            alarms = found = rival_alarms = rival_found = 0
            for _ in range(families):
                reference, tables = rng.multinomial(rows, null), rng.multinomial(sizes, null)
                alarms += any(_flags(tables, reference, alpha))
                rival_alarms += holm(_chi_squared(tables, reference).tolist()).min() <= np.log10(
                    alpha
                )
                tables[0] = rng.multinomial(sizes[0], shifted / shifted.sum())
                found += _flags(tables, reference, alpha)[0]
                rival_found += holm(_chi_squared(tables, reference).tolist())[0] <= np.log10(alpha)
            low, high = wilson(alarms, families)
            yield {
                "outcomes": outcomes,
                "groups": count,
                "reference_rows": rows,
                "draws": families,
                "false_alarms": alarms / families,
                "low": float(low),
                "high": float(high),
                "chi_squared_false_alarms": rival_alarms / families,
                "power": found / families,
                "chi_squared_power": rival_found / families,
                "chi_squared_valid": bool(min(rows, sizes[0]) * null.min() >= _LEAST_EXPECTED),
            }
