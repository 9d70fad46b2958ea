"""Correlate a measure with mean scores, as the paper does, with both intervals."""

import math
from typing import NamedTuple

import numpy as np

from prebias.research.study.intervals import Estimate, class_errors, training_errors
from prebias.research.study.scores import Scores
from prebias.stats.correlation import pearson


class Correlation(NamedTuple):
    """The observed r, and draws of the true one on these pairs and on other classes."""

    value: float
    these: np.ndarray
    others: np.ndarray

    def estimate(self) -> Estimate:
        return Estimate.of(*self)

    def lead(self, other: Correlation, sign: int = 1) -> Estimate:
        """`sign` times this r, less an independent one, on these pairs."""
        draws = sign * self.these - np.roll(other.these, 1)
        return Estimate.of(sign * self.value - other.value, draws)


def _true_correlations(x: np.ndarray, y: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """For each draw of y's errors, the true r that those errors would turn into the observed.

    y is a part along x and a part across it, and r is the cosine of the angle that they make.
    Noise moves the first either way, but nearly always lengthens the second. It therefore pulls
    r towards 0, and r ± a margin would miss.
    """
    x, y, errors = (each - each.mean(axis=-1, keepdims=True) for each in (x, y, errors))
    x = x / max(float(np.linalg.norm(x)), 1e-300)
    across = y - (y @ x) * x
    length = max(float(np.linalg.norm(across)), 1e-300)
    error_along, error_across = errors @ x, errors @ (across / length)
    elsewhere = np.einsum("ij,ij->i", errors, errors) - error_along**2 - error_across**2
    left = length**2 - elsewhere
    true_along = y @ x - error_along
    true_across = np.where(left < 0, 0, np.maximum(np.sqrt(np.abs(left)) - error_across, 0))
    return np.cos(np.arctan2(true_across, true_along))


def over_splits(scores: Scores, measure: np.ndarray) -> Correlation:
    """The correlation of a measure of each split with that split's mean score.

    It has no interval for other classes: the change from one split to another answers that.
    """

    def split_means(means: np.ndarray, _: np.ndarray) -> np.ndarray:
        return means.mean(axis=-2)

    y = split_means(scores.means, scores.pairs)
    these = _true_correlations(measure, y, training_errors(scores, split_means))
    return Correlation(float(pearson(measure, y)), these, np.array([math.nan]))


def over_pairs(scores: Scores, measure: np.ndarray) -> Correlation:
    """The correlation of a measure of each pair with that pair's mean score."""

    def pair_means(means: np.ndarray, _: np.ndarray) -> np.ndarray:
        return means.mean(axis=-1)

    def fisher(means: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        return np.arctanh(pearson(measure[pairs], means.mean(axis=-1)) * (1 - 1e-12))

    y = pair_means(scores.means, scores.pairs)
    return Correlation(
        float(pearson(measure, y)),
        _true_correlations(measure, y, training_errors(scores, pair_means)),
        np.tanh(fisher(scores.means, scores.pairs) - class_errors(scores, fisher)),
    )
