"""95% intervals for the two questions that a study can be asked.

On these pairs: what would the statistic be, were every pair trained endlessly often? Only the
noise of training is unknown, and repeats with the same minority class show how large it is.

On other classes: what would it be over all classes like these? Pairs share classes, so a
jackknife leaves out a whole class at a time.

Either way the method is to draw many true values that could have led to the one observed, and
to take the middle 95% of them.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from prebias.research.study.scores import Scores
from prebias.seeds import generator

_DRAWS = 4000

# From mean scores (… × pairs × splits) and the numbers of those pairs, to a value or a vector.
Statistic = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Estimate(NamedTuple):
    """`low` and `high` are for these pairs, and the others for other classes. NaN is undefined."""

    value: float
    low: float = math.nan
    high: float = math.nan
    other_low: float = math.nan
    other_high: float = math.nan

    @classmethod
    def exact(cls, value: float) -> Estimate:
        return cls(float(value), float(value), float(value))

    @classmethod
    def of(cls, value: float, *questions: np.ndarray) -> Estimate:
        """From the draws for each question. An interval is stretched to hold the value itself."""
        ends = []
        for draws in questions:
            low, high = np.quantile(draws, [0.025, 0.975])
            ends += [np.minimum(low, value), np.maximum(high, value)]
        return cls(*map(float, (value, *ends)))

    def in_points(self) -> Estimate:
        return Estimate(*(100 * x for x in self))

    def rounded(self, name: str) -> dict[str, float]:
        """As cells of a table, with the value under `name`. Later digits differ by processor."""
        names = (name, *self._fields[1:])
        return {each: round(x, 7) + 0.0 for each, x in zip(names, self, strict=True)}


@cache
def _normal(count: int) -> np.ndarray:
    return generator("normal errors", count).normal(size=(_DRAWS, count))


def _student(parts: np.ndarray, freedom: float) -> np.ndarray:
    """Draws from Student's t, whose variance is estimated by the sum of the parts' squares."""
    scale = np.sqrt(freedom / generator("scale of errors").chisquare(freedom, _DRAWS))
    return ((_normal(len(parts)) @ parts).T * scale).T


def _shaken(scores: Scores, statistic: Statistic) -> tuple[np.ndarray, np.ndarray]:
    """What each shake does to a statistic, and the bias that all the noise gives it."""
    value = statistic(scores.means, scores.pairs)
    up, down = (statistic(scores.means + sign * scores.shakes, scores.pairs) for sign in (1, -1))
    return (up - down) / 2, ((up + down) / 2 - value).sum(axis=0)


def _noise_draws(scores: Scores, parts: np.ndarray, bias: np.ndarray) -> np.ndarray:
    if not len(parts) or np.isnan(parts).any():
        return np.full((1, *parts.shape[1:]), math.nan)
    # Welch's degrees of freedom: a few noisy pairs count for less than many alike.
    contrasts = len(parts) // scores.groups
    variances = np.square(parts).reshape(contrasts, scores.groups, -1).sum(axis=(0, 2))
    freedom = contrasts * variances.sum() ** 2 / max(np.square(variances).sum(), 1e-300)
    return bias + _student(parts, max(freedom, 1))


def training_errors(scores: Scores, statistic: Statistic) -> np.ndarray:
    """Draws of how far the noise of training has moved a statistic. NaN without repeats."""
    return _noise_draws(scores, *_shaken(scores, statistic))


def class_errors(scores: Scores, statistic: Statistic) -> np.ndarray:
    """Draws of how far the choice of classes and the noise together have moved a statistic.

    The jackknife sees each pair's noise twice, once from each of its classes. So all noise is
    taken out of it, and then added once. NaN with too few classes.
    """
    noise, bias = _shaken(scores, statistic)
    if not scores.without_each_class:
        return np.full((1, *noise.shape[1:]), math.nan)
    values = np.array([statistic(scores.means[left], left) for left in scores.without_each_class])
    classes = len(values)
    parts = (values - values.mean(axis=0)) * math.sqrt((classes - 1) / classes)
    total = np.maximum(np.square(parts).sum(axis=0), 1e-300)
    from_noise = np.square(noise).sum(axis=0) * 2 * (classes - 1) / (classes - 2)
    freedom = classes / 2  # Only so many pairs share no class.
    errors = _student(parts * np.sqrt(np.maximum(1 - from_noise / total, 0)), freedom)
    return errors + _noise_draws(scores, noise, bias)[::-1] if len(noise) else errors


def on_these_pairs(scores: Scores, statistic: Statistic) -> Estimate:
    value = float(statistic(scores.means, scores.pairs))
    return Estimate.of(value, value - training_errors(scores, statistic))


def change(scores: Scores, statistic: Statistic) -> Estimate:
    """Both intervals for a change in a score, which grows with the error rate.

    A few classes often lack the rare hard ones, and a plain margin would then fall short. So for
    other classes the change is taken as a share of the error rate, times that rate.
    """

    def factors(means: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        rate = np.maximum(1 - means.mean(axis=(-2, -1)), 1e-6)
        return np.stack([statistic(means, pairs) / rate, np.log(rate)], axis=-1)

    value = float(statistic(scores.means, scores.pairs))
    share, log_rate = (factors(scores.means, scores.pairs) - class_errors(scores, factors)).T
    others = share * np.exp(np.minimum(log_rate, 0))
    these = value - training_errors(scores, statistic)
    return Estimate.of(value, np.clip(these, -1, 1), np.clip(others, -1, 1))
