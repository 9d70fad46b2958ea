"""Forecast how a network will classify, from training rows alone and with no network trained.

Each probed row is scored for every class as if it had been held out, by three closed-form models:
a kernel regression on its nearest neighbours among all rows, so that a small class is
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
from prebias.measures.folds import Folds, arrange
from prebias.measures.neighbours import Neighbours, principal_components
from prebias.measures.rows import by_class, in_parallel, spread
from prebias.seeds import generator

COMPONENTS = 100
FOLDS = 5
_FLOOR = 1e-4  # The linear discriminant is never trusted to rule a class out.
# For a blend of one model or of three: the weights to start from, and the pull towards them.
_BLENDS = {1: np.array([[1, 0], [0.1, 1]]), 3: np.array([[5, 0, 0, 0], [0.1, 1, 1, 10]])}
_BLEND_CELLS = 250_000
_PAIR_PROBES = 10_000
_RIDGE = 0.1
# Fewer rows than this give a network fewer steps, and it fits them more coarsely.
_AMPLE_ROWS = 40_000
_MAX_RIDGE = 2.0
_SHARPNESS = 2
_VOTE_LEAD = 1000  # A class that the neighbours vote for is always among the candidates.
_CANDIDATES = 32  # Of more classes, a row keeps a score for its likeliest only.

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Effort:
    """Of many rows, neighbours are sought among a `pool` in which small classes stay whole.

    None are sought for a row that the linear model already gets right by log-odds of `settled`
    or more. They would nearly always agree.
    """

    neighbours: int = 48
    random_features: int = 512
    pool: int | None = None
    settled: float | None = None


FULL = Effort()
_FOR_PAIRS = Effort(random_features=256, settled=8)


def softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


def _random_features(points: np.ndarray, count: int) -> np.ndarray:
    rng = generator("features")
    directions = rng.standard_normal((points.shape[1], count), np.float32)
    radius = np.sqrt(max(points.var(axis=0).sum(), 1e-30))
    features = points @ (directions / radius)
    features += rng.standard_normal(count, np.float32) / 2
    np.maximum(features, 0, out=features)
    features -= features.mean(axis=0)
    return features


def _blend(parts: np.ndarray, own: np.ndarray, stands_for: np.ndarray) -> np.ndarray:
    """Weights for parts (rows × classes × parts): maximum likelihood, pulled mildly to a start.

    `own` is the place of each row's class, and the last part is the classes' log size. A row of a
    class `stands_for` so many rows. Half of that is made up by weighting and half by an offset, so
    that small classes have a say. A model may not count against its own choice: on few rows, that
    would learn to spot which class had one held out.
    """
    rows = np.arange(len(own))
    weights = np.sqrt(stands_for[rows, own])
    weights /= weights.mean()
    target, offsets = weights @ parts[rows, own], np.log(stands_for) / 2
    start, pull = _BLENDS[parts.shape[-1] - 1]

    def loss(blend: np.ndarray) -> tuple[float, np.ndarray]:
        chances, moved = softmax(parts @ blend - offsets), blend - start
        value = pull @ moved**2 / 2 - weights @ np.log(chances[rows, own] + 1e-300)
        slope = (chances * weights[:, None]).ravel() @ parts.reshape(-1, len(blend)) - target
        return value, slope + pull * moved

    bounds = [(0, None)] * (len(start) - 1) + [(-1, 1.5)]
    return minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x


@dataclass(frozen=True)
class Forecast:
    """Held-out log-probabilities of the probed rows, those rows' labels, and the classes' sizes.

    `classes` says which class each score is for. It is all of them, unless there are many. A row
    `stands_for` so many rows, if those of one class differ in that.
    """

    scores: np.ndarray
    classes: np.ndarray
    labels: np.ndarray
    counts: np.ndarray
    sharpness: float = _SHARPNESS
    stands_for: np.ndarray | None = None

    def chances(self, shift: np.ndarray | float = 0.0) -> np.ndarray:
        """How often models take each row for each of its `classes`, once `shift` is added.

        A close call counts in part for both classes, since models differ on it.
        """
        return softmax(self.sharpness * (self.scores + shift))

    def confusion(self, *, rebalanced: bool = False) -> np.ndarray:
        """The share of each class (row) that is taken for each class (column)."""
        size = len(self.counts)
        shift = -np.log(self.counts, dtype=np.float32)[self.classes] if rebalanced else 0.0
        chances = self.chances(shift)
        if self.stands_for is not None:
            chances = chances * self.stands_for[:, None]
        cells = (self.labels[:, None] * size + self.classes).ravel()
        sums = np.bincount(cells, chances.ravel(), size * size).reshape(size, size)
        return sums / np.bincount(self.labels, self.stands_for)[:, None]


def candidates(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row: every class or, of many, its own and those that score highest."""
    if scores.shape[1] <= _CANDIDATES:
        return np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    scores = scores.copy()
    scores[np.arange(len(labels)), labels] = np.inf
    return np.argpartition(scores, -_CANDIDATES, axis=1)[:, -_CANDIDATES:]


