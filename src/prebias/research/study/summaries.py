"""The rows of `correlations.csv` and `splits.csv`."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from prebias.research.replication.papers import SHARES, UNEVEN
from prebias.research.study.experiment import PROPORTIONALITY, SCORES, SEPARABILITY, Experiment
from prebias.stats.correlation import pearson

ALL_SPLITS, PAPER_SPLITS, FULL_SIZE = "all", "paper", "full size"


def short_shares(table: pd.DataFrame, training_size: str) -> set[float]:
    """The splits that are too uneven to reach the training size that the others share."""
    if training_size != "fixed":
        return set()
    rows = table.groupby("share")["train_rows"].max()
    reaching = rows[rows.index >= UNEVEN]
    return set(rows.index[rows < (reaching.max() if len(reaching) else math.inf)])


def _ranks(values: np.ndarray) -> np.ndarray:
    return pd.Series(values).round(12).rank().to_numpy()


def _row(experiment: Experiment, measure: str, split: str) -> dict[str, Any]:
    by_split = measure in PROPORTIONALITY
    x, r = experiment.measures[measure], experiment.correlation(measure).estimate()
    accuracy = experiment.accuracy.values.transpose((2, 0, 1) if by_split else (2, 1, 0))
    repeats = pd.Series(pearson(x, accuracy.mean(axis=1)))
    note = ""
    if math.isnan(r.value):
        few = f"fewer than three {'splits' if by_split else 'pairs'}"
        note = f"undefined: {few if len(x) < 3 else 'accuracy or the measure does not vary'}"
    return {
        "measure": measure,
        "split": split,
        "points": len(x),
        **r.rounded("pearson"),
        "spearman": float(pearson(_ranks(x), _ranks(accuracy.mean(axis=(0, 1))))),
        "repeat_min": repeats.min(),
        "repeat_max": repeats.max(),
        "single_models": float(pearson(np.resize(x, accuracy.size), accuracy.ravel())),
        "note": note,
    }


def correlation_rows(table: pd.DataFrame, training_size: str) -> Iterator[dict[str, Any]]:
    """Every measure over all splits and over those that compare fairly, then split by split."""
    experiment = Experiment.of(table)
    short = short_shares(table, training_size)
    pools = {ALL_SPLITS: experiment}
    if experiment.has(SHARES) and len(experiment.shares) > len(SHARES):
        pools[PAPER_SPLITS] = experiment.at(SHARES)
    if 0 < len(short) < len(experiment.shares):
        pools[FULL_SIZE] = experiment.at(s for s in experiment.shares if s not in short)
    for name, pool in pools.items():
        for measure in (*PROPORTIONALITY, *SEPARABILITY):
            yield _row(pool, measure, name)
    for split, share in table.drop_duplicates("level")[["split", "share"]].to_numpy():
        for measure in SEPARABILITY:
            yield _row(experiment.at([share]), measure, split)


def split_rows(table: pd.DataFrame, training_size: str) -> Iterator[dict[str, Any]]:
    """Each split's mean scores, and their changes from the most even split.

    The intervals are for the change: every split has the same pairs, so their differences cancel.
    """
    experiment, short = Experiment.of(table), short_shares(table, training_size)
    for _, models in table.groupby("level"):
        row = models.iloc[0][["split", "share", *PROPORTIONALITY]].to_dict()
        row |= models[["train_rows", "epochs", *SCORES]].mean().to_dict()
        for score in SCORES:
            change = experiment.change(score, experiment.shares.max(), row["share"])
            row |= {f"{score}_{name}": x for name, x in change.rounded("change").items()}
        yield row | {"short": row["share"] in short}
