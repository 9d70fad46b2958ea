from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from prebias.research.data.datasets import digits
from prebias.research.study.design import choose_pairs, draw_trial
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


def test_the_recall_model_recovers_its_weights():
    terms = np.column_stack([np.ones(200), np.random.default_rng(0).normal(size=(200, 2))])
    assert fit_recall(terms, expit(-terms @ [-2, -1, 0.5])) == pytest.approx(
        [-2, -1, 0.5], abs=1e-4
    )
