"""Linear discriminants that never see the rows they score."""

from functools import cached_property

import numpy as np

from prebias.measures.separability import centroids

_SHRINKAGE = 0.02
_STRETCH = 0.5  # Variance added along the directions that tell classes apart, as a share of all.
_BLOCK = 4096


def _squares(points: np.ndarray) -> np.ndarray:
    blocks = (
        points[start : start + _BLOCK].astype(float) for start in range(0, len(points), _BLOCK)
    )
    return sum((block.T @ block for block in blocks), np.zeros((points.shape[1],) * 2))


class Moments:
    """What a discriminant needs to know of centred points, gathered once for all folds."""

    def __init__(self, points: np.ndarray, labels: np.ndarray) -> None:
        self.points, self.labels, self.counts = points, labels, np.bincount(labels)
        self.sums, self.squares = centroids(points, labels) * self.counts[:, None], _squares(points)


class Discriminant:
    """Class means and a shared covariance, fitted without the `held` rows."""

    def __init__(self, whole: Moments, held: np.ndarray) -> None:
        points, labels, size = whole.points[held], whole.labels[held], whole.points.shape[1]
        self.counts = np.maximum(whole.counts - np.bincount(labels, minlength=len(whole.counts)), 1)
        sums = whole.sums.copy()
        present, codes = np.unique(labels, return_inverse=True)
        sums[present] -= centroids(points, codes) * np.bincount(codes)[:, None]
        rows, self.means = self.counts.sum(), sums / self.counts[:, None]
        self.covariance = (whole.squares - _squares(points)) / rows
        self.variance = max(np.trace(self.covariance), 1e-30)
        within = self.covariance - sums.T @ self.means / rows
        # Few rows for their columns need more shrinkage.
        shrinkage = max(np.trace(within), 1e-4 * self.variance) * (_SHRINKAGE / size + 1 / rows)
        self.directions = np.linalg.solve(within + shrinkage * np.eye(size), self.means.T)

    def log_likelihoods(self, points: np.ndarray) -> np.ndarray:
        """Rows × classes, relative to each row's likeliest class."""
        # A mean of few rows lies too far from everything, by size / rows in squared distance.
        lengths = np.einsum("ij,ji->i", self.means, self.directions) - points.shape[1] / self.counts
        scores = points @ self.directions - lengths / 2
        return scores - scores.max(axis=1, keepdims=True)

    @cached_property
    def stretch(self) -> np.ndarray:
        """A linear map under which the directions that tell classes apart count for more."""
        telling = self.directions - self.directions.mean(axis=1, keepdims=True)
        telling = telling @ telling.T
        variance = np.sum(telling * self.covariance)
        scale = (
            _STRETCH * self.variance / variance
            if variance > 1e-12 * np.trace(telling) * self.variance
            else 0
        )
        return np.linalg.cholesky(np.eye(len(telling)) + scale * telling).astype(np.float32)
