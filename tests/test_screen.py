import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_digits

from prebias import InputError, screen


@pytest.fixture
def table():
    """`near` overlaps `big`, `rare` is short of rows, and `far` is safe."""
    rng = np.random.default_rng(0)
    classes = {"big": (900, 0, 0), "near": (900, 1.5, 0), "rare": (25, 0, 3), "far": (300, -9, -9)}
    parts = [
        pd.DataFrame(rng.normal((x, y, 0), size=(rows, 3)).round(4), columns=list("xyz")).assign(
            label=name
        )
        for name, (rows, x, y) in classes.items()
    ]
    return pd.concat(parts, ignore_index=True)


def recalls(result):
    return {each.name: each.forecast_recall for each in result.classes}


def test_causes_rivals_and_order(table):
    result = screen(table, "label")
    found = {each.name: each for each in result.classes}
    assert [each.forecast_recall for each in result.classes] == sorted(recalls(result).values())
    assert (found["rare"].cause, found["near"].cause, found["far"].at_risk) == (
        "too few rows",
        "overlap",
        False,
    )
    assert next(iter(found["near"].confused_with)) == "big"
    assert all(each.low <= each.forecast_recall <= each.high for each in result.classes)
    assert (result.pairs[0].class_a, result.pairs[0].class_b, len(result.pairs)) == (
        "big",
        "near",
        6,
    )


def test_every_way_in_gives_one_answer(table, tmp_path):
    features, labels = table[list("xyz")], table["label"]
    table.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    np.savez_compressed(tmp_path / "t.npz", X=features.to_numpy(), y=labels.to_numpy(str))
    expected = recalls(screen(features, labels))
    assert recalls(screen(features.to_numpy(), labels.tolist())) == expected
    assert recalls(screen(tmp_path / "t.csv", "label")) == expected
    assert recalls(screen(tmp_path / "t.npz")) == expected
    assert recalls(screen(table.sample(frac=1, random_state=0), "label")) == expected
    assert recalls(screen(features * [1e6, 1e-6, 1] + [0, 0, 1e4], labels)) == pytest.approx(
        expected, abs=0.002
    )


def test_float32_near_ten_thousand(table):
    features = table[list("xyz")].round().to_numpy(np.float32)
    assert screen(features + 10_000, table["label"]) == screen(features, table["label"])


@pytest.mark.parametrize(
    ("spoil", "note"),
    [
        (lambda t: t.assign(row=range(len(t))), "'row' looks like an ID"),
        (lambda t: t.assign(name=[f"p{i}" for i in range(len(t))]), "'name' looks like an ID"),
        (lambda t: t.assign(code=t["label"].factorize()[0]), "column='code', reason='its value"),
        (lambda t: t.assign(word=t["label"].str.upper()), "column='word', reason='its value"),
    ],
)
def test_leaks_are_named_and_inflate_nothing(table, spoil, note):
    result = screen(spoil(table), "label")
    assert note in str([*result.notes, *result.suspects])
    assert recalls(result) == recalls(screen(table, "label"))


def test_repeats_of_coarse_features_are_the_data():
    rng = np.random.default_rng(0)
    colour = rng.choice(["red", "blue"], 3000)
    labels = (colour == "red") ^ (rng.random(3000) < 0.1)
    result = screen(pd.DataFrame({"colour": colour, "size": rng.integers(3, size=3000)}), labels)
    assert result.rows == 3000
    assert list(recalls(result).values()) == pytest.approx([0.9, 0.9], abs=0.03)


def test_missing_cells_and_dates(table):
    table["x"] = table["x"].mask(table.index % 10 == 0)
    days = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(table.index % 97, "D"))
    expected = recalls(screen(table.assign(day=days), "label"))
    written = table.astype(str).fillna("?").assign(day=days.dt.strftime("%d/%m/%Y"), empty="")
    assert recalls(screen(written, "label")) == pytest.approx(expected, abs=0.002)
    assert expected["far"] > 0.98


def test_a_stray_value_does_not_flatten_its_column(table):
    expected = recalls(screen(table, "label"))
    table.loc[0, "x"] = 999_999
    assert recalls(screen(table, "label"))["near"] == pytest.approx(expected["near"], abs=0.03)


def test_a_small_class_is_never_sampled_away():
    rng = np.random.default_rng(0)
    labels = np.repeat(["many", "few"], [123_456, 12])
    features = rng.normal(size=(len(labels), 4))
    features[-12:] += 1
    worst = screen(features, labels).classes[0]
    assert (worst.name, worst.rows, worst.cause) == ("few", 12, "too few rows")
    assert worst.forecast_recall < 0.1
    features[-12:] += 9
    assert recalls(screen(features, labels))["few"] == 1


def test_one_class_is_undefined():
    result = screen([[1.0], [2.0]], ["a", "a"])
    assert (recalls(result), result.pairs) == ({"a": None}, [])
    assert "undefined: there is only one class" in result.notes[0]


@pytest.mark.parametrize("features", [[[0], [1], [10]], [[1], [1], [1]]])
def test_tiny_and_constant_data(features):
    result = screen(features, list("AAB"))
    assert recalls(result)["B"] == 0
    assert np.isfinite([result.pairs[0].silhouette, result.pairs[0].simplified_silhouette]).all()


@pytest.fixture
def folder(tmp_path):
    images, labels = load_digits(n_class=3, return_X_y=True)
    images = (images * 15).astype(np.uint8).reshape(-1, 8, 8)
    for index, (image, label) in enumerate(zip(images, labels, strict=True)):
        (tmp_path / str(label)).mkdir(exist_ok=True)
        Image.fromarray(image).save(tmp_path / str(label) / f"{index}.PNG")
    (tmp_path / "0" / ".DS_Store").write_text("x")
    return tmp_path, images, labels


def test_a_folder_of_images_equals_its_array(folder):
    path, images, labels = folder
    assert screen(path).classes == screen(images, labels).classes
    Image.new("RGBA", (300, 200), "red").save(path / "1" / "large.png")
    assert screen(path).features == 32 * 32 * 3


def test_an_unreadable_image_is_named(folder):
    (folder[0] / "2" / "broken.jpg").write_text("not an image")
    with pytest.raises(InputError, match=r"broken\.jpg is unreadable"):
        screen(folder[0])


@pytest.mark.parametrize(
    ("features", "labels", "message"),
    [
        (np.zeros((100, 2)), np.linspace(0, 1, 100), "continuous"),
        (np.zeros((100, 2)), [f"n{i}" for i in range(100)], "looks like an ID"),
        (np.zeros((300, 2)), np.random.default_rng(0).normal(0, 30, 300).round(), "continuous"),
        ({"note": [f"text {i}" for i in range(30)]}, [0, 1] * 15, "No feature is left"),
        (np.full((4, 2), np.nan), [0, 1] * 2, "Every feature is missing"),
        (np.zeros((5, 2)), [0, 1], "5 rows of features, but 2 labels"),
        ([[1, 2], [3]], [0, 1], "differ in length"),
        (np.zeros((0, 2)), [], "no rows"),
        (np.zeros((2, 2)), None, "labels, one for each row"),
        ({"x": [*map(str, range(30)), "about 3"]}, [0, 1] * 15 + [0], "but also 'about 3'"),
    ],
)
def test_bad_input(features, labels, message):
    with pytest.raises(InputError, match=message):
        screen(features, labels)


def test_npz_is_never_unpickled(tmp_path):
    np.savez(tmp_path / "t.npz", x=np.zeros((2, 2)), y=np.array([{}, {}]))
    with pytest.raises(InputError, match="pickled"):
        screen(tmp_path / "t.npz")
