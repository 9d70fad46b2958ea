"""Pearson's test of whether rows that are lumped together differ from each other."""

import numpy as np
from scipy.special import chdtrc


def within_lumps(table: np.ndarray, lumps: np.ndarray) -> tuple[float, float]:
    """Chi-squared less its degrees of freedom, and its p. `lumps` numbers each row's lump.

    The null is that all rows of a lump have the same shares of the table's columns.
    """
    pooled = np.zeros((lumps.max() + 1, table.shape[1]))
    np.add.at(pooled, lumps, table)
    sizes = table.sum(axis=1)
    expected = sizes[:, None] * (pooled / np.maximum(pooled.sum(axis=1), 1)[:, None])[lumps]
    statistic = ((table - expected) ** 2 / np.maximum(expected, 1e-300)).sum()
    rows, columns = np.bincount(lumps, sizes > 0), np.count_nonzero(pooled, axis=1)
    freedom = np.maximum(rows - 1, 0) @ np.maximum(columns - 1, 0)
    return float(statistic - freedom), float(chdtrc(freedom, statistic)) if freedom else 1.0
