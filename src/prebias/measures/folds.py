"""Which rows are scored, and which are held out together while they are."""

from dataclasses import dataclass, replace

import numpy as np

from prebias.measures.rows import spread
from prebias.seeds import generator


def arrange(points: np.ndarray, labels: np.ndarray, probes: int) -> tuple[np.ndarray, np.ndarray]:
    """A shuffle that the rows themselves decide, and up to `probes` places in it for each class."""
    order = np.lexsort((np.einsum("ij,ij->i", points, points), labels))
    shuffle = generator("ties").permutation(len(order))
    return order[shuffle], np.argsort(shuffle)[spread(labels[order], probes)]


@dataclass(frozen=True)
class Folds:
    """`of_row` has each row's fold. Rows with one number in `blocks` never teach each other.

    The first `typical` of the probed rows are a fair sample of each class. Any others were added
    for the sake of small groups, so nothing is fitted to the probed rows as a whole.
    """

    probed: np.ndarray
    of_row: np.ndarray
    blocks: np.ndarray | None = None
    typical: int | None = None

    @classmethod
    def deal(
        cls, rows: int, probed: np.ndarray, count: int, blocks: np.ndarray | None = None
    ) -> Folds:
        """Blocks go to the folds in turn, class by class, so that each fold has every class."""
        block = np.arange(rows) if blocks is None else blocks
        _, firsts = np.unique(np.concatenate([block[probed], block]), return_index=True)
        turn = np.empty(len(firsts), np.intp)
        turn[np.argsort(firsts)] = np.arange(len(firsts))
        return cls(probed, turn[block] % count, blocks)

    def topped_up(self, cells: np.ndarray, least: int) -> Folds:
        """With more of the shuffled rows probed, until each cell has `least` or all its own."""
        lacking = least - np.bincount(cells[self.probed], minlength=cells.max() + 1)
        others = np.setdiff1d(np.arange(len(cells)), self.probed, assume_unique=True)
        others = others[np.argsort(cells[others], kind="stable")]
        turn = np.arange(len(others)) - np.searchsorted(cells[others], cells[others])
        added = others[turn < lacking[cells[others]]]
        return replace(self, probed=np.concatenate([self.probed, added]), typical=len(self.probed))

    def places(self) -> dict[int, np.ndarray]:
        """For each fold, the positions in `probed` of its rows."""
        folds = self.of_row[self.probed]
        return {fold: np.flatnonzero(folds == fold) for fold in np.unique(folds).tolist()}

    def unlearnable(self, labels: np.ndarray) -> np.ndarray:
        """Whether each probed row's class is all one block, and so gone when it is held out."""
        if self.blocks is None:
            return (np.bincount(labels) == 1)[labels[self.probed]]
        return (blocks_per_class(self.blocks, labels) == 1)[labels[self.probed]]


def blocks_per_class(blocks: np.ndarray, labels: np.ndarray) -> np.ndarray:
    classes = int(labels.max()) + 1
    pairs = np.unique_counts(blocks * classes + labels).values  # It sorts. `unique` hashes, slowly.
    return np.bincount(pairs % classes, minlength=classes)


def joined(rows: int, *links: tuple[np.ndarray, np.ndarray]) -> np.ndarray | None:
    """Blocks, from 0, of the rows that a chain of links joins. None if every row is alone."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    first, second = (np.concatenate(side) for side in zip(*links, strict=True))
    graph = sparse.coo_array((np.ones(len(first), bool), (first, second)), (rows, rows))
    count, blocks = connected_components(graph, directed=False)
    return blocks.astype(np.int64) if count < rows else None


def links_within(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From each row to the first that has its code."""
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.arange(len(codes)), firsts[inverse]
