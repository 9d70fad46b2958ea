"""Check the screen: thin a dataset's classes, screen it, train the network, and compare."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from prebias.measures.neighbours import Neighbours, principal_components
from prebias.measures.rows import by_class, spread
from prebias.reading.options import Reading
from prebias.research.data.datasets import Dataset
from prebias.research.study.models import Settings
from prebias.research.study.network import Network
from prebias.screening.features import Choices
from prebias.screening.labelled import load
from prebias.screening.screen import ScreeningFields, run_screen
from prebias.seeds import generator

VERSIONS = ("whole", "tenth", "hundredth", "tail")
_LEAST_ROWS = 8


def thinned(data: Dataset, name: str, version: str, seed: int) -> np.ndarray:
    """Training rows: all; 30% of the classes cut to a tenth or a hundredth; or a tail to 2%."""
    rng = generator("thinning", seed, name, version)
    classes = len(data.classes)
    kept = np.geomspace(1, 0.02, classes) if version == "tail" else np.ones(classes)
    if share := {"tenth": 0.1, "hundredth": 0.01}.get(version):
        kept[: max(1, round(0.3 * classes))] = share
    return np.concatenate(
        [
            rng.permutation(rows)[: max(_LEAST_ROWS, round(share * len(rows)))]
            for rows, share in zip(by_class(data.train_labels), rng.permutation(kept), strict=True)
        ]
    )


def _confusion(
    data: Dataset, rows: np.ndarray, key: tuple, design: Mapping[str, Any]
) -> np.ndarray:
    """Repeats × true class × predicted class, as shares of each class's test rows."""
    classes, network = len(data.classes), Network(data, Settings(**design["model"]))
    tables = np.zeros((design["repeats"], classes, classes))
    for repeat, table in enumerate(tables):
        rng = generator(design["seed"], *key, repeat)
        trained = network.train(rng, data.train[rows], data.train_labels[rows])
        np.add.at(table, (data.test_labels, trained.predict(data.test)), 1)
    return tables / tables.sum(axis=2, keepdims=True)


def _nearest_neighbour_recall(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The plain forecast to beat: leave-one-out nearest neighbour on 50 principal components."""
    search, rows = Neighbours(principal_components(features, 50)), spread(labels, 1000)
    nearest = np.concatenate([search.nearest(block, 1)[:, 0] for block in search.blocks(rows)])
    return np.bincount(labels[rows], labels[nearest] == labels[rows]) / np.bincount(labels[rows])


def _forecasts(data: Dataset, rows: np.ndarray) -> tuple[ScreeningFields, np.ndarray]:
    features, labels = data.scaled(data.train[rows]), data.train_labels[rows]
    # With a third axis, the rows are taken as pixels: as they are, and for a network.
    loaded = load([features[:, None]], np.array(data.classes)[labels], Choices(), Reading())
    return run_screen(loaded, Choices()), _nearest_neighbour_recall(features, labels)


def check_rows(data: Dataset, name: str, design: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """A row for each class of each version. `whole_recall` is its recall with every row back."""
    whole = np.zeros(0)
    versions = {version: thinned(data, name, version, design["seed"]) for version in VERSIONS}
    # All screening comes first, so that its memory does not add to what training keeps.
    forecasts = {version: _forecasts(data, rows) for version, rows in versions.items()}
    for version, rows in versions.items():
        result, baseline = forecasts[version]
        repeats = _confusion(data, rows, (name, version), design)
        measured = repeats.mean(axis=0)
        if version == "whole":
            whole = measured.diagonal()
        for found in result.classes:
            label = data.classes.index(found.name)
            misses = np.where(np.arange(len(measured)) == label, 0, measured[label])
            yield {
                "dataset": name,
                "dataset_rows": len(data.train) + len(data.test),
                "forecasts": len(VERSIONS) * len(data.classes),
                "version": version,
                "class": found.name,
                "rows": found.rows,
                "whole_rows": int(data.counts[label]),
                "forecast_recall": found.forecast_recall,
                "low": found.low,
                "high": found.high,
                "nearest_neighbour_recall": baseline[label],
                "measured_recall": measured[label, label],
                "repeat_min": repeats[:, label, label].min(),
                "repeat_max": repeats[:, label, label].max(),
                "cause": found.cause,
                "confused_with": next(iter(found.confused_with), ""),
                "measured_confusion": data.classes[misses.argmax()] if misses.any() else "",
                "whole_recall": whole[label],
            }
