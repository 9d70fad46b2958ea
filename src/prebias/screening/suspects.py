"""Columns that give the class away. Data cannot say if one is a leak or a decisive feature."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prebias.columns.kinds import ID_VALUES
from prebias.columns.values import FEW
from prebias.measures.rows import spread
from prebias.screening.features import Features
from prebias.screening.leaks import distinct_per_column
from prebias.seeds import generator

BY_VALUE = "its value gives the class away"
BY_THRESHOLD = "a threshold on it gives the class away"
BY_EMPTINESS = "whether it is empty gives a class away"
BY_ORDER = "it counts up like an ID, yet follows the class"
_AMPLE_ROWS, _SEARCHED_COLUMNS = 50, 200
_PURE, _NEARLY_PURE = 0.99, 0.97
_SAMPLE, _FEWEST_ROWS, _STRAY_CHANGES = 1000, 5, 0.06


@dataclass
class Suspect:
    column: str
    reason: str


def _guesses(codes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row, the commonest class among the rows that have its code."""
    table = np.zeros((codes.max() + 1, labels.max() + 1), np.int32)
    np.add.at(table, (codes, labels), 1)
    return table.argmax(axis=1)[codes]


def _tells_all(codes: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the guess is nearly always right, for small classes too."""
    right = _guesses(codes, labels) == labels
    recalls = np.bincount(labels, right) / np.bincount(labels)
    return bool(min(right.mean(), recalls.mean()) >= _PURE)


def _by_value(column: np.ndarray, labels: np.ndarray, most: int) -> bool:
    values, codes = np.unique(column, return_inverse=True)
    return 2 <= len(values) <= most and _tells_all(codes, labels)


def _by_threshold(column: np.ndarray, labels: np.ndarray) -> bool:
    from prebias.measures.fitting import best_ranges

    # With rows enough, one more range lets a class lie on both sides of another.
    count = int(labels.max()) + 1 + int(np.bincount(labels).min() >= _AMPLE_ROWS)
    return _tells_all(best_ranges(column, labels, count, _FEWEST_ROWS), labels)


def _by_emptiness(empty: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the empty rows, or the filled ones, are just the rows of some classes."""
    sizes = np.bincount(labels)
    shares = np.bincount(labels, empty) / sizes
    side = (shares > 0.5)[labels]
    if min(side.sum(), (~side).sum()) < _FEWEST_ROWS or not empty.any():
        return False
    right = side == empty
    return bool(min(right[mask].mean() for mask in (side, ~side, empty, ~empty)) >= _NEARLY_PURE)


def _changes(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each column, the share of rows whose class is not that of the next in its order."""
    shuffle = generator("suspects").permutation(len(labels))
    ordered = labels[shuffle][np.argsort(values[shuffle], axis=0, kind="stable")]
    return np.mean(ordered[1:] != ordered[:-1], axis=0)


def follows_class(column: np.ndarray, labels: np.ndarray) -> bool:
    shares = np.bincount(labels) / len(labels)
    by_chance = 1 - shares @ shares
    return bool(_changes(column[:, None], labels)[0] < by_chance * (0.8 - 2 / len(labels) ** 0.5))


def find_suspects(features: Features, labels: np.ndarray, columns: Sequence[int]) -> dict[int, str]:
    """Those of the `columns` that are suspects, each with the reason."""
    classes = int(labels.max()) + 1
    if features.pixels or len(labels) < ID_VALUES or classes < 2:
        return {}
    # A sample rules most columns out: it cannot have more values or more ranges than the whole.
    rows = spread(labels, max(_SAMPLE // classes, 3))
    sample, most = features.values[rows], min(max(2 * classes, FEW), len(labels) // 4)
    changes = _changes(sample, labels[rows]) - _STRAY_CHANGES
    few = (distinct_per_column(sample) <= most) & (changes <= most / len(rows))
    in_ranges = changes <= (classes + 1) / len(rows)
    empty = np.isnan(sample)
    empty[:, list(features.coded)] = sample[:, list(features.coded)] < 0
    found = {}
    for index in columns:
        column, coded = features.values[:, index], index in features.coded
        if empty[:, index].any() and _by_emptiness(
            column < 0 if coded else np.isnan(column), labels
        ):
            found[index] = BY_EMPTINESS
        elif few[index] and _by_value(column, labels, most):
            found[index] = BY_VALUE
        elif in_ranges[index] and not coded and _by_threshold(column.astype(float), labels):
            found[index] = BY_THRESHOLD
    return found


def telling_one_class(
    features: Features, labels: np.ndarray, columns: Sequence[int]
) -> dict[int, int]:
    """Columns of a few values that give away one class of several, each with that class.

    Honest rules often do, so these are no suspects.
    """
    found: dict[int, int] = {}
    sizes = np.bincount(labels)
    if len(sizes) < 3 or features.pixels or len(columns) > _SEARCHED_COLUMNS:
        return found
    few = distinct_per_column(features.values[:: len(labels) // _SAMPLE + 1]) <= FEW
    for index in (index for index in columns if few[index]):
        values, codes = np.unique(features.values[:, index], return_inverse=True)
        if len(values) <= FEW:
            guesses = _guesses(codes, labels)
            either = np.maximum(sizes, np.bincount(guesses, minlength=len(sizes)))
            told = np.bincount(labels, guesses == labels) >= _NEARLY_PURE * either
            told = told & (sizes >= _AMPLE_ROWS) & (sizes < 0.9 * len(labels))
            if told.any():
                found[index] = int(told.argmax())
    return found
