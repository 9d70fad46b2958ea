"""95% intervals that respect the study's design.

Pairs share classes, so pairs are not independent: the jackknife leaves out a whole class at a
time. A second jackknife over repeats adds the noise of training.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

_MAX_BLOCKS = 20
_NORMAL = 1.959964

Statistic = Callable[[pd.DataFrame], float]


class Estimate(NamedTuple):
    """NaN stands for undefined."""

    value: float
    low: float = math.nan
    high: float = math.nan


def _jackknife_variance(values: list[float]) -> float:
    return (len(values) - 1) * float(np.var(values))


def jackknife(statistic: Statistic, models: pd.DataFrame, *, least: float = 0) -> Estimate:
    """A statistic of the table of models, with a margin of at least `least`.

    Two or three classes cannot be left out in turn, so their interval is over repeats only.
    """
    value = statistic(models)
    if math.isnan(value):
        return Estimate(value)
    codes = pd.factorize(pd.concat([models["class_a"], models["class_b"]]))[0] % _MAX_BLOCKS
    a, b = codes.reshape(2, -1)
    repeat = models["repeat"].to_numpy()
    schemes = [
        [(a != block) & (b != block) for block in np.unique(codes) if codes.max() >= 3],
        [repeat != each for each in np.unique(repeat)],
    ]
    schemes = [masks for masks in schemes if len(masks) > 1]
    if not schemes:
        return Estimate(value)
    variance = sum(_jackknife_variance([statistic(models[m]) for m in masks]) for masks in schemes)
    margin = float(np.maximum(stdtrit(len(schemes[0]) - 1, 0.975) * math.sqrt(variance), least))
    return Estimate(value, value - margin, value + margin)


def correlation_interval(
    statistic: Statistic, models: pd.DataFrame, *, points: int | None = None
) -> Estimate:
    """The jackknife on Fisher's z. For an r that rests on a few means, give their number in
    `points`: the interval is then never narrower than Fisher's own for that many.
    """

    def fisher(table: pd.DataFrame) -> float:
        return math.atanh(np.clip(statistic(table), -1 + 1e-12, 1 - 1e-12))

    least = 0.0 if points is None else _NORMAL / math.sqrt(points - 3) if points > 3 else math.inf
    return Estimate(*map(math.tanh, jackknife(fisher, models, least=least)))
