"""Forecast how a network will classify, from training rows alone and with no network trained.

Each probed row is scored for every class as if it had been held out, by three closed-form models:
a kernel regression on its nearest neighbours among *all* rows, so that a small class is
outnumbered there as it will be in training; a linear discriminant; and a discriminant on random
ReLU features. Four weights, fitted to the probed rows' own labels, blend them with the class
sizes into log-probabilities.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import minimize

from prebias.measures.discriminant import Discriminant, Moments
from prebias.measures.neighbours import Neighbours, principal_components
from prebias.measures.rows import by_class, in_parallel, spread
from prebias.seeds import generator

COMPONENTS = 100
NEIGHBOURS = 48
_FOLDS = 5
_RANDOM_FEATURES = 512
_FLOOR = 1e-4  # The linear discriminant is never trusted to rule a class out.
_BLEND_START = np.array([5.0, 0.0, 0.0, 0.0])
_BLEND_PULL = np.array([0.1, 1.0, 1.0, 10.0])
_BLEND_CELLS = 250_000
_PAIR_PROBES = 10_000
_RIDGE = 0.1
# Fewer rows than this give a network fewer steps, and it fits them more coarsely.
_AMPLE_ROWS = 40_000
_MAX_RIDGE = 2.0
_SHARPNESS = 2

Progress = Callable[[int, int], None]


def softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


def _random_features(points: np.ndarray) -> np.ndarray:
    rng = generator("features")
    directions = rng.standard_normal((points.shape[1], _RANDOM_FEATURES), np.float32)
    radius = np.sqrt(max(points.var(axis=0).sum(), 1e-30))
    features = (
        points @ (directions / radius) + rng.standard_normal(_RANDOM_FEATURES, np.float32) / 2
    )
    np.maximum(features, 0, out=features)
    features -= features.mean(axis=0)
    return features


def _blend(parts: np.ndarray, labels: np.ndarray, stands_for: np.ndarray) -> np.ndarray:
    """Weights for parts (rows × classes × 4): maximum likelihood, pulled mildly to the start.

    A row of class c stands for `stands_for[c]` rows. Half of that is made up by weighting and
    half by an offset, so that small classes have a say. A model may not count against its own
    choice: on few rows, that would learn to spot which class had one held out.
    """
    rows, weights = np.arange(len(labels)), np.sqrt(stands_for[labels])
    weights /= weights.mean()
    own, offsets = weights @ parts[rows, labels], np.log(stands_for) / 2

    def loss(blend: np.ndarray) -> tuple[float, np.ndarray]:
        chances, moved = softmax(parts @ blend - offsets), blend - _BLEND_START
        value = _BLEND_PULL @ moved**2 / 2 - weights @ np.log(chances[rows, labels] + 1e-300)
        slope = (chances * weights[:, None]).ravel() @ parts.reshape(-1, len(blend)) - own
        return value, slope + _BLEND_PULL * moved

    bounds = [(0, None)] * 3 + [(-1, 1.5)]
    return minimize(loss, _BLEND_START, jac=True, bounds=bounds, method="L-BFGS-B").x


@dataclass(frozen=True)
class Forecast:
    """Held-out log-probabilities (probed rows × classes), those rows' labels, and class sizes."""

    scores: np.ndarray
    labels: np.ndarray
    counts: np.ndarray

    def confusion(self, *, rebalanced: bool = False) -> np.ndarray:
        """The share of each class (row) that is taken for each class (column).

        A close call counts in part for both classes, since networks differ on it.
        """
        shift = np.log(self.counts, dtype=np.float32) * rebalanced
        choices = (softmax(_SHARPNESS * (self.scores[r] - shift)) for r in by_class(self.labels))
        return np.stack([each.mean(axis=0, dtype=float) for each in choices])


def forecast(
    features: np.ndarray,
    labels: np.ndarray,
    probes: int,
    progress: Progress | None = None,
    ridge: float | None = None,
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
    truth, counts = labels[probed], np.bincount(labels)
    sizes = np.log(counts, dtype=np.float32)
    ridge = ridge or min(_RIDGE * max(_AMPLE_ROWS / len(labels), 1), _MAX_RIDGE)
    linear, curved = Moments(points, labels), Moments(_random_features(points[probed]), truth)
    parts = np.zeros((3, len(probed), len(counts)), np.float32)

    def score(search: Neighbours, models: list[Discriminant], places: np.ndarray) -> int:
        rows = probed[places]
        nearest = search.nearest(rows, min(NEIGHBOURS, len(points) - 1))
        votes = labels[nearest]
        weights = np.full(nearest.shape, 1 / nearest.shape[1], np.float32)
        split = np.ptp(votes, axis=1) > 0  # Neighbours that agree need no weighing.
        weights[split] = search.weights(rows[split], nearest[split], ridge)
        np.add.at(parts[0], (places[:, None], votes), weights)
        parts[1, places] = np.log(softmax(models[0].log_likelihoods(points[rows]) + sizes) + _FLOOR)
        # These features are far from Gaussian, so large differences are damped.
        parts[2, places] = -np.log1p(-models[1].log_likelihoods(curved.points[places]) / 4)
        return len(rows)

    def fit(held: np.ndarray) -> list[Discriminant]:
        return [Discriminant(linear, probed[held]), Discriminant(curved, held)]

    folds = [np.arange(fold, len(probed), _FOLDS) for fold in range(min(_FOLDS, len(probed)))]
    done = 0
    for held, models in zip(folds, list(in_parallel(fit, folds)), strict=True):
        search = Neighbours(points @ models[0].stretch)
        for count in in_parallel(partial(score, search, models), search.blocks(held)):
            done += count
            if progress:
                progress(done, len(probed))

    fitted = spread(truth, max(_BLEND_CELLS // len(counts) ** 2, 1))
    sample = np.stack(np.broadcast_arrays(*parts[:, fitted], sizes), axis=-1, dtype=float)
    blend = _blend(sample, truth[fitted], counts / np.bincount(truth[fitted])).astype(np.float32)
    scores = np.tensordot(blend[:3], parts, 1)
    scores += blend[3] * sizes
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
        result = forecast(
            points[rows], (labels[rows] == b).astype(np.intp), _PAIR_PROBES, ridge=_RIDGE
        )
        chances = softmax(result.scores - np.log(result.counts))
        forecasts.append(float(np.mean([chances[result.labels == c, c].mean() for c in (0, 1)])))
    return forecasts
