"""Forecast how a network will classify, from training rows alone and with no network trained.

Each probed row is scored for every class as if it had been held out, by two closed-form models:
a linear discriminant, and a kernel regression on its nearest neighbours among *all* rows, so
that a small class is outnumbered there as it will be in training. Three weights, fitted to the
probed rows' own labels, blend them with the class sizes into log-probabilities.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from prebias.measures.neighbours import Neighbours, principal_components
from prebias.measures.rows import by_class, in_parallel, spread
from prebias.measures.separability import centroids
from prebias.seeds import generator

COMPONENTS = 100
NEIGHBOURS = 48
_FOLDS = 5
_RIDGE = 0.1
_SHRINKAGE = 0.02
_STRETCH = 0.5  # Variance added along the directions that tell classes apart, as a share of all.
_FLOOR = 1e-4  # The discriminant is never trusted to rule a class out.
_BLEND_START = np.array([5.0, 0.0, 0.0])
_BLEND_PULL = np.array([0.1, 1.0, 10.0])
_BLEND_CELLS = 10**6
_PAIR_PROBES = 10_000

Progress = Callable[[int, int], None]


def softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


class _Discriminant:
    """Class means and a shared covariance, fitted without the rows that it will score."""

    def __init__(
        self, points: np.ndarray, labels: np.ndarray, held: np.ndarray, whole: tuple
    ) -> None:
        counts, sums, squares = (each.copy() for each in whole)
        left_out = points[held].astype(float)
        np.subtract.at(counts, labels[held], 1)
        np.subtract.at(sums, labels[held], left_out)
        squares -= left_out.T @ left_out
        self.counts = np.maximum(counts, 1e-6)  # A class's only row may be among those held out.
        means = sums / self.counts[:, None]
        rows, size = max(counts.sum(), 1), points.shape[1]
        within = (squares - sums.T @ means) / rows
        total = max(np.trace(squares) / rows, 1e-30)
        # Few rows for their columns need more shrinkage.
        within += (
            np.eye(size) * max(np.trace(within), 1e-6 * total) * (_SHRINKAGE / size + 1 / rows)
        )
        self.whiten = np.linalg.cholesky(np.linalg.inv(within))
        self.means = means @ self.whiten
        telling = self.whiten @ (self.means - self.means.mean(axis=0)).T
        telling = telling @ telling.T
        variance = np.sum(telling * squares) / rows
        metric = np.eye(size) + telling * (_STRETCH * total / variance if variance > 0 else 0)
        self.stretch = np.linalg.cholesky(metric).astype(np.float32)

    def log_shares(self, points: np.ndarray) -> np.ndarray:
        # A mean of few rows lies too far from everything, by size / rows in squared distance.
        lengths = (self.means**2).sum(axis=1) - points.shape[1] / np.maximum(self.counts, 1)
        scores = points @ self.whiten @ self.means.T - lengths / 2 + np.log(self.counts)
        return np.log(softmax(scores) + _FLOOR)


def _blend(parts: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weights for parts (rows × classes × 3): maximum likelihood, pulled mildly to the start.

    A model may not count against its own choice: on few rows, that would learn to spot which
    class had one held out.
    """
    rows, weights = np.arange(len(labels)), weights / weights.mean()
    own = weights @ parts[rows, labels]

    def loss(blend: np.ndarray) -> tuple[float, np.ndarray]:
        chances, moved = softmax(parts @ blend), blend - _BLEND_START
        value = _BLEND_PULL @ moved**2 / 2 - weights @ np.log(chances[rows, labels] + 1e-300)
        slope = (chances * weights[:, None]).ravel() @ parts.reshape(-1, 3) - own
        return value, slope + _BLEND_PULL * moved

    bounds = [(0, None), (0, None), (-1, 1)]
    return minimize(loss, _BLEND_START, jac=True, bounds=bounds, method="L-BFGS-B").x


