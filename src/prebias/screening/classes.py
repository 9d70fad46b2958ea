"""Each class's forecast, whether it is at risk, why, and what would help."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from prebias.auditing.effects import wilson
from prebias.measures.forecast import Forecast

FEW_ROWS, OVERLAP = "too few rows", "overlap"
AT_RISK_BELOW = 0.9
BEHIND_MEDIAN = 0.05
# One network differs from the next about as two samples of this many rows do.
_TRAINING_NOISE_ROWS = 200
_TINY_CLASS = 20
_RIVALS = 3


@dataclass
class ClassForecast:
    """Forecasts are None where they are undefined."""

    name: str
    rows: int
    share: float
    forecast_recall: float | None = None
    low: float | None = None
    high: float | None = None
    rebalanced_recall: float | None = None
    confused_with: dict[str, float] = field(default_factory=dict)
    at_risk: bool = False
    cause: str | None = None
    advice: str = ""


def _diagnose(found: ClassForecast, recall: float, rebalanced: float, rival_rows: float) -> None:
    """Rows are the cause if the class is outnumbered, and evening that out wins back a third
    of its misses; or if it is tiny."""
    rival = next(iter(found.confused_with))
    outnumbered = 2 * found.rows <= rival_rows and rebalanced - recall >= (1 - recall) / 3
    if outnumbered or found.rows < _TINY_CLASS:
        found.cause = FEW_ROWS
        found.advice = f"Collect more rows: it has {found.rows:,}"
        if outnumbered:
            found.advice += (
                f", and the classes it is taken for have about {rival_rows:,.0f}. Until then, "
                f"weighting classes equally could lift its recall towards {rebalanced:.0%}, at "
                "some cost to theirs"
            )
        found.advice += "."
        if outnumbered and rebalanced < AT_RISK_BELOW:
            found.advice += f" It also overlaps with {rival}."
    else:
        found.cause = OVERLAP
        found.advice = (
            f"It overlaps with {rival}, so more rows of the same kind will help less. Add features "
            "that tell the two apart, check their labels, or merge them."
        )


def forecast_classes(result: Forecast, names: Sequence[str]) -> list[ClassForecast]:
    """Every class, worst first."""
    confusion, counts = result.confusion(), result.counts
    recalls = confusion.diagonal().copy()
    rebalanced = result.confusion(rebalanced=True).diagonal()
    np.fill_diagonal(confusion, 0)
    evidence = 1 / (1 / np.bincount(result.labels) + 1 / _TRAINING_NOISE_ROWS)
    lows, highs = wilson(recalls * evidence, evidence)
    limit = max(AT_RISK_BELOW, np.median(recalls) - BEHIND_MEDIAN)
    classes = []
    for label in np.lexsort((counts, recalls)):
        misses = confusion[label]
        rivals = np.argsort(-misses, kind="stable")[:_RIVALS]
        found = ClassForecast(
            name=names[label],
            rows=int(counts[label]),
            share=float(counts[label] / counts.sum()),
            forecast_recall=float(recalls[label]),
            low=round(float(lows[label]), 6),
            high=round(float(highs[label]), 6),
            rebalanced_recall=float(rebalanced[label]),
            confused_with={names[rival]: float(misses[rival]) for rival in rivals if misses[rival]},
            at_risk=bool(recalls[label] < limit),
        )
        if found.at_risk:
            _diagnose(found, recalls[label], rebalanced[label], misses @ counts / misses.sum())
        classes.append(found)
    return classes
