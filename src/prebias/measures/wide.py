"""Very many columns, mostly zero, as words and many-valued categories give."""

from typing import Any

import numpy as np

from prebias.measures.folds import Folds
from prebias.seeds import generator

_SKETCH_COLUMNS = 128


def sketch(matrix: Any, columns: int = _SKETCH_COLUMNS) -> np.ndarray:
    """A few dense columns in which rows lie about as far apart as before."""
    from scipy import sparse

    rng, width, copies = generator("sketch"), matrix.shape[1], 4
    places = rng.integers(columns, size=copies * width)
    amounts = rng.standard_normal(copies * width, np.float32) / np.float32(copies**0.5)
    starts = np.arange(0, copies * width + 1, copies)
    return (matrix @ sparse.csr_array((amounts, places, starts), (width, columns))).toarray()


def class_shares(codes: np.ndarray, labels: np.ndarray, folds: Folds) -> np.ndarray:
    """For each row, each class's share among the other folds' rows of its category."""
    classes, shares = labels.max() + 1, np.bincount(labels) / len(labels)
    result = np.empty((len(labels), classes), np.float32)
    for fold in np.unique(folds.of_row):
        held = folds.of_row == fold
        cells = codes[~held] * classes + labels[~held]
        counts = np.bincount(cells, minlength=(codes.max() + 1) * classes).reshape(-1, classes)
        own = counts[codes[held]] + 2 * shares  # Two average rows steady a rare category.
        result[held] = own / own.sum(axis=1, keepdims=True)
    return result
