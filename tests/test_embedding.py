"""`--embed`. The real encoder is tested only where the extra `embed` is installed."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from prebias import InputError, screen
from prebias.cli import _with_optional_value
from prebias.screening import embedding

LABELS = np.arange(80) % 2
TEXTS = [f"note {index} says it is {['bad', 'good'][label]}" for index, label in enumerate(LABELS)]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PREBIAS_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def photos(tmp_path):
    rng = np.random.default_rng(0)
    for index, label in enumerate(LABELS):
        (folder := tmp_path / "photos" / str(label)).mkdir(parents=True, exist_ok=True)
        pixels = rng.integers(100, size=(40, 50, 3), dtype=np.uint8) + np.uint8(120 * label)
        Image.fromarray(pixels).save(folder / f"{index}.png")
    return tmp_path / "photos"


@pytest.fixture
def encoded(monkeypatch):
    """All that a stand-in for a model was asked to encode."""
    seen = []

    class Encoder:
        def __init__(self, model, images):
            self.identity = model.encode()

        def encode(self, items):
            seen.extend(items)
            signs = ["good" in item or "/1/" in item for item in items]
            noise = [np.random.default_rng(list(item.encode())).normal(size=8) for item in items]
            return (noise + 2 * np.array(signs)[:, None]).astype(np.float32)

    monkeypatch.setattr(embedding, "_encoder", Encoder)
    return seen


def test_each_text_is_embedded_once_for_each_model(encoded):
    stages = []
    first = screen(TEXTS, LABELS, embed=True, progress=lambda *each: stages.append(each))
    assert first.embedded_by == embedding.TEXT_MODEL and first.classes[0].forecast_recall > 0.9
    assert ("Embedding", 80, 80) in stages and first.features == 8
    assert screen(TEXTS[::-1], LABELS[::-1], embed=True) == first and len(encoded) == 80
    table = pd.DataFrame({"text": [*TEXTS, "one more is good"], "x": np.arange(81) % 5})
    assert screen(table, [*LABELS, 1], embed=True).features == 9 and len(encoded) == 81
    screen(TEXTS, LABELS, embed="another")
    assert len(encoded) == 161


def test_embedded_photos_are_no_raw_pixels(encoded, photos):
    result = screen(photos, embed=True)
    assert (result.raw_pixels, result.embedded_by) == (False, embedding.IMAGE_MODEL)
    assert len(encoded) == 80 and result.classes[0].forecast_recall > 0.9


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "prebias.screening.encoders", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"needs torch.*\[embed\]"):
        screen(TEXTS, LABELS, embed=True)


def test_the_model_may_be_left_out_of_the_option():
    assert _with_optional_value(["f", "--embed"], "--embed") == ["f", "--embed="]
    assert _with_optional_value(["--embed", "--json"], "--embed") == ["--embed=", "--json"]
    assert _with_optional_value(["--embed", "a/b"], "--embed") == ["--embed", "a/b"]


def test_real_models_from_local_folders(tmp_path, photos):
    transformers = pytest.importorskip("transformers")
    transformers.set_seed(0)
    small = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad"]
    (text := tmp_path / "text").mkdir()
    (text / "vocab.txt").write_text("\n".join(words))
    transformers.BertModel(transformers.BertConfig(vocab_size=7, **small)).save_pretrained(text)
    assert screen(TEXTS, LABELS, embed=text).classes[0].forecast_recall > 0.9

    config = transformers.ViTConfig(image_size=32, **small)
    transformers.ViTModel(config).save_pretrained(image := tmp_path / "image")
    transformers.ViTImageProcessor(size={"height": 32, "width": 32}).save_pretrained(image)
    assert screen(photos, embed=image).classes[0].forecast_recall > 0.9
    with pytest.raises(InputError, match="not a model of images"):
        screen(photos, embed=text)

    command = [sys.executable, "-m", "prebias", "screen", photos, "--embed", image]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == ""
