"""From labelled data as it was read to the rows that the screen and the study work on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from prebias.columns.ledger import NOTED, Entry
from prebias.columns.units import NO_UNIT
from prebias.errors import InputError, listed, option
from prebias.measures.folds import joined, links_within
from prebias.measures.wide import sketch
from prebias.screening.features import Choices, Features, column_left_out, name_left_out
from prebias.screening.labelled import Labelled
from prebias.screening.leaks import repeats
from prebias.screening.suspects import (
    BY_ORDER,
    BY_THRESHOLD,
    Suspect,
    find_suspects,
    follows_class,
    telling_one_class,
)
from prebias.seeds import generator

_BLOCK_CELLS = 2**20
_MOST_THRESHOLDS = 5  # More such columns are easy data, and no leak.
_WIDE_COLUMNS, _WIDE_DENSITY = 500, 0.05


@dataclass(frozen=True)
class Prepared:
    """`data` has its rows in their own order, and no suspects among its features.

    Rows with one number in `blocks` are copies, or of one unit. `seek_twins` is false where rows
    that are alike are known to be different cases.
    """

    data: Labelled
    blocks: np.ndarray | None
    seek_twins: bool
    suspects: list[Suspect]
    with_suspects: Features


def _suspect_left_out(suspect: Suspect) -> Entry:
    keep, ignore = (option(name, suspect.column) for name in ("keep", "ignore"))
    remedy = f"If it is known before the class is, add {keep}. If not, it is a leak: add {ignore}."
    return column_left_out(suspect.column, f"is a suspect: {suspect.reason}", remedy)


def _note_partial_leaks(data: Labelled, columns: Sequence[int]) -> None:
    for index, label in telling_one_class(data.features, data.labels, columns).items():
        name = data.features.names[index]
        fact = f"Column {name!r} alone tells the class {data.classes[label]!r} from all others."
        remedy = f"If it is not known before the class is, add {option('ignore', name)}."
        data.ledger.entries.insert(0, Entry(NOTED, name, fact, remedy))


def _suspects(data: Labelled, choices: Choices) -> tuple[dict[int, str], list[int]]:
    """The suspects with their reasons, and the columns that only number the rows."""
    features, labels = data.features, data.labels
    numbering = [features.names.index(name) for name in data.numbering]
    ranks = [index for index in numbering if follows_class(features.values[:, index], labels)]
    others = [i for i in range(len(features.names)) if i not in numbering]
    judged = [i for i in others if not choices.keeps(features.names[i])]
    embedded = choices.embed and features.wide is None  # A model's vectors cannot hold a leak.
    found = {} if embedded else find_suspects(features, labels, judged)
    _note_partial_leaks(data, [] if embedded else [i for i in judged if i not in found])
    if len(apart := [i for i in found if found[i] == BY_THRESHOLD]) > _MOST_THRESHOLDS:
        fact = f"The classes lie far apart: each of {len(apart):,} columns tells them alone."
        data.ledger.add(Entry(NOTED, None, fact))
        found = {index: reason for index, reason in found.items() if index not in apart}
    if found and len(found) == len(others) and features.wide is None:
        names = listed(sorted(features.names[index] for index in found))
        if all(index in features.coded for index in found):
            keep = option("keep", features.names[min(found)])
            raise InputError(
                f"No feature is left: {names} copies the label. To use it, add {keep}."
            )
        fact = f"Each feature gives the class away: {names}. They were kept, as no other is left."
        data.ledger.add(Entry(NOTED, None, fact))
        found = {}
    return found | dict.fromkeys(ranks, BY_ORDER), [i for i in numbering if i not in ranks]


def _as_wide(features: Features) -> Features:
    """Many columns that are nearly all zeros are words or the like, however they were saved."""
    values = features.values
    if features.pixels or features.coded or features.wide is not None:
        return features
    if values.shape[1] < _WIDE_COLUMNS or np.count_nonzero(values) > _WIDE_DENSITY * values.size:
        return features
    from scipy import sparse

    wide = sparse.csr_array(values, dtype=float)
    return Features(values[:, :0], [], wide=wide) if np.isfinite(wide.data).all() else features


def _identity(features: Features) -> np.ndarray:
    """Dense columns in which two rows are the same only if they are."""
    if features.wide is None:
        return features.values
    return np.hstack([features.values, sketch(features.wide, 4)])


def _blocks(data: Labelled, values: np.ndarray) -> tuple[np.ndarray | None, bool]:
    """The rows to hold out together, and whether repeats are real."""
    found = repeats(values, data.labels, data.ids)
    links = [] if data.units is None else [links_within(data.units)]
    if found.why_real:
        fact = f"Duplicate rows: {found.count:,}. They count as real cases, as {found.why_real}."
        data.ledger.add(Entry(NOTED, None, fact))
    elif found.count:
        fact = f"Duplicate rows: {found.count:,}. Each was held out together with its copies."
        remedy = f"If they are different cases, add {option('unit', NO_UNIT)}."
        data.ledger.add(Entry(NOTED, None, fact, remedy))
        links.append(links_within(found.sets))
    return joined(len(values), *links) if links else None, bool(found.why_real)


def _own_order(values: np.ndarray, data: Labelled) -> tuple[np.ndarray, ...]:
    """An order of the rows and of the columns that only their contents decide.

    Each gets a random weighted sum of its values, which are first put on a scale from 0 to 1.
    """
    labels, pixels = data.labels, data.features.pixels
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
    groups = [each.codes[data.positions] for each in data.groups]  # They may be no features.
    return np.lexsort((*groups, keys, labels)), columns


def prepared(data: Labelled, choices: Choices) -> Prepared:
    """Set apart what would flatter a score, and put the rows in an order of their own."""
    found, numbering = _suspects(data, choices)
    everything, names = data.features, data.features.names
    data.ledger.add(*(name_left_out(name) for name in sorted(names[i] for i in numbering)))
    features = everything.without({*found, *numbering})
    features = _as_wide(features) if choices.texts else features
    values = _identity(features)
    rows, columns = _own_order(values, data)
    features = features.pick_rows(rows).pick(
        [i for i in columns.tolist() if i < len(features.names)]
    )
    data = replace(
        data,
        features=features,
        labels=data.labels[rows],
        positions=data.positions[rows],
        ids=None if data.ids is None else data.ids[rows],
        units=None if data.units is None else data.units[rows],
    )
    blocks, real = None, True
    if choices.unit != NO_UNIT:
        blocks, real = _blocks(data, _identity(features))
    suspects, with_suspects = [], features
    for index in sorted(found, key=names.__getitem__):
        if (suspect := Suspect(names[index], found[index])) not in suspects:
            suspects.append(suspect)  # A header may hold a name twice.
        coded = index in everything.coded
        with_suspects = with_suspects.beside(names[index], everything.values[rows, index], coded)
    data.ledger.entries[:0] = map(_suspect_left_out, suspects)
    return Prepared(data, blocks, not real, suspects, with_suspects)
