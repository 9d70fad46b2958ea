"""Which classes the study trains on, and which rows each model gets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from prebias.errors import InputError
from prebias.research.data.datasets import Dataset
from prebias.research.study import splits
from prebias.seeds import generator

Pair = tuple[int, int]
Design = Mapping[str, Any]  # A dataset's `name` and `max_pairs`, and the config's `study`.

_RAREST = 20  # A random share is at least one in this many of an even share.


class ClassSet(NamedTuple):
    """The classes that a model is to tell apart. A split's sets are numbered from 0."""

    number: int
    labels: tuple[int, ...]


@dataclass(frozen=True)
class Trial:
    """One model's classes and their sizes, rarest first; its row numbers; its random stream."""

    split: str
    members: ClassSet
    repeat: int
    labels: tuple[int, ...]
    sizes: list[int]
    train: np.ndarray
    test: np.ndarray
    rng: np.random.Generator


def choose_pairs(classes: int, max_pairs: int | None, seed: int) -> list[Pair]:
    """Every pair of classes, or a seeded sample. Raising `max_pairs` keeps the earlier pairs."""
    pairs = list(combinations(range(classes), 2))
    chosen = generator("pairs", seed).permutation(len(pairs))[:max_pairs]
    return [pairs[index] for index in sorted(chosen)]


def class_sets(classes: int, split: str, design: Design) -> list[ClassSet]:
    """The pairs, or else seeded sets in a seeded order. Splits of one size share their sets."""
    if splits.is_paired(split):
        pairs = choose_pairs(classes, design["max_pairs"], design["seed"])
        return [ClassSet(number, pair) for number, pair in enumerate(pairs)]
    size = splits.parse_split(split).classes
    if size > classes:
        raise InputError(
            f"The split {split!r} needs {size} classes, and {design['name']} has {classes}."
        )
    sets = []
    for number in range(design["sets"]):
        order = generator("set", design["seed"], design["name"], size, number).permutation(classes)
        sets.append(ClassSet(number, tuple(order[:size].tolist())))
    return sets


def _random_shares(size: int, total: int, rng: np.random.Generator) -> list[Fraction]:
    """Any shares of `total` rows are as likely as any others, above a floor for the rarest."""
    floor = max(total // (_RAREST * size), 1)
    extras = splits.apportion(max(total - floor * size, 0), rng.dirichlet(np.ones(size)).tolist())
    rows = [floor + extra for extra in sorted(extras)]
    return [Fraction(each, sum(rows)) for each in rows]


def _sizes(
    data: Dataset, split: str, members: ClassSet, labels: Sequence[int], design: Design
) -> list[int]:
    """How many training rows each of `labels` gets."""
    available, smallest = data.counts[list(labels)].tolist(), int(data.counts.min())
    shares: Sequence[Fraction] = splits.parse_split(split).shares
    if shares:
        total = splits.fixed_total(shares[-1], smallest)
    else:
        total = smallest  # Whatever shares are drawn, any class can be the largest.
        rng = generator("shares", design["seed"], design["name"], len(labels), members.number)
        shares = _random_shares(len(labels), total, rng)
    if design["training_size"] == "fixed":
        sizes = splits.apportion(total, shares)
    else:
        sizes = splits.whole_majority(shares, available)
    if not all(0 < size <= rows for size, rows in zip(sizes, available, strict=True)):
        raise InputError(
            f"The split {split} cannot be drawn: the smallest class has only {smallest} training "
            "rows. Drop the split, or leave that class out with `classes`."
        )
    return sizes


def _balanced_test(data: Dataset, labels: Sequence[int]) -> np.ndarray:
    tests = [np.flatnonzero(data.test_labels == label) for label in labels]
    each = min(map(len, tests))
    return np.concatenate([rows[:each] for rows in tests])


def draw_trial(data: Dataset, split: str, members: ClassSet, repeat: int, design: Design) -> Trial:
    """Draw one model's rows. The shares are no part of the seed, so splits share their draws."""
    labels = members.labels
    key = [design["seed"], design["name"], [data.classes[label] for label in labels], repeat]
    if splits.is_paired(split):
        side = {"alternate": repeat % 2, "first": 0, "second": 1}[design["minority"]]
        labels = labels[side], labels[1 - side]
    else:
        key.append(members.number)  # The same classes may be drawn twice.
    for_rows, for_model = generator(*key).spawn(2)
    shuffled = {
        label: for_rows.permutation(np.flatnonzero(data.train_labels == label))
        for label in members.labels
    }
    sizes = _sizes(data, split, members, labels, design)
    train = np.concatenate([shuffled[c][:size] for c, size in zip(labels, sizes, strict=True)])
    test = _balanced_test(data, members.labels)
    return Trial(split, members, repeat, labels, sizes, train, test, for_model)


def trials(
    data: Dataset, split: str, design: Design, shard: int = 1, shards: int = 1
) -> Iterator[Trial]:
    """Every repeat of a split's sets, or of one job's share of them."""
    sets = class_sets(len(data.classes), split, design)[shard - 1 :: shards]
    for members, repeat in product(sets, range(design["repeats"])):
        yield draw_trial(data, split, members, repeat, design)
