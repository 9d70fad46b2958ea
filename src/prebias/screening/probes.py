"""The probed rows with their groups, and a model's rates in each group and class."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from prebias.measures.forecast import Forecast, softmax
from prebias.screening.classes import Outlook
from prebias.screening.membership import Crossing


@dataclass(frozen=True)
class Blend:
    """Kinds of model, and the say that each has in the one forecast."""

    forecasts: Mapping[str, Forecast]
    weights: Mapping[str, float]

    def chances(
        self, label: np.ndarray | int, raised: np.ndarray | int = 0, by: np.ndarray | float = 0.0
    ) -> np.ndarray:
        """How often each row is taken for `label`, if the log-odds of `raised` go up `by` so much.

        Each argument is one for all rows, or one for each.
        """
        label, raised, by = (np.reshape(each, (-1, 1)) for each in (label, raised, by))
        parts = []
        for name, weight in self.weights.items():
            forecast = self.forecasts[name]
            chances = forecast.chances((forecast.classes == raised) * by)
            parts.append(weight * chances.sum(axis=1, where=forecast.classes == label))
        return np.sum(parts, axis=0)

    def only(self, name: str) -> Blend:
        return Blend(self.forecasts, {name: 1})

    def if_raised(self, by: float) -> np.ndarray:
        """Rows × `classes`: each class's chance, if its log-odds alone go up `by` so much."""
        parts = []
        for name, weight in self.weights.items():
            forecast = self.forecasts[name]
            chances, factor = forecast.chances(), np.exp(forecast.sharpness * by)
            parts.append(weight * chances * factor / (chances * factor + (1 - chances)))
        return np.sum(parts, axis=0)

    def probabilities(self) -> np.ndarray:
        """Rows × `classes`: what the models believe, and not how often they would decide so."""
        parts = [w * softmax(self.forecasts[name].scores) for name, w in self.weights.items()]
        return np.sum(parts, axis=0)


class Probes:
    """Tables here are groups × classes, with a last row for everyone.

    `rows` is such a table of all rows, and `evidence` of the independent rows that were probed.
    """

    def __init__(self, outlook: Outlook, crossing: Crossing) -> None:
        from scipy import sparse

        fitted = outlook.fitted
        self.blend = Blend(fitted.forecasts, outlook.weights)
        self.crossing, self.combination = crossing, crossing.of_row[fitted.probed]
        first = next(iter(fitted.forecasts.values()))
        self.labels, self.classes = first.labels, len(first.counts)
        self.candidates = first.classes
        assert first.stands_for is not None
        self.stands_for = first.stands_for
        self.holds = sparse.vstack([crossing.holds, np.ones((1, crossing.size))], "csr")
        self.cells = self.combination * self.classes + self.labels
        self.rows = self.sums(np.ones(len(self.labels))).round()
        blocks = fitted.folds.blocks
        self._blocks = fitted.folds.probed if blocks is None else blocks[fitted.folds.probed]
        self.evidence = self._independent_rows()

    def _sums(self, amounts: np.ndarray, cells: np.ndarray) -> np.ndarray:
        sums = np.bincount(cells.ravel(), amounts.ravel(), self.crossing.size * self.classes)
        return self.holds @ sums.reshape(-1, self.classes)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Of a value for each probed row, over all the rows that are stood for."""
        return self._sums(self.stands_for * values, self.cells)

    def sums_by_candidate(self, values: np.ndarray) -> np.ndarray:
        """Of rows × `candidates` of values, each under the class that it is for."""
        cells = self.combination[:, None] * self.classes + self.candidates
        return self._sums(self.stands_for[:, None] * values, cells)

    def means(self, values: np.ndarray) -> np.ndarray:
        """NaN where a group has no row of a class."""
        return self.sums(values) / np.where(self.rows > 0, self.rows, np.nan)

    def group_means(self, values: np.ndarray) -> np.ndarray:
        """For each group and for everyone, over all classes."""
        return self.sums(values).sum(axis=1) / self.rows.sum(axis=1)

    def _independent_rows(self) -> np.ndarray:
        """Kish's count, with the rows of one block in one cell as a single heavy row."""
        size = self.crossing.size * self.classes
        pieces = np.unique(self._blocks * size + self.cells, return_inverse=True)[1]
        squares = self.sums(np.bincount(pieces, self.stands_for)[pieces])
        return self.rows**2 / np.where(squares > 0, squares, np.nan)
