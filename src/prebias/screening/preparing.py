"""From labelled data as it was read to the rows that the screen and the study work on."""

from dataclasses import replace

import numpy as np

from prebias.columns.ledger import NOTED, Entry
from prebias.errors import InputError
from prebias.screening.features import column_left_out
from prebias.screening.labelled import Labelled
from prebias.screening.leaks import label_copies, repeats
from prebias.seeds import generator

_BLOCK_CELLS = 2**20


def _without_label_copies(data: Labelled) -> Labelled:
    features = data.features
    copies = label_copies(features, data.labels)
    names = [features.names[index] for index in copies]
    if len(copies) < len(features.names):
        data.ledger.add(*(column_left_out(name, "copies the label") for name in names))
        others = [index for index in range(len(features.names)) if index not in copies]
        return replace(data, features=features.pick(others))
    if len(features.coded) == len(copies):
        raise InputError(f"No feature is left: {names[0]!r} copies the label.")
    for name in names:
        fact = f"Column {name!r} copies the label. It was kept, as no other feature is left."
        data.ledger.add(Entry(NOTED, name, fact))
    return data


def _leave_out_copies(data: Labelled) -> None:
    """Each would be its twin's nearest neighbour. But repeats of real cases are the data."""
    again, why_real = repeats(data.features.values, data.labels, data.ids)
    if why_real:
        fact = f"Duplicate rows: {again.sum():,}. They were kept, as {why_real}."
        data.ledger.add(Entry(NOTED, None, fact))
    else:
        rows = np.zeros(len(data.ledger.kept), bool)
        rows[data.positions[again]] = True
        data.ledger.leave_out(rows, "Duplicate rows")


def _own_order(values: np.ndarray, labels: np.ndarray, *, pixels: bool) -> tuple[np.ndarray, ...]:
    """An order of the rows and of the columns that only their contents decide.

    Each gets a random weighted sum of its values, which are first put on a scale from 0 to 1.
    """
    low, high = (f.reduce(values).astype(float) for f in (np.fmin, np.fmax))
    pieces = values.size // _BLOCK_CELLS + 1

    def on_one_scale(block: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            unit = (block - low) / (high - low)
        unit[np.isnan(unit)] = -1
        return unit

    rng, columns = generator("order"), np.arange(values.shape[1])
    by_class, by_place = (rng.random((size,)) for size in (labels.max() + 1, len(columns)))
    if not pixels:
        blocks = zip(np.array_split(values, pieces), np.array_split(labels, pieces), strict=True)
        sums = np.sum([by_class[each] @ on_one_scale(block) for block, each in blocks], axis=0)
        columns = np.argsort(sums.astype(np.float32), kind="stable")  # Rounded, so ties are ties.
    weights = by_place[np.argsort(columns)]
    keys = np.concatenate([on_one_scale(each) @ weights for each in np.array_split(values, pieces)])
    return np.lexsort((keys, labels)), columns


def prepared(data: Labelled) -> Labelled:
    """Without what would flatter a score, and in an order that sorting the input cannot change."""
    data = _without_label_copies(data)
    _leave_out_copies(data)
    kept = data.ledger.kept[data.positions]
    features = data.features if kept.all() else data.features.pick_rows(np.flatnonzero(kept))
    labels, positions = data.labels[kept], data.positions[kept]
    rows, columns = _own_order(features.values, labels, pixels=features.pixels)
    features = features.pick_rows(rows).pick(columns.tolist())
    return replace(
        data, features=features, labels=labels[rows], positions=positions[rows], ids=None
    )
