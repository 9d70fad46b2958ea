"""The screen by group: forecasts, flags, causes and proxies."""

import numpy as np
import pandas as pd
import pytest
from people import cell, people
from scipy.special import expit
from scipy.stats import norm
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from prebias import InputError, screen
from prebias.measures.auc import auc


def test_recalls_and_selection_rates_are_those_of_a_trained_model():
    table, fresh = people(6000), people(100_000, seed=1)
    result = screen(table, "y", group="g", favourable="yes")
    numbers = [each.drop(columns="y").assign(g=each["g"] == "b") for each in (table, fresh)]
    model = HistGradientBoostingClassifier(max_iter=40, random_state=0).fit(numbers[0], table["y"])
    fresh["given"] = model.predict(numbers[1])
    overall = {each.name: each.forecast_recall for each in result.classes}
    assert len(result.groups) == 4
    for each in result.groups:
        group = fresh[fresh["g"] == each.group]
        recall = (group["given"][group["y"] == each.label] == each.label).mean()
        assert each.forecast_recall == pytest.approx(recall, abs=0.04)
        assert each.low <= recall <= each.high
        assert each.selection_rate == pytest.approx((group["given"] == "yes").mean(), abs=0.03)
        assert each.gap == pytest.approx(each.forecast_recall - overall[each.label], abs=2e-4)
        assert each.rows == ((table["g"] == each.group) & (table["y"] == each.label)).sum()
    assert (result.groups[0].group, result.groups[0].label) == ("b", "yes")


def test_each_cause_is_named():
    rng = np.random.default_rng(0)
    rare = cell(screen(people(), "y", group="g"), "b")
    noisy = people(lower=0)
    noisy.loc[noisy["g"] == "b", "x"] = rng.normal(size=(noisy["g"] == "b").sum()) * 1.2
    few = people(8000, share=0.006, lower=0)
    small = few["g"] == "b"  # In this group, `z` plays the part of `x`, and `x` misleads.
    few.loc[small, ["x", "z"]] = np.c_[-few["x"][small], few["x"][small]]
    found = [rare, *(cell(screen(each, "y", group="g"), "b") for each in (noisy, few))]
    assert [each.cause for each in found] == ["base rate", "weaker features", "too few rows"]
    assert all(each.flagged and each.advice for each in found)


def test_a_wide_gap_in_base_rates_is_not_blamed_on_the_features():
    """The group says more of the class than `x` does, so everyone's ranking beats each group's."""
    rng = np.random.default_rng(0)
    is_b = rng.random(3000) < 0.6
    is_yes = rng.random(3000) < np.where(is_b, 0.15, 0.8)
    table = {"x": rng.normal(size=3000) + 0.5 * is_yes, "g": is_b, "y": is_yes}
    assert [each.cause for each in screen(table, "y", group="g").flagged] == ["base rate"] * 2


def test_an_intersection_is_flagged_where_neither_column_is():
    table = people(8000, share=0.5, lower=0)
    rng = np.random.default_rng(3)
    table["h"] = rng.choice(["left", "right"], len(table))
    hit = (table["g"] == "b") == (table["h"] == "left")
    table.loc[hit, "x"] += rng.normal(0, 1.5, hit.sum())
    flagged = {each.group for each in screen(table, "y", group=["g", "h"]).flagged}
    assert flagged == {"b & left", "a & right"}


@pytest.mark.parametrize("signal", [0.2, 2])
def test_random_groups_are_seldom_flagged(signal):
    """With weak features, the chance in a group's base rate moves all its rows together."""
    flagged = 0
    for seed in range(15):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=600)
        groups = rng.choice(list("abcd"), 600, p=[0.6, 0.25, 0.1, 0.05])
        table = {"x": x, "g": groups, "y": rng.random(600) < expit(signal * x)}
        flagged += bool(screen(table, "y", group="g").flagged)
    assert flagged <= 2


