"""What the study asks of a model, and the settings that choose one."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from prebias.errors import InputError

NETWORK, LINEAR, CONVOLUTIONAL = KINDS = "network", "linear", "convolutional"
MAIN = ""  # The name of `study.model`, among those of `study.compare`.


@dataclass(frozen=True)
class Settings:
    """The config's `study.model`. `kind` is one of `KINDS`, or a function that builds a model."""

    kind: str = NETWORK
    class_weights: bool = False
    hidden_units: int = 512
    dropout: float = 0.2
    learning_rate: float = 0.001
    batch_size: int = 32
    max_epochs: int = 20
    patience: int = 0


def model_settings(study: Mapping[str, Any], name: str = MAIN) -> Settings:
    """A compared model is the main one with some settings changed."""
    changes = {} if name == MAIN else study["compare"][name]
    return Settings(**study["model"] | changes)


class Trained(NamedTuple):
    """`predict` takes rows as the dataset holds them, and gives the likeliest class of each."""

    predict: Callable[[np.ndarray], np.ndarray]
    epochs: int


class Model(Protocol):
    def train(self, rng: np.random.Generator, rows: np.ndarray, labels: np.ndarray) -> Trained:
        """Train from scratch, with every random choice drawn from `rng`.

        The result need only hold until the next call.
        """


def row_weights(labels: np.ndarray, settings: Settings) -> np.ndarray:
    """What each row counts for in the loss. With class weights, all classes count alike.

    >>> row_weights(np.array([0, 0, 0, 0, 7]), Settings(class_weights=True)).tolist()
    [0.625, 0.625, 0.625, 0.625, 2.5]
    """
    if not settings.class_weights:
        return np.ones(len(labels), np.float32)
    counts = np.bincount(labels)
    return (len(labels) / np.count_nonzero(counts) / counts[labels]).astype(np.float32)


def should_stop(losses: Sequence[float], settings: Settings) -> bool:
    """Whether the epochs' losses have stopped improving, as Keras's `EarlyStopping` sees it."""
    if not math.isfinite(losses[-1]):
        raise InputError(
            f"The loss became NaN or infinite in epoch {len(losses)}. "
            "Lower `study.model.learning_rate`, or check the features for extreme values."
        )
    epochs_since_best = len(losses) - 1 - int(np.argmin(losses))
    return epochs_since_best >= max(settings.patience, 1)
