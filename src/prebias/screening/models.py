"""Held-out forecasts for three kinds of model: a network, trees and a linear one."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from prebias.columns.ledger import NOTED, Entry, Ledger
from prebias.columns.units import NO_UNIT
from prebias.errors import InputError, option
from prebias.measures.folds import Folds, arrange, blocks_per_class, joined, links_within
from prebias.measures.forecast import (
    COMPONENTS,
    FOLDS,
    Effort,
    Forecast,
    Progress,
    blended,
    candidates,
    held_out_parts,
)
from prebias.measures.neighbours import principal_components
from prebias.measures.relevance import MOST_COLUMNS, relevance
from prebias.measures.rows import one_thread, spread
from prebias.measures.twins import twin_links
from prebias.measures.wide import class_shares, sketch
from prebias.screening.features import Features
from prebias.screening.scaling import MAX_LEVELS, scaled

NETWORK, TREES, LINEAR = "network", "trees", "linear"
_PROBES, _LEAST_PROBES = 10_000, 50
_TABLE_FOLDS, _TABLE_PROBES = 4, 2500
_TREE_CLASSES, _WIDE_TREE_CELLS = 32, 100_000
_RESCUED_COLUMNS = 20
_GROUP_PROBES, _LEAST_IN_CELL, _MOST_IN_CELL = 20_000, 20, 500
_LIGHT = Effort(24, 128, pool=10_000)
# How firmly a trained model settles a close call. On a table, a network trains for many epochs.
_SHARPNESS = {NETWORK: 5.0, TREES: 3.0, LINEAR: 4.0}


@dataclass(frozen=True)
class Fitted:
    """`rows` are the `width` features on one scale, or a sketch of them if they are sparse.

    `evidence` counts each class's probed rows, with a block of rows as one. `folds` are for
    the rows once they are in `order`.
    """

    forecasts: dict[str, Forecast]
    rows: np.ndarray
    width: int
    evidence: np.ndarray
    order: np.ndarray
    folds: Folds

    @property
    def probed(self) -> np.ndarray:
        """The rows that the forecasts score."""
        return self.order[self.folds.probed]


def _points(rows: np.ndarray, labels: np.ndarray, *, pixels: bool) -> np.ndarray:
    """Principal components, and the few columns that tell classes apart but that those miss."""
    points = principal_components(rows, COMPONENTS)
    if pixels or rows.shape[1] <= COMPONENTS:
        return points
    sample = spread(labels, max(5000 // (labels.max() + 1), 5))
    scores = relevance(rows[sample], labels[sample])
    # Far beyond what the luckiest column would reach by chance. Repeated rows raise all scores.
    chance = max(2 * np.median(scores), 1) * (1 + 6 * np.log(len(scores)) / np.sqrt(labels.max()))
    best = [i for i in np.argsort(-scores)[:_RESCUED_COLUMNS] if scores[i] > chance]
    columns = rows[:, best] - rows[sample][:, best].mean(axis=0)
    lost = columns - points @ np.linalg.lstsq(points[sample], columns[sample])[0]
    missed = lost[sample].var(axis=0) > columns[sample].var(axis=0) / 2
    return np.hstack([points, lost[:, missed]], dtype=np.float32)


def _uses_trees(features: Features, labels: np.ndarray) -> bool:
    """Not on pixels, nor on a large, wide array: trees are slow there, and networks do better."""
    classes = labels.max() + 1
    too_wide = len(features.names) > MOST_COLUMNS and len(labels) * classes > _WIDE_TREE_CELLS
    return bool(features.names and classes <= _TREE_CLASSES and not (features.pixels or too_wide))


def _with_twins(
    points: np.ndarray, labels: np.ndarray, probed: np.ndarray, blocks: np.ndarray | None
) -> tuple[np.ndarray | None, int]:
    """The blocks once near twins are joined, and how many rows that put into another's block."""
    if (links := twin_links(points, labels, probed)) is None:
        return blocks, 0
    known = np.arange(len(labels)) if blocks is None else blocks
    together = joined(len(labels), links, links_within(known))
    return together, 0 if together is None else int(known.max() - together.max())


def _summaries(features: Features, labels: np.ndarray, folds: Folds) -> np.ndarray:
    """What texts and many-valued categories say of each row's class, learnt on the other folds."""
    parts = [np.zeros((len(labels), 0), np.float32)]
    for index in features.coded:
        codes = features.values[:, index].astype(np.intp) + 1
        if codes.max() > MAX_LEVELS:
            parts.append(class_shares(codes, labels, folds))
    if features.wide is not None:
        from prebias.measures.fitting import sparse_scores

        parts.append(sparse_scores(features.wide, labels, folds, np.arange(len(labels))))
    if labels.max() == 1:  # The second class's column says the same.
        parts = [each[:, :1] for each in parts]
    return np.hstack(parts)


def _tree_scores(
    features: Features, summaries: np.ndarray, labels: np.ndarray, folds: Folds
) -> np.ndarray:
    from prebias.measures import fitting

    # A category with too many values for the trees counts through its summary alone.
    many = [i for i in features.coded if features.values[:, i].max() >= fitting.TREE_LEVELS]
    columns = features.without(many)
    values = np.hstack([columns.values, summaries], dtype=float)
    return fitting.tree_scores(values, columns.coded, labels, folds)


