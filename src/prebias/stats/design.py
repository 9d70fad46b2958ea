"""Means and shares of rows that have weights, or that share a unit such as a person.

The variance is the design-based (sandwich) one. For a share it is restated as the number of
independent rows that would be as precise, after Rao and Scott (1981) and Korn and Graubard (1998),
so that the usual intervals for counts apply.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, gammaln, kl_div, ndtri, stdtrit

from prebias.stats.stretches import stretches

_SPARE_ROWS = 0.5  # No variance is taken as zero: some row might have gone the other way.
_PRIOR_EVENTS = 5  # A group with fewer events than this mostly borrows the others' variance.
_FEW_STEPS = 0.5


@dataclass(frozen=True)
class Sample:
    """`values` has a line of numbers for each measure, with an item for each row.

    A row's weight is that of all its `copies` together. Rows with one code in `units` depend on
    each other. `residuals` are the values less what the controls predict.
    """

    values: Sequence[np.ndarray]
    weights: np.ndarray
    copies: np.ndarray | None = None
    units: np.ndarray | None = None
    unit_count: int = 0
    residuals: Sequence[np.ndarray] = ()

    def take(self, rows: np.ndarray) -> Sample:
        return Sample(
            [line[rows] for line in self.values],
            self.weights[rows],
            None if self.copies is None else self.copies[rows],
            None if self.units is None else self.units[rows],
            self.unit_count,
            [line[rows] for line in self.residuals],
        )

    def by_unit(self, amounts: np.ndarray) -> np.ndarray:
        """Amounts for each row as independent terms, whose squares add up to a variance."""
        if self.units is not None:
            return np.bincount(self.units, amounts, self.unit_count)
        return amounts if self.copies is None else amounts / np.sqrt(self.copies)

    @property
    def independent_units(self) -> float:
        """Kish's count: so many units of equal weight would be worth as much."""
        return float(self.weights.sum() ** 2 / np.square(self.by_unit(self.weights)).sum())


def _block(lines: Sequence[np.ndarray], rows: slice) -> np.ndarray:
    return np.array([line[rows] for line in lines], float)


def _means(lines: Sequence[np.ndarray], weights: np.ndarray) -> np.ndarray:
    return np.sum([_block(lines, rows) @ weights[rows] for rows in stretches(len(weights))], axis=0)


class Summary:
    """One group's mean of each measure, and the parts of its variance."""

    def __init__(self, sample: Sample, inflation: float = 1.0) -> None:
        weights = sample.weights / sample.weights.sum()
        each_copy = weights if sample.copies is None else weights / sample.copies
        self.row_share = float(weights @ each_copy)  # One over the count of independent rows.
        self.unit_weights = sample.by_unit(weights)
        self.unit_share = float(self.unit_weights @ self.unit_weights)
        self.freedom = max(1 / self.unit_share - 1, 1e-9)
        lines = sample.residuals or sample.values
        self.mean = _means(sample.values, weights)
        self.mean_residual = _means(lines, weights) if sample.residuals else self.mean

        # Each unit's share of the weight pulls the mean its way, which hides so much of its error.
        scale = inflation * max(1 - self.row_share, 0)
        self.covariance, self.moments = np.zeros((len(lines), len(lines))), np.zeros(2)
        for rows in stretches(len(weights)):
            errors = _block(lines, rows)
            errors -= self.mean_residual[:, None]
            squares = np.square(errors[-1])
            self.moments += squares @ weights[rows], np.square(squares) @ weights[rows]
            share = each_copy[rows]
            errors *= np.sqrt(scale * weights[rows] * share / np.maximum(1 - share, 1e-9))
            self.covariance += errors @ errors.T
        self.unit_errors: np.ndarray | None = None
        if sample.units is None:
            self.forget_units()
        else:
            centred = (line - mean for line, mean in zip(lines, self.mean_residual, strict=True))
            errors = np.array([sample.by_unit(line * weights) for line in centred])
            errors *= np.sqrt(scale / np.maximum(1 - self.unit_weights, 1e-9))
            self.unit_errors, self.covariance = errors, errors @ errors.T
        self.variance = self.covariance.diagonal()

    def forget_units(self) -> None:
        """Free what is needed only to contrast two groups that may share units."""
        self.unit_errors, self.unit_weights = None, np.zeros(0)


