"""The Keras models against stock `fit` and scikit-learn, and the user's own."""

import copy

import numpy as np
import pytest
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from prebias import InputError
from prebias.research.data.datasets import digits
from prebias.research.data.own import as_dataset
from prebias.research.study import keras_models
from prebias.research.study.backend import tf
from prebias.research.study.models import Settings, row_weights
from prebias.research.study.training import make_model

DATA = digits(0.2, 0)
# Many threes, and few eights.
CHOSEN = np.r_[np.flatnonzero(DATA.train_labels == 3), np.flatnonzero(DATA.train_labels == 8)[:30]]
ROWS, LABELS = DATA.train[CHOSEN], DATA.train_labels[CHOSEN]
TEST = DATA.test[np.isin(DATA.test_labels, [3, 8])]
MINE = """
import keras
from keras import layers

def logits(shape, classes):
    return keras.Sequential([layers.Flatten(), layers.Dropout(0.2), layers.Dense(classes)])

def frozen(shape, classes):
    model = logits(shape, classes)
    model.compile(keras.optimizers.SGD(0.0), keras.losses.SparseCategoricalCrossentropy(True))
    return model

def one_output(shape, classes):
    return logits(shape, 1)

def nothing(shape, classes):
    return None
"""


@pytest.fixture
def mine(tmp_path):
    (path := tmp_path / "mine.py").write_text(MINE)
    return lambda function, **more: make_model(DATA, Settings(f"{path}:{function}", **more))


def test_class_weights_are_scikit_learn_s():
    weights = row_weights(LABELS, Settings(class_weights=True))
    assert weights == pytest.approx(compute_sample_weight("balanced", LABELS))


@pytest.mark.parametrize(("kind", "class_weights"), [("linear", True), ("convolutional", False)])
def test_tracks_stock_fit(kind, class_weights):
    ours = make_model(DATA, Settings(kind, class_weights, max_epochs=4))
    ours.train(np.random.default_rng(1), ROWS[::-1], LABELS)  # It must leave no trace.
    rng = np.random.default_rng(0)
    assert ours.train(copy.deepcopy(rng), ROWS, LABELS).epochs == 4

    tf.keras.utils.set_random_seed(int(rng.integers(2**31)))
    stock = getattr(keras_models, kind)(DATA.row_shape, 10)
    stock.compile("adam", "sparse_categorical_crossentropy")
    images = DATA.scaled(ROWS).reshape(-1, *DATA.row_shape)
    weights = compute_sample_weight("balanced" if class_weights else None, LABELS)
    for _ in range(4):
        order = rng.permutation(len(ROWS))
        stock.fit(
            images[order], LABELS[order], sample_weight=weights[order], shuffle=False, verbose=0
        )
    for found, expected in zip(ours.model.get_weights(), stock.get_weights(), strict=True):
        assert found == pytest.approx(expected, abs=1e-4)


def test_a_user_s_model_learns_and_repeats(mine):
    model = mine("logits", learning_rate=0.05, patience=20)

    def weights_after(seed):
        trained = model.train(np.random.default_rng(seed), ROWS, LABELS)
        expected = LogisticRegression().fit(DATA.scaled(ROWS), LABELS).predict(DATA.scaled(TEST))
        assert np.mean(trained.predict(TEST) == expected) > 0.9
        return model.model.get_weights()[0].tolist()

    assert weights_after(0) != weights_after(1)
    assert weights_after(0) == weights_after(0)


def test_a_user_s_own_optimizer_is_kept(mine):
    model = mine("frozen", max_epochs=1)
    model.train(np.random.default_rng(0), ROWS, LABELS)
    assert not model.model.get_weights()[1].any()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("one_output", "must give 10 outputs"),
        ("nothing", "must return a Keras model"),
        ("absent", "has no function named absent"),
    ],
)
def test_a_bad_model_is_named(mine, function, message):
    with pytest.raises(InputError, match=message):
        mine(function)


def test_convolutions_need_images():
    with pytest.raises(InputError, match="needs images"):
        keras_models.convolutional((36,), 6)


@pytest.mark.parametrize("form", ["npz", "npy", "folder"])
@pytest.mark.parametrize("shape", [(9, 12), (9, 12, 3)])
def test_images_of_one_s_own_keep_their_shape(tmp_path, form, shape):
    pixels = np.random.default_rng(0).integers(256, size=(40, *shape), dtype=np.uint8)
    labels = np.array(["cat", "dog"] * 20)
    np.savez(tmp_path / "x.npz", x=pixels, y=labels)
    np.save(tmp_path / "x.npy", pixels)
    np.save(tmp_path / "y.npy", labels)
    for number, (image, label) in enumerate(zip(pixels, labels, strict=True)):
        (tmp_path / "x.folder" / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(tmp_path / "x.folder" / label / f"{number}.png")
    data = as_dataset({"file": tmp_path / f"x.{form}", "seed": 0}, 0.2)
    assert data.row_shape == (*shape, 1)[:3]
    first = data.scaled(data.train[0]).reshape(shape)
    assert max(np.corrcoef(first.ravel(), each.ravel())[0, 1] for each in pixels) > 0.999
