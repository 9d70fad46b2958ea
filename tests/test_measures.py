import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import spatial, stats
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors

from prebias.measures import separability
from prebias.measures.fitting import tree_scores
from prebias.measures.folds import Folds
from prebias.measures.forecast import Effort, forecast, pair_forecasts
from prebias.measures.neighbours import Neighbours, principal_components
from prebias.measures.proportionality import proportionality


def blobs(seed, sizes, columns=5, gap=1.0):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(range(len(sizes)), sizes))
    centres = gap * rng.normal(size=(len(sizes), columns))
    return (centres[labels] + rng.normal(size=(len(labels), columns))).astype(np.float32), labels


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=8).filter(any))
def test_proportionality(counts):
    result, shares = proportionality(counts), np.divide(counts, sum(counts))
    assert result.entropy == pytest.approx(stats.entropy(counts))
    assert (result.alpha, result.norm) == pytest.approx((shares @ shares, np.linalg.norm(shares)))


@settings(max_examples=30)
@given(
    st.integers(0, 99),
    st.lists(st.integers(2, 40), min_size=2, max_size=4),
    st.sampled_from([0.3, 1, 1000]),
)
def test_separability_equals_scikit_learn_and_scipy(seed, sizes, gap):
    features, labels = blobs(seed, sizes, gap=gap)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(separability, "_TILE", 7)
        exact = separability.silhouettes(features, labels)
        simplified = separability.simplified_silhouettes(features, labels)
    wide = features.astype(float)
    means = np.array([wide[labels == label].mean(axis=0) for label in range(len(sizes))])
    assert separability.centroid_distances(features, labels) == pytest.approx(
        spatial.distance.cdist(means, means)
    )
    for a, b in combinations(range(len(sizes)), 2):
        rows = np.isin(labels, (a, b))
        assert exact[a, b] == pytest.approx(silhouette_score(wide[rows], labels[rows]), abs=1e-5)
        own, other = (
            np.linalg.norm(wide[rows] - means[c], axis=1)
            for c in (labels[rows], a + b - labels[rows])
        )
        assert simplified[a, b] == pytest.approx(
            np.mean((other - own) / np.maximum(own, other)), abs=1e-4
        )


def test_three_points():
    widths = separability.silhouette_widths(np.array([[0.0], [1], [10]]), np.array([0, 0, 1]))
    assert widths.max(axis=1) == pytest.approx([0.9, 8 / 9, 0])


def test_an_offset_changes_nothing_in_float32():
    features, labels = blobs(0, [300, 200])
    features = features.round()
    for measure in (
        separability.centroid_distances,
        separability.silhouettes,
        separability.simplified_silhouettes,
    ):
        assert measure(features + 10_000, labels) == pytest.approx(
            measure(features, labels), abs=1e-4
        )


@pytest.mark.parametrize("rows", [30, 5000])
def test_neighbours_equal_scikit_learn(rows):
    points, _ = blobs(1, [rows])
    expected = NearestNeighbors(n_neighbors=9).fit(points).kneighbors(return_distance=False)[:25]
    assert np.array_equal(np.sort(Neighbours(points).nearest(np.arange(25), 9)), np.sort(expected))


def test_components_keep_the_variance_that_svd_keeps():
    features = blobs(2, [900], columns=200)[0] * 0.95 ** np.arange(200, dtype=np.float32)
    best = (np.linalg.svd(features - features.mean(axis=0), compute_uv=False)[:20] ** 2).sum()
    assert (principal_components(features, 20) ** 2).sum() == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize("few", [6000, 600])
def test_forecast_nears_the_bayes_recall_of_two_gaussians(few):
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], [6000, few])
    features = rng.normal(size=(len(labels), 6)).astype(np.float32)
    features[:, 0] += 2 * labels
    threshold = 1 + math.log(6000 / few) / 2
    result = forecast(features, labels, 3000)
    assert result.confusion().diagonal() == pytest.approx(
        stats.norm.cdf([threshold, 2 - threshold]), abs=0.04
    )
    assert result.confusion(rebalanced=True).diagonal() == pytest.approx(
        [stats.norm.cdf(1)] * 2, abs=0.04
    )


@pytest.mark.parametrize("gap", [0, 1, 2, 50])
def test_skipping_settled_rows_hardly_moves_the_forecast(gap):
    """With no gap no row is settled, and with the widest all are."""
    features, labels = blobs(0, [900, 300], gap=gap)
    full, quick = (forecast(features, labels, 1000, effort=Effort(settled=s)) for s in (None, 8))
    assert quick.confusion() == pytest.approx(full.confusion(), abs=0.002)


def test_trees_on_a_large_table_agree_with_stock_boosting():
    """Its rows are sampled and its numbers binned, yet a rare value of a few stays apart."""
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.lognormal(size=60_000), rng.random(60_000) < 0.004])
    labels = ((np.log(values[:, 0]) + rng.normal(0, 0.5, 60_000) > 1) | (values[:, 1] == 1)) * 1
    scores = tree_scores(values, [], labels, Folds.deal(60_000, np.arange(5000), 4))
    stock = HistGradientBoostingClassifier(random_state=0).fit(values[5000:], labels[5000:])
    assert np.mean(scores.argmax(axis=1) == stock.predict(values[:5000])) > 0.985
    assert scores.argmax(axis=1)[values[:5000, 1] == 1].all()


@pytest.mark.parametrize(("rows", "columns"), [(40, 90), (400, 300)])
def test_pure_noise_is_forecast_as_chance(rows, columns):
    forecasts = [
        pair_forecasts(*blobs(seed, [rows // 2] * 2, columns, gap=0), [(0, 1)]) for seed in range(8)
    ]
    assert np.mean(forecasts) == pytest.approx(0.5, abs=0.05)
