"""Which classes and rows each model gets."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

from prebias import InputError
from prebias.research.data.datasets import digits
from prebias.research.study import splits
from prebias.research.study.design import ClassSet, choose_pairs, class_sets, draw_trial, trials
from prebias.research.study.recall_model import fit_recall

DESIGN = {
    "name": "d",
    "max_pairs": None,
    "sets": 12,
    "repeats": 2,
    "seed": 0,
    "minority": "alternate",
    "training_size": "fixed",
}
DIGITS = digits(0.2, 0)
SHARES = st.lists(st.integers(1, 50), min_size=2, max_size=10).map(
    lambda parts: [Fraction(part, sum(parts)) for part in sorted(parts)]
)


def test_sizes_of_the_paper_s_grid():
    totals = [splits.fixed_total(Fraction(largest, 100), 5421) for largest in (50, 65, 75, 90)]
    assert totals == [7228, 7228, 7228, 6023]
    for split, sizes in (("25/75", [2247, 6742]), ("50/50", [5421, 5421])):
        assert splits.whole_majority(splits.parse_split(split).shares, [5421, 6742]) == sizes


@given(SHARES, st.integers(500, 9000))
def test_a_fixed_total_is_shared_out_to_within_a_row(shares, smallest):
    total = splits.fixed_total(shares[-1], smallest)
    sizes = splits.apportion(total, shares)
    assert sum(sizes) == total and max(sizes) <= smallest
    assert all(abs(size - total * share) < 1 for size, share in zip(sizes, shares, strict=True))


@given(SHARES, st.lists(st.integers(500, 9000), min_size=10, max_size=10))
def test_a_whole_majority_is_as_large_as_the_classes_allow(shares, rows):
    rows = rows[: len(shares)]
    sizes = splits.whole_majority(shares, rows)
    assert all(0 < size <= most for size, most in zip(sizes, rows, strict=True))
    wanted = [(sizes[-1] + 1) * share / shares[-1] for share in shares]
    assert any(size > most for size, most in zip(wanted, rows, strict=True))


def test_splits_share_their_draws_and_tests_are_balanced():
    pair = ClassSet(0, (3, 8))
    even, uneven = (draw_trial(DIGITS, split, pair, 1, DESIGN) for split in ("50/50", "25/75"))
    assert (even.labels[0], draw_trial(DIGITS, "50/50", pair, 2, DESIGN).labels[0]) == (8, 3)
    assert set(uneven.train[DIGITS.train_labels[uneven.train] == 8]) < set(even.train)
    assert len(set(uneven.train)) == len(even.train)
    assert even.rng.random() == uneven.rng.random()
    assert np.bincount(DIGITS.test_labels[even.test])[[3, 8]].tolist() == [35, 35]


@pytest.mark.parametrize("size", ["fixed", "majority"])
@pytest.mark.parametrize("split", ["30/70", "60/30/10", "random 2", "random 5", "random 10"])
def test_a_trial_holds_the_rows_that_it_states(split, size):
    for trial in trials(DIGITS, split, DESIGN | {"training_size": size}):
        labels, shares = list(trial.labels), splits.parse_split(split).shares
        assert len(set(labels)) == splits.parse_split(split).classes
        assert np.bincount(DIGITS.train_labels[trial.train])[labels].tolist() == trial.sizes
        assert len(set(trial.train)) == len(trial.train) == sum(trial.sizes)
        assert len(set(np.bincount(DIGITS.test_labels[trial.test])[labels])) == 1
        if shares:
            assert trial.sizes == pytest.approx([s * len(trial.train) for s in shares], abs=1)


def test_random_shares_are_uniform_above_their_floor():
    """Then the smallest of three, times three, follows Beta(1, 2)."""
    drawn = trials(DIGITS, "random 3", DESIGN | {"sets": 300, "repeats": 1})
    sizes = np.array([trial.sizes for trial in drawn])
    total = DIGITS.counts.min()
    floor = total // 60
    assert set(sizes.sum(axis=1)) == {total} and sizes.min() >= floor
    smallest = 3 * (sizes[:, 0] - floor) / (total - 3 * floor)
    assert stats.kstest(smallest, stats.beta(1, 2).cdf).pvalue > 0.01


def test_raising_the_cap_keeps_earlier_pairs_and_sets():
    assert set(choose_pairs(30, 10, 0)) < set(choose_pairs(30, 20, 0))
    assert choose_pairs(10, None, 0) == list(combinations(range(10), 2))
    more = class_sets(10, "60/30/10", DESIGN | {"sets": 20})
    assert class_sets(10, "random 3", DESIGN) == more[:12]


def test_a_split_that_the_data_cannot_supply_is_refused():
    with pytest.raises(InputError, match="needs 11 classes, and d has 10"):
        class_sets(10, "random 11", DESIGN)
    with pytest.raises(InputError, match="the smallest class has only 139 training rows"):
        next(trials(DIGITS, "0.1/49.9/50", DESIGN))


def test_the_recall_model_recovers_its_weights():
    terms = np.column_stack([np.ones(200), np.random.default_rng(0).normal(size=(200, 2))])
    assert fit_recall(terms, expit(-terms @ [-2, -1, 0.5])) == pytest.approx(
        [-2, -1, 0.5], abs=1e-4
    )
