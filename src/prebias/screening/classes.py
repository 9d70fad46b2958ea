"""Each class's forecast, whether it is at risk, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from prebias.screening.advice import FEW_ROWS, OUTNUMBERED, OVERLAP, advice_for
from prebias.screening.models import LINEAR, NETWORK, TREES, Fitted
from prebias.stats.intervals import wilson

AT_RISK_BELOW = 0.9
BEHIND_MEDIAN = 0.05
_WEIGHTS = {NETWORK: 0.3, TREES: 0.7}
_FAR_BEHIND = 0.13  # No one would keep a model whose mean recall is this much below another's.
# Two trainings differ about as samples of this size do. Trees show some of that by themselves.
_NOISE_ROWS, _NOISE_ROWS_WITH_TREES = 200, 400
_TINY_CLASS, _AMPLE_CLASS = 20, 500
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
    by_model: dict[str, float] = field(default_factory=dict)
    recall_with_suspects: float | None = None
    rebalanced_recall: float | None = None
    recall_weighted: float | None = None
    confused_with: dict[str, float] = field(default_factory=dict)
    at_risk: bool = False
    cause: str | None = None
    advice: str = ""


def model_weights(
    recalls: Mapping[str, np.ndarray], shares: Mapping[str, float] = _WEIGHTS
) -> dict[str, float]:
    """By default a linear model only widens the range, unless it is the only one."""
    means = {name: recalls[name].mean() for name in shares if name in recalls}
    if not means:
        return {LINEAR: 1.0}
    weights = {
        name: shares[name] * np.exp(-(((max(means.values()) - mean) / _FAR_BEHIND) ** 4))
        for name, mean in means.items()
    }
    return {name: weight / sum(weights.values()) for name, weight in weights.items()}


class Outlook:
    """The one forecast, from those for each kind of model. `confusion` is classes × classes."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        confusions = {name: each.confusion() for name, each in fitted.forecasts.items()}
        self.by_model = {name: each.diagonal().round(4) for name, each in confusions.items()}
        self.weights = model_weights(self.by_model)
        self.confusion = np.sum([w * confusions[n] for n, w in self.weights.items()], axis=0)
        self.recalls = self.confusion.diagonal().round(4)

    def rebalanced(self) -> np.ndarray:
        forecasts = self.fitted.forecasts
        parts = [
            w * forecasts[n].confusion(rebalanced=True).diagonal() for n, w in self.weights.items()
        ]
        return np.sum(parts, axis=0).round(4)


def interval(
    recalls: np.ndarray, by_model: Mapping[str, np.ndarray], evidence: np.ndarray
) -> np.ndarray:
    """The ends of a range that holds every kind of model, and the noise of the rows probed."""
    noise_rows = _NOISE_ROWS_WITH_TREES if TREES in by_model else _NOISE_ROWS
    evidence = 1 / (1 / evidence + 1 / noise_rows)
    ends = [*wilson(recalls * evidence, evidence), *by_model.values()]
    if TREES in by_model:  # Where these two disagree, real models lie further apart still.
        network, trees = by_model[NETWORK], by_model[TREES]
        ends += [network + (network - trees) / 2, trees + (trees - network) / 2]
    return np.clip([np.min(ends, axis=0), np.max(ends, axis=0)], 0, 1).round(6)


def _cause(rows: int, recall: float, rebalanced: float, rival_rows: float) -> str:
    """Rows are the cause if the class is tiny, or outnumbered four to one, or outnumbered two
    to one where evening that out wins back a third of its misses."""
    recovers = rebalanced - recall >= (1 - recall) / 3
    if rows * (2 if recovers else 4) <= rival_rows:
        return OUTNUMBERED if rows >= _AMPLE_CLASS else FEW_ROWS
    return FEW_ROWS if rows < _TINY_CLASS else OVERLAP


def forecast_classes(
    outlook: Outlook, names: Sequence[str], counts: np.ndarray, *, pixels: bool
) -> list[ClassForecast]:
    """Every class, worst first."""
    recalls, rebalanced = outlook.recalls, outlook.rebalanced()
    lows, highs = interval(recalls, outlook.by_model, outlook.fitted.evidence)
    limit, typical = max(AT_RISK_BELOW, np.median(recalls) - BEHIND_MEDIAN), np.median(counts)
    classes = []
    for label in np.lexsort((counts, recalls)):
        misses = outlook.confusion[label].copy()
        misses[label] = 0
        at_risk = bool(recalls[label] < limit)
        rivals = np.flatnonzero(misses >= min(_NOTICEABLE, misses.max() if at_risk else 1))
        rivals = rivals[np.argsort(-misses[rivals], kind="stable")[:_RIVALS]]
        found = ClassForecast(
            name=names[label],
            rows=int(counts[label]),
            share=float(counts[label] / counts.sum()),
            forecast_recall=float(recalls[label]),
            low=float(lows[label]),
            high=float(highs[label]),
            by_model={name: float(each[label]) for name, each in outlook.by_model.items()},
            rebalanced_recall=float(rebalanced[label]),
            confused_with={names[i]: round(float(misses[i]), 4) for i in rivals.tolist()},
            at_risk=at_risk,
        )
        if at_risk:
            rival_rows = max(misses @ counts / misses.sum(), typical)
            found.cause = _cause(found.rows, recalls[label], rebalanced[label], rival_rows)
            found.advice = advice_for(found.cause, pixels=pixels)
        classes.append(found)
    return classes