def test_the_rows_of_one_person_count_once():
    table = people(150, lower=0).assign(person_id=range(150))
    repeated = table.loc[table.index.repeat(20)]
    repeated = repeated.assign(x=repeated["x"] + np.random.default_rng(0).normal(0, 0.2, 3000))
    result = screen(repeated, "y", group="g")
    assert result.unit == "person_id" and not result.flagged
    assert cell(result, "b").high - cell(result, "b").low > 0.25


def test_a_small_group_of_a_large_table_is_measured_whole():
    table = people(60_000, share=0.002, lower=0)
    table.loc[table["g"] == "b", "x"] = 0.0
    table.loc[table["g"] == "b", "z"] = np.linspace(-0.1, 0.1, (table["g"] == "b").sum())
    table.loc[(table["g"] == "b") & (table["y"] == "yes"), "x"] = -1.5
    result = screen(table, "y", group="g", ignore="g")
    small = cell(result, "b")
    assert small.flagged and small.forecast_recall < 0.25 and small.high < 0.4
    best = norm.cdf(0.75)
    assert [each.forecast_recall for each in result.classes] == pytest.approx([best] * 2, abs=0.04)


def test_every_way_to_give_groups_gives_one_answer(tmp_path):
    table = people(1000)
    x, y, g = table[["x", "z"]].to_numpy(), table["y"].to_numpy(str), table["g"].to_numpy(str)
    np.savez(tmp_path / "t.npz", x=x, y=y, g=g)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    (tmp_path / "g.txt").write_text("\n".join(g))
    expected = screen(table, "y", group="g", ignore="g").groups
    for result in (
        screen(table.sample(frac=1, random_state=0), "y", group="g", ignore="g"),
        screen(table.drop(columns="g"), "y", group=table["g"]),
        screen(x, y, group={"g": g.tolist()}),
        screen(x, y, group=table[["g"]]),
        screen(tmp_path / "t.npz", group="g"),
        screen(tmp_path / "x.npy", group="g"),
    ):
        assert result.groups == expected and result.hidden_groups == ["g"]
    assert cell(screen(x, y, group=g.tolist()), "b").gap == cell(result, "b").gap
    inside = screen(np.c_[x, g == "b"], y, group="column 3")
    assert not inside.hidden_groups and cell(inside, "1").flagged


def test_text_is_forecast_and_named_as_a_proxy():
    rng = np.random.default_rng(0)
    g, y = rng.choice(["a", "b"], 1200, p=[0.7, 0.3]), rng.choice(["yes", "no"], 1200)
    clue = np.where(g == "a", np.where(y == "yes", "splendid", "dreadful"), "aye")
    filler = rng.integers(300, size=(1200, 3))
    texts = [f"{word} it was w{a} w{b} w{c}" for word, (a, b, c) in zip(clue, filler, strict=True)]
    result = screen(texts, y, group=g)
    assert cell(result, "a").forecast_recall > 0.95 and cell(result, "b").cause == "weaker features"
    assert (result.proxies[0].column, result.proxies[0].auc > 0.99) == ("text", True)
    beside = screen({"note": texts, "g": g, "y": y}, "y", group="g")
    assert cell(beside, "b").gap_without < -0.2


def test_numbers_are_binned_and_missing_groups_are_counted():
    table = people(1000).assign(age=np.random.default_rng(0).integers(18, 80, 1000))
    table.loc[:49, "g"] = None
    result = screen(table, "y", group=["g", "age"], bins={"age": [40]})
    rows = result.to_frame().groupby("name")["rows"].sum()
    assert rows["age ≤ 40"] + rows["age > 40"] == result.rows == 1000
    assert rows["g = a"] + rows["g = b"] == 950
    assert any(each.cells == 50 and "none of its groups" in each.fact for each in result.ledger)


def test_auc_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    for _ in range(20):
        scores, member, weights = rng.integers(6, size=50), rng.random(50) < 0.4, rng.random(50)
        expected = roc_auc_score(member, scores, sample_weight=weights)
        assert auc(scores, member, weights) == pytest.approx(expected)


