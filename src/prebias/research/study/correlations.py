"""Correlate each measure with accuracy, as the paper does."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from prebias.measures.proportionality import proportionality
from prebias.research.study.intervals import Estimate, correlation_interval, jackknife
from prebias.research.study.splits import minority_share

PROPORTIONALITY = ("alpha", "entropy", "norm")
SEPARABILITY = ("centroid_distance", "silhouette", "simplified_silhouette", "forecast")
SCORES = ("accuracy", "recall_minority", "recall_majority")
ALL_SPLITS = "all"


def joined(models: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Each model with its pair's and its split's measures, and a number for each of those."""
    splits = []
    for level, split in enumerate(models["split"].unique()):
        share = float(minority_share(split))
        measures = asdict(proportionality([share, 1 - share]))
        splits.append({"split": split, "level": level, "share": share, **measures})
    table = models.merge(pairs.assign(pair=range(len(pairs))), on=["class_a", "class_b"])
    return table.merge(pd.DataFrame(splits), on="split")


def means_by(table: pd.DataFrame, unit: str, *columns: str) -> list[np.ndarray]:
    """Each column's mean for each `pair` or each `level` (split) that the table holds."""
    codes = table[unit].to_numpy()
    rows = np.bincount(codes)
    return [
        np.bincount(codes, table[name].to_numpy())[rows > 0] / rows[rows > 0] for name in columns
    ]


def pearson(x: np.ndarray, y: np.ndarray) -> float:
    """NaN with fewer than three points, or if either side does not vary."""
    if len(x) < 3 or min(np.ptp(x), np.ptp(y)) < 1e-12:
        return math.nan
    return float(np.corrcoef(x, y)[0, 1])


def spearman(x: np.ndarray, y: np.ndarray) -> float:
    return pearson(*(pd.Series(each).round(12).rank().to_numpy() for each in (x, y)))


def correlation(table: pd.DataFrame, measure: str, method: Callable = pearson) -> float:
    """Proportionality against each split's mean accuracy; separability against each pair's."""
    unit = "level" if measure in PROPORTIONALITY else "pair"
    return method(*means_by(table, unit, measure, "accuracy"))


def _row(table: pd.DataFrame, measure: str, split: str) -> dict[str, Any]:
    by_split = measure in PROPORTIONALITY
    points = table["level" if by_split else "pair"].nunique()
    statistic = partial(correlation, measure=measure)
    r = correlation_interval(statistic, table, points=points if by_split else None)
    repeats = pd.Series([statistic(each) for _, each in table.groupby("repeat")])
    note = ""
    if math.isnan(r.value):
        few = f"fewer than three {'splits' if by_split else 'pairs'}"
        note = f"undefined: {few if points < 3 else 'accuracy or the measure does not vary'}"
    return {
        "measure": measure,
        "split": split,
        "points": points,
        "pearson": r.value,
        "low": r.low,
        "high": r.high,
        "spearman": correlation(table, measure, spearman),
        "repeat_min": repeats.min(),
        "repeat_max": repeats.max(),
        "note": note,
    }


def correlation_rows(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for measure in (*PROPORTIONALITY, *SEPARABILITY):
        yield _row(table, measure, ALL_SPLITS)
    for split, models in table.groupby("split", sort=False):
        for measure in SEPARABILITY:
            yield _row(models, measure, str(split))


def split_rows(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each split's mean scores, and their changes from the most even split.

    The interval is for the change: every split has the same pairs, so their differences cancel.
    """
    even = table.loc[table["share"].idxmax(), "level"]

    def change(models: pd.DataFrame, level: int, score: str) -> float:
        levels, scores = models["level"].to_numpy(), models[score].to_numpy()
        return float(scores[levels == level].mean() - scores[levels == even].mean())

    for level, models in table.groupby("level"):
        row = models.iloc[0][["split", "share", *PROPORTIONALITY]].to_dict()
        row |= models[["train_rows", "epochs", *SCORES]].mean().to_dict()
        for score in SCORES:
            estimate: Estimate = jackknife(partial(change, level=level, score=score), table)
            row |= dict(
                zip((f"{score}_{end}" for end in ("change", "low", "high")), estimate, strict=True)
            )
        yield row
