"""Train the models of one split, and score them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from prebias.errors import InputError
from prebias.research.data.datasets import Dataset
from prebias.research.study import network
from prebias.research.study.design import Pair, draw_trial


def train_split(
    data: Dataset, name: str, pairs: Sequence[Pair], split: str, study: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    """A row of `models.csv` for each pair and repeat."""
    settings = network.Settings(**study["model"])
    for pair, repeat in product(pairs, range(study["repeats"])):
        trial = draw_trial(data, name, pair, split, repeat, study)
        class_a, class_b = (data.classes[label] for label in pair)
        features, labels = data.train[trial.train], data.train_labels[trial.train]
        try:
            weights, losses = network.train(
                trial.rng, features, labels, len(data.classes), settings, data.divisor
            )
        except InputError as error:
            raise InputError(f"{name}, {class_a} and {class_b} at {split}: {error}") from error
        truth = data.test_labels[trial.test]
        right = network.predict(weights, data.scaled(data.test[trial.test])) == truth
        yield {
            "class_a": class_a,
            "class_b": class_b,
            "minority": data.classes[trial.minority],
            "split": split,
            "repeat": repeat,
            "train_rows": len(labels),
            "minority_rows": int((labels == trial.minority).sum()),
            "epochs": len(losses),
            "accuracy": float(right.mean()),
            "recall_minority": float(right[truth == trial.minority].mean()),
            "recall_majority": float(right[truth == trial.majority].mean()),
        }
