"""The fast path against stock Keras, from equal weights, batches and dropout masks."""

import math

import numpy as np
import pytest
from sklearn.utils.class_weight import compute_sample_weight

from prebias import InputError
from prebias.research.data.datasets import digits
from prebias.research.study import network
from prebias.research.study.models import Settings


def stock_fit(weights, features, labels, epochs, settings):
    import keras

    pixels = keras.Input(features.shape[1:])
    mask = keras.Input((settings.hidden_units,))
    hidden = keras.layers.Dense(settings.hidden_units, "relu")(pixels)
    dropped = keras.layers.Multiply()([hidden, mask])
    model = keras.Model([pixels, mask], keras.layers.Dense(10, "softmax")(dropped))
    model.set_weights(weights)
    model.compile("adam", "sparse_categorical_crossentropy")

    emphasis = compute_sample_weight("balanced" if settings.class_weights else None, labels)

    def batches():
        for order, keys in epochs:
            kept = network.kept_units(network.tf.constant(keys), settings).numpy()
            masks = (kept / (1 - settings.dropout)).astype(np.float32)
            for start in range(0, len(order), settings.batch_size):
                batch = slice(start, start + settings.batch_size)
                rows = order[batch]
                yield (features[rows], masks[batch]), labels[rows], emphasis[rows]

    history = model.fit(
        batches(),
        steps_per_epoch=math.ceil(len(labels) / settings.batch_size),
        epochs=settings.max_epochs,
        callbacks=[keras.callbacks.EarlyStopping(monitor="loss", patience=settings.patience)],
        shuffle=False,
        verbose=0,
    )
    return model.get_weights(), history.history["loss"]


@pytest.mark.parametrize(
    ("seed", "patience", "weighted"), [(0, 0, False), (1, 0, True), (2, 2, False)]
)
def test_tracks_stock_keras_and_stops_at_the_same_epoch(seed, patience, weighted):
    data = digits(0.2, 0)
    rows = np.isin(data.train_labels, [3, 8])
    if weighted:
        rows[np.flatnonzero(data.train_labels == 8)[40:]] = False
    # Columns that are zero in training but not in testing, and a last batch that is not full.
    raw = np.pad(data.train[rows], ((0, 0), (0, 70)))
    labels, test = (
        data.train_labels[rows],
        np.pad(data.scaled(data.test), ((0, 0), (0, 70)), "wrap"),
    )
    assert len(raw) % 32
    settings = Settings(class_weights=weighted, max_epochs=80, patience=patience)
    rng = np.random.default_rng(seed)
    start = network.initial_weights(rng, raw.shape[1], 10, settings)
    epochs = list(network.draw_epochs(rng, len(raw), settings))

    weights, losses = network.fit(start, raw, labels, epochs, settings, data.divisor)
    stock_weights, stock_losses = stock_fit(start, data.scaled(raw), labels, epochs, settings)

    assert len(losses) == len(stock_losses) < settings.max_epochs
    assert losses == pytest.approx(stock_losses, rel=2e-3)
    for ours, stock, first in zip(weights, stock_weights, start, strict=True):
        assert np.linalg.norm(ours - stock) < 0.005 * np.linalg.norm(stock - first)
    assert (network.predict(weights, test) == network.predict(stock_weights, test)).mean() > 0.995


def test_dropout_masks_are_independent_draws():
    keys = np.random.default_rng(0).integers(2**32, size=20_000, dtype=np.uint32)
    kept = network.kept_units(network.tf.constant(keys), Settings()).numpy()
    assert kept.mean() == pytest.approx(0.8, abs=5e-4)
    assert kept.sum(axis=1).var() == pytest.approx(512 * 0.16, rel=0.05)
    assert abs(np.corrcoef(kept.T) - np.eye(512)).max() < 5.5 / math.sqrt(len(keys))


def test_initial_weights_are_keras_s():
    import keras

    ours = network.initial_weights(np.random.default_rng(0), 784, 10, Settings())[0]
    stock = np.asarray(keras.initializers.GlorotUniform(0)((784, 512)))
    assert (ours.std(), ours.max()) == pytest.approx((stock.std(), stock.max()), rel=0.01)


def test_a_nan_loss_is_an_error():
    model = network.Network(digits(0.2, 0), Settings())
    features = np.full((40, 64), np.nan, np.float32)
    with pytest.raises(InputError, match="NaN"):
        model.train(np.random.default_rng(0), features, np.arange(40) % 2)
