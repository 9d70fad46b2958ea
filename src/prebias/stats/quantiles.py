"""Quantiles of weighted values."""

from typing import Any

import numpy as np


class Quantiles:
    """Sorts once. With equal weights, the median is the usual one.

    >>> Quantiles(np.array([4.0, 1, 2]), np.array([2.0, 1, 1])).at([0.1, 0.5]).tolist()
    [1.0, 3.0]
    """

    def __init__(self, values: np.ndarray, weights: np.ndarray) -> None:
        self.running = None
        if weights.min() == weights.max():
            self.values = np.sort(values)  # Far quicker than finding the order.
        else:
            order = np.argsort(values)
            self.values, self.running = values[order], np.cumsum(weights[order])

    def at(self, shares: Any) -> np.ndarray:
        """A share that falls between two values gets their mean."""
        ends = np.multiply.outer([1 - 1e-10, 1 + 1e-10], shares)
        if self.running is None:
            places = (ends * len(self.values)).astype(np.int64)
        else:
            places = np.searchsorted(self.running, ends * self.running[-1])
        return self.values.take(places, mode="clip").mean(axis=0)
