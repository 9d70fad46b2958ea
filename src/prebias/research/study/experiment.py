"""One dataset's models, and the statistics that the report and the claims take from them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from prebias.measures.proportionality import proportionality
from prebias.research.study.correlations import Correlation, over_pairs, over_splits
from prebias.research.study.intervals import Estimate, change, on_these_pairs
from prebias.research.study.scores import Scores
from prebias.research.study.splits import minority_share, paired_splits
from prebias.research.study.tables import only_splits
from prebias.stats.correlation import pearson

PROPORTIONALITY = ("alpha", "entropy", "norm")
SEPARABILITY = ("centroid_distance", "silhouette", "simplified_silhouette", "forecast")
SCORES = ("accuracy", "recall_minority", "recall_majority")

Tables = Mapping[str, pd.DataFrame]  # By their paths in the results folder.


def joined(models: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Each model with its pair's and its split's measures, and a number for each of those."""
    splits = []
    for level, split in enumerate(models["split"].unique()):
        share = float(minority_share(split))
        measures = asdict(proportionality([share, 1 - share]))
        splits.append({"split": split, "level": level, "share": share, **measures})
    table = models.merge(pairs.assign(pair=range(len(pairs))), on=["class_a", "class_b"])
    return table.merge(pd.DataFrame(splits), on="split")


def paired_models(folder: str, study: Mapping[str, Any], tables: Tables) -> pd.DataFrame:
    """The main model's results on a dataset's pairs, joined with their measures."""
    models = only_splits(tables[f"{folder}/models.csv"], paired_splits(study["splits"]))
    return joined(models, tables[f"{folder}/pairs.csv"])


def _slope(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return pearson(x, y) * y.std(axis=-1) / max(x.std(), 1e-300)


@dataclass(frozen=True)
class Experiment:
    """`shares` is the minority's share in each split. A measure has a value per split or pair."""

    scores: Mapping[str, Scores]
    shares: np.ndarray
    measures: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, table: pd.DataFrame) -> Experiment:
        """From the table that `joined` gives, which has every pair at every split and repeat."""
        table = table.sort_values(["pair", "level", "repeat"])
        pairs, splits, repeats = (table.drop_duplicates(k) for k in ("pair", "level", "repeat"))
        classes = pd.factorize(pairs[["class_a", "class_b"]].to_numpy().ravel())[0].reshape(-1, 2)
        sides = (repeats["minority"] == repeats["class_b"]).to_numpy()
        shape = (len(pairs), len(splits), len(repeats))
        return cls(
            {s: Scores(table[s].to_numpy(float).reshape(shape), classes, sides) for s in SCORES},
            splits["share"].to_numpy(),
            {name: splits[name].to_numpy() for name in PROPORTIONALITY}
            | {name: pairs[name].to_numpy(float) for name in SEPARABILITY},
        )

    @property
    def accuracy(self) -> Scores:
        return self.scores["accuracy"]

    def has(self, shares: Iterable[float]) -> bool:
        return set(shares) <= set(self.shares)

    def at(self, shares: Iterable[float]) -> Experiment:
        """Only these splits, in this order."""
        kept = np.array([self.shares.tolist().index(share) for share in shares], int)
        return Experiment(
            {name: scores.at(kept) for name, scores in self.scores.items()},
            self.shares[kept],
            {name: x[kept] if name in PROPORTIONALITY else x for name, x in self.measures.items()},
        )

    def correlation(self, measure: str) -> Correlation:
        """Proportionality against each split's mean accuracy; separability against each pair's."""
        correlate = over_splits if measure in PROPORTIONALITY else over_pairs
        return correlate(self.accuracy, self.measures[measure])

    def change(self, score: str, start: float, end: float) -> Estimate:
        """How the mean score moves from one split to another."""

        def moved(means: np.ndarray, _: np.ndarray) -> np.ndarray:
            return (means[..., 1] - means[..., 0]).mean(axis=-1)

        return change(self.at([start, end]).scores[score], moved)

    def combined_change(self, start: float, end: float) -> Estimate:
        """How accuracy moves from the closer pairs at one split to the farther at another."""
        distance = self.measures["centroid_distance"]
        far, close = distance >= np.median(distance), distance <= np.median(distance)

        def moved(means: np.ndarray, _: np.ndarray) -> np.ndarray:
            return means[..., far, 1].mean(axis=-1) - means[..., close, 0].mean(axis=-1)

        return on_these_pairs(self.at([start, end]).accuracy, moved)

    def lead(self, measure: str, other: str) -> Estimate:
        """How much higher one measure of separability's r is than another's."""

        def ahead(means: np.ndarray, pairs: np.ndarray) -> np.ndarray:
            first, second = (self.measures[name][pairs] for name in (measure, other))
            return pearson(first, means.mean(axis=-1)) - pearson(second, means.mean(axis=-1))

        return Estimate(*np.clip(on_these_pairs(self.accuracy, ahead), -2, 2).tolist())

    def proportionality_lead(self) -> Estimate:
        """Alpha's r, with its sign turned, less the centroid distance's."""
        return self.correlation("alpha").lead(self.correlation("centroid_distance"), sign=-1)

    def plateau(self) -> Estimate:
        """The standardised slope of accuracy over the closer pairs, less that over the farther."""

        def bend(means: np.ndarray, pairs: np.ndarray) -> np.ndarray:
            x, y = self.measures["centroid_distance"][pairs], means.mean(axis=-1)
            close = x <= np.median(x)
            if close.all():
                return np.full(y.shape[:-1], math.nan)
            bent = _slope(x[close], y[..., close]) - _slope(x[~close], y[..., ~close])
            return bent * x.std() / np.maximum(y.std(axis=-1), 1e-300)

        return on_these_pairs(self.accuracy, bend)
