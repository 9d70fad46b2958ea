"""The measures of sets of classes, and their ranking, against SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist
from test_study import DESIGN, DIGITS

from prebias.research.study.design import trials
from prebias.research.study.ranking import ranking_rows
from prebias.research.study.sets import measure_sets


def made_up_models(sets):
    rng = np.random.default_rng(0)
    score = rng.normal(0.9, 0.03, sets)

    def noisy(spread):
        return score + rng.normal(0, spread, sets)

    measures = {"forecast": noisy(0.005), "rarity": -noisy(0.02), "entropy": noisy(0.06)}
    measures |= {"centroid_distance": noisy(9), "alpha": noisy(0.002), "norm": 0.5}
    scores = {"accuracy": score, "recall_worst": score - 0.1, "forecast_worst": score - 0.13}
    return pd.DataFrame({"classes": 5, "set": range(sets), **measures, **scores})


def ranked(models, score="accuracy"):
    table = pd.DataFrame(ranking_rows(models))
    return table[table["score"] == score].set_index("measure")


def test_a_set_s_measures():
    drawn = list(trials(DIGITS, "random 4", DESIGN | {"sets": 3, "repeats": 1}))
    plain, weighted = (list(measure_sets(DIGITS, drawn, class_weights=w)) for w in (False, True))
    for trial, row, weighted_row in zip(drawn, plain, weighted, strict=True):
        shares = np.divide(trial.sizes, sum(trial.sizes))
        features, labels = (
            DIGITS.scaled(DIGITS.train)[trial.train],
            DIGITS.train_labels[trial.train],
        )
        centres = [features[labels == label].mean(axis=0) for label in trial.labels]
        expected = {
            "alpha": shares @ shares,
            "entropy": stats.entropy(shares),
            "norm": np.linalg.norm(shares),
            "rarity": np.mean(shares**-0.5),
            "centroid_distance": pdist(centres).mean(),
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-5)
        assert row["forecast_worst"] <= row["forecast"] <= 1
        assert weighted_row["forecast"] != row["forecast"]


def test_correlations_and_intervals_are_scipy_s():
    models = made_up_models(120)
    table = ranked(models)
    for name in ("forecast", "rarity", "entropy"):
        r = stats.pearsonr(models[name], models["accuracy"])
        interval = r.confidence_interval(method=stats.BootstrapMethod(method="percentile", rng=0))
        found = table.loc[name, ["pearson", "low", "high"]].tolist()
        assert found[0] == pytest.approx(r.statistic, abs=1e-6)
        assert found[1:] == pytest.approx(list(interval), abs=0.015)
    assert ranked(models, "recall_worst").loc["forecast", "error"] == pytest.approx(0.03)


def test_a_measure_that_points_the_wrong_way_comes_last():
    table = ranked(made_up_models(120))
    assert list(table.index) == [
        "forecast",
        "rarity",
        "entropy",
        "centroid_distance",
        "alpha",
        "norm",
    ]
    assert table.loc["rarity", "beats"] == "entropy centroid_distance alpha"
    assert table.loc["norm", ["rank", "pearson"]].isna().all()


def test_repeats_of_a_set_do_not_narrow_the_interval():
    models = made_up_models(40)
    once, twice = ranked(models), ranked(pd.concat([models, models]))
    pd.testing.assert_frame_equal(once.drop(columns="models"), twice.drop(columns="models"))
    assert ranked(made_up_models(9))["low"].isna().all()
