import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

from prebias.research.data.datasets import digits
from prebias.research.replication.verdict import verdict
from prebias.research.study.correlations import SEPARABILITY, correlation_rows, joined
from prebias.research.study.design import choose_pairs, draw_trial
from prebias.research.study.intervals import Estimate, jackknife
from prebias.research.study.recall_model import fit_recall
from prebias.research.study.splits import split_sizes

STUDY = {"seed": 0, "minority": "alternate", "training_size": "fixed"}


def test_sizes_of_the_paper_s_grid():
    def sizes(split, kind="fixed"):
        return split_sizes(split, kind, minority=5421, majority=6742, smallest=5421)

    assert [sum(sizes(split)) for split in ("50/50", "35/65", "25/75", "10/90")] == [7228] * 3 + [
        6023
    ]
    assert (sizes("25/75", "majority"), sizes("50/50", "majority")) == ((2247, 6742), (5421, 5421))


@given(
    st.integers(1, 50),
    st.integers(100, 9000),
    st.integers(100, 9000),
    st.sampled_from(["fixed", "majority"]),
)
def test_no_split_repeats_rows(share, minority, majority, kind):
    few, many = split_sizes(
        f"{share}/{100 - share}",
        kind,
        minority=minority,
        majority=majority,
        smallest=min(minority, majority),
    )
    assert 0 < few <= minority and many <= majority
    assert abs(few - share / 100 * (few + many)) <= 0.5 + 1e-9


def test_splits_share_their_draws_and_tests_are_balanced():
    data = digits(0.2, 0)
    even, uneven = (draw_trial(data, "d", (3, 8), split, 1, STUDY) for split in ("50/50", "25/75"))
    assert (even.minority, draw_trial(data, "d", (3, 8), "50/50", 2, STUDY).minority) == (8, 3)
    assert set(uneven.train[data.train_labels[uneven.train] == 8]) < set(even.train)
    assert len(set(uneven.train)) == len(even.train)
    assert even.rng.random() == uneven.rng.random()
    assert np.bincount(data.test_labels[even.test])[[3, 8]].tolist() == [35, 35]


def test_raising_the_cap_keeps_earlier_pairs():
    assert set(choose_pairs(30, 10, 0)) < set(choose_pairs(30, 20, 0))
    assert choose_pairs(10, None, 0) == list(combinations(range(10), 2))


def made_up(seed, splits=("50/50", "40/60", "30/70", "20/80")):
    """Models whose accuracy has a part from each class, so that pairs are not independent."""
    rng = np.random.default_rng(seed)
    pairs = pd.DataFrame(combinations(range(10), 2), columns=["class_a", "class_b"])
    pairs[list(SEPARABILITY)] = rng.random((45, 4))
    models = pairs[["class_a", "class_b"]].merge(pd.DataFrame({"split": splits}), how="cross")
    models = models.merge(pd.DataFrame({"repeat": range(3)}), how="cross")
    effects = rng.normal(size=10)
    models["accuracy"] = (
        effects[models["class_a"]] + effects[models["class_b"]] + rng.normal(size=len(models))
    )
    return joined(models, pairs)


def test_correlations_equal_scipy():
    table = made_up(0)
    rows = {(row["measure"], row["split"]): row for row in correlation_rows(table)}
    means = table.groupby("split")[["alpha", "accuracy"]].mean()
    expected = stats.pearsonr(means["alpha"], means["accuracy"])
    alpha = rows["alpha", "all"]
    assert alpha["pearson"] == pytest.approx(expected.statistic)
    low, high = expected.confidence_interval()
    assert alpha["low"] <= low + 1e-6 and alpha["high"] >= high - 1e-6
    means = (
        table[table["split"] == "30/70"]
        .groupby("pair")[["silhouette", "accuracy"]]
        .mean()
        .to_numpy()
        .T
    )
    row = rows["silhouette", "30/70"]
    assert (row["pearson"], row["spearman"]) == pytest.approx(
        (stats.pearsonr(*means)[0], stats.spearmanr(*means)[0])
    )


def test_one_split_is_undefined_with_the_reason():
    row = next(correlation_rows(made_up(0, ["50/50"])))
    assert math.isnan(row["pearson"])
    assert row["note"] == "undefined: fewer than three splits"


def test_intervals_cover_although_pairs_share_classes():
    estimates = [jackknife(lambda t: t["accuracy"].mean(), made_up(seed)) for seed in range(100)]
    assert np.mean([each.low < 0 < each.high for each in estimates]) >= 0.9


def test_the_recall_model_recovers_its_weights():
    terms = np.column_stack([np.ones(200), np.random.default_rng(0).normal(size=(200, 2))])
    assert fit_recall(terms, expit(-terms @ [-2, -1, 0.5])) == pytest.approx(
        [-2, -1, 0.5], abs=1e-4
    )


@pytest.mark.parametrize(
    ("estimate", "kind", "low", "high", "expected"),
    [
        ((0.65, 0.55, 0.8), "number", 0.5, 0.6, "reproduced"),
        ((0.75, 0.65, 0.8), "number", 0.5, 0.6, "same direction"),
        ((0.55, -0.1, 0.8), "number", 0.5, 0.6, "same direction"),
        ((-0.1, -0.7, 0.6), "number", 0.5, 0.6, "not reproduced"),
        ((1, 0.1, 2), "words", 0, math.inf, "reproduced"),
        ((1, -0.1, 2), "words", 0, math.inf, "same direction"),
        ((-1, -3, 2), "words", 0, math.inf, "not reproduced"),
        ((math.nan,), "words", 0, math.inf, "not judged"),
    ],
)
def test_the_verdict_rule(estimate, kind, low, high, expected):
    assert verdict(Estimate(*estimate), kind, low, high) == expected
