"""Principal components, nearest neighbours, and kernel regression among them."""

import numpy as np

from prebias.measures.rows import in_parallel, pieces
from prebias.seeds import generator

_FITTED_ROWS = 5000
_BUCKET = 32


def principal_components(features: np.ndarray, count: int) -> np.ndarray:
    """Centred rows, along their leading `count` directions if they have more columns."""
    sample = features[:: -(-len(features) // _FITTED_ROWS)]
    mean = sample.mean(axis=0, dtype=float).astype(features.dtype)
    if features.shape[1] <= count:
        return (features - mean).astype(np.float32, copy=False)
    sample = (sample - mean).astype(np.float32, copy=False)
    basis = generator("components").standard_normal((features.shape[1], count + 20), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(sample.T @ (sample @ basis))[0]
    projected = sample @ basis
    basis = basis @ np.linalg.eigh(projected.T @ projected)[1][:, -count:]
    starts = range(0, len(features), 2048)
    blocks = in_parallel(lambda start: (features[start : start + 2048] - mean) @ basis, starts)
    return np.concatenate(list(blocks), dtype=np.float32)


class Neighbours:
    """Exact nearest neighbours by brute force, in memory that grows with the rows only."""

    def __init__(
        self, points: np.ndarray, apart: np.ndarray | None = None, among: np.ndarray | None = None
    ) -> None:
        """Neighbours are sought `among` some rows, or all. Rows that have the same number in
        `apart` are never each other's."""
        self.points, self.apart = points, apart
        self.among = np.arange(len(points)) if among is None else among
        self.place = np.full(len(points), -1)
        self.place[self.among] = np.arange(len(self.among))
        if apart is not None:
            self.sharing = np.flatnonzero(np.bincount(apart)[apart[self.among]] > 1)
        # A last column of half squared norms makes one product rank the rows by distance.
        known = points if among is None else points[among]
        self.pool = np.zeros((len(known) + -len(known) % _BUCKET, known.shape[1] + 1), np.float32)
        self.pool[: len(known), :-1] = known
        self.pool[:, -1] = np.finfo(np.float32).max / 4
        self.pool[: len(known), -1] = np.einsum("ij,ij->i", known, known) / 2

    def blocks(self, rows: np.ndarray) -> list[np.ndarray]:
        return pieces(rows, int(np.clip(2**25 // len(self.pool), 32, 256)))

    def nearest(self, rows: np.ndarray, count: int) -> np.ndarray:
        """The `count` nearest other rows of each of `rows`, in no order."""
        queries = np.column_stack([-self.points[rows], np.ones(len(rows), np.float32)])
        ranks = queries @ self.pool.T
        pooled = np.flatnonzero(self.place[rows] >= 0)
        ranks[pooled, self.place[rows[pooled]]] = np.inf
        if self.apart is not None:
            theirs = self.apart[self.among[self.sharing]]
            places, mates = np.nonzero(self.apart[rows, None] == theirs)
            ranks[places, self.sharing[mates]] = np.inf
        buckets = len(self.pool) // _BUCKET
        if buckets <= 2 * count:
            return self.among[np.argpartition(ranks, count - 1)[:, :count]]
        # The nearest rows all lie in the buckets with the nearest minima.
        minima = ranks.reshape(len(rows), _BUCKET, buckets).min(axis=1)
        best = np.argpartition(minima, count)[:, None, :count]
        candidates = (best + buckets * np.arange(_BUCKET)[:, None]).reshape(len(rows), -1)
        row_starts = len(self.pool) * np.arange(len(rows))[:, None]
        chosen = np.argpartition(ranks.take(row_starts + candidates), count)[:, :count]
        return self.among[np.take_along_axis(candidates, chosen, 1)]

    def weights(self, rows: np.ndarray, nearest: np.ndarray, ridge: float) -> np.ndarray:
        """Each neighbour's say, summing to 1, in a Gaussian kernel ridge regression at each row."""
        offsets = self.points[nearest] - self.points[rows, None]
        kernel = offsets @ offsets.transpose(0, 2, 1)
        halves = np.einsum("nii->ni", kernel) / 2
        width = np.maximum(2 * halves.mean(axis=1, keepdims=True), 1e-20)
        kernel -= halves[:, :, None] + halves[:, None, :]
        kernel = (
            np.exp(kernel / width[:, :, None]) + 1 + ridge * np.eye(nearest.shape[1], dtype="f")
        )
        weights = np.linalg.solve(kernel, np.exp(-halves / width)[:, :, None] + 1)[:, :, 0]
        return weights / weights.sum(axis=1, keepdims=True)
