"""Which pairs the study trains on, and which rows each model gets."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from prebias.research.data.datasets import Dataset
from prebias.research.study.splits import split_sizes
from prebias.seeds import generator

Pair = tuple[int, int]


def choose_pairs(classes: int, max_pairs: int | None, seed: int) -> list[Pair]:
    """Every pair of classes, or a seeded sample. Raising `max_pairs` keeps the earlier pairs."""
    pairs = list(combinations(range(classes), 2))
    chosen = generator("pairs", seed).permutation(len(pairs))[:max_pairs]
    return [pairs[index] for index in sorted(chosen)]


@dataclass(frozen=True)
class Trial:
    """One model's classes, row numbers and random stream."""

    minority: int
    majority: int
    train: np.ndarray
    test: np.ndarray
    rng: np.random.Generator


def draw_trial(
    data: Dataset, name: str, pair: Pair, split: str, repeat: int, study: Mapping[str, Any]
) -> Trial:
    """Draw one model's rows. The split is no part of the seed, so splits share their draws."""
    names = [data.classes[label] for label in pair]
    rows, network = generator(study["seed"], name, names, repeat).spawn(2)
    shuffled = {
        label: rows.permutation(np.flatnonzero(data.train_labels == label)) for label in pair
    }
    side = {"alternate": repeat % 2, "first": 0, "second": 1}[study["minority"]]
    minority, majority = pair[side], pair[1 - side]
    few, many = split_sizes(
        split,
        study["training_size"],
        minority=len(shuffled[minority]),
        majority=len(shuffled[majority]),
        smallest=int(data.counts.min()),
    )
    train = np.concatenate([shuffled[minority][:few], shuffled[majority][:many]])
    tests = [np.flatnonzero(data.test_labels == label) for label in pair]
    each = min(map(len, tests))
    test = np.concatenate([rows[:each] for rows in tests])
    return Trial(minority, majority, train, test, network)
