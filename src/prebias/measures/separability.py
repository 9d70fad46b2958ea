"""How far apart classes lie. Each measure gives a symmetric matrix of classes × classes.

Features are float rows; labels run from 0, and every class has a row.
"""

import numpy as np

from prebias.measures.rows import by_class, in_parallel, pieces, spread

_TILE = 1024


def centroids(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.stack(
        [features[rows].sum(axis=0, dtype=float) / len(rows) for rows in by_class(labels)]
    )


def _extended(rows: np.ndarray, origin: np.ndarray, *, left: bool) -> np.ndarray:
    """Rows about an origin, with two more columns so that left @ right.T is squared distance.

    An origin near the left rows keeps float32 accurate however far from zero they lie.
    """
    extended = np.ones((len(rows), rows.shape[1] + 2), np.result_type(rows, np.float32))
    moved = np.subtract(rows, origin.astype(extended.dtype), out=extended[:, :-2])
    extended[:, -2 if left else -1] = np.einsum("ij,ij->i", moved, moved)
    if left:
        moved *= -2
    return extended


def _distances(left: np.ndarray, rows: np.ndarray, origin: np.ndarray) -> np.ndarray:
    squares = left @ _extended(rows, origin, left=False).T
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def centroid_distances(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The paper's separability: the Euclidean distance between class means. O(rows)."""
    means = centroids(features, labels)
    origin = means.mean(axis=0)
    distances = _distances(_extended(means, origin, left=True), means, origin)
    return np.triu(distances, 1) + np.triu(distances, 1).T


def _widths(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(b − a) / max(a, b), and 0 where both are 0."""
    larger = np.maximum(own[:, None], others)
    return (others - own[:, None]) / np.where(larger > 0, larger, 1)


def _pair_means(class_means: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """From each class's mean width against each other class, the mean over both classes' rows."""
    counts = np.bincount(labels)[:, None]
    totals = class_means * counts
    return (totals + totals.T) / (counts + counts.T)


def simplified_silhouettes(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The silhouette with distances to centroids only (Wang et al. 2017): −1 to 1. O(rows)."""
    means, members = centroids(features, labels), by_class(labels)

    def mean_widths(label: int) -> np.ndarray:
        total = np.zeros(len(means))
        others = _extended(means.astype(features.dtype), means[label], left=False).T
        for rows in pieces(members[label], _TILE):
            distances = np.sqrt(abs(_extended(features[rows], means[label], left=True) @ others))
            total += _widths(distances[:, label], distances).sum(axis=0, dtype=float)
        return total / len(members[label])

    return _pair_means(np.stack(list(in_parallel(mean_widths, range(len(means))))), labels)


def silhouette_widths(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row's silhouette (Rousseeuw 1987) against each other class: rows × classes.

    One pass over the upper triangle of the distances, a tile at a time. A row that is alone in
    its class scores 0.

    >>> widths = silhouette_widths(np.array([[0.0], [1], [10]]), np.array([0, 0, 1]))
    >>> widths.max(axis=1).round(3).tolist()
    [0.9, 0.889, 0.0]
    """
    members, counts = by_class(labels), np.bincount(labels)
    order = np.concatenate(members)
    ordered = labels[order]
    points = features.take(order, axis=0)
    if not (varies := np.ptp(points, axis=0) > 0).all():
        points = points.compress(varies, axis=1)
    places = np.split(np.arange(len(order)), np.cumsum(counts)[:-1])
    strips = [
        strip for rows in places for strip in np.array_split(rows, -(-len(rows) // (2 * _TILE)))
    ]

    def sweep(strip: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A strip's summed distances to itself and to later rows: by class, and by later row."""
        origin = points[strip].mean(axis=0, dtype=float)
        left = _extended(points[strip], origin, left=True)
        across, down = np.zeros((len(strip), len(counts))), np.zeros(len(order))
        own = _distances(left, points[strip], origin)
        np.fill_diagonal(own, 0)
        across[:, ordered[strip[0]]] = own.sum(axis=1)
        for start in range(strip[-1] + 1, len(order), _TILE):
            tile = slice(start, start + _TILE)
            distances = _distances(left, points[tile], origin)
            present, firsts = np.unique(ordered[tile], return_index=True)
            across[:, present] += np.add.reduceat(distances, firsts, axis=1)
            down[tile] = np.ones(len(strip), distances.dtype) @ distances
        return across, down

    sums = np.zeros((len(order), len(counts)))
    for strip, (across, down) in zip(strips, in_parallel(sweep, strips), strict=True):
        sums[strip] += across
        sums[:, ordered[strip[0]]] += down
    rows = np.arange(len(order))
    widths = _widths(sums[rows, ordered] / np.maximum(counts[ordered] - 1, 1), sums / counts)
    widths[counts[ordered] == 1] = widths[rows, ordered] = 0
    return widths[np.argsort(order)]


def silhouettes(features: np.ndarray, labels: np.ndarray, most: int | None = None) -> np.ndarray:
    """Each pair's mean silhouette, as if no other class existed: −1 to 1. O(rows²).

    It is exact unless a class has more than `most` rows, which are then sampled.
    """
    rows = spread(labels, most) if most and np.bincount(labels).max() > most else slice(None)
    return _pair_means(
        centroids(silhouette_widths(features[rows], labels[rows]), labels[rows]), labels
    )
