"""Each class's forecast, whether it is at risk, why, and what would help."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from prebias.measures.forecast import Forecast
from prebias.stats.intervals import wilson

FEW_ROWS, OVERLAP = "too few rows", "overlap"
AT_RISK_BELOW = 0.9
BEHIND_MEDIAN = 0.05
# One network differs from the next about as two samples of this many rows do.
_TRAINING_NOISE_ROWS = 200
_TINY_CLASS = 20
_RIVALS = 3
_NOTICEABLE = 0.001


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
    """Rows are the cause if the class is tiny, or outnumbered four to one, or outnumbered two
    to one where evening that out wins back a third of its misses."""
    rival = next(iter(found.confused_with))
    recovers = rebalanced - recall >= (1 - recall) / 3
    outnumbered = found.rows * (2 if recovers else 4) <= rival_rows
    if outnumbered or found.rows < _TINY_CLASS:
        found.cause = FEW_ROWS
        found.advice = f"Collect more rows: it has {found.rows:,}"
        if outnumbered:
            found.advice += f", against about {rival_rows:,.0f} in the classes it competes with"
        if outnumbered and rebalanced > recall + 0.01:
            found.advice += (
                f". Until then, weighting classes equally could lift its recall towards "
                f"{rebalanced:.0%}, at some cost to theirs"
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
    recalls = confusion.diagonal().round(4)
    rebalanced = result.confusion(rebalanced=True).diagonal().round(4)
    np.fill_diagonal(confusion, 0)
    evidence = 1 / (1 / np.bincount(result.labels) + 1 / _TRAINING_NOISE_ROWS)
    lows, highs = wilson(recalls * evidence, evidence)
    limit = max(AT_RISK_BELOW, np.median(recalls) - BEHIND_MEDIAN)
    classes = []
    for label in np.lexsort((counts, recalls)):
        misses = confusion[label]
        rivals = np.argsort(-misses, kind="stable")[:_RIVALS]
        rivals = rivals[
            misses[rivals] >= min(_NOTICEABLE, misses.max() if recalls[label] < limit else 1)
        ]
        found = ClassForecast(
            name=names[label],
            rows=int(counts[label]),
            share=float(counts[label] / counts.sum()),
            forecast_recall=float(recalls[label]),
            low=round(float(lows[label]), 6),
            high=round(float(highs[label]), 6),
            rebalanced_recall=float(rebalanced[label]),
            confused_with={names[rival]: round(float(misses[rival]), 4) for rival in rivals},
            at_risk=bool(recalls[label] < limit),
        )
        if found.at_risk:
            _diagnose(
                found,
                recalls[label],
                rebalanced[label],
                max(misses @ counts / misses.sum(), np.median(counts)),
            )
        classes.append(found)
    return classes
