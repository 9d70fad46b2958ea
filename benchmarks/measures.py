"""The kardis test and the silhouettes."""

from functools import partial
from itertools import combinations

import numpy as np
from inputs import images
from sklearn.metrics import silhouette_score
from timing import Row, call

import prebias
from prebias.measures.separability import silhouettes


def kardis(*_):
    rng = np.random.default_rng(0)
    for categories, rows in ((10, 10**4), (10, 10**9), (50, 10**5)):
        # Counts far from the null are the slowest to rank.
        counts = rng.multinomial(rows, rng.dirichlet([0.3] * categories))
        time = call(partial(prebias.kardis_test, counts, rng.uniform(1, 2, categories)), 3)
        yield Row("Kardis test", "library", f"{categories} categories, {rows:,} rows", time)


def silhouette(folder, mirror):
    data = images("fashion-mnist", folder, mirror)
    features, labels = data.scaled(data.train), data.train_labels
    results = {}

    def per_pair():
        for pair in combinations(range(10), 2):
            rows = np.isin(labels, pair)
            results[pair] = silhouette_score(features[rows], labels[rows])

    ours, theirs = call(lambda: results.update(all=silhouettes(features, labels))), call(per_pair)
    matrix = results.pop("all")
    gap = max(abs(matrix[pair] - value) for pair, value in results.items())
    note = f"largest difference {gap:.0e}"
    yield Row(
        "45 silhouettes", "library", "fashion-mnist", ours, "scikit-learn, per pair", theirs, note
    )
