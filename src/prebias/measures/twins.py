"""Near twins: rows far closer to each other than to any other, such as jittered copies."""

import numpy as np

from prebias.measures.folds import blocks_per_class, joined
from prebias.measures.neighbours import Neighbours
from prebias.measures.rows import in_parallel, spread

_SEARCHED, _PILOT_ROWS = 48, 400
_GAP = 1.6  # Past a row's last twin, the distance jumps by this factor.
_LEAST_SHARE, _LEAST_PURITY, _LEAST_FLATTERY = 0.05, 0.95, 0.03
_LEAST_BLOCKS = 5


def _twins(search: Neighbours, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's neighbours, nearest first, and how many of them lie before the last wide gap."""
    count = min(_SEARCHED, len(search.points) // 4)

    def find(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nearest = search.nearest(block, count)
        distances = np.linalg.norm(search.points[nearest] - search.points[block, None], axis=2)
        order = np.argsort(distances, axis=1, kind="stable")
        distances = np.take_along_axis(distances, order, 1)
        # Exact copies are judged elsewhere: they may be real repeats.
        gaps = (distances[:, 1:] > _GAP * distances[:, :-1]) & (distances[:, :-1] > 0)
        return np.take_along_axis(nearest, order, 1), (gaps * np.arange(1, count)).max(axis=1)

    nearest, twins = zip(*in_parallel(find, search.blocks(rows)), strict=True)
    return np.concatenate(nearest), np.concatenate(twins)


def _flatter(search: Neighbours, labels: np.ndarray) -> bool:
    """Whether twins are common, share their label, and say more of it than the next rows do."""
    rows = spread(labels, max(_PILOT_ROWS // (labels.max() + 1), 1))[: 2 * _PILOT_ROWS]
    nearest, twins = _twins(search, rows)
    agree, has = labels[nearest] == labels[rows, None], twins > 0
    if has.sum() < max(_LEAST_SHARE * len(rows), 10):
        return False
    purity, beyond = agree[has, twins[has] - 1].mean(), agree[has, twins[has]].mean()
    noise = 2 * np.sqrt(beyond * (1 - beyond) / has.sum())
    return bool(purity >= _LEAST_PURITY and purity - beyond > _LEAST_FLATTERY + noise)


def twin_links(
    points: np.ndarray, labels: np.ndarray, probed: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """From each probed row to its twins; None if twins would not flatter a score."""
    if len(points) < 40 or not _flatter(search := Neighbours(points), labels):
        return None
    nearest, twins = _twins(search, probed)
    is_twin = np.arange(nearest.shape[1]) < twins[:, None]
    is_twin &= labels[nearest] == labels[probed, None]
    first, second = np.repeat(probed, is_twin.sum(axis=1)), nearest[is_twin]
    if (blocks := joined(len(points), (first, second))) is None:
        return None
    # A small class that lies far from all others is one tight cluster, and no set of copies.
    kept = (blocks_per_class(blocks, labels) >= _LEAST_BLOCKS)[labels[first]]
    return (first[kept], second[kept]) if kept.any() else None
