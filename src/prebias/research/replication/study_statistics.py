"""Our value for each claim of the first paper. `published.csv` names these functions."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from prebias.measures.proportionality import proportionality
from prebias.measures.separability import centroid_distances
from prebias.research.study import correlations
from prebias.research.study.correlations import PROPORTIONALITY, means_by
from prebias.research.study.intervals import Estimate, correlation_interval, jackknife
from prebias.research.study.splits import minority_share

_SIZES = (10_000, 20_000, 40_000, 80_000, 160_000)


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std() if np.ptp(values) > 1e-12 else values * math.nan


def _slope(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.cov(x, y)[0, 1] / x.var(ddof=1)) if len(x) > 1 and np.ptp(x) > 0 else math.nan


def _work(rows: int) -> int:
    """How many values NumPy processes for the paper's measures. Unlike seconds, it repeats."""
    total = 0

    class Counted(np.ndarray):
        def __array_ufunc__(
            self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any
        ) -> Any:
            nonlocal total
            result = getattr(ufunc, method)(*map(np.asarray, inputs), **options)
            total += sum(map(np.size, inputs)) + np.size(result)
            return result

    labels = np.arange(rows) % 10
    centroid_distances(np.ones((rows, 16)).view(Counted), labels)
    proportionality(np.bincount(labels).tolist())
    return total


class StudyStatistics:
    """Each method takes a claim's subject and detail. A KeyError means that it was not run."""

    def __init__(self, tables: Mapping[str, pd.DataFrame]) -> None:
        self.tables = tables

    def correlation(self, dataset: str, measure: str) -> Estimate:
        table = self.tables[dataset]
        points = table["level"].nunique() if measure in PROPORTIONALITY else None
        statistic = partial(correlations.correlation, measure=measure)
        return correlation_interval(statistic, table, points=points)

    def _at(self, dataset: str, *splits: str) -> pd.DataFrame:
        table, shares = self.tables[dataset], [float(minority_share(split)) for split in splits]
        if not set(shares) <= set(table["share"]):
            raise KeyError(splits)
        return table[table["share"].isin(shares)]

    def separability(self, dataset: str, split: str) -> Estimate:
        statistic = partial(correlations.correlation, measure="centroid_distance")
        return correlation_interval(statistic, self._at(dataset, split))

    def balance_gain(self, dataset: str, _: str) -> Estimate:
        def gain(table: pd.DataFrame) -> float:
            uneven, even = table.groupby("share")["accuracy"].mean()
            return 100 * (even - uneven)

        return jackknife(gain, self._at(dataset, "50/50", "25/75"))

    def _lead(self, dataset: str, measure: str) -> Estimate:
        def lead(table: pd.DataFrame) -> float:
            first, second = (
                correlations.correlation(table, m) for m in (measure, "centroid_distance")
            )
            return abs(first) - abs(second)

        return jackknife(lead, self.tables[dataset])

    def proportionality_lead(self, dataset: str, _: str) -> Estimate:
        """No narrower below than the interval of the proportionality r allows by itself."""
        lead, alpha = self._lead(dataset, "alpha"), self.correlation(dataset, "alpha")
        weakest = max(0, alpha.low, -alpha.high)
        return lead._replace(low=min(lead.low, lead.value - (abs(alpha.value) - weakest)))

    def silhouette_lead(self, dataset: str, _: str) -> Estimate:
        return self._lead(dataset, "silhouette")

    def combined_trend(self, dataset: str, _: str) -> Estimate:
        def weaker(table: pd.DataFrame) -> float:
            # Every pair has every split, so the two terms are uncorrelated.
            accuracy = _standard(table["accuracy"].to_numpy())
            terms = (_standard(table[name].to_numpy()) for name in ("centroid_distance", "entropy"))
            return float(np.min([_slope(term, accuracy) for term in terms]))

        return jackknife(weaker, self.tables[dataset])

    def plateau(self, dataset: str, _: str) -> Estimate:
        def bend(table: pd.DataFrame) -> float:
            x, y = map(_standard, means_by(table, "pair", "centroid_distance", "accuracy"))
            lower = x <= np.median(x)
            return _slope(x[lower], y[lower]) - _slope(x[~lower], y[~lower])

        return jackknife(bend, self.tables[dataset])

    def dataset_lead(self, dataset: str, other: str) -> Estimate:
        """Zou's (2007) interval for a difference of independent correlations."""
        a, b = (self.correlation(name, "centroid_distance") for name in (dataset, other))
        lead = a.value - b.value
        below = math.hypot(a.value - a.low, b.high - b.value)
        return Estimate(lead, lead - below, lead + math.hypot(a.high - a.value, b.value - b.low))

    def growth(self, *_: str) -> Estimate:
        """The interval is the range of the exponent over successive doublings."""
        sizes, work = np.log(_SIZES), np.log([_work(rows) for rows in _SIZES])
        steps = np.diff(work) / np.diff(sizes)
        return Estimate(_slope(sizes, work), steps.min(), steps.max())
