"""How well the other columns reveal a group column, each alone and all together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prebias.columns.ledger import Ledger
from prebias.errors import series
from prebias.measures.auc import auc
from prebias.measures.discriminant import Discriminant, Moments
from prebias.measures.folds import Folds
from prebias.measures.forecast import COMPONENTS, blended, candidates, softmax
from prebias.measures.neighbours import principal_components
from prebias.measures.relevance import MOST_COLUMNS, relevance
from prebias.measures.wide import class_shares
from prebias.screening.features import Features
from prebias.screening.scaling import scaled

_MOST_VALUES = 20  # Rarer values of a group column are learnt as one.
_LEAST_ROWS = 20
_BINS = (4, 32)
_SHORTLIST = 20
_FLOOR = 1e-4


@dataclass
class Proxy:
    """`auc` is 0.5 if `column` says nothing of the group, and 1 if it gives it away."""

    group_column: str
    column: str
    auc: float


@dataclass(frozen=True)
class Revealed:
    """`chances` is rows × guessed values, and `guessed_as` has each code's place among those.

    A missing value's code, -1, has the last place in `guessed_as`.
    """

    proxies: list[Proxy]
    together: float
    chances: np.ndarray
    guessed_as: np.ndarray


def _ranks(values: np.ndarray) -> np.ndarray:
    """Each value's place among its column's distinct values. Missing ones come last."""
    return np.column_stack([np.unique(each, return_inverse=True)[1] for each in values.T])


class _Guessing:
    """Guesses of the rows' groups, each learnt on the other half of the rows."""

    def __init__(self, codes: np.ndarray, halves: Folds, stands_for: np.ndarray) -> None:
        self.halves, self.stands_for = halves, stands_for
        rows = np.bincount(codes[codes >= 0], minlength=codes.max() + 2)
        commonest = np.argsort(-rows, kind="stable")[: min(_MOST_VALUES, np.count_nonzero(rows))]
        self.guessed_as = np.full(len(rows), len(commonest))
        self.guessed_as[commonest] = np.arange(len(commonest))
        self.truth = self.guessed_as[codes]
        self.prior = np.log(np.bincount(self.truth) / len(codes))
        self.known = codes >= 0
        self.judged = range(max(int(np.sum(rows[commonest] >= _LEAST_ROWS)), 2))

    def auc(self, chances: np.ndarray) -> float:
        """The mean, over groups and halves, of one group's AUC against all others."""
        areas = []
        for half in (0, 1):
            rows = self.known & (self.halves.of_row == half)
            truth, weights, own = self.truth[rows], self.stands_for[rows], chances[rows]
            for value in self.judged:
                if 0 < (is_member := truth == value).sum() < len(truth):
                    areas.append(auc(own[:, value], is_member, weights))
        return round(float(np.mean(areas)), 3) if areas else 0.5

    def from_column(self, ranks: np.ndarray, *, is_coded: bool) -> np.ndarray:
        """Log-odds above the prior. A number is tried in coarse bins, in fine ones and as it is."""
        ways = [ranks]
        if not is_coded:
            below = (np.bincount(ranks).cumsum() - np.bincount(ranks) / 2)[ranks] / len(ranks)
            ways += [(below * bins).astype(np.intp) for bins in _BINS if bins < ranks.max()]
        shares = [class_shares(each, self.truth, self.halves) for each in ways]
        return np.log(np.mean(shares, axis=0)) - self.prior

    def from_points(self, points: np.ndarray) -> np.ndarray:
        moments = Moments(points, self.truth)
        scores = np.empty((len(points), len(self.prior)), np.float32)
        for held in self.halves.places().values():
            scores[held] = Discriminant(moments, held).log_likelihoods(points[held])
        return np.log(softmax(scores + self.prior) + _FLOOR)


def _worth_trying(features: Features, truth: np.ndarray) -> Sequence[int]:
    """Every column, or of very many the categories and the most telling numbers."""
    if len(features.names) <= MOST_COLUMNS:
        return range(len(features.names))
    scores = relevance(np.nan_to_num(features.values, posinf=0, neginf=0), truth)
    return sorted({*features.coded, *np.argsort(-scores)[:_SHORTLIST].tolist()})


def reveal(
    name: str,
    codes: np.ndarray,
    features: Features,
    halves: Folds,
    stands_for: np.ndarray,
    *,
    named: bool,
) -> Revealed:
    """How far `features` give away the `codes` of a group column. Only `named` ones are ranked."""
    from prebias.measures import fitting

    guessing = _Guessing(codes, halves, stands_for)
    truth, is_narrow = guessing.truth, len(features.names) <= MOST_COLUMNS
    alone: list[tuple[str, np.ndarray]] = []
    # What a forest, a linear model and the categories and words each make of the group.
    parts = np.zeros((3, len(truth), len(guessing.prior)), np.float32)
    if features.names:
        points = principal_components(scaled(features, Ledger(0)), COMPONENTS)
        tried = _worth_trying(features, truth) if named or is_narrow else []
        ranks = _ranks(features.values[:, tried]) if tried else np.zeros((len(truth), 0), np.intp)
        parts[0] = fitting.forest_votes(ranks if is_narrow else points, truth, halves)
        parts[1] = guessing.from_points(points)
        for index, column in zip(tried, ranks.T, strict=True):
            odds = guessing.from_column(column, is_coded=index in features.coded)
            alone.append((features.names[index], odds))
            if index in features.coded:
                parts[2] += odds
    if features.wide is not None:
        margins = fitting.sparse_scores(features.wide, truth, halves, halves.probed)
        parts[2] += margins
        if features.texts:
            alone.append((series(features.texts), margins - guessing.prior))
    chances = softmax(blended(parts, candidates(parts[0], truth), truth, halves).scores)
    proxies = [
        Proxy(name, column, guessing.auc(softmax(odds + guessing.prior)))
        for column, odds in (alone if named else [])
    ]
    together = guessing.auc(chances)
    if is_narrow:  # All columns say no less than one. The best of a shortlist may be luck.
        together = max([together, *(each.auc for each in proxies)])
    return Revealed(proxies, together, chances, guessing.guessed_as)
