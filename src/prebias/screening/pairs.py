"""How far two classes are confused, and how far apart they lie."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prebias.measures.rows import by_class, pieces
from prebias.measures.separability import centroid_distances, silhouettes, simplified_silhouettes

_SILHOUETTE_ROWS, _LEAST_SILHOUETTE_ROWS = 3000, 10
_FEW_CLASSES, _CONFUSED, _MOST_PAIRS = 20, 0.005, 500
_PAIRS_AT_ONCE = 50


@dataclass(slots=True)
class PairMeasures:
    """`confusion` is the mean of the shares of each class that are taken for the other."""

    class_a: str
    class_b: str
    centroid_distance: float
    silhouette: float
    simplified_silhouette: float
    confusion: float


def silhouette_sample(counts: np.ndarray) -> int | None:
    """The rows of each class that a silhouette is taken on; None for all."""
    most = max(_SILHOUETTE_ROWS // len(counts), _LEAST_SILHOUETTE_ROWS)
    return most if counts.sum() > _SILHOUETTE_ROWS and counts.max() > most else None


def _distances(rows: np.ndarray, labels: np.ndarray, pairs: np.ndarray, most: int | None) -> list:
    a, b = pairs.T
    return [
        centroid_distances(rows, labels)[a, b],
        silhouettes(rows, labels, most)[a, b],
        simplified_silhouettes(rows, labels)[a, b],
    ]


def measure_pairs(
    rows: np.ndarray,
    labels: np.ndarray,
    names: Sequence[str],
    confusion: np.ndarray,
    *,
    every: bool,
) -> list[PairMeasures]:
    """Worst first. Of many classes, only the pairs that are most confused, unless `every`."""
    mutual, most = np.triu(confusion + confusion.T, 1) / 2, silhouette_sample(np.bincount(labels))
    if every or len(names) <= _FEW_CLASSES:
        pairs = np.column_stack(np.triu_indices(len(names), 1))
    else:
        pairs = np.argwhere(mutual >= _CONFUSED)
        pairs = pairs[np.argsort(-mutual[*pairs.T], kind="stable")[:_MOST_PAIRS]]
    if not len(pairs):
        return []
    if every or len(names) <= 4 * _PAIRS_AT_ONCE:
        measures = _distances(rows, labels, pairs, most)
    else:  # The cost grows with the square of the classes that are measured together.
        members, parts = by_class(labels), []
        for batch in pieces(pairs, _PAIRS_AT_ONCE):
            used, places = np.unique(batch, return_inverse=True)
            kept = np.concatenate([members[each] for each in used])
            own = np.searchsorted(used, labels[kept])
            parts.append(_distances(rows[kept], own, places.reshape(-1, 2), most))
        measures = list(np.hstack(parts))
    measures.append(mutual[*pairs.T])
    order = np.lexsort((measures[0], -measures[-1]))
    columns = [*np.array(names, object)[pairs.T], *(measure.round(6) for measure in measures)]
    return list(map(PairMeasures, *(column[order].tolist() for column in columns), strict=True))