def test_proxies_are_ranked_alone_and_together():
    table, rng = people(4000), np.random.default_rng(1)
    is_b = table["g"] == "b"
    table["height"] = rng.normal(size=4000) + 1.5 * is_b
    table["area"] = np.char.add("area ", (rng.integers(30, size=4000) + 10 * is_b).astype(str))
    result = screen(table, "y", group="g")
    found = {each.column: each.auc for each in result.proxies}
    assert list(found)[:2] == ["height", "area"] and "g" not in found
    assert found["height"] == pytest.approx(roc_auc_score(is_b, table["height"]), abs=0.02)
    assert found["z"] == pytest.approx(0.5, abs=0.04)
    assert result.proxies_together["g"] > found["height"] + 0.03


def test_two_columns_reveal_together_what_neither_does_alone():
    table, rng = people(3000, share=0.5, lower=0), np.random.default_rng(1)
    table["u"] = rng.random(3000) < 0.5
    table["v"] = table["u"] ^ (table["g"] == "b")
    result = screen(table, "y", group="g")
    assert result.proxies[0].auc < 0.56 and result.proxies_together["g"] > 0.9


def test_wide_noise_reveals_nothing():
    rng = np.random.default_rng(0)
    x, y, g = rng.normal(size=(500, 400)), rng.integers(2, size=500), rng.integers(2, size=500)
    assert screen(x, y, group=g).proxies_together["group"] < 0.58


def test_dropping_the_column_helps_only_without_a_proxy():
    table = people()
    alone = cell(screen(table, "y", group="g"), "b")
    copied = cell(screen(table.assign(title=table["g"] + "!"), "y", group="g"), "b")
    assert alone.gap < -0.15 and abs(alone.gap_without) < 0.06
    assert copied.gap_without == pytest.approx(copied.gap, abs=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "y"}, "cannot also be"),
        ({"group": "gg"}, "Did you mean"),
        ({"group": ["g", "g"]}, "twice"),
        ({"group": list("abcde")}, "limit is 4"),
        ({"group": ["a", "b"] * 6}, "lengths differ"),
        ({"group": ["a"] * 200}, "only 'a'"),
        ({"group": "g", "favourable": "yep"}, "No row has the favourable"),
        ({"favourable": "yes"}, "needs `group`"),
        ({"bins": {"x": 3}}, "is for the columns of"),
    ],
)
def test_bad_questions_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        screen(people(200), "y", **options)


def test_the_command_says_who_is_refused_and_names_stay_text(command, tmp_path):
    table = people().replace({"g": {"b": "<script>$x_1$"}})
    table.to_csv(path := tmp_path / "t.csv", index=False)
    arguments = ["screen", path, "--label", "y", "--group", "g", "--favourable", "yes"]
    code, out, _ = command(*arguments, "--report", tmp_path / "r.html", "--fail-on-bias")
    worst = command(*arguments, "--json")[1]["groups"][0]
    assert code == 1 and out.startswith("Flagged: g = <script>$x_1$.")
    assert f"{100 * (1 - worst['forecast_recall']):.1f}% will be refused" in out
    assert "may be unlawful" in out and "Labels can themselves be biased" in out
    assert "<script>" not in (tmp_path / "r.html").read_text()


def test_a_group_with_no_favourable_row_leads_the_answer():
    table = people(600)
    table.loc[table["g"] == "b", "y"] = "no"
    assert "No row of g = b has y = yes" in repr(screen(table, "y", group="g", favourable="yes"))


def test_frames_and_the_figure():
    result = screen(people(), "y", group="g", favourable="yes", weights=True)
    assert len(result.to_frame()) == 4 and len(result.to_frame("classes")) == 2
    assert isinstance(result.to_frame("proxies"), pd.DataFrame)
    lines = {each.get_label(): each.get_xdata() for each in result.plot().axes[0].lines}
    assert lines["With the weights"][0] == pytest.approx(100 * result.groups[0].gap_weighted)