def blended(parts: np.ndarray, classes: np.ndarray, labels: np.ndarray, folds: Folds) -> Forecast:
    """One forecast from parts × probed rows × `classes` of scores, and the classes' sizes."""
    truth, counts = labels[folds.probed], np.bincount(labels)
    sizes, own = np.log(counts, dtype=np.float32)[classes], (classes == truth[:, None]).argmax(1)
    fitted = spread(
        truth[: folds.typical], max(_BLEND_CELLS // (len(counts) * classes.shape[1]), 1)
    )
    sample = np.stack([*parts[:, fitted], sizes[fitted]], axis=-1, dtype=float)
    stands_for = (counts / np.bincount(truth[fitted]))[classes[fitted]]
    blend = _blend(sample, own[fitted], stands_for).astype(np.float32)
    scores = np.tensordot(blend[:-1], parts, 1)
    scores += blend[-1] * sizes
    alone = np.flatnonzero(folds.unlearnable(labels))
    scores[alone, own[alone]] = -np.inf
    return Forecast(scores, classes, truth, counts)


def _is_settled(scores: np.ndarray, labels: np.ndarray, lead: float) -> np.ndarray:
    """Whether each row's own class is the only one within `lead` of its score."""
    own = scores[np.arange(len(labels)), labels]
    return np.count_nonzero(scores > own[:, None] - lead, axis=1) == 1


def held_out_parts(
    points: np.ndarray,
    labels: np.ndarray,
    folds: Folds,
    progress: Progress | None = None,
    ridge: float | None = None,
    effort: Effort = FULL,
) -> tuple[np.ndarray, np.ndarray]:
    """The three models × probed rows × classes of scores, and which classes those are.

    O(rows × probed rows). Labels run from 0, and each of at least two classes has a row.
    """
    probed, counts = folds.probed, np.bincount(labels)
    truth, sizes = labels[probed], np.log(counts, dtype=np.float32)
    ridge = ridge or min(_RIDGE * max(_AMPLE_ROWS / len(labels), 1), _MAX_RIDGE)
    linear = Moments(points, labels)
    bends = _random_features(points[probed], effort.random_features)
    curved = Moments(bends[: folds.typical], truth[: folds.typical])
    classes = np.empty((len(probed), min(len(counts), _CANDIDATES)), np.intp)
    parts = np.zeros((3, *classes.shape), np.float32)
    among = None
    if effort.pool and len(labels) > 1.5 * effort.pool:
        among = spread(labels, effort.pool // len(counts))
    blocks = np.arange(len(labels)) if folds.blocks is None else folds.blocks
    block_sizes = np.bincount(blocks if among is None else blocks[among])
    neighbours = max(min(effort.neighbours, int(block_sizes.sum() - block_sizes.max())), 1)

    def vote(search: Neighbours, rows: np.ndarray) -> np.ndarray:
        nearest = search.nearest(rows, neighbours)
        weights = np.full(nearest.shape, 1 / nearest.shape[1], np.float32)
        split = np.ptp(labels[nearest], axis=1) > 0  # Neighbours that agree need no weighing.
        weights[split] = search.weights(rows[split], nearest[split], ridge)
        votes = np.zeros((len(rows), len(counts)), np.float32)
        np.add.at(votes, (np.arange(len(rows))[:, None], labels[nearest]), weights)
        return votes

    def score(search: Neighbours | None, models: list[Discriminant], places: np.ndarray) -> int:
        rows = probed[places]
        votes = vote(search, rows) if search else np.eye(len(counts), dtype="f")[labels[rows]]
        straight = models[0].log_likelihoods(points[rows]) + sizes
        classes[places] = kept = candidates(straight + _VOTE_LEAD * votes, labels[rows])
        bent = models[1].log_likelihoods(bends[places])
        votes, straight, bent = (np.take_along_axis(x, kept, 1) for x in (votes, straight, bent))
        # The random features are far from Gaussian, so large differences are damped.
        parts[:, places] = votes, np.log(softmax(straight) + _FLOOR), -np.log1p(-bent / 4)
        return len(rows)

    def fit(fold: int) -> list[Discriminant]:
        # Unless rows share blocks, only the probed ones need to be left out.
        held = (
            probed[places[fold]] if folds.blocks is None else np.flatnonzero(folds.of_row == fold)
        )
        typical = places[fold][places[fold] < len(curved.labels)]
        return [Discriminant(linear, held), Discriminant(curved, typical)]

    places, done = folds.places(), 0
    for held, models in zip(places.values(), list(in_parallel(fit, places)), strict=True):
        search = Neighbours(points @ models[0].stretch, folds.blocks, among)
        if effort.settled:
            straight = models[0].log_likelihoods(points[probed[held]]) + sizes
            is_settled = _is_settled(straight, truth[held], effort.settled)
            done += score(None, models, held[is_settled])
            held = held[~is_settled]
        for count in in_parallel(partial(score, search, models), search.blocks(held)):
            done += count
            if progress:
                progress(done, len(probed))
    return parts, classes


def forecast(
    features: np.ndarray,
    labels: np.ndarray,
    probes: int,
    ridge: float | None = None,
    effort: Effort = FULL,
) -> Forecast:
    """For a network on independent rows, from up to `probes` rows of each class."""
    points = principal_components(features, COMPONENTS)
    order, probed = arrange(points, labels, probes)
    points, labels, folds = points[order], labels[order], Folds.deal(len(order), probed, FOLDS)
    return blended(
        *held_out_parts(points, labels, folds, ridge=ridge, effort=effort), labels, folds
    )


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
            points[rows], (labels[rows] == b).astype(np.intp), _PAIR_PROBES, _RIDGE, _FOR_PAIRS
        )
        chances = softmax(result.scores - np.log(result.counts))
        forecasts.append(float(np.mean([chances[result.labels == c, c].mean() for c in (0, 1)])))
    return forecasts
