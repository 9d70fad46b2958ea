"""The study's correlations and intervals, against SciPy and against a known truth."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROOT

from prebias.files import read_csv
from prebias.research.checks.intervals import coverage_rows
from prebias.research.pages.results import Results
from prebias.research.study.experiment import SCORES, SEPARABILITY, Experiment, joined
from prebias.research.study.scores import Scores
from prebias.research.study.summaries import correlation_rows, split_rows


def made_up(splits=("50/50", "40/60", "30/70", "20/80"), classes=10, repeats=4, side=0.0):
    """Models whose accuracy is noise, and `side` more when the second class is the minority."""
    rng = np.random.default_rng(0)
    pairs = pd.DataFrame(combinations(range(classes), 2), columns=["class_a", "class_b"])
    pairs[list(SEPARABILITY)] = rng.random((len(pairs), 4))
    models = pairs[["class_a", "class_b"]].merge(pd.DataFrame({"split": splits}), how="cross")
    models = models.merge(pd.DataFrame({"repeat": range(repeats)}), how="cross")
    second = models["repeat"] % 2 == 1
    models["minority"] = models["class_b"].where(second, models["class_a"])
    models[list(SCORES)] = rng.normal(0.8, 0.01, (len(models), 3))
    models["accuracy"] += side * (second & (models["split"] != "50/50"))
    return joined(models.assign(train_rows=100, epochs=1), pairs)


def rows_of(table):
    return {(row["measure"], row["split"]): row for row in correlation_rows(table, "fixed")}


def test_correlations_equal_scipy():
    table = made_up()
    rows = rows_of(table.sample(frac=1, random_state=0))
    for measure, split, models, unit in (
        ("alpha", "all", table, "split"),
        ("forecast", "all", table, "pair"),
        ("silhouette", "30/70", table[table["split"] == "30/70"], "pair"),
    ):
        means = models.groupby(unit)[[measure, "accuracy"]].mean().to_numpy().T
        single = stats.pearsonr(models[measure], models["accuracy"])[0]
        expected = (stats.pearsonr(*means)[0], stats.spearmanr(*means)[0], single)
        found = [rows[measure, split][key] for key in ("pearson", "spearman", "single_models")]
        assert found == pytest.approx(expected, abs=1e-6)


def test_one_pair_s_change_is_the_paired_t_interval():
    table = made_up(classes=2, repeats=12).assign(minority=0)
    even, uneven = (table[table["split"] == s]["accuracy"].to_numpy() for s in ("50/50", "20/80"))
    expected = stats.ttest_rel(uneven, even).confidence_interval()
    change = Experiment.of(table).change("accuracy", 0.5, 0.2)
    assert change[1:3] == pytest.approx(expected, abs=0.04 * (expected.high - expected.low))
    assert math.isnan(change.other_low)


def test_the_choice_of_minority_is_not_taken_for_noise():
    plain, sided = (Experiment.of(made_up(side=s)).change("accuracy", 0.5, 0.2) for s in (0, 0.1))
    assert sided.high - sided.low == pytest.approx(plain.high - plain.low)


def test_other_classes_count_the_noise_once():
    """Where classes are all alike, the two questions are one. Twice the noise would give 1.5."""
    scores, ratios = Experiment.of(made_up(classes=20)), []
    rng = np.random.default_rng(0)
    for _ in range(40):
        values = rng.normal(0.8, 0.01, scores.accuracy.values.shape)
        accuracy = Scores(values, scores.accuracy.classes, scores.accuracy.sides)
        change = Experiment({"a": accuracy}, scores.shares, {}).change("a", 0.5, 0.2)
        ratios.append((change.other_high - change.other_low) / (change.high - change.low))
    assert 0.95 < np.median(ratios) < 1.15


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("classes", [2, 3, 4, 30])
@pytest.mark.parametrize("repeats", [1, 2, 5])
def test_any_size_of_study_gives_ordered_intervals_or_none(classes, repeats):
    table = made_up(classes=classes, repeats=repeats)
    for row in rows_of(table).values():
        assert math.isnan(row["low"]) == (repeats == 1 or math.isnan(row["pearson"]))
        for low, high in (("low", "high"), ("other_low", "other_high")):
            assert math.isnan(row[low]) or -1 <= row[low] <= row["pearson"] <= row[high] <= 1
    for row in split_rows(table, "fixed"):
        assert math.isnan(row["accuracy_other_low"]) == (classes < 4)


@pytest.mark.filterwarnings("error")
def test_what_is_undefined_has_its_reason():
    assert rows_of(made_up(["50/50"]))["alpha", "all"]["note"].endswith("fewer than three splits")
    perfect = made_up().assign(accuracy=1.0)
    assert all(row["note"].endswith("does not vary") for row in rows_of(perfect).values())
    assert [row["accuracy_high"] for row in split_rows(perfect, "fixed")] == [0] * 4


def test_a_small_simulation_covers():
    table = pd.DataFrame(coverage_rows(40, seed=1))[["these_pairs", "other_classes"]]
    assert table.mean().between(0.92, 0.98).all()
    assert table.min().min() >= 0.8


def test_the_committed_simulation_covers():
    table = read_csv(ROOT / "results/checks/intervals/coverage.csv")
    shares = table[["these_pairs", "other_classes"]].stack().dropna()
    assert len(shares) > 30
    assert shares.round(2).between(0.92, 0.98).all()


@pytest.mark.parametrize("dataset", ["mnist", "fashion-mnist"])
def test_intervals_cover_under_the_real_models_noise(dataset):
    """The committed means are taken as true, and the differences between repeats reshuffled."""
    real = Results(ROOT / "results").studies[dataset].experiment
    values, rng = real.accuracy.values, np.random.default_rng(0)
    means = np.tile((values[..., :2] + values[..., 2:]) / 2, 2)
    noise = (values[..., :2] - values[..., 2:]) / 2**0.5

    def estimates(values):
        accuracy = Scores(values, real.accuracy.classes, real.accuracy.sides)
        run = Experiment({"accuracy": accuracy}, real.shares, real.measures)
        rs = [run.correlation(name).estimate() for name in ("alpha", "centroid_distance")]
        return np.array([run.change("accuracy", 0.25, 0.5), *rs])

    truth, held = estimates(means)[:, 0], []
    for _ in range(200):
        mixed = np.einsum("psk,pkr->psr", noise, rng.normal(size=(45, 2, 4))) / 2**0.5
        _, low, high, *_ = estimates(means + mixed).T
        held.append((low <= truth) & (truth <= high))
    assert (np.mean(held, axis=0) >= 0.9).all()
    assert np.mean(held) <= 0.985
