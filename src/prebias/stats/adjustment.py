"""Make two groups alike in their controls.

One regression predicts each row's group from the controls, and gives overlap weights (Li, Morgan
and Zaslavsky, 2018). Another predicts its outcome. The gap in the weighted residuals is right if
either regression is, and with plain strata it is the Mantel–Haenszel gap.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from prebias.stats.curves import Basis, Regression
from prebias.stats.design import Sample

_FITTED_ROWS = 40_000
_SAMPLING_MARGIN = 25  # Fitting on a sample then adds about a 25th to the gap's variance.
_AMPLE_UNITS_PER_PARAMETER = 100


@dataclass(frozen=True)
class Controls:
    numbers: Sequence[np.ndarray]
    codes: Sequence[np.ndarray]

    def take(self, rows: np.ndarray) -> Controls:
        return Controls([each[rows] for each in self.numbers], [each[rows] for each in self.codes])


@dataclass(frozen=True)
class Adjusted:
    """`sample` has overlap weights and residuals. It holds the `rows` that could be compared.

    Fitting makes residuals too small, and `inflation` is the factor that makes up for it.
    """

    rows: np.ndarray
    sample: Sample
    inflation: float


def _in_common_range(values: np.ndarray, own: int) -> np.ndarray:
    """The first `own` values are one group's, and the rest the other's."""
    first, second = values[:own], values[own:]
    low = max(first.min(initial=np.inf), second.min(initial=np.inf))
    high = min(first.max(initial=-np.inf), second.max(initial=-np.inf))
    return (values >= low) & (values <= high)


def _overlapping(controls: Controls, rows: int, own: int) -> np.ndarray:
    found = np.ones(rows, bool)
    for values in controls.numbers:
        found &= _in_common_range(values, own)
    for codes in controls.codes:
        first, second = (np.bincount(x, minlength=codes.max() + 1) for x in np.split(codes, [own]))
        found &= ((first > 0) & (second > 0))[codes]
    return found


class _Fitter:
    """Fits on all rows, or on an even sample of a large table that ignores the rows' order."""

    def __init__(self, sample: Sample, controls: Controls, member: np.ndarray) -> None:
        rows, self.units = len(member), sample.independent_units
        self.basis = Basis(rows, controls.numbers, controls.codes, self.units)
        people = rows if sample.copies is None else sample.copies.sum()
        self.weights = sample.weights * (people / sample.weights.sum())
        self.size = max(_FITTED_ROWS, math.sqrt(_SAMPLING_MARGIN * self.basis.width * rows))
        self.order = None
        if rows <= 2 * self.size:
            self.on_all = Regression(self.basis, slice(None))
        else:
            key = self.basis.predict(np.cos(np.arange(self.basis.width) ** 2))
            for index, line in enumerate((member, self.weights, *sample.values)):
                key += line * (math.cos(index + 1) / max(abs(float(line.max())), 1))
            self.order = np.argsort(key)

    def on(self, classes: np.ndarray) -> tuple[Regression, np.ndarray]:
        """A regression on rows of both classes alike, and the weights that undo the sampling."""
        if self.order is None:
            return self.on_all, self.weights
        rows, weights, second = [], [], classes[self.order] > 0
        for members in (self.order[second], self.order[~second]):
            stride = max(round(2 * len(members) / self.size), 1)
            rows.append(members[stride // 2 :: stride])
            weights.append(stride * self.weights[rows[-1]])
        return Regression(self.basis, np.concatenate(rows)), np.concatenate(weights)

    def inflation(self, sample: Sample, contrast: np.ndarray) -> float:
        """Each parameter uses up a row. One that is the same within units uses up a unit.

        That matters as far as the `contrast`, each row's signed weight, lies between units.
        """
        spent = self.basis.parameters - 1
        share = spent / replace(sample, units=None).independent_units
        if sample.units is not None and self.units < _AMPLE_UNITS_PER_PARAMETER * spent:
            means = Regression(self.basis, slice(None)).leverage(sample.units, self.weights) - 1
            between, whole = (np.square(sample.by_unit(x)).sum() for x in (contrast, abs(contrast)))
            share = max(share, between / whole * means / self.units)
        return 1 / max(1 - share, 1e-4)


def adjust(sample: Sample, controls: Controls, own: int, shares: int) -> Adjusted | None:
    """The first `own` rows are the group's. The first `shares` measures are 0 or 1.

    None if no row has anyone like it in the other group.
    """
    rows = np.flatnonzero(_overlapping(controls, len(sample.weights), own))
    member = (rows < own).astype(float)
    if not 0 < member.sum() < len(rows):
        return None
    sample = sample.take(rows)
    fitter = _Fitter(sample, controls.take(rows), member)
    by_group, weights = fitter.on(member)
    chance = by_group.logistic(member, weights)
    residuals = [line.astype(float) for line in sample.values]
    for index, line in enumerate(residuals):
        if index < shares:
            regression, outcome_weights = fitter.on(line)
            line -= regression.logistic(line, outcome_weights)
        if fitter.order is not None:
            # Weights from a sample balance the controls only roughly. Take out what that lets in.
            line -= by_group.linear(line, weights * (chance * (1 - chance))[by_group.rows])
        elif index >= shares:
            line -= by_group.linear(line, weights)
    contrast = sample.weights * (member - chance)
    kept = np.flatnonzero(_in_common_range(chance.round(9), int(member.sum())))
    if not 0 < member[kept].sum() < len(kept):
        return None
    weighted = replace(sample, weights=abs(contrast), residuals=residuals)
    return Adjusted(rows[kept], weighted.take(kept), fitter.inflation(sample, contrast))
