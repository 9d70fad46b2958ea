"""Held-out scores from light scikit-learn models. Importing this module takes a while."""

import warnings
from collections.abc import Callable, Collection
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from prebias.measures.folds import Folds
from prebias.measures.relevance import MOST_COLUMNS, relevance
from prebias.measures.rows import one_thread, spread
from prebias.seeds import generator

TREE_LEVELS = 62
_TREE_ROWS, _LOGISTIC_ROWS = 40_000, 10_000
_FOREST_TREES, _FOREST_ROWS, _FOREST_COLUMNS = 8, 1200, 10
_SPARSE_PENALTY = 0.3
_STEADYING_ROWS = 10
_UNSEEN = -30.0


def quietly() -> warnings.catch_warnings:
    """Without scikit-learn's warnings of rough fits and tiny classes, both of which are meant."""
    return warnings.catch_warnings(action="ignore", category=UserWarning)


def _sampled(labels: np.ndarray, rows: np.ndarray, most: int) -> tuple[np.ndarray, Any]:
    """Of many rows, a sample in which small classes stay whole, and the weights that undo it."""
    if len(rows) <= most:
        return rows, None
    _, codes, counts = np.unique(labels[rows], return_inverse=True, return_counts=True)
    kept = spread(codes, max(most // len(counts), 1))
    weights = (counts / np.bincount(codes[kept]))[codes[kept]]
    return rows[kept], weights / weights.min()


def _cross_fitted(
    model: Any,
    values: Any,
    labels: np.ndarray,
    folds: Folds,
    rows: np.ndarray,
    most: int,
    prepare: Callable[[np.ndarray], np.ndarray] | None = None,
) -> np.ndarray:
    """`rows` × classes of scores, each from a model that was fitted on the other folds.

    `prepare` gives the values to use in their place, as the training rows alone decide.
    """
    scores = np.full((len(rows), labels.max() + 1), _UNSEEN, np.float32)
    for fold in np.unique(folds.of_row[rows]):
        training, weights = _sampled(labels, np.flatnonzero(folds.of_row != fold), most)
        places, known = np.flatnonzero(folds.of_row[rows] == fold), np.unique(labels[training])
        found = np.zeros((len(places), len(known)))
        if len(known) > 1:
            chosen = prepare(training) if prepare else values
            fitted = clone(model).fit(chosen[training], labels[training], sample_weight=weights)
            found = fitted.decision_function(chosen[rows[places]])
        scores[np.ix_(places, known)] = found if found.ndim == 2 else np.c_[-found, found] / 2
    return scores


def _missing_lowest(values: np.ndarray) -> np.ndarray:
    """Below all others, a missing value can be split off, and no fold has a column of only NaN."""
    lowest = np.fmin.reduce(np.where(np.isfinite(values), values, np.nan), initial=0)
    return np.where(np.isfinite(values), values, 2 * lowest - 1)


def _by_class_share(column: np.ndarray, labels: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Each row's category as the second class's share in it. Average rows steady a rare one."""
    codes = column.astype(np.intp) + 1
    rows, hits = (
        np.bincount(codes[training], x, codes.max() + 1) for x in (None, labels[training])
    )
    return ((hits + _STEADYING_ROWS * hits.sum() / rows.sum()) / (rows + _STEADYING_ROWS))[codes]


def tree_scores(
    values: np.ndarray, coded: Collection[int], labels: np.ndarray, folds: Folds
) -> np.ndarray:
    """A few boosted trees' log-odds for the probed rows. Columns in `coded` hold categories."""
    values, categories = _missing_lowest(values), sorted(coded)
    numbers = np.setdiff1d(np.arange(values.shape[1]), categories)
    values, is_wide = values[:, [*categories, *numbers]], values.shape[1] > MOST_COLUMNS
    # Of two classes, categories can be put in order. That is quicker than trying sets of them.
    ordered = range(len(categories) if labels.max() == 1 else 0)

    def prepare(training: np.ndarray) -> np.ndarray:
        chosen = values.copy() if ordered else values
        for index in ordered:
            chosen[:, index] = _by_class_share(values[:, index], labels, training)
        if not is_wide:
            return chosen
        scores = relevance(values[training, len(categories) :], labels[training])
        best = len(categories) + np.argsort(-scores)[:MOST_COLUMNS]
        return chosen[:, [*range(len(categories)), *best]]

    model = HistGradientBoostingClassifier(
        max_iter=20,
        learning_rate=0.35,
        max_leaf_nodes=24,
        min_samples_leaf=min(20, len(labels) // 20 + 1),
        l2_regularization=1,
        max_bins=TREE_LEVELS + 1,
        categorical_features=[*range(len(ordered), len(categories))] or None,
        early_stopping=False,
        random_state=0,
    )
    with one_thread("openmp"):
        return _cross_fitted(model, values, labels, folds, folds.probed, _TREE_ROWS, prepare)


def forest_votes(values: np.ndarray, labels: np.ndarray, folds: Folds) -> np.ndarray:
    """Every row's share of the votes of a small forest, which finds what columns say together."""
    votes, values = np.zeros((len(labels), labels.max() + 1), np.float32), values.astype(np.float32)
    columns = min(values.shape[1] // 3 + 1, _FOREST_COLUMNS)
    # scikit-learn's own forest spends longer preparing each small tree than growing it.
    for fold, seed in product(np.unique(folds.of_row).tolist(), range(_FOREST_TREES)):
        held, training = np.flatnonzero(folds.of_row == fold), np.flatnonzero(folds.of_row != fold)
        if len(training):
            rows = generator("forest", seed).choice(training, min(len(training), _FOREST_ROWS))
            tree = DecisionTreeClassifier(
                min_samples_leaf=8, max_features=columns, random_state=seed
            )
            tree.fit(values[rows], labels[rows], check_input=False)
            votes[np.ix_(held, tree.classes_)] += tree.predict_proba(
                values[held], check_input=False
            )
    return votes / _FOREST_TREES


def logistic_scores(points: np.ndarray, labels: np.ndarray, folds: Folds) -> np.ndarray:
    """Logistic regression's log-odds for the probed rows, from centred points."""
    with one_thread("blas"):
        # With the strong directions scaled down to one size, a few steps are enough.
        variances, directions = np.linalg.eigh(points.T @ points / len(points))
        floor = max(variances.mean(), 1e-30) / 20
        whitened = points @ (directions / np.sqrt(np.maximum(variances, 0) + floor))
        model = LogisticRegression(max_iter=15, tol=1e-3)
        return _cross_fitted(model, whitened, labels, folds, folds.probed, _LOGISTIC_ROWS)


def sparse_scores(matrix: Any, labels: np.ndarray, folds: Folds, rows: np.ndarray) -> np.ndarray:
    """The margins of a linear support vector machine."""
    # The penalty suits rows of length 1, which TF-IDF's are.
    matrix = matrix * (1 / np.sqrt(max(matrix.data @ matrix.data / len(labels), 1e-30)))
    matrix.indices, matrix.indptr = (x.astype(np.int32) for x in (matrix.indices, matrix.indptr))
    model = LinearSVC(C=_SPARSE_PENALTY, dual=True, tol=0.3, max_iter=50, random_state=0)
    with quietly():
        return np.maximum(_cross_fitted(model, matrix, labels, folds, rows, len(labels)), -3)


def best_ranges(column: np.ndarray, labels: np.ndarray, count: int, least_rows: int) -> np.ndarray:
    """Each row's range, of up to `count` ranges of a column that best keep the classes apart."""
    # Ranks, since the tree works in float32.
    ranks = np.where(np.isnan(column), np.nan, np.unique(column, return_inverse=True)[1])[:, None]
    tree = DecisionTreeClassifier(
        max_leaf_nodes=count, min_samples_leaf=least_rows, class_weight="balanced", random_state=0
    )
    with quietly():
        return tree.fit(ranks, labels).apply(ranks)
