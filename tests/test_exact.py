import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from prebias.auditing.effects import count_limits, rates, wilson
from prebias.stats import exact, holm
from prebias.stats.exact import one_sample_test, two_sample_test
from prebias.stats.stratified import stratified_test


def rows(size, top):
    return st.lists(st.integers(0, top), min_size=size, max_size=size).filter(any)


def by_enumeration(counts, reference):
    pooled = np.add(counts, reference).tolist()

    def ways(table):
        return math.prod(map(math.comb, pooled, table, strict=True))

    tables = [t for t in product(*(range(c + 1) for c in pooled)) if sum(t) == sum(counts)]
    extreme = sum(ways(table) for table in tables if ways(table) <= ways(counts))
    return extreme / math.comb(sum(pooled), sum(counts))


@given(rows(2, 300), rows(2, 300))
def test_two_outcomes_equal_scipy(counts, reference):
    expected = stats.fisher_exact([counts, reference]).pvalue
    assert 10 ** two_sample_test(counts, reference).log10 == pytest.approx(expected, rel=1e-6)


@given(st.integers(3, 5).flatmap(lambda size: st.tuples(rows(size, 4), rows(size, 4))))
def test_more_outcomes_equal_enumeration(table):
    result = two_sample_test(*table)
    assert (10**result.log10, result.method) == (pytest.approx(by_enumeration(*table)), "exact")


@pytest.mark.parametrize("scale", [1, 1000])
def test_tiny_p_is_never_zero(scale):
    many, few = 40 * scale, scale
    rows = many + few
    term, total = math.comb(rows, few), 0
    for count in range(few, -1, -1):
        total += term**2
        term = term * count // (rows - count + 1)
    expected = math.log10(2 * total) - math.log10(math.comb(2 * rows, rows))
    assert two_sample_test([many, few], [few, many]).log10 == pytest.approx(expected, abs=1e-6)


def test_hundreds_of_millions_of_rows_agree_with_chi_squared():
    table = [[200_030_000, 100_000_000], [400_000_000, 200_000_000]]
    expected = stats.chi2_contingency(table).pvalue
    assert 10 ** two_sample_test(*table).log10 == pytest.approx(expected, rel=0.01)


@given(rows(4, 25), rows(4, 40))
def test_bound_and_simulation_agree_with_the_exact_answer(counts, reference):
    truth = two_sample_test(counts, reference)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exact, "_MAX_HALF", 0)
        bound, other = (two_sample_test(counts, reference, draws) for draws in (0, 20_000))
    assert truth.log10 - 1e-9 <= bound.log10 <= max(truth.log10 + 3.5, 0.8 * truth.log10)
    if truth.log10 > -2:
        assert other.log10 == pytest.approx(truth.log10, abs=0.2)


@pytest.mark.parametrize("moved", [4, 12, 18, 24])
def test_a_small_p_is_simulated_as_closely_as_a_large_one(moved, monkeypatch):
    counts, reference = [30 + moved, 40, 30 - moved, 20], [300, 400, 300, 200]
    tests = (two_sample_test, reference), (one_sample_test, np.divide(reference, 1200))
    truths = [test(counts, null) for test, null in tests]
    monkeypatch.setattr(exact, "_MAX_HALF", 0)
    for truth, (test, null) in zip(truths, tests, strict=True):
        result = test(counts, null)
        assert truth.method == "exact"
        assert result.log10 == pytest.approx(truth.log10, abs=0.15) or truth.log10 < -9


def test_simulated_p_does_not_depend_on_order():
    counts, reference = np.array([510, 290, 230, 90, 400]), np.array([1000, 650, 400, 200, 800])
    first = two_sample_test(counts, reference)
    assert first.method == "simulated"
    assert two_sample_test(reference[::-1], counts[::-1]) == first


