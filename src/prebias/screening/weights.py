"""Row weights under which every group has everyone's recall, or everyone's selection rate.

A group's favourable rows weigh exp(d / 2) and its others exp(-d / 2). A model that can tell who is
in the group then raises its log-odds of the favourable class by d. The sum that makes up d has a
term for each group that a row is in.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from prebias.screening.classes import Outlook, model_weights
from prebias.screening.models import LINEAR, NETWORK, TREES
from prebias.screening.probes import Blend, Probes
from prebias.screening.proxies import Revealed

RECALL, SELECTION = AIMS = "recall", "selection"
CLASSES = "classes"
# How large a term is expected to be before the rows are seen: for a column, for an intersection.
_SPREAD, _CROSSED_SPREAD = 1.5, 0.5
# Those who use weights often train a linear model, so here it has a say.
_SOLVED_FOR = {TREES: 0.5, LINEAR: 0.3, NETWORK: 0.2}
_HALF_TRUSTED_ROWS = 30
_LARGEST_TERM = 4.0
_NEGLIGIBLE_GAP = 0.002
_ROUNDS = 15


@dataclass
class Weighting:
    """`aim` is "recall", "selection" or "classes". The weights have a mean of 1."""

    aim: str
    lowest: float
    highest: float
    accuracy: float
    accuracy_weighted: float
    selection_rate_weighted: float | None = None


class Weighed(NamedTuple):
    """`weights` has one for each row, and `recalls` each class's under them."""

    weighting: Weighting
    weights: np.ndarray
    recalls: np.ndarray

    @classmethod
    def of(
        cls,
        aim: str,
        weights: np.ndarray,
        recalls: np.ndarray,
        outlook: Outlook,
        labels: np.ndarray,
    ) -> Weighed:
        weights = weights / weights.mean()
        accuracies = (each[labels].mean() for each in (outlook.recalls, recalls))
        figures = (round(float(each), 4) for each in (weights.min(), weights.max(), *accuracies))
        return cls(Weighting(aim, *figures), weights, recalls)


def balance_classes(outlook: Outlook, labels: np.ndarray) -> Weighed:
    weights = 1 / np.bincount(labels)[labels]
    return Weighed.of(CLASSES, weights, outlook.rebalanced(), outlook, labels)


def _guessed_combinations(probes: Probes, hidden: Mapping[str, Revealed]) -> np.ndarray:
    """Rows × combinations: what a model can know of each row's groups, up to a factor."""
    crossing = probes.crossing
    guesses = np.ones((len(probes.labels), crossing.size), np.float32)
    for column, codes in zip(crossing.columns, crossing.values.T, strict=True):
        if found := hidden.get(column.name):
            guesses *= found.chances[:, found.guessed_as[codes]] + 1e-6
        else:
            guesses *= codes[probes.combination, None] == codes
    return guesses


def _given_class(guesses: np.ndarray, probes: Probes, rows: np.ndarray) -> np.ndarray:
    """The guesses for a row that is known to be among `rows`: they must add up to their counts."""
    weights = probes.stands_for * rows
    counts = np.bincount(probes.combination, weights, probes.crossing.size) + 1e-3
    factors = np.ones(len(counts))
    for _ in range(_ROUNDS):
        factors *= counts / ((weights / (guesses @ factors)) @ guesses * factors + 1e-3)
    return guesses * factors / (guesses @ factors)[:, None]


class Response:
    """How a model's log-odds follow the weights. Of a `hidden` column it has only a guess."""

    def __init__(self, probes: Probes, favourable: int, hidden: Mapping[str, Revealed]) -> None:
        from scipy import sparse

        if hidden:
            guesses, is_favoured = (
                _guessed_combinations(probes, hidden),
                probes.labels == favourable,
            )
            self.up, self.down = (
                _given_class(guesses, probes, x) for x in (is_favoured, ~is_favoured)
            )
        else:
            self.up = self.down = sparse.eye_array(probes.crossing.size).tocsr()[probes.combination]

    def shift(self, lifts: np.ndarray) -> np.ndarray:
        """Each probed row's, from each combination's d."""
        return np.log(self.up @ np.exp(lifts / 2) / (self.down @ np.exp(-lifts / 2)))

    def slope(self, lifts: np.ndarray, by_shift: np.ndarray) -> np.ndarray:
        """A derivative by each row's shift, as one by each combination's d."""
        parts = [
            weight * ((by_shift / (side @ weight)) @ side)
            for side, weight in ((self.up, np.exp(lifts / 2)), (self.down, np.exp(-lifts / 2)))
        ]
        return np.mean(parts, axis=0)


def solve_lifts(
    outlook: Outlook, probes: Probes, response: Response, favourable: int, aim: str
) -> np.ndarray:
    """Each combination's d. A gap counts by how sure it is, so a small group's d stays near 0."""
    crossing = probes.crossing
    blend = Blend(probes.blend.forecasts, model_weights(outlook.by_model, _SOLVED_FOR))
    aimed_at = [favourable] if aim == RECALL else list(range(probes.classes))
    counted = probes.stands_for * np.isin(probes.labels, aimed_at)
    rows = np.maximum(probes.rows[:-1, aimed_at].sum(axis=1), 1e-9)
    evidence = np.nansum(probes.evidence[:-1, aimed_at], axis=1)
    target = np.average(blend.chances(favourable), weights=counted)
    sureness = evidence / (target * (1 - target) + evidence * _NEGLIGIBLE_GAP**2 + 1e-9)
    spreads = np.array([_CROSSED_SPREAD if g.columns[1:] else _SPREAD for g in crossing.groups])
    spreads *= np.sqrt(evidence / (evidence + _HALF_TRUSTED_ROWS))
    odds = {name: logit(blend.only(name).chances(favourable).clip(0, 1)) for name in blend.weights}

    def loss(terms: np.ndarray) -> tuple[float, np.ndarray]:
        """`terms` are in units of their `spreads`."""
        lifts = (terms * spreads) @ crossing.holds
        shift, chosen, steepness = response.shift(lifts), 0.0, 0.0
        for name, weight in blend.weights.items():
            sharpness = blend.forecasts[name].sharpness
            chance = expit(odds[name] + sharpness * shift)
            chosen = chosen + weight * chance
            steepness = steepness + weight * sharpness * chance * (1 - chance)
        sums = np.bincount(probes.combination, counted * chosen, crossing.size)
        gaps = crossing.holds @ sums / rows - target
        by_chosen = ((sureness * gaps / rows) @ crossing.holds)[probes.combination] * counted
        by_terms = crossing.holds @ response.slope(lifts, by_chosen * steepness) * spreads
        return (sureness @ gaps**2 + terms @ terms) / 2, by_terms + terms

    reach = _LARGEST_TERM / np.maximum(spreads, 1e-9)
    start, bounds = np.zeros(len(spreads)), np.column_stack([-reach, reach])
    terms = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-6).x
    return (terms * spreads) @ crossing.holds
