"""What would make a dataset look easier than it is: copies of the label, and repeated rows."""

import math

import numpy as np

from prebias.columns.kinds import ID_VALUES
from prebias.screening.features import Features
from prebias.seeds import generator

_SAMPLE = 2000
_PURE = 0.99
_COARSE_COLUMNS = 64


def _distinct_per_column(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values, axis=0)
    return 1 + np.count_nonzero(ordered[1:] > ordered[:-1], axis=0)


def _copies_label(column: np.ndarray, labels: np.ndarray, classes: int) -> bool:
    """A few values, each of which gives away the class, for small classes too."""
    values, codes = np.unique(column, return_inverse=True)
    if not 2 <= len(values) <= min(2 * classes, len(labels) // 4):
        return False
    table = np.zeros((len(values), classes))
    np.add.at(table, (codes, labels), 1)
    right = table.argmax(axis=1)[codes] == labels
    recalls = np.bincount(labels, right) / np.bincount(labels)
    return bool(min(right.mean(), recalls.mean()) >= _PURE)


def label_copies(features: Features, labels: np.ndarray) -> list[int]:
    """The columns that copy the label."""
    if features.pixels or len(labels) < ID_VALUES:
        return []
    classes, step = int(labels.max()) + 1, len(labels) // _SAMPLE + 1
    # A sample can only undercount values, so it rules out no column that is a copy.
    few = np.flatnonzero(_distinct_per_column(features.values[::step]) <= 2 * classes)
    return [
        index for index in few.tolist() if _copies_label(features.values[:, index], labels, classes)
    ]


def _row_hashes(values: np.ndarray) -> np.ndarray:
    width = values.shape[1] * values.itemsize
    factors = generator("rows").integers(2**63, size=-(-width // 8), dtype=np.uint64) * 2 + 1
    hashes = []
    for block in np.array_split(values, values.nbytes // 2**22 + 1):
        block = block + 0  # Makes −0.0 the same as 0.0.
        words = np.zeros((len(block), len(factors)), np.uint64)
        words.view(np.uint8)[:, :width] = np.ascontiguousarray(block).view(np.uint8)
        for _ in range(2):
            words ^= words >> 32
            words *= factors
        hashes.append(words.sum(axis=1))
    return np.concatenate(hashes)


def _could_coincide(distinct_rows: np.ndarray, repeated: np.ndarray) -> bool:
    """Whether the values of the `repeated` rows mostly recur in rows that are otherwise unlike."""
    recurs = np.ones(len(distinct_rows), bool)
    for column in distinct_rows.T:
        _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
        recurs &= counts[codes] > 1
    return bool(recurs[repeated].mean() > 0.5)


def repeats(
    values: np.ndarray, labels: np.ndarray, ids: np.ndarray | None
) -> tuple[np.ndarray, str | None]:
    """The rows that repeat an earlier one, and why they are real cases if they are."""
    classes = labels.max() + 1
    patterns, pattern = np.unique(_row_hashes(values), return_inverse=True)
    cases, firsts = np.unique(pattern * classes + labels, return_index=True)
    again = np.ones(len(labels), bool)
    again[firsts] = False
    if not again.any():
        return again, None
    repeated = np.bincount(pattern) > 1
    disputed = np.count_nonzero(np.bincount(cases // classes) > 1)
    narrow = values.shape[1] <= _COARSE_COLUMNS
    few = narrow and math.prod(_distinct_per_column(values[firsts]).tolist()) <= len(labels)
    if few or (disputed > 0.1 * repeated.sum() and len(patterns) < 0.9 * len(labels)):
        return again, "the features are too coarse to tell cases apart"
    different_people = narrow and ids is not None and len(np.unique(ids)) == len(ids)
    if different_people and _could_coincide(values[firsts], repeated[cases // classes]):
        return again, "their IDs differ"
    return again, None
