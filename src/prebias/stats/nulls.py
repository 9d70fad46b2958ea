"""The laws of a group's counts when nothing sets the group apart."""

import math
from typing import Any

import numpy as np
from scipy.special import gammaln


def log_choose(n: Any, k: Any) -> Any:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


class Null:
    """Independent counts given their total: ln P(x) = Σ weight(i, xᵢ) − `log_total`.

    Category i holds at most `caps[i]`, and its weight is concave, with its peak at `modes[i]`.
    """

    rows: int
    shares: np.ndarray
    caps: np.ndarray
    modes: np.ndarray
    log_total: float
    largest: int  # The largest number whose factorial the weights use.
    spread = 1.0  # The variance of the counts, as a multiple of a multinomial's.

    def weight(self, category: Any, count: Any) -> Any:
        raise NotImplementedError

    def draw(self, rng: np.random.Generator, size: int) -> np.ndarray:
        raise NotImplementedError

    def score(self, counts: np.ndarray) -> Any:
        return self.weight(np.arange(len(self.caps)), counts).sum(axis=-1)


class Hypergeometric(Null):
    """`rows` drawn without replacement from the `pooled` counts."""

    def __init__(self, pooled: np.ndarray, rows: int) -> None:
        total = int(pooled.sum())
        self.pooled, self.rows, self.caps = pooled, rows, np.minimum(pooled, rows)
        self.shares, self.spread = pooled / total, 1 - rows / total
        self.modes = np.minimum((pooled + 1) * rows // total, self.caps)
        self.log_odds = math.log(rows / (total - rows))
        self.largest = int(pooled.max())
        self.log_total = log_choose(total, rows) + rows * self.log_odds

    def weight(self, category: Any, count: Any) -> Any:
        return log_choose(self.pooled[category], count) + count * self.log_odds

    def draw(self, rng: np.random.Generator, size: int) -> np.ndarray:
        return rng.multivariate_hypergeometric(self.pooled, self.rows, size)


class Multinomial(Null):
    def __init__(self, shares: np.ndarray, rows: int) -> None:
        self.shares, self.rows, self.caps = shares, rows, np.full(len(shares), rows)
        self.modes = (rows * shares).astype(np.int64)
        self.log_means = np.log(rows * shares)
        self.largest = rows
        self.log_total = rows * math.log(rows) - gammaln(rows + 1)

    def weight(self, category: Any, count: Any) -> Any:
        return count * self.log_means[category] - gammaln(count + 1)

    def draw(self, rng: np.random.Generator, size: int) -> np.ndarray:
        return rng.multinomial(self.rows, self.shares, size)