def _raised_to_the_pool(own: np.ndarray, events: np.ndarray) -> np.ndarray:
    """Groups × measures of variance factors. A low one that rests on few events may be luck."""
    pool = ((own * events).sum(axis=0) + 1e-6) / (events.sum(axis=0) + 1e-6)
    return np.maximum(own, (own * events + pool * _PRIOR_EVENTS) / (events + _PRIOR_EVENTS))


def effective_rows(groups: Sequence[Summary], shares: slice) -> np.ndarray:
    """Groups × measures: how many independent rows each of these shares is worth."""
    mean = np.clip([each.mean[shares] for each in groups], 0, 1)
    variance = np.array([each.variance[shares] for each in groups])
    row, unit = np.array([[each.row_share, each.unit_share] for each in groups]).T[..., None]
    binomial = mean * (1 - mean)
    factor = (variance + _SPARE_ROWS * row**2) / (unit * (binomial + _SPARE_ROWS * row))
    factor[unit[:, 0] > 0.999] = 1  # A lone unit is one observation, however many rows it has.
    return 1 / (unit * _raised_to_the_pool(factor, binomial / unit))


def _as_normal(t: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """Wallace's (1959) normal score for Student's t. It does not underflow."""
    return np.sqrt(freedom * np.log1p(t * t / freedom)) * (8 * freedom + 1) / (8 * freedom + 3)


def log10_chi_squared(statistic: float, freedom: float) -> float:
    if (p := chdtrc(freedom, statistic)) > 1e-300:
        return math.log10(p)
    half, shape = statistic / 2, freedom / 2
    return float((shape - 1) * math.log(half) - half - gammaln(shape)) / math.log(10)


def share_scores(
    shares: np.ndarray, rows: np.ndarray, step: np.ndarray, freedom: np.ndarray
) -> np.ndarray:
    """The likelihood ratio test of each share between two groups, as a normal score.

    `step` is how far one row can move the gap. Where the standard error is only a few steps,
    the gap is first narrowed by up to half of one, as in Yates's correction.
    """
    pooled = (shares * rows).sum(axis=0) / rows.sum(axis=0)
    gap = np.maximum(abs(shares[0] - shares[1]), 1e-300)
    steps = np.sqrt(pooled * (1 - pooled) * (1 / rows).sum(axis=0)) / step
    narrowed = np.maximum(gap - step / 2 * _FEW_STEPS / np.maximum(steps, _FEW_STEPS), 0)
    shares = np.clip(pooled + (shares - pooled) * narrowed / gap, 0, 1)
    pooled = np.clip(pooled, 1e-15, 1 - 1e-15)
    deviance = 2 * rows * (kl_div(shares, pooled) + kl_div(1 - shares, 1 - pooled))
    return _as_normal(np.sqrt(np.maximum(deviance.sum(axis=0), 0)), freedom)


def widening(freedom: np.ndarray, alpha: float) -> np.ndarray:
    """How much wider Student's interval is than the normal one."""
    return stdtrit(np.maximum(freedom, 0.5), 1 - alpha / 2) / ndtri(1 - alpha / 2)


class Contrast:
    """Two groups' summaries. The measures in `shares` are 0 or 1; any other comes last."""

    def __init__(self, own: Summary, other: Summary, shares: slice) -> None:
        self.groups = own, other
        self.gap = own.mean_residual - other.mean_residual
        self.covariance = own.covariance + other.covariance
        self.most_freedom = math.inf
        if own.unit_errors is not None and other.unit_errors is not None:
            # A unit with rows in both groups moves both, and so moves their gap less.
            together = own.unit_errors @ other.unit_errors.T
            self.covariance -= together + together.T
            self.most_freedom = 4 / np.square(own.unit_weights + other.unit_weights).sum() - 1
        self.spare = spare = _SPARE_ROWS * (own.row_share**2 + other.row_share**2)
        apart = (own.variance + other.variance)[shares]
        kept = (self.covariance.diagonal()[shares] + spare) / (apart + spare)
        self.rows = effective_rows(self.groups, shares) / kept
        self.shares = np.clip([own.mean[shares], (own.mean - self.gap)[shares]], 0, 1)
        self.freedom = self._freedom(1 / self.rows)
        step = np.maximum([[own.row_share], [other.row_share]], 1 / self.rows).sum(axis=0)
        self.scores = share_scores(self.shares, self.rows, step, self.freedom)

    def _freedom(self, variances: np.ndarray) -> np.ndarray:
        """Welch and Satterthwaite's."""
        parts = variances / variances.sum(axis=0)
        own, other = (part**2 / each.freedom for part, each in zip(parts, self.groups, strict=True))
        return np.minimum(1 / (own + other), max(self.most_freedom, 1e-9))

    def rows_for_intervals(self, alpha: float) -> np.ndarray:
        """Fewer than `rows`, so that a normal interval is as wide as Student's."""
        return self.rows / widening(self.freedom, alpha) ** 2

    def _pooled(self, count: int) -> np.ndarray:
        return np.average(self.shares[:, :count], 0, self.rows[:, :count])

    def of_outcomes(self, count: int) -> float:
        """The log10 p of the first shares as one chi-squared test, by Satterthwaite's method."""
        pooled = self._pooled(count)
        multinomial = np.diag(pooled) - np.outer(pooled, pooled)
        if (varied := multinomial.diagonal() > 1e-12).sum() < 2:
            return log10_chi_squared(self.scores[:count].max() ** 2, 1)
        covariance = self.covariance[:count, :count] + self.spare * multinomial
        covariance, weights = covariance[np.ix_(varied, varied)], 1 - pooled[varied]
        scale = np.sqrt(weights / covariance.diagonal())
        squares = np.square(covariance * scale * scale[:, None]).sum()
        statistic = weights @ self.scores[:count][varied] ** 2 * weights.sum() / squares
        return log10_chi_squared(statistic, weights.sum() ** 2 / squares)

    def of_trend(self, count: int) -> float:
        """The log10 p of Cochran and Armitage's test, if the first shares are of ordered bins."""
        pooled, ranks = self._pooled(count), np.arange(count)
        ranks = ranks - np.average(ranks, weights=pooled)
        variance = pooled @ ranks**2 * (1 / self.rows[:, :count].min(axis=1)).sum() + self.spare
        score = _as_normal(self.gap[:count] @ ranks / math.sqrt(variance), self.freedom.min())
        return log10_chi_squared(float(score**2), 1)

    def tail_events(self) -> np.ndarray:
        """For the last measure: about how many of the values that rule its variance a group has."""
        units = np.array([1 / each.unit_share for each in self.groups])
        second, fourth = np.average([each.moments for each in self.groups], 0, units)
        return (units - 1) / max(fourth / second**2 - 1, 1) if second else units

    def of_means(self, alpha: float) -> tuple[float, float]:
        """For the last measure: the log10 p of Welch's test, and the margin of the gap.

        A small group often misses a skewed outcome's rare large values, and so seems both low and
        precise. The heavier the tails, the more it borrows the other's variance.
        """
        row, unit = np.array([[each.row_share, each.unit_share] for each in self.groups]).T
        variances = np.array([each.variance[-1] for each in self.groups])
        if not (apart := variances.sum()):
            return 0.0, 0.0 if unit.max() < 0.5 else math.inf
        scaled = variances / apart / unit / np.maximum(1 - row, 1e-9)
        variances = unit * _raised_to_the_pool(scaled, self.tail_events())
        error = math.sqrt(variances.sum() * max(self.covariance[-1, -1], 1e-12 * apart))
        freedom = self._freedom(variances)
        score = _as_normal(self.gap[-1] / error, freedom)
        margin = error * ndtri(1 - alpha / 2) * widening(freedom, alpha)
        return log10_chi_squared(float(score**2), 1), float(margin)
