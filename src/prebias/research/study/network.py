"""The paper's network: Flatten, Dense (ReLU), Dropout, Dense (softmax), trained with Adam.

This is the computation of Keras's `model.fit`, written out so that XLA compiles a whole
epoch into one call.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from prebias.research.data.datasets import Dataset
from prebias.research.study.backend import tf
from prebias.research.study.models import Settings, Trained, row_weights, should_stop

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-7  # Keras's defaults for Adam.
_COLUMN_STEP = 32  # XLA compiles once per shape, so shapes are rounded up to a few sizes.

Weights = Sequence[np.ndarray]
Epoch = tuple[np.ndarray, np.ndarray]


def initial_weights(
    rng: np.random.Generator, inputs: int, outputs: int, settings: Settings
) -> Weights:
    """Glorot-uniform kernels and zero biases, in the order of Keras's `get_weights`."""
    weights = []
    for shape in ((inputs, settings.hidden_units), (settings.hidden_units, outputs)):
        limit = math.sqrt(6 / sum(shape))
        weights.append(rng.uniform(-limit, limit, shape).astype(np.float32))
        weights.append(np.zeros(shape[1], np.float32))
    return weights


def _capacity(rows: int) -> int:
    return 1 << (rows - 1).bit_length()


def draw_epochs(rng: np.random.Generator, rows: int, settings: Settings) -> Iterator[Epoch]:
    """For each epoch, the shuffled row numbers and a dropout key for each of them."""
    for _ in range(settings.max_epochs):
        shuffle, keys = rng.spawn(2)
        yield shuffle.permutation(rows), keys.integers(2**32, size=rows, dtype=np.uint32)


def kept_units(keys: tf.Tensor, settings: Settings) -> tf.Tensor:
    """The dropout mask of each key: MurmurHash3's finaliser over a Weyl sequence."""
    bits = keys[:, None] + np.arange(settings.hidden_units, dtype=np.uint32) * 0x9E3779B9
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        bits = tf.bitwise.bitwise_xor(bits, tf.bitwise.right_shift(bits, shift)) * factor
    return bits >= int(settings.dropout * 2**32)


@tf.function(jit_compile=True, autograph=False)
def _run_epoch(
    state: tuple,
    features: tf.Tensor,
    labels: tf.Tensor,
    emphasis: tf.Tensor,
    batches: tf.Tensor,
    keys: tf.Tensor,
    divisor: float,
    settings: Settings,
) -> tuple:
    """A step of Adam per batch, where -1 is padding. Returns the state and the summed loss.

    `emphasis` is what each row counts for in the loss.
    """
    steps = tf.reduce_sum(tf.cast(batches[:, 0] >= 0, tf.int32))

    def step(index: tf.Tensor, state: tuple, loss: tf.Tensor) -> tuple:
        weights, first, second, time = state
        kernel_in, bias_in, kernel_out, bias_out = weights
        rows = tf.gather(batches, index)
        real = tf.cast(rows >= 0, tf.float32)[:, None]
        rows = tf.maximum(rows, 0)
        counted = real * tf.gather(emphasis, rows)[:, None]
        inputs = tf.cast(tf.gather(features, rows), tf.float32) / divisor
        target = tf.one_hot(tf.gather(labels, rows), bias_out.shape[0])

        summed = inputs @ kernel_in + bias_in
        kept = kept_units(tf.gather(keys, index), settings)
        gate = tf.cast(kept & (summed > 0), tf.float32) / (1 - settings.dropout)
        hidden = summed * gate
        log_shares = tf.nn.log_softmax(hidden @ kernel_out + bias_out)
        loss -= tf.reduce_sum(counted * target * log_shares)

        error_out = (tf.exp(log_shares) - target) * (counted / tf.reduce_sum(real))
        error_in = tf.matmul(error_out, kernel_out, transpose_b=True) * gate
        gradients = (
            tf.matmul(inputs, error_in, transpose_a=True),
            tf.reduce_sum(error_in, 0),
            tf.matmul(hidden, error_out, transpose_a=True),
            tf.reduce_sum(error_out, 0),
        )

        time += 1
        rate = settings.learning_rate * tf.sqrt(1 - _BETA_2**time) / (1 - _BETA_1**time)
        first = [m + (g - m) * (1 - _BETA_1) for m, g in zip(first, gradients, strict=True)]
        second = [v + (g * g - v) * (1 - _BETA_2) for v, g in zip(second, gradients, strict=True)]
        weights = [
            w - m * rate / (tf.sqrt(v) + _EPSILON)
            for w, m, v in zip(weights, first, second, strict=True)
        ]
        return index + 1, (weights, first, second, time), loss

    return tf.while_loop(lambda index, *_: index < steps, step, (0, state, 0.0))[1:]


def _live_columns(features: np.ndarray) -> np.ndarray:
    """The columns to train. One that is zero in every row gets no gradient, ever."""
    live = np.asarray(features.any(axis=0))
    spare = -int(live.sum()) % _COLUMN_STEP
    live[np.flatnonzero(~live)[: spare if live.any() else 1]] = True
    return np.flatnonzero(live)


def fit(
    weights: Weights,
    features: np.ndarray,
    labels: np.ndarray,
    epochs: Iterable[Epoch],
    settings: Settings,
    divisor: float = 1.0,
) -> tuple[Weights, list[float]]:
    """Train on features / divisor until the loss stops improving.

    Returns the last weights and each epoch's loss.
    """
    columns = _live_columns(features)
    rows = len(features)
    padded = np.zeros((_capacity(rows), len(columns)), features.dtype)
    np.take(features, columns, axis=1, out=padded[:rows], mode="clip")
    padding = 0, len(padded) - rows
    data = (
        tf.constant(padded),
        tf.constant(np.pad(labels, padding), tf.int32),
        tf.constant(np.pad(row_weights(labels, settings), padding)),
    )
    shape = math.ceil(len(padded) / settings.batch_size), settings.batch_size
    spare = 0, math.prod(shape) - rows

    start = [tf.constant(each) for each in (weights[0][columns], *weights[1:])]
    zeros = [tf.zeros_like(each) for each in start]
    state = (start, zeros, zeros, tf.constant(0.0))
    losses: list[float] = []
    for order, keys in epochs:
        batches = np.pad(order.astype(np.int32), spare, constant_values=-1).reshape(shape)
        keys = np.pad(keys, spare).reshape(shape)
        state, loss = _run_epoch(state, *data, batches, keys, divisor, settings)
        losses.append(float(loss) / rows)
        if should_stop(losses, settings):
            break

    kernel_in = weights[0].copy()
    kernel_in[columns] = state[0][0].numpy()
    return [kernel_in, *(each.numpy() for each in state[0][1:])], losses


def predict(weights: Weights, features: np.ndarray) -> np.ndarray:
    """The likeliest class of each row."""
    kernel_in, bias_in, kernel_out, bias_out = weights
    hidden = tf.nn.relu(tf.matmul(features, kernel_in) + bias_in)
    return (tf.matmul(hidden, kernel_out) + bias_out).numpy().argmax(axis=1)


@dataclass(frozen=True)
class Network:
    data: Dataset
    settings: Settings

    def train(self, rng: np.random.Generator, rows: np.ndarray, labels: np.ndarray) -> Trained:
        for_weights, for_batches = rng.spawn(2)
        start = initial_weights(for_weights, rows.shape[1], len(self.data.classes), self.settings)
        epochs = draw_epochs(for_batches, len(rows), self.settings)
        weights, losses = fit(start, rows, labels, epochs, self.settings, self.data.divisor)
        return Trained(lambda new: predict(weights, self.data.scaled(new)), len(losses))
