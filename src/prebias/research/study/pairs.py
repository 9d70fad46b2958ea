"""Measure each pair's separability, and what each measure costs."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from prebias.measures.forecast import pair_forecasts
from prebias.measures.separability import centroid_distances, silhouettes, simplified_silhouettes
from prebias.research.data.datasets import Dataset
from prebias.research.study.design import Pair

SILHOUETTE_ROWS = 100_000  # Past this many rows, the silhouette is taken on a sample.


def measure_pairs(
    data: Dataset, pairs: Sequence[Pair]
) -> tuple[list[dict[str, Any]], dict[str, float]]:
    """The rows of `pairs.csv`, from training rows alone, and each measure's processor seconds."""
    used, inverse = np.unique(pairs, return_inverse=True)
    kept = np.isin(data.train_labels, used)
    features, labels = data.scaled(data.train[kept]), np.searchsorted(used, data.train_labels[kept])
    first, second = inverse.reshape(-1, 2).T
    most = SILHOUETTE_ROWS // len(used) if len(labels) > SILHOUETTE_ROWS else None
    measures: dict[str, Callable[[], Any]] = {
        "centroid_distance": lambda: centroid_distances(features, labels)[first, second],
        "silhouette": lambda: silhouettes(features, labels, most)[first, second],
        "simplified_silhouette": lambda: simplified_silhouettes(features, labels)[first, second],
        "forecast": lambda: pair_forecasts(features, labels, list(zip(first, second, strict=True))),
    }
    rows: list[dict] = [{"class_a": data.classes[a], "class_b": data.classes[b]} for a, b in pairs]
    seconds = {}
    for name, measure in measures.items():
        start = time.process_time()
        for row, value in zip(rows, measure(), strict=True):
            row[name] = round(float(value), 6)
        seconds[name] = round(time.process_time() - start, 4)
    return rows, seconds