@given(rows(3, 12), st.lists(st.integers(1, 9), min_size=3, max_size=3))
def test_one_sample_equals_enumeration(counts, weights):
    total, shares = sum(counts), np.divide(weights, sum(weights))
    tables = [(a, b, total - a - b) for a in range(total + 1) for b in range(total + 1 - a)]
    chances = stats.multinomial.pmf(tables, total, shares)
    expected = chances[chances <= chances[tables.index(tuple(counts))] * (1 + 1e-7)].sum()
    assert 10 ** one_sample_test(counts, shares).log10 == pytest.approx(expected)


@given(rows(2, 500), st.floats(0.01, 0.99))
def test_one_sample_equals_the_binomial_test(counts, share):
    expected = stats.binomtest(counts[0], sum(counts), share).pvalue
    result = one_sample_test(counts, [share, 1 - share])
    assert 10**result.log10 == pytest.approx(expected, rel=1e-6, abs=1e-200)  # SciPy underflows.


def stratified_by_convolution(counts, reference):
    ways, total = np.array([1], object), 1
    for (a, b), (c, d) in zip(counts, reference, strict=True):
        law = [math.comb(a + c, x) * math.comb(b + d, a + b - x) for x in range(a + b + 1)]
        ways, total = np.convolve(ways, np.array(law, object)), total * sum(law)
    observed = sum(row[0] for row in counts)
    tail = min(ways[: observed + 1].sum(), ways[observed:].sum())
    return min(0, math.log10(2 * tail) - math.log10(total))


@given(st.lists(st.tuples(rows(2, 60), rows(2, 60)), min_size=2, max_size=6))
def test_stratified_equals_integer_convolution(strata):
    counts, reference = zip(*strata, strict=True)
    if np.all(np.add(counts, reference), axis=1).sum() > 1:
        result = stratified_test(np.array(counts), np.array(reference))
        assert result.log10 == pytest.approx(stratified_by_convolution(counts, reference), abs=1e-6)


@pytest.mark.parametrize(
    ("counts", "reference"),
    [
        ([[400, 3], [2, 0], [250, 50]], [[5, 500], [0, 9], [40, 300]]),
        ([[300, 0], [200, 0]], [[0, 300], [0, 100]]),
        ([[1, 0]] * 380 + [[0, 1]] * 20, [[0, 1]] * 380 + [[1, 0]] * 20),
    ],
)
def test_stratified_far_tails(counts, reference):
    result = stratified_test(np.array(counts), np.array(reference))
    assert result.log10 == pytest.approx(stratified_by_convolution(counts, reference), abs=1e-6)


def test_stratified_equals_r_on_agresti_s_rabbits():
    at_once, delayed = (
        [[0, 6], [3, 3], [6, 0], [5, 1], [2, 0]],
        [[0, 5], [0, 6], [2, 4], [6, 0], [5, 0]],
    )
    result = stratified_test(np.array(at_once), np.array(delayed))
    assert 10**result.log10 == pytest.approx(0.040, abs=5e-4)


def test_holm_by_hand():
    logs = np.log10([0.01, 0.04, 0.03, 0.005])
    assert 10 ** holm.holm(logs) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@given(st.lists(st.floats(-4, 0), min_size=1, max_size=8))
def test_threshold_is_where_the_flag_flips(logs):
    limit = holm.threshold(np.array(logs), 0, 0.05)
    flags = [holm.holm([limit + d, *logs[1:]])[0] <= math.log10(0.05) for d in (-1e-9, 1e-9)]
    assert flags == [True, False]


def test_intervals():
    assert wilson(7, 30) == pytest.approx(stats.binomtest(7, 30).proportion_ci(method="wilson"))
    # Newcombe's (1998) example of 56/70 against 48/80.
    rate = rates(["y", "n"], *count_limits([[56, 14], [48, 32]], 0.05))[0]
    assert (rate.gap_low, rate.gap_high) == pytest.approx((0.0524, 0.3339), abs=1e-4)
    rate = rates(["y", "n"], *count_limits([[900, 4100], [2000, 6000]], 0.05))[0]
    katz = stats.contingency.relative_risk(900, 5000, 2000, 8000).confidence_interval()
    assert (rate.ratio_low, rate.ratio_high) == pytest.approx(katz, rel=1e-3)
