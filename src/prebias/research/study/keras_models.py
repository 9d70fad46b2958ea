"""Keras models: a linear one, a convolutional one, and the user's."""

from typing import Any

import numpy as np

from prebias.errors import InputError
from prebias.research.data.datasets import Dataset
from prebias.research.study.backend import tf
from prebias.research.study.builders import load_builder
from prebias.research.study.models import (
    CONVOLUTIONAL,
    LINEAR,
    Settings,
    Trained,
    row_weights,
    should_stop,
)

keras, layers = tf.keras, tf.keras.layers
_PREDICTED_ROWS = 512


def linear(shape: tuple[int, ...], classes: int) -> Any:
    """Multinomial logistic regression."""
    output = layers.Dense(classes, "softmax")
    return keras.Sequential([keras.Input(shape), layers.Flatten(), output])


def convolutional(shape: tuple[int, ...], classes: int) -> Any:
    """Two convolutions, each of which about halves the image's sides."""
    if len(shape) != 3 or min(shape[:2]) < 8:
        raise InputError("The convolutional model needs images of at least 8 × 8 pixels.")
    return keras.Sequential(
        [
            keras.Input(shape),
            layers.Conv2D(8, 4, strides=2, activation="relu"),
            layers.Conv2D(16, 3, strides=2, activation="relu"),
            layers.Flatten(),
            layers.Dense(classes, "softmax"),
        ]
    )


class KerasModel:
    """Compiling takes longer than many epochs. So one model is compiled, and for each training
    it takes the starting values of a newly built one."""

    def __init__(self, data: Dataset, settings: Settings) -> None:
        self.data, self.settings = data, settings
        built_in = {LINEAR: linear, CONVOLUTIONAL: convolutional}
        self.builder = built_in.get(settings.kind) or load_builder(settings.kind)
        self.model = self._build(seed=0)
        self.variables = list(self.model.variables)
        if not self.model.compiled:
            self._compile()
        self.model.optimizer.build(self.model.trainable_variables)
        self.new_optimizer = [each.numpy() for each in self.model.optimizer.variables]
        with_xla = settings.kind in built_in or bool(self.model.jit_compile)
        self.step = tf.function(self.model.train_step, jit_compile=with_xla)
        self.run_epoch = tf.function(self._run_epoch, autograph=False, reduce_retracing=True)

    def _inputs(self, rows: np.ndarray) -> np.ndarray:
        return self.data.scaled(rows).reshape(-1, *self.data.row_shape)

    def _build(self, seed: int) -> Any:
        keras.utils.set_random_seed(seed)
        shape, classes = self.data.row_shape, len(self.data.classes)
        model = self.builder(shape, classes)
        if not isinstance(model, keras.Model):
            raise InputError(f"{self.settings.kind} must return a Keras model.")
        output = model(self._inputs(self.data.train[:1]))  # This also creates its variables.
        if getattr(output, "shape", None) != (1, classes):
            raise InputError(f"{self.settings.kind} must give {classes} outputs, one per class.")
        return model

    def _compile(self) -> None:
        """With Adam and cross-entropy, whether the model gives probabilities or logits."""
        outputs = np.asarray(self.model(self._inputs(self.data.train[:_PREDICTED_ROWS])))
        are_probabilities = outputs.min() >= 0 and np.allclose(outputs.sum(axis=1), 1, atol=1e-3)
        self.model.compile(
            keras.optimizers.Adam(self.settings.learning_rate),
            keras.losses.SparseCategoricalCrossentropy(from_logits=not are_probabilities),
        )

    def _start_anew(self, seed: int) -> None:
        for variable, new in zip(self.variables, self._build(seed).variables, strict=True):
            variable.assign(new)
        for variable, new in zip(self.model.optimizer.variables, self.new_optimizer, strict=True):
            variable.assign(new)

    def _run_epoch(self, data: tuple, order: tf.Tensor) -> None:
        """The model's own training step on each batch. `fit` would add 0.1 s to every epoch."""
        size = self.settings.batch_size

        def step(start: tf.Tensor) -> tuple:
            batch = order[start : start + size]
            self.step(tuple(tf.gather(part, batch) for part in data))
            return (start + size,)

        tf.while_loop(lambda start: start < tf.size(order), step, (0,), parallel_iterations=1)

    def _predict(self, rows: np.ndarray) -> np.ndarray:
        blocks = np.array_split(rows, len(rows) // _PREDICTED_ROWS + 1)
        outputs = [self.model(self._inputs(block), training=False) for block in blocks]
        return np.concatenate(outputs).argmax(axis=1)

    def train(self, rng: np.random.Generator, rows: np.ndarray, labels: np.ndarray) -> Trained:
        self._start_anew(int(rng.integers(2**31)))
        parts = self._inputs(rows), labels, row_weights(labels, self.settings)
        data, losses = tuple(map(tf.constant, parts)), list[float]()
        for _ in range(self.settings.max_epochs):
            self.model.reset_metrics()
            self.run_epoch(data, tf.constant(rng.permutation(len(rows))))
            losses.append(float(self.model.get_metrics_result()["loss"]))
            if should_stop(losses, self.settings):
                break
        return Trained(self._predict, len(losses))
