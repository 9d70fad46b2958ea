"""What would make a dataset look easier than it is: IDs, copies of the label, repeated rows."""

import math
import re

import numpy as np

from prebias.data.features import MAX_LEVELS, Features
from prebias.seeds import generator

ID_ROWS = 20
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|index|no)$)|[a-z]I[Dd]$")
_SAMPLE = 2000
_PURE = 0.99


def looks_like_id(name: str, values: np.ndarray) -> bool:
    """Whole numbers, all different, that count up or go by an ID's name."""
    if len(values) < ID_ROWS or not np.array_equal(values, np.round(values)):
        return False
    dense = float(values.max()) - float(values.min()) < 1.5 * len(values)
    return bool(dense or _ID_NAME.search(name)) and len(np.unique(values)) == len(values)


def _copies_label(column: np.ndarray, labels: np.ndarray, classes: int) -> bool:
    """A few values, each of which gives away the class, for small classes too."""
    values, codes = np.unique(column, return_inverse=True)
    if not 2 <= len(values) <= min(2 * classes, len(labels) // 4):
        return False
    table = np.zeros((len(values), classes))
    np.add.at(table, (codes, labels), 1)
    right = table.argmax(axis=1)[codes] == labels
    recalls = np.bincount(labels, right)[labels] / np.bincount(labels)[labels]
    each_class = np.average(recalls, weights=1 / np.bincount(labels)[labels])
    return bool(min(right.mean(), each_class) >= _PURE)


def _numbers_rows(name: str, features: Features, column: np.ndarray) -> bool:
    """Whether a column is an ID, allowing for repeated rows, which repeat theirs."""
    if not np.array_equal(column[:_SAMPLE], np.round(column[:_SAMPLE])):
        return False
    values = np.unique(column)
    return looks_like_id(name, values) and (
        bool(_ID_NAME.search(name)) or len(values) == len(np.unique(_row_hashes(features.values)))
    )


def suspect_columns(features: Features, labels: np.ndarray) -> dict[int, str]:
    """The columns to leave out, each with the reason."""
    if features.pixels or len(labels) < ID_ROWS:
        return {}
    classes = int(labels.max()) + 1
    sample = np.sort(features.values[:: len(labels) // _SAMPLE + 1], axis=0)
    distinct = 1 + np.count_nonzero(sample[1:] > sample[:-1], axis=0)
    # Each class's first rows, so that a quick look rules most columns out.
    firsts = features.values[np.unique(labels, return_index=True)[1]]
    telling = 1 + np.count_nonzero(np.diff(np.sort(firsts, axis=0), axis=0), axis=0) > classes / 2
    suspects = {}
    for index, name in enumerate(features.names):
        column = features.values[:, index]
        if index in features.levels:
            is_id = features.levels[index] > min(
                max(MAX_LEVELS, 0.4 * len(labels)), 0.9 * len(labels)
            )
        else:
            is_id = distinct[index] > 0.4 * len(sample) and _numbers_rows(name, features, column)
        if is_id:
            suspects[index] = "looks like an ID"
        elif (
            distinct[index] <= 2 * classes
            and telling[index]
            and _copies_label(column, labels, classes)
        ):
            suspects[index] = "copies the label"
    return suspects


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


def distinct_rows(features: Features, labels: np.ndarray) -> tuple[np.ndarray, str | None]:
    """The rows to keep, and a note if any are repeated.

    Copies are dropped, since each would be its twin's nearest neighbour. But where features are
    so coarse that different cases share them, the repeats are the data, and stay.
    """
    everything = np.arange(len(labels))
    patterns, pattern = np.unique(_row_hashes(features.values), return_inverse=True)
    cases, firsts = np.unique(pattern * (labels.max() + 1) + labels, return_index=True)
    if not (repeats := len(labels) - len(firsts)):
        return everything, None
    repeated = np.count_nonzero(np.bincount(pattern) > 1)
    disputed = np.count_nonzero(np.bincount(cases // (labels.max() + 1)) > 1)
    few = features.values.shape[1] <= 64 and (
        math.prod(len(np.unique(column)) for column in features.values[firsts].T) <= len(labels)
    )
    if few or (disputed > 0.1 * repeated and len(patterns) < 0.9 * len(labels)):
        return everything, (
            f"Duplicate rows: {repeats:,}. They were kept, as the features are too coarse to tell "
            "cases apart."
        )
    return np.sort(firsts), f"Duplicate rows, left out: {repeats:,}."
