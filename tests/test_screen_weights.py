"""The screen's weights, judged by the models that are trained with them."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from people import cell, people
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight
from support import ROOT

from prebias import InputError, screen

COMPAS = Path(os.environ.get("PREBIAS_MIRROR", "no mirror"), "compas/compas-scores.csv")


def trained(table, fresh, weights, columns=("x", "z", "g")):
    """Fresh rows, with whether a model that was trained with the weights gives each a yes."""
    old, new = (each.assign(g=each["g"] == "b")[list(columns)] for each in (table, fresh))
    model = LogisticRegression().fit(old, table["y"], sample_weight=weights)
    return fresh.assign(chosen=model.predict(new) == "yes")


def rates(answered, label=None):
    rows = answered if label is None else answered[answered["y"] == label]
    return rows.groupby("g")["chosen"].mean()


def test_weights_equalise_recall_as_forecast():
    table, fresh = people(8000), people(100_000, seed=1)
    result = screen(table, "y", group="g", favourable="yes", weights=True)
    before, after = (trained(table, fresh, each) for each in (None, result.weights))
    assert np.ptp(rates(before, "yes")) > 0.25 and np.ptp(rates(after, "yes")) < 0.05
    for group in "ab":
        forecast = cell(result, group, "no").recall_weighted
        assert 1 - rates(after, "no")[group] == pytest.approx(forecast, abs=0.04)
    accuracy = (after["chosen"] == (after["y"] == "yes")).mean()
    assert result.weighting.accuracy_weighted == pytest.approx(accuracy, abs=0.02)
    assert result.weights.mean() == pytest.approx(1)


def test_equal_selection_rates_are_the_other_aim():
    table, fresh = people(8000), people(100_000, seed=1)
    result = screen(table, "y", group="g", favourable="yes", weights=True, equalise="selection")
    after = rates(trained(table, fresh, result.weights))
    assert np.ptp(after) < 0.04
    assert cell(result, "b").selection_rate_weighted == pytest.approx(after["b"], abs=0.04)
    assert len(result.plot().axes) == 3


@pytest.mark.parametrize("likeness", [0, 1.5, 4])
def test_a_model_that_cannot_see_the_group_is_forecast_as_such(likeness):
    """Group b's `x` is lower, and only `z` can reveal who is in it."""

    def shifted(table):
        is_b = table["g"] == "b"
        return table.assign(x=table["x"] - 0.4 * is_b, z=table["z"] + likeness * is_b)

    table, fresh = shifted(people(8000, lower=0.2)), shifted(people(100_000, lower=0.2, seed=1))
    result = screen(table, "y", group="g", ignore="g", favourable="yes", weights=True)
    after = trained(table, fresh, result.weights, ("x", "z"))
    gap = rates(after, "yes")["b"] - after["chosen"][after["y"] == "yes"].mean()
    assert cell(result, "b").gap_weighted == pytest.approx(gap, abs=0.04)
    assert (abs(gap) < 0.04) == (likeness > 0)
    assert result.weighting.accuracy_weighted > result.weighting.accuracy - 0.04


def test_a_small_group_s_weights_stay_near_one():
    reach = []
    for share in (0.003, 0.3):
        result = screen(people(share=share), "y", group="g", favourable="yes", weights=True)
        reach.append(np.abs(np.log(result.weights)).max())
    assert reach[0] < 0.2 and reach[1] > 0.4


def test_without_groups_the_classes_are_balanced():
    table = people(lower=0.45, share=0.8)
    result = screen(table, "y", weights=True)
    assert result.weights == pytest.approx(compute_sample_weight("balanced", table["y"]))
    assert result.classes[0].recall_weighted > result.classes[0].forecast_recall


def test_the_file_has_a_line_for_every_row_in_input_order(command, tmp_path):
    table = people(1500)
    table.loc[[3, 700], "y"] = None
    table.loc[900] = None
    table.to_csv(path := tmp_path / "t.csv", index=False)
    content, file = path.read_bytes(), tmp_path / "w.csv"
    arguments = ["screen", path, "--label", "y", "--group", "g", "--favourable", "yes"]
    for _ in range(2):
        code, out, _ = command(*arguments, "--weights", file)
    weights = pd.read_csv(file)
    assert code == 0 and "false positives" in out and path.read_bytes() == content
    assert list(weights) == ["row", "weight"] and list(weights["row"]) == list(range(1500))
    assert (weights["weight"].groupby([table["g"], table["y"]]).nunique() == 1).all()
    assert list(weights["weight"][[3, 700, 900]]) == [1, 1, 1]
    shuffled = table.sample(frac=1, random_state=0)
    again = screen(shuffled, "y", group="g", favourable="yes", weights=True).weights
    assert again == pytest.approx(weights["weight"][shuffled.index].to_numpy(), rel=1e-6)


def test_an_image_s_weight_comes_with_its_file(tmp_path):
    rng = np.random.default_rng(0)
    for name, count in (("cat", 12), ("dog", 4)):
        (tmp_path / "pets" / name).mkdir(parents=True)
        for index in range(count):
            pixels = rng.integers(256, size=(8, 8), dtype=np.uint8)
            Image.fromarray(pixels).save(tmp_path / "pets" / name / f"{index}.png")
    screen(tmp_path / "pets", weights=tmp_path / "w.csv")
    weights = pd.read_csv(tmp_path / "w.csv")
    assert list(weights["weight"][weights["file"].str.contains("/dog/")]) == [2] * 4


def test_no_data_is_overwritten(tmp_path):
    people(200).to_csv(path := tmp_path / "t.csv", index=False)
    (other := tmp_path / "other.csv").write_text("a,b\n1,2\n")
    (link := tmp_path / "link.csv").symlink_to(path)
    for target, message in ((path, "the input"), (link, "the input"), (other, "other data")):
        with pytest.raises(InputError, match=message):
            screen(path, "y", weights=target)
    assert other.read_text() == "a,b\n1,2\n" and len(pd.read_csv(path)) == 200


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "g", "weights": True}, "Name it with `favourable`"),
        ({"weights": "w.txt"}, "must end in .csv"),
        ({"weights": np.ones(200)}, "takes True, or a file"),
        ({"equalise": "recall"}, "needs `weights`"),
        ({"equalise": "odds", "weights": True}, "recall or selection"),
        ({"equalise": "selection", "weights": True}, "need `group`"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        screen(people(200), "y", **options)


@pytest.mark.skipif(not COMPAS.exists(), reason="needs PREBIAS_MIRROR")
def test_the_walk_through_runs_and_closes_the_gap(command, tmp_path, monkeypatch):
    page = (ROOT / "docs/weights-compas.md").read_text()
    split, train = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / COMPAS.name).symlink_to(COMPAS.resolve())
    monkeypatch.chdir(tmp_path)
    exec(split, {})
    code, out, _ = command(*re.search(r"prebias (screen .*)", page)[1].split())
    assert code == 0 and out.startswith("Flagged: race = African-American.")
    exec(train, names := {})
    recalls = names["recalls"][0]
    assert abs(recalls["African-American"] - recalls["Caucasian"]) < 0.04
