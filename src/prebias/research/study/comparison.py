"""Whether the study's findings hold for other models, and what class weights win back."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from prebias.research.study.experiment import Experiment, Tables, joined, paired_models
from prebias.research.study.intervals import Estimate, on_these_pairs
from prebias.research.study.models import MAIN, model_settings
from prebias.research.study.scores import Scores
from prebias.research.study.summaries import short_shares

Study = Mapping[str, Any]


def compared_models(folder: str, study: Study, tables: Tables) -> dict[str, pd.DataFrame]:
    """Each model's results on a dataset's pairs, the main one first."""
    models = {MAIN: paired_models(folder, study, tables)}
    for name, rows in tables[f"{folder}/compared.csv"].groupby("model", sort=False):
        models[str(name)] = joined(rows, tables[f"{folder}/pairs.csv"])
    return models


def _cells(name: str, estimate: Estimate) -> dict[str, float]:
    value, low, high, *_ = estimate.rounded(name).values()
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def finding_rows(tables: Tables, study: Study) -> Iterator[dict[str, Any]]:
    """A row for each model. Splits that fall short of the training size count only if needed."""
    main = tables[MAIN]
    splits = dict(zip(main["share"], main["split"], strict=True))
    short = short_shares(main, study["training_size"])
    full = [share for share in splits if share not in short]
    shares = full if len(full) > 1 else list(splits)
    even, uneven = max(shares), min(shares)
    for name, table in tables.items():
        run = Experiment.of(table).at(shares)
        yield {
            "model": name,
            "even": splits[even],
            "uneven": splits[uneven],
            "accuracy": run.at([even]).accuracy.values.mean(),
            **_cells("balance_gain", run.change("accuracy", uneven, even)),
            **_cells("minority_gain", run.change("recall_minority", uneven, even)),
            **_cells("separability", run.correlation("centroid_distance").estimate()),
            **_cells("forecast_lead", run.lead("forecast", "centroid_distance")),
        }


def unweighted_twins(study: Study) -> dict[str, str]:
    """For each model with class weights, the one that differs from it in that alone."""
    settings = {name: model_settings(study, name) for name in (MAIN, *study["compare"])}
    names = {each: name for name, each in settings.items()}
    plain = {n: replace(s, class_weights=False) for n, s in settings.items() if s.class_weights}
    return {name: names[twin] for name, twin in plain.items() if twin in names}


def _three_ways(plain: Experiment, weighted: Experiment, share: float, score: str) -> Scores:
    """In the place of splits: the most even one, this one, and this one with weights."""
    before = plain.at([plain.shares.max(), share]).scores[score]
    after = weighted.at([share]).scores[score]
    return replace(before, values=np.concatenate([before.values, after.values], axis=1))


def _loss(means: np.ndarray, _: np.ndarray) -> np.ndarray:
    return (means[..., 0] - means[..., 1]).mean(axis=-1)


def _gain(means: np.ndarray, _: np.ndarray) -> np.ndarray:
    return (means[..., 2] - means[..., 1]).mean(axis=-1)


def _won_back(minority: Scores) -> Estimate:
    """The gain as a share of the loss, unless there may have been no loss."""
    loss = on_these_pairs(minority, _loss)
    if loss.value <= 0 or loss.low <= 0:
        return Estimate(math.nan)
    return on_these_pairs(minority, lambda means, pairs: _gain(means, pairs) / _loss(means, pairs))


def weighting_rows(tables: Tables, study: Study) -> Iterator[dict[str, Any]]:
    """A row for each weighted model that has a twin, at each split but the most even."""
    splits = tables[MAIN].drop_duplicates("share").sort_values("share", ascending=False)[1:]
    for name, twin in unweighted_twins(study).items():
        plain, weighted = Experiment.of(tables[twin]), Experiment.of(tables[name])
        for split, share in zip(splits["split"], splits["share"], strict=True):
            scores = {score: _three_ways(plain, weighted, share, score) for score in plain.scores}
            minority = scores["recall_minority"]
            yield {
                "model": name,
                "unweighted": twin,
                "split": split,
                **_cells("minority_loss", on_these_pairs(minority, _loss)),
                **_cells("minority_gain", on_these_pairs(minority, _gain)),
                **_cells("won_back", _won_back(minority)),
                **_cells("majority_gain", on_these_pairs(scores["recall_majority"], _gain)),
                **_cells("accuracy_gain", on_these_pairs(scores["accuracy"], _gain)),
            }
