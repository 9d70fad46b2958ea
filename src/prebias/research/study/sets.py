"""Measure the training rows of each model on a drawn set of classes. No model is trained."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from prebias.measures.forecast import forecast
from prebias.measures.proportionality import proportionality
from prebias.measures.separability import centroid_distances
from prebias.research.data.datasets import Dataset
from prebias.research.study.design import Trial

_PROBES = 10_000  # Shared among the classes, as in the screen.


def rarity(counts: Iterable[int]) -> float:
    """The mean of 1/√p over the classes' shares. Unlike alpha, it is set by the smallest.

    >>> rarity([25, 25, 25, 25])
    2.0
    """
    rows = np.array([*counts])
    return float(np.mean(np.sqrt(rows.sum() / rows)))


def measure_sets(
    data: Dataset, trials: Iterable[Trial], *, class_weights: bool
) -> Iterator[dict[str, Any]]:
    for trial in trials:
        size = len(trial.labels)
        features, labels = data.scaled(data.train[trial.train]), np.arange(size).repeat(trial.sizes)
        distances = centroid_distances(features, labels)[np.triu_indices(size, 1)]
        found = forecast(features, labels, max(_PROBES // size, 1))
        recalls = found.confusion(rebalanced=class_weights).diagonal()
        measures = {
            **asdict(proportionality(trial.sizes)),
            "rarity": rarity(trial.sizes),
            "centroid_distance": distances.mean(),
            "forecast": recalls.mean(),
            "forecast_worst": recalls.min(),
        }
        key = {"split": trial.split, "set": trial.members.number, "repeat": trial.repeat}
        yield key | {name: round(float(value), 6) for name, value in measures.items()}
