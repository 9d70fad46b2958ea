"""Regression on controls, with a curve for each number and a level for each category."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.special import expit, ndtr

from prebias.stats.stretches import stretches

_RIDGE = 0.02  # Keeps a fit finite where some rows all have one outcome.
_KNOTS = 3, 16
_MAX_PRODUCTS, _UNITS_PER_PRODUCT = 10, 50
_DENSE_WIDTH = 150
_MAX_STEPS, _LONGEST_STEP, _CONVERGED = 40, 4.0, 0.05


def _knots(ordered: np.ndarray, count: int) -> np.ndarray:
    """The ends, and knots between them that lie evenly on a normal column, tails included."""
    reach = min(0.5 + count / 5, 3)
    shares = np.r_[0, ndtr(np.linspace(-reach, reach, count)), 1]
    return np.unique(ordered[(shares * (len(ordered) - 1)).round().astype(int)])


@dataclass(frozen=True)
class _Term:
    """Columns of the regression, from `start`. Each row is in that of its code.

    On a curve, a row also lies some way `onward` to the next column, and is shared between the two.
    """

    start: int
    codes: np.ndarray
    onward: np.ndarray | None = None

    def places(self) -> np.ndarray:
        return np.add(self.codes, 0 if self.onward is None else self.onward, dtype=np.float32)

    def predict(self, coefficients: np.ndarray, rows: slice) -> np.ndarray:
        own, codes = coefficients[self.start :], self.codes[rows].astype(np.intp)
        if self.onward is None:
            return own.take(codes)
        return own.take(codes) + np.diff(own).take(codes) * self.onward[rows]

    def entries(self, rows: np.ndarray | slice) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each row's columns, and the amounts in them."""
        columns = self.start + self.codes[rows].astype(np.int32)
        if self.onward is None:
            return [(columns, np.ones(len(columns)))]
        return [(columns, 1 - self.onward[rows]), (columns + 1, self.onward[rows])]


def _curve(start: int, values: np.ndarray, knots: np.ndarray) -> _Term:
    below, onward = np.zeros(len(values), np.int8), np.empty(len(values))
    for rows in stretches(len(values)):
        for knot in knots[1:-1]:  # For so few knots, quicker than a search.
            below[rows] += values[rows] >= knot
        codes = below[rows].astype(np.intp)
        onward[rows] = (values[rows] - knots.take(codes)) / np.diff(knots).take(codes)
    return _Term(start, below, onward)


class Basis:
    """A constant, a broken line for each number, and a level for each category.

    A line has more knots the more `units` there are. Where there are units enough, each two
    numbers or yes/no controls also get their product, as the last columns.
    """

    def __init__(
        self, rows: int, numbers: Sequence[np.ndarray], codes: Sequence[np.ndarray], units: float
    ) -> None:
        self.rows, self.width = rows, 1
        self.terms = [_Term(0, np.zeros(rows, np.int8))]
        scores = []  # From −2 to 2 along a curve.
        for values in numbers:
            knots = _knots(np.sort(values), int(np.clip(round(units**0.25), *_KNOTS)))
            if len(knots) > 1:
                self.terms.append(term := _curve(self.width, values, knots))
                self.width += len(knots)
                scores.append(term.places() * (4 / (len(knots) - 1)) - 2)
        for each in codes:
            present = np.bincount(each) > 0
            levels = (np.cumsum(present, dtype=np.int16) - 1)[each]
            self.terms.append(_Term(self.width, levels))
            self.width += int(present.sum())
            if present.sum() == 2:
                scores.append(levels - np.float32(0.5))
        affordable = math.comb(len(scores), 2) <= min(_MAX_PRODUCTS, units / _UNITS_PER_PRODUCT)
        pairs = combinations(scores, 2) if affordable else ()
        self.products = dict(enumerate((first * second for first, second in pairs), self.width))
        self.width += len(self.products)
        self.parameters = self.width - len(self.terms) + 1  # Each term holds the constant again.

    def predict(self, coefficients: np.ndarray) -> np.ndarray:
        total = np.full(self.rows, coefficients[0])
        for rows in stretches(self.rows):
            for term in self.terms[1:]:
                total[rows] += term.predict(coefficients, rows)
            for column, product in self.products.items():
                total[rows] += coefficients[column] * product[rows]
        return total

    def matrix(self, rows: np.ndarray | slice) -> sparse.coo_array:
        entries = [entry for term in self.terms for entry in term.entries(rows)]
        count = len(entries[0][0])
        entries += [(np.full(count, place), each[rows]) for place, each in self.products.items()]
        columns, amounts = (np.concatenate(each) for each in zip(*entries, strict=True))
        places = np.tile(np.arange(count), len(entries))
        return sparse.coo_array((amounts, (places, columns)), (count, self.width))


class Regression:
    """Fits on some rows of a basis, which predict all of them."""

    def __init__(self, basis: Basis, rows: np.ndarray | slice) -> None:
        self.basis, self.rows = basis, rows
        matrix = basis.matrix(rows)
        self.matrix = matrix.toarray() if basis.width <= _DENSE_WIDTH else matrix.tocsr()
        self.penalty = np.r_[1e-9, np.full(basis.width - 1, _RIDGE)]

    def _solve(self, weights: np.ndarray, sums: np.ndarray, ridge: float = 1.0) -> np.ndarray:
        """(XᵀWX + ridge)⁻¹ times `sums`."""
        scaled = self.matrix * np.sqrt(weights)[:, None]
        gram = scaled.T @ scaled
        gram = gram.toarray() if sparse.issparse(gram) else gram
        return np.linalg.solve(gram + np.diag(ridge * self.penalty), sums)

    def leverage(self, units: np.ndarray, weights: np.ndarray) -> float:
        """How many of the units' means a linear fit would use up."""
        share = weights / np.sqrt(np.bincount(units, weights)[units])
        adding = sparse.csr_array((share, (units, np.arange(len(units)))))
        totals = adding @ sparse.csr_array(self.matrix)
        return float(np.trace(self._solve(weights, (totals.T @ totals).toarray())))

    def linear(self, target: np.ndarray, weights: np.ndarray) -> np.ndarray:
        target = target[self.rows]
        centre, weights = np.average(target, weights=weights), weights / weights.mean()
        sums = self.matrix.T @ (weights * (target - centre))
        return centre + self.basis.predict(self._solve(weights, sums, ridge=1e-4))

    def logistic(self, target: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """By Newton's method."""
        target = target[self.rows]
        if target.min() == target.max():
            return np.full(self.basis.rows, float(target[0]))
        share = np.average(target, weights=weights)
        coefficients = np.r_[math.log(share / (1 - share)), np.zeros(self.basis.width - 1)]
        for _ in range(_MAX_STEPS):
            chance = expit(self.matrix @ coefficients)
            slope = self.matrix.T @ (weights * (target - chance)) - self.penalty * coefficients
            step = self._solve(weights * chance * (1 - chance), slope)
            coefficients += step * min(1, _LONGEST_STEP / abs(step).max(initial=1e-300))
            if slope @ step < _CONVERGED * self.basis.rows / len(target):
                break
        return expit(self.basis.predict(coefficients))
