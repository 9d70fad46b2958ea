import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from prebias import InputError, kardis_test
from prebias.stats.kardis import counting

# Counts, null weights, M, log10 κ and q. The first three equal the authors' own output.
PUBLISHED = [
    ([14423, 1769], [22732, 9918], 9894, (2.472809, -755), [0.879485, 0.120515]),
    (
        [1623, 1705, 2479],
        [436, 909, 2732],
        12489936,
        (8.984734, -392),
        [0.254243, 0.288337, 0.457420],
    ),
    ([106, 201, 452], [38, 104, 558], 249207, (9.225181, -34), [0.103374, 0.219923, 0.676703]),
    ([211, 148, 169], [84, 141, 313], 92349, (4.926690, -44), [0.314130, 0.282567, 0.403304]),
    ([1623, 1705, 2479], [1, 1, 1], 15983159, (2.468067, -44), [0.298517, 0.308036, 0.393448]),
    ([7, 2, 1], [1, 1, 1], 47, (1.487052, 0), None),
]


def vectors(rows, categories):
    for bars in combinations(range(rows + categories - 1), categories - 1):
        yield np.diff([-1, *bars, rows + categories - 1]) - 1


def centre(counts, weights):
    return counting.centre_of(sum(counts), [Fraction(w, sum(weights)) for w in weights])


@st.composite
def small_cases(draw):
    size = draw(st.integers(1, 6))
    numbers = st.lists(st.integers(0, 4 if size < 5 else 2), min_size=size, max_size=size)
    return draw(numbers.filter(any)), draw(numbers.filter(any))


@pytest.mark.parametrize(("counts", "null", "extreme", "kappa", "closest"), PUBLISHED)
def test_published_values(counts, null, extreme, kappa, closest):
    result = kardis_test(counts, null)
    assert result.extreme_count == extreme
    assert result.log10_kappa == pytest.approx(math.log10(kappa[0]) + kappa[1], abs=1e-6)
    assert result.log10_boost == pytest.approx(math.log10(0.05) - result.log10_kappa)
    assert result.rejected == (closest is not None)
    assert result.closest_plausible == (closest and pytest.approx(closest, abs=1e-6))


@given(small_cases())
def test_every_way_of_counting_equals_enumeration(case):
    counts, weights = case
    middle = centre(counts, weights)
    shortfalls = [abs(v - middle).sum() // 2 for v in vectors(sum(counts), len(counts))]
    observed = abs(np.subtract(counts, middle)).sum() // 2
    assert kardis_test(counts, weights).extreme_count == sum(h >= observed for h in shortfalls)
    for in_logs in (False, True):
        shells = np.exp(counting.log_shells(middle, sum(counts) + 1, in_logs=in_logs))
        assert shells == pytest.approx(np.bincount(shortfalls, minlength=sum(counts) + 1))


@pytest.mark.parametrize("concentration", [0.02, 1, 5, 1000])
def test_float_count_equals_exact_count_with_many_categories(concentration, monkeypatch):
    rng = np.random.default_rng(0)
    counts = rng.multinomial(20_000, rng.dirichlet([concentration] * 14)).tolist()
    middle = centre(counts, rng.integers(20, 30, 14).tolist())
    exact = counting.count_extreme(counts, middle)
    monkeypatch.setattr(counting, "_QUICK_EXACT", 0)
    assert exact[1] is not None
    assert counting.count_extreme(counts, middle)[0] == pytest.approx(exact[0], abs=1e-8)


def test_the_farthest_corner_is_one_of_few():
    result = kardis_test([5000] + [0] * 49, [0.5, *range(2, 51)])
    assert 0 <= result.log10_extreme_count < 12


def test_no_overflow_with_hundreds_of_categories():
    rng = np.random.default_rng(1)
    result = kardis_test(rng.multinomial(1500, rng.dirichlet([1] * 300)), [1] * 300)
    assert 308 < result.log10_extreme_count <= math.log10(counting.space_size(1500, 300))


@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.5])
@pytest.mark.parametrize(("rows", "null"), [(60, [1, 4]), (25, [1, 2, 7]), (9, [5, 4, 8, 2])])
def test_level_alpha_over_every_outcome(rows, null, alpha):
    law = stats.multinomial(rows, np.divide(null, sum(null)))
    outcomes = vectors(rows, len(null))
    rejected = [x for x in outcomes if kardis_test(x, null, alpha=alpha, explain=False).rejected]
    assert 0 < law.pmf(rejected).sum() <= alpha


@pytest.mark.parametrize("counts", [[60, 5, 20, 15], [70, 0, 30, 0]])
def test_closest_plausible_equals_a_general_optimiser(counts):
    null = np.array([0.1, 0.2, 0.3, 0.4])
    result = kardis_test(counts, null)
    boost = result.log10_boost * math.log(10)
    best = optimize.minimize(
        lambda q: special.rel_entr(q, null).sum(),
        [0.25] * 4,
        bounds=[(1e-9, 1)] * 4,
        constraints=[
            {"type": "eq", "fun": lambda q: q.sum() - 1},
            {"type": "ineq", "fun": lambda q: counts @ np.log(q / null) - boost},
        ],
        tol=1e-12,
    )
    assert result.closest_plausible == pytest.approx(best.x, abs=1e-5)


def test_a_billion_rows():
    counts = np.arange(1, 11) * 18_181_818
    result = kardis_test(counts, [1] * 10)
    assert result.rejected
    assert result.closest_plausible == pytest.approx(counts / counts.sum(), abs=1e-3)


def test_zero_shares():
    unseen = kardis_test([3, 3, 0], [2 / 3, 1 / 3, 0])
    assert 10**unseen.log10_probability == pytest.approx(0.21948, abs=1e-5)
    assert 10**unseen.log10_kappa == pytest.approx(25.672, abs=1e-3)
    seen = kardis_test([3, 3, 1], [2, 1, 0])
    assert (seen.log10_kappa, seen.rejected, seen.closest_plausible) == (-math.inf, True, None)
    assert "finite distance" in seen.note


def test_one_row():
    result = kardis_test([0, 0, 0, 1, 0], [5, 4, 8, 2, 8])
    assert (result.extreme_count, 10**result.log10_kappa) == (4, pytest.approx(0.77317, abs=1e-5))


def test_decimal_shares_break_ties_as_whole_weights_do():
    assert kardis_test([3, 1, 1], [0.1, 0.2, 0.7]) == kardis_test([3, 1, 1], [1, 2, 7])


@pytest.mark.parametrize(
    ("counts", "null", "message"),
    [
        ([1, 2], [1, 1, 1], "2 categories"),
        ([1.5, 2], [1, 1], "whole"),
        ([-1, 2], [1, 1], "negative"),
        ([0, 0], [1, 1], "above zero"),
        ([1, 2], [1, math.nan], "finite"),
        ([[1], [2]], [1, 1], "flat list"),
    ],
)
def test_bad_input(counts, null, message):
    with pytest.raises(InputError, match=message):
        kardis_test(counts, null)