@dataclass(frozen=True)
class Forecast:
    """Held-out log-probabilities (probed rows × classes), those rows' labels, and class sizes."""

    scores: np.ndarray
    labels: np.ndarray
    counts: np.ndarray

    def confusion(self, *, rebalanced: bool = False) -> np.ndarray:
        """The share of each class (row) that is taken for each class (column)."""
        shift = np.log(self.counts, dtype=np.float32) * rebalanced
        chosen = [(self.scores[rows] - shift).argmax(axis=1) for rows in by_class(self.labels)]
        return np.stack([np.bincount(c, minlength=len(self.counts)) / len(c) for c in chosen])


def forecast(
    features: np.ndarray, labels: np.ndarray, probes: int, progress: Progress | None = None
) -> Forecast:
    """Score up to `probes` rows of each class. O(rows × probed rows).

    Labels run from 0, every class has a row, and there are at least two classes.
    """
    points = principal_components(features, COMPONENTS)
    # An order that the rows themselves decide, so that sorting a file changes nothing.
    order = np.lexsort((np.einsum("ij,ij->i", points, points), labels))
    shuffle = generator("ties").permutation(len(order))
    probed = np.argsort(shuffle)[spread(labels[order], probes)]
    points, labels = points[order[shuffle]], labels[order[shuffle]]
    counts = np.bincount(labels)
    blocks = (points[start : start + 4096].astype(float) for start in range(0, len(points), 4096))
    squares = sum(block.T @ block for block in blocks)
    whole = counts.astype(float), centroids(points, labels) * counts[:, None], squares

    place = np.empty(len(labels), np.intp)
    place[probed] = np.arange(len(probed))
    votes, linear = np.zeros((2, len(probed), len(counts)), np.float32)
    done = 0
    for fold in range(min(_FOLDS, len(probed))):
        held = probed[fold::_FOLDS]
        model = _Discriminant(points, labels, held, whole)
        search = Neighbours(points @ model.stretch)

        def score(
            rows: np.ndarray, model: _Discriminant = model, search: Neighbours = search
        ) -> int:
            nearest = search.nearest(rows, min(NEIGHBOURS, len(points) - 1))
            np.add.at(
                votes, (place[rows, None], labels[nearest]), search.weights(rows, nearest, _RIDGE)
            )
            linear[place[rows]] = model.log_shares(points[rows])
            return len(rows)

        for count in in_parallel(score, search.blocks(held)):
            done += count
            if progress:
                progress(done, len(probed))

    truth, sizes = labels[probed], np.log(counts)
    fitted = spread(truth, max(_BLEND_CELLS // len(counts) ** 2, 1))
    parts = np.stack(np.broadcast_arrays(votes[fitted], linear[fitted], sizes), axis=-1)
    blend = _blend(parts, truth[fitted], (counts / np.bincount(truth[fitted]))[truth[fitted]])
    votes *= blend[0]
    linear *= blend[1]
    scores = votes + linear + (blend[2] * sizes).astype(np.float32)
    alone = np.flatnonzero(counts[truth] == 1)  # Held out, such a row leaves no class to learn.
    scores[alone, truth[alone]] = -np.inf
    return Forecast(scores, truth, counts)


def pair_forecasts(
    features: np.ndarray, labels: np.ndarray, pairs: Sequence[tuple[int, int]]
) -> list[float]:
    """The balanced accuracy to expect of a network that is trained on each pair alone.

    It is the mean held-out probability of a row's own class, were the two of one size.
    """
    points, members = principal_components(features, COMPONENTS), by_class(labels)
    forecasts = []
    for a, b in pairs:
        rows = np.concatenate([members[a], members[b]])
        result = forecast(points[rows], (labels[rows] == b).astype(np.intp), _PAIR_PROBES)
        chances = softmax(result.scores - np.log(result.counts))
        forecasts.append(float(np.mean([chances[result.labels == c, c].mean() for c in (0, 1)])))
    return forecasts
