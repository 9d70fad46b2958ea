"""One score of every model of a study, laid out by the study's design."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import helmert

_PAIR_GROUPS, _CLASS_GROUPS = 100, 20  # More than these are taken several at a time.
_LEAST_CLASSES = 4


@dataclass(frozen=True)
class Scores:
    """`values` is pairs × splits × repeats. `classes` numbers each pair's two classes from 0, and
    `sides` says for each repeat which of the two was the minority.
    """

    values: np.ndarray
    classes: np.ndarray
    sides: np.ndarray

    @cached_property
    def means(self) -> np.ndarray:
        return self.values.mean(axis=2)

    @property
    def pairs(self) -> np.ndarray:
        return np.arange(len(self.values))

    @property
    def groups(self) -> int:
        """How many shakes each contrast between repeats gives."""
        return min(len(self.values), _PAIR_GROUPS)

    def at(self, splits: np.ndarray) -> Scores:
        return Scores(self.values[:, splits], self.classes, self.sides)

    @cached_property
    def shakes(self) -> np.ndarray:
        """Independent changes to `means`, which together vary as much as training makes it vary.

        Each is a contrast between a pair's repeats, at all splits at once: splits share draws.
        If some side has a single repeat, the sides are pooled, which overstates the noise.
        """
        alike = [np.flatnonzero(self.sides == side) for side in np.unique(self.sides)]
        if min(map(len, alike)) < 2:
            alike = [np.arange(len(self.sides))]
        groups = np.eye(self.groups)[:, self.pairs % self.groups]
        shakes = [np.empty((0, *self.means.shape))]
        for repeats in alike:
            for contrast in helmert(len(repeats)):
                size = math.sqrt(len(repeats) / (len(repeats) - 1)) / len(self.sides)
                shakes.append(groups[..., None] * (self.values[..., repeats] @ contrast * size))
        return np.concatenate(shakes)

    @cached_property
    def without_each_class(self) -> list[np.ndarray]:
        """The pairs that are left as each class is left out. Three classes are too few."""
        groups = self.classes % _CLASS_GROUPS
        left = [np.flatnonzero((groups != each).all(axis=1)) for each in np.unique(groups)]
        return left if len(left) >= _LEAST_CLASSES and all(map(len, left)) else []