def _of_table(
    features: Features,
    summaries: np.ndarray,
    points: np.ndarray,
    labels: np.ndarray,
    folds: Folds,
    progress: Progress | None,
) -> dict[str, Forecast]:
    from prebias.measures import fitting

    with fitting.quietly(), ThreadPoolExecutor(1) as pool:
        trees = pool.submit(_tree_scores, features, summaries, labels, folds)
        parts, classes = held_out_parts(points, labels, folds, progress, effort=_LIGHT)
        with one_thread("blas"):
            network = blended(parts, classes, labels, folds)
        scores = {NETWORK: network.scores, TREES: trees.result()}
        # scikit-learn runs on one thread at a time: it imports late, and fails on half an import.
        scores[LINEAR] = fitting.logistic_scores(points, labels, folds)
    return {n: replace(network, scores=scores[n], sharpness=s) for n, s in _SHARPNESS.items()}


def _of_words(matrix: Any, labels: np.ndarray, folds: Folds) -> dict[str, Forecast]:
    """For words alone, a linear model is the decent one, and the only quick one."""
    from prebias.measures.fitting import sparse_scores

    scores = sparse_scores(matrix, labels, folds, folds.probed)
    classes = candidates(scores, labels[folds.probed])
    found = blended(np.take_along_axis(scores, classes, 1)[None], classes, labels, folds)
    return {LINEAR: replace(found, sharpness=_SHARPNESS[LINEAR])}


def _forecasts(
    features: Features,
    points: np.ndarray,
    labels: np.ndarray,
    folds: Folds,
    progress: Progress | None,
) -> dict[str, Forecast]:
    if not features.names:
        return _of_words(features.wide, labels, folds)
    summaries = _summaries(features, labels, folds)
    if summaries.size:
        centred = summaries - summaries.mean(axis=0)
        scale = np.sqrt(min(centred.shape[1], 8) / max(centred.var(axis=0).sum(), 1e-12))
        points = np.hstack([points, principal_components(centred * scale, COMPONENTS)], dtype="f")
    if _uses_trees(features, labels):
        return _of_table(features, summaries, points, labels, folds, progress)
    parts, classes = held_out_parts(points, labels, folds, progress)
    linear = replace(blended(parts[1:2], classes, labels, folds), sharpness=_SHARPNESS[LINEAR])
    return {NETWORK: blended(parts, classes, labels, folds), LINEAR: linear}


def fit_models(
    features: Features,
    labels: np.ndarray,
    blocks: np.ndarray | None,
    ledger: Ledger,
    seek_twins: bool,
    progress: Progress | None = None,
    cells: np.ndarray | None = None,
) -> Fitted:
    """`cells` numbers each row's class and group together, if each such cell is to be measured."""
    rows = scaled(features, ledger)
    points, width = _points(rows, labels, pixels=features.pixels), rows.shape[1]
    whole = points
    if features.wide is not None:
        width, words = width + features.wide.shape[1], sketch(features.wide).astype(np.float32)
        rows, whole = np.hstack([rows, words]), np.hstack([points, words])
    classes = labels.max() + 1
    probes, count = max(_PROBES // classes, _LEAST_PROBES), FOLDS
    if _uses_trees(features, labels):
        probes, count = min(probes, _TABLE_PROBES), _TABLE_FOLDS
    order, probed = arrange(whole, labels, probes)
    points, labels = points[order], labels[order]
    blocks = None if blocks is None else blocks[order]
    if seek_twins:
        blocks, twins = _with_twins(whole[order], labels, probed, blocks)
        if twins:
            fact = (
                f"Near twins of other rows: {twins:,}. Each was held out together with its twins."
            )
            remedy = f"If they are different cases, add {option('unit', NO_UNIT)}."
            ledger.add(Entry(NOTED, None, fact, remedy))
    if blocks is not None and not blocks.any():
        raise InputError(
            "All rows are copies or of one unit, so none can be held out from the others. If they "
            f"are different cases, add {option('unit', NO_UNIT)}."
        )
    folds = Folds.deal(len(labels), probed, count, blocks)
    if cells is not None:
        least = np.clip(_GROUP_PROBES // len(np.unique(cells)), _LEAST_IN_CELL, _MOST_IN_CELL)
        folds = folds.topped_up(cells[order], least)
    if features.coded or features.wide is not None or _uses_trees(features, labels):
        features = features.pick_rows(order)  # Otherwise the points alone are used.
    forecasts = _forecasts(features, points, labels, folds, progress)
    probed = folds.probed
    if cells is not None:
        of_probed = cells[order[probed]]
        stands_for = np.bincount(cells)[of_probed] / np.bincount(of_probed)[of_probed]
        forecasts = {n: replace(each, stands_for=stands_for) for n, each in forecasts.items()}
    evidence = blocks_per_class(probed if blocks is None else blocks[probed], labels[probed])
    return Fitted(forecasts, rows, width, evidence, order, folds)


def fit_again(fitted: Fitted, features: Features, labels: np.ndarray) -> dict[str, Forecast]:
    """Forecasts for the same rows and folds, from fewer columns. Any trees speak for all."""
    features, labels, folds = features.pick_rows(fitted.order), labels[fitted.order], fitted.folds
    if TREES in fitted.forecasts and features.names:
        scores = _tree_scores(features, _summaries(features, labels, folds), labels, folds)
        return {TREES: replace(fitted.forecasts[TREES], scores=scores)}
    points = _points(scaled(features, Ledger(0)), labels, pixels=features.pixels)
    return _forecasts(features, points, labels, folds, None)
