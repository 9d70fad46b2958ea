"""What would make a dataset look easier than it is: rows that repeat."""

import math
from dataclasses import dataclass

import numpy as np

from prebias.seeds import generator

_COMMON_ROWS, _COMMON_SHARE = 20, 0.02
_COARSE_COLUMNS = 64


def distinct_per_column(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values, axis=0)
    return 1 + np.count_nonzero(ordered[1:] > ordered[:-1], axis=0)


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


@dataclass(frozen=True)
class Repeats:
    """Rows with one number in `sets` are copies. `count` rows repeat an earlier one.

    Repeats that new data would have too are real, and are each in a set of their own.
    """

    sets: np.ndarray
    count: int = 0
    why_real: str | None = None


def _all_are_real(
    values: np.ndarray, patterns: np.ndarray, firsts: np.ndarray, ids: np.ndarray | None
) -> str | None:
    """`patterns` numbers the distinct rows, and `firsts` has a row for each with each label."""
    repeated = np.bincount(patterns) > 1
    disputed = np.count_nonzero(np.bincount(patterns[firsts]) > 1)
    narrow = values.shape[1] <= _COARSE_COLUMNS
    few = narrow and math.prod(distinct_per_column(values[firsts]).tolist()) <= len(values)
    if few or (disputed > 0.1 * repeated.sum() and len(repeated) < 0.9 * len(values)):
        return "the features are too coarse to tell cases apart"
    different_people = narrow and ids is not None and len(np.unique(ids)) == len(ids)
    if different_people and _could_coincide(values[firsts], repeated[patterns[firsts]]):
        return "their IDs differ"
    return None


def repeats(values: np.ndarray, labels: np.ndarray, ids: np.ndarray | None) -> Repeats:
    patterns, alone = np.unique(_row_hashes(values), return_inverse=True)[1], np.arange(len(labels))
    _, firsts, cases, sizes = np.unique(
        patterns * (labels.max() + 1) + labels,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    if not (count := len(labels) - len(firsts)):
        return Repeats(alone)
    if why := _all_are_real(values, patterns, firsts, ids):
        return Repeats(alone, count, why)
    # A very common row, such as an idle machine's zeros, is a state and no copy. But a few rows
    # that were oversampled make up all of their class between them.
    in_class = np.bincount(labels[firsts])[labels[firsts]]
    common = sizes >= max(_COMMON_ROWS, _COMMON_SHARE * len(labels))
    common &= (in_class <= 2) | (
        in_class >= 10 * np.bincount(labels[firsts], common)[labels[firsts]]
    )
    if not (copies := int((sizes - 1)[~common].sum())):
        return Repeats(alone, count, "they are too common to be copies")
    return Repeats(np.where(common[cases], alone, firsts[cases]), copies)
