"""How often the study's 95% intervals hold the truth, in made-up worlds where it is known.

A world has endless classes. Each is a point in space, with a difficulty of its own and its own
way of suffering as the minority. A study draws ten of them, and gives their pairs noisy scores.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import expit

from prebias.measures.proportionality import proportionality
from prebias.research.replication.papers import EVEN, SHARES, UNEVEN
from prebias.research.study.experiment import PROPORTIONALITY, Experiment
from prebias.research.study.intervals import Estimate
from prebias.research.study.scores import Scores
from prebias.seeds import generator

_CLASSES, _MANY_CLASSES, _DIMENSIONS = 10, 300, 6
_SIDES = np.array([0, 1, 0, 1])

STATISTICS: dict[str, Callable[[Experiment], Estimate]] = {
    "gain from balance": lambda e: e.change("accuracy", UNEVEN, EVEN),
    "gain from both": lambda e: e.combined_change(UNEVEN, EVEN),
    "r over splits": lambda e: e.correlation("alpha").estimate(),
    "r over pairs": lambda e: e.correlation("centroid_distance").estimate(),
    "r at one split": lambda e: e.at([EVEN]).correlation("centroid_distance").estimate(),
    "r of a close forecast": lambda e: e.correlation("forecast").estimate(),
    "lead of one measure": lambda e: e.lead("silhouette", "centroid_distance"),
    "lead of proportionality": Experiment.proportionality_lead,
    "plateau": Experiment.plateau,
}


@dataclass(frozen=True)
class World:
    """All but `noise` are in log-odds of an error."""

    typical: float
    distance: float  # How errors fall as two classes lie farther apart.
    difficulty: float  # How much classes differ apart from that, and half as much pairs.
    imbalance: float  # How errors rise from 50/50 to 25/75.
    noise: float  # One model's standard deviation, over its expected error to the power of 0.6.


# The first two are sized on the real tables.
WORLDS = {
    "like MNIST": World(-5.5, 0.45, 0.3, 0.2, 0.04),
    "like Fashion-MNIST": World(-5.0, 1.3, 0.5, 0.17, 0.05),
    "balance has no effect": World(-5.5, 0.45, 0.3, 0.0, 0.04),
}


def _expected(
    world: World, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
    """The pairs of some new classes, each model's expected error, and the measures."""
    classes = np.array(list(combinations(range(count), 2)))
    a, b = classes.T
    places = rng.normal(size=(count, _DIMENSIONS))
    distance = np.linalg.norm(places[a] - places[b], axis=1) - 3.3
    hardness, frailty, bias = rng.normal(size=(3, count))
    own = hardness[a] + hardness[b] + rng.normal(0, 0.5, len(a))
    level = world.typical - world.distance * distance + world.difficulty * own
    unevenness = (np.subtract(EVEN, SHARES) / (EVEN - UNEVEN)) ** 1.5
    suffering = world.imbalance * (1 + 1.5 * frailty[classes[:, _SIDES]])
    errors = expit(level[:, None, None] + unevenness[:, None] * suffering[:, None])
    splits = [asdict(proportionality([share, 1 - share])) for share in SHARES]
    measures = {name: np.array([split[name] for split in splits]) for name in PROPORTIONALITY}
    measures["centroid_distance"] = distance
    measures["silhouette"] = distance - 0.2 * own + 0.3 * (bias[a] + bias[b])
    measures["forecast"] = -expit(level + rng.normal(0, 0.1, len(a)))
    return classes, errors, measures


def _noise(world: World, errors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Skewed, since a model can do far worse than usual, and partly shared by the splits."""
    pairs, _, repeats = errors.shape
    own = rng.exponential(size=errors.shape) - 1
    shared = rng.normal(size=(pairs, 1, repeats))
    return world.noise * errors**0.6 * (0.95 * own + 0.3 * shared)


def _experiment(classes: np.ndarray, errors: np.ndarray, measures: dict) -> Experiment:
    scores = Scores(1 - errors, classes, _SIDES[: errors.shape[2]])
    return Experiment({"accuracy": scores}, np.array(SHARES), measures)


def _truths(classes: np.ndarray, errors: np.ndarray, measures: dict) -> np.ndarray:
    """Each statistic of the expected scores, which have no noise.

    With one repeat and all classes as one, no time is spent on intervals.
    """
    experiment = _experiment(0 * classes, errors.mean(axis=2, keepdims=True), measures)
    return np.array([statistic(experiment).value for statistic in STATISTICS.values()])


def _share_held(truths: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """NaN where no interval is given, or where the truth is undefined."""
    if np.isnan(low + truths).all():
        return math.nan
    return float(np.mean((low <= truths) & (truths <= high)))


def coverage_rows(draws: int, seed: int) -> Iterator[dict[str, Any]]:
    """The rows of `coverage.csv`."""
    for name, world in WORLDS.items():
        rng = generator("intervals", seed, name)
        # Rare hard classes weigh so much that the truth for all classes needs many large samples.
        large = range(1 + draws // 8)
        samples = [_truths(*_expected(world, _MANY_CLASSES, rng)) for _ in large]
        overall, truths, found = np.mean(samples, axis=0), [], []
        for _ in range(draws):
            classes, errors, measures = _expected(world, _CLASSES, rng)
            truths.append(_truths(classes, errors, measures))
            study = _experiment(classes, errors + _noise(world, errors, rng), measures)
            found.append([statistic(study) for statistic in STATISTICS.values()])
        own_truths, estimates = np.array(truths), np.array(found)
        for index, statistic in enumerate(STATISTICS):
            _, low, high, other_low, other_high = estimates[:, index].T
            yield {
                "world": name,
                "statistic": statistic,
                "draws": draws,
                "these_pairs": _share_held(own_truths[:, index], low, high),
                "other_classes": _share_held(overall[index], other_low, other_high),
            }
