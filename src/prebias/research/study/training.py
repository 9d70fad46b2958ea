"""Train a model for each trial, and score it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from prebias.errors import InputError, listed
from prebias.research.data.datasets import Dataset
from prebias.research.study.design import Trial
from prebias.research.study.models import NETWORK, Model, Settings
from prebias.research.study.splits import is_paired


def make_model(data: Dataset, settings: Settings) -> Model:
    if settings.kind == NETWORK:
        from prebias.research.study.network import Network

        return Network(data, settings)
    from prebias.research.study.keras_models import KerasModel

    return KerasModel(data, settings)


def _pair_row(data: Dataset, trial: Trial, epochs: int, recalls: list[float]) -> dict[str, Any]:
    class_a, class_b = (data.classes[label] for label in trial.members.labels)
    return {
        "class_a": class_a,
        "class_b": class_b,
        "minority": data.classes[trial.labels[0]],
        "split": trial.split,
        "repeat": trial.repeat,
        "train_rows": len(trial.train),
        "minority_rows": trial.sizes[0],
        "epochs": epochs,
        "accuracy": float(np.mean(recalls)),
        "recall_minority": recalls[0],
        "recall_majority": recalls[1],
        "set": trial.members.number,
    }


def _set_row(data: Dataset, trial: Trial, epochs: int, recalls: list[float]) -> dict[str, Any]:
    names = [data.classes[label] for label in trial.labels]
    return {
        "split": trial.split,
        "set": trial.members.number,
        "repeat": trial.repeat,
        "classes": len(names),
        "class_names": json.dumps(names, ensure_ascii=False),
        "shares": "/".join(f"{100 * size / len(trial.train):.6g}" for size in trial.sizes),
        "train_rows": len(trial.train),
        "epochs": epochs,
        "accuracy": float(np.mean(recalls)),
        "recall_worst": min(recalls),
        "recalls": "/".join(f"{recall:.6g}" for recall in recalls),
    }


def train_models(
    data: Dataset, trials: Iterable[Trial], design: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    """A row of `models.csv` for each trial. Test sets are balanced: accuracy is the mean recall."""
    model = make_model(data, Settings(**design["model"]))
    for trial in trials:
        try:
            trained = model.train(
                trial.rng, data.train[trial.train], data.train_labels[trial.train]
            )
        except InputError as error:
            names = listed([data.classes[label] for label in trial.members.labels])
            raise InputError(f"{design['name']}, {names} at {trial.split}: {error}") from error
        truth, answers = data.test_labels[trial.test], trained.predict(data.test[trial.test])
        recalls = [float(np.mean(answers[truth == label] == label)) for label in trial.labels]
        as_row = _pair_row if is_paired(trial.split) else _set_row
        yield as_row(data, trial, trained.epochs, recalls)
