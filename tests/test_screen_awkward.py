"""The screen on repeated people, leaks, awkward columns and text. Truth is on fresh rows."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import recall_score, silhouette_score

from prebias import InputError, screen
from prebias.report.terminal import as_text
from prebias.research.checks.accuracy import table_accuracy
from prebias.research.checks.stock_models import stock_recalls
from prebias.research.checks.table_forecasts import forecast_rows
from prebias.research.data.own import as_dataset

ROWS = 3000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def frame(x, y, **columns):
    return pd.DataFrame(x).add_prefix("x").assign(**columns, y=y)


def recalls(result, field="forecast_recall"):
    return [getattr(each, field) for each in sorted(result.classes, key=lambda each: each.name)]


def printed(result):
    return as_text(result._summary())


def patients(rng, jitter=0.15):
    """Ten rows each, and labels that nothing predicts."""
    patient = np.arange(ROWS) // 10
    x = rng.normal(size=(ROWS // 10, 12))[patient] + jitter * rng.normal(size=(ROWS, 12))
    return frame(x, rng.integers(2, size=ROWS // 10)[patient], patient_id=patient)


def copied(rng, jitter=0.0):
    y = rng.integers(2, size=ROWS // 3)
    x = np.repeat(rng.normal(size=(len(y), 10)) + 0.4 * y[:, None], 3, axis=0)
    return frame(x + jitter * rng.normal(size=x.shape), np.repeat(y, 3))


def jittered(rng):
    return copied(rng, 0.05)


def idle(rng):
    y = (rng.random(ROWS) < 0.3).astype(int)
    x = rng.normal(3 + 0.5 * y[:, None], 1, (ROWS, 4))
    return frame(x * ((y == 1) | (rng.random(ROWS) < 0.3))[:, None], y)


def one_column_in_many(rng):
    y = rng.integers(2, size=ROWS)
    noise = np.repeat(rng.normal(size=(ROWS, 110)), 3, axis=1) + rng.normal(size=(ROWS, 330)) / 2
    return frame(noise, y, marker=rng.normal(3.5 * y))


def many_codes(rng):
    code = rng.integers(200, size=ROWS)
    y = (code * 7 % 11 > 4) ^ (rng.random(ROWS) < 0.05)
    return frame(rng.normal(size=(ROWS, 2)), y, product=pd.Categorical(code, range(200)))


def interaction(rng):
    x = rng.normal(size=(ROWS, 12))
    return frame(x, x[:, 0] * x[:, 1] > 0)


@pytest.mark.parametrize(
    "make", [patients, copied, jittered, idle, one_column_in_many, many_codes, interaction]
)
def test_the_forecast_is_what_boosted_trees_get_on_fresh_rows(rng, make):
    table, fresh = make(rng), pd.concat([make(rng) for _ in range(3)])
    features = [name for name in table if name not in ("y", "patient_id")]
    model = HistGradientBoostingClassifier(max_iter=60).fit(table[features], table.y)
    truth = recall_score(fresh.y, model.predict(fresh[features]), average=None)
    result = screen(table, "y")
    assert (result.rows, result.suspects) == (ROWS, [])
    assert np.mean(recalls(result)) == pytest.approx(truth.mean(), abs=0.06)
    assert recalls(result) == pytest.approx(truth, abs=0.1)
    for each in result.classes:
        assert list(each.by_model) == ["network", "trees", "linear"]
        assert each.low <= min(each.by_model.values()) <= max(each.by_model.values()) <= each.high


def test_choosing_among_thousands_of_noisy_columns_flatters_nothing(rng):
    labels, colour = np.arange(200) % 2, rng.choice(["red", "green", "blue"], 200)
    table = frame(rng.normal(size=(200, 3000)), labels, colour=colour)
    assert np.mean([each.by_model["trees"] for each in screen(table, "y").classes]) < 0.58
    table["colour"] = np.where(rng.random(200) < 0.9, np.where(labels, "red", "blue"), colour)
    assert min(recalls(screen(table, "y"))) > 0.85


def test_a_unit_is_found_named_or_turned_off(rng):
    table = patients(rng, jitter=0.6)
    found = screen(table, "y")
    assert found.unit == "patient_id" and max(recalls(found)) < 0.62
    named = screen(table.rename(columns={"patient_id": "bed"}), "y", unit="bed")
    assert named.classes == found.classes
    assert min(recalls(screen(table, "y", unit="none", ignore="patient_id"))) > 0.65
    assert min(recalls(screen(table, "y", keep="patient_id"))) > 0.95


def test_an_oversampled_class_is_not_flattered(rng):
    few = np.repeat(rng.normal(size=(10, 6)), 100, axis=0)
    result = screen(np.vstack([rng.normal(size=(1000, 6)), few]), np.repeat([0, 1], 1000))
    assert result.rows == 2000 and recalls(result)[1] < 0.4


def test_a_study_keeps_copies_on_one_side_of_its_split(rng, tmp_path):
    copied(rng).to_csv(path := tmp_path / "t.csv", index=False)
    data = as_dataset({"file": path, "label": "y", "seed": 0}, 0.2)
    assert len(data.train) + len(data.test) == ROWS and len(data.test) == pytest.approx(600, abs=6)
    assert not set(map(bytes, data.train)) & set(map(bytes, data.test))


@pytest.mark.parametrize(
    ("leak", "reason"),
    [
        (lambda y, rng: np.array([2, 4, 8])[y], "its value"),
        (lambda y, rng: y + rng.random(len(y)), "a threshold"),
        (lambda y, rng: np.where(y == 1, rng.normal(size=len(y)), np.nan), "whether it is empty"),
        (lambda y, rng: np.argsort(np.argsort(y + rng.normal(0, 0.3, len(y)))), "it counts up"),
    ],
)
def test_a_suspect_is_shown_both_ways_until_it_is_settled(rng, leak, reason):
    y = rng.integers(3, size=600)
    table = frame(rng.normal(size=(600, 3)), y, odd=leak(y, rng))
    result = screen(table, "y")
    assert [(each.column, reason in each.reason) for each in result.suspects] == [("odd", True)]
    assert max(recalls(result)) < 0.5 < 0.75 < recalls(result, "recall_with_suspects")[1]
    assert result.lowest_recall < 0.5 and "keep='odd'" in printed(result)
    assert screen(table.sample(frac=1, random_state=0), "y") == result
    kept, ignored = screen(table, "y", keep="odd"), screen(table, "y", ignore="odd")
    assert not kept.suspects and not ignored.suspects and recalls(ignored) == recalls(result)
    assert recalls(kept) == pytest.approx(recalls(result, "recall_with_suspects"), abs=0.08)
    array = screen(table.drop(columns="y").to_numpy(), y, keep="column 4")
    assert recalls(array) == pytest.approx(recalls(kept), abs=0.01)


def test_a_column_that_gives_away_one_class_of_three_is_named_and_used(rng):
    y = rng.integers(3, size=600)
    result = screen(
        frame(rng.normal(size=(600, 3)), y, health=np.where(y == 2, "bad", "fair")), "y"
    )
    assert "'health' alone tells the class '2'" in result.notes[0]
    assert not result.suspects and recalls(result)[2] > 0.99


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": "x0", "ignore": "x0"}, "both kept and ignored"),
        ({"keep": "x00"}, "Did you mean 'x0'"),
        ({"unit": "y"}, "cannot also be"),
        ({"embed": True}, "needs images or a column of free text"),
    ],
)
def test_bad_options(rng, options, message):
    with pytest.raises(InputError, match=message):
        screen(interaction(rng), "y", **options)


def test_advice_is_said_once_and_fits_the_class(rng):
    y = np.repeat(["big", "mid", "rare", "scarce"], [8000, 900, 30, 30])
    result = screen(rng.normal(size=(len(y), 3)) + (y != "big")[:, None], y)
    causes = {each.name: each.cause for each in result.classes}
    assert (causes["mid"], causes["rare"]) == ("outnumbered", "too few rows")
    assert printed(result).count("Collect more rows") == 1 and "merge" not in printed(result)


def test_pixels_are_headed_as_such(rng):
    text = printed(screen(rng.random((200, 6, 6, 3)), np.arange(200) % 2))
    assert text.startswith("Forecast for raw pixels only.") and "embed=True" in text


def test_many_classes_list_only_the_confused_pairs(rng):
    labels = np.arange(2500) % 250
    x = rng.normal(size=(2500, 16)) + 3 * rng.normal(size=(125, 16))[labels // 2]
    result, every = screen(x, labels), screen(x, labels, all_pairs=True)
    assert len(every.pairs) == 250 * 249 / 2 and 125 <= len(result.pairs) <= 500
    assert all(int(each.class_a) // 2 == int(each.class_b) // 2 for each in result.pairs[:100])
    pair = result.pairs[0]
    rows = np.isin(labels, [int(pair.class_a), int(pair.class_b)])
    expected = silhouette_score(((x - x.mean(axis=0)) / x.std(axis=0))[rows], labels[rows])
    assert [pair.silhouette, every.pairs[0].silhouette] == pytest.approx([expected] * 2, abs=1e-4)


def messages(rng, rows=1500, space=" "):
    """Each of five topics favours its own twenty of 2,000 words."""
    y = rng.integers(5, size=rows)
    own = rng.random((rows, 8)) < 0.3
    words = np.where(own, 20 * y[:, None] + rng.integers(20, size=own.shape), 0)
    words += ~own * rng.integers(2000, size=own.shape)
    spell = "w{}".format if space else lambda word: chr(0x4E00 + word)
    return pd.DataFrame({"text": [space.join(map(spell, each)) for each in words], "y": y})


@pytest.mark.parametrize("space", [" ", ""])
def test_a_text_column_needs_no_download(rng, space):
    table = messages(rng, space=space)
    result = screen(table, "y")
    assert min(recalls(result)) > 0.85 and "its words" in result.notes[0]
    assert screen(table.text.tolist(), table.y.tolist()) == result
    assert screen(table.sample(frac=1, random_state=0), "y") == result
    assert max(recalls(screen(table.assign(y=rng.permutation(table.y)), "y"))) < 0.35


def test_text_counts_beside_other_columns(rng):
    table = messages(rng).assign(late=rng.integers(2, size=1500), size=rng.normal(size=1500))
    table["y"] = (table.y < 2).astype(str) + (table["size"] > 0).astype(str)
    assert min(recalls(screen(table, "y"))) > 0.8


def test_sparse_input_stays_sparse(rng):
    table = messages(rng)
    words = TfidfVectorizer().fit_transform(table.text)
    expected = recalls(screen(words, table.y))
    assert min(expected) > 0.85
    assert recalls(screen(words.toarray(), table.y)) == expected
    huge = sparse.hstack([words, sparse.csr_array((1500, 3_000_000))])  # 36 GB if dense.
    assert recalls(screen(huge, table.y)) == pytest.approx(expected, abs=0.04)


def test_a_small_run_of_the_check_against_stock_models(monkeypatch):
    monkeypatch.setattr("prebias.research.checks.stock_models._STEPS", 1000)
    rows = []
    for load in (load_wine, load_breast_cancer):
        table = load(as_frame=True).frame.rename(columns={"target": "label"}).astype({"label": str})
        rows += forecast_rows(table, pd.DataFrame(stock_recalls(table)))
    found = table_accuracy(pd.DataFrame(rows))
    assert len(rows) == 4 and found["mean_error"] < 0.025
    assert found["inside"] >= 0.9 and found["mean_width"] < 0.15
