"""Which columns tell classes apart, each taken alone."""

import numpy as np

from prebias.measures.separability import centroids

MOST_COLUMNS = 100


def relevance(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each column, the F statistic for whether the classes' means differ."""
    _, labels, counts = np.unique(labels, return_inverse=True, return_counts=True)
    values = values - values.mean(axis=0)
    between = counts @ centroids(values, labels) ** 2
    within = np.maximum(np.einsum("ij,ij->j", values, values) - between, 1e-30)
    return between / (len(counts) - 1) / within * max(len(labels) - len(counts), 1)
