"""Stock models' answers for each row: as they are, without the groups, and with usual remedies."""

import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from prebias.research.checks.group_tables import FOLDS, HALVES, Grouped, combinations_of, splits
from prebias.research.checks.public_tables import LABEL
from prebias.research.checks.stock_models import LEAST_ROWS, encoder, table_models

WEIGHTED_MODELS = {
    "boosting": HistGradientBoostingClassifier(random_state=0),
    "logistic": LogisticRegression(max_iter=1000),
}
WITHOUT = "without"
NO_WEIGHTS, REWEIGHING, REDUCTION = "no weights", "reweighing", "ExponentiatedGradient"

# From a model, the features, the table that they are of and the question, to a way to predict.
Remedy = Callable[[Any, np.ndarray, pd.DataFrame, Grouped], Callable[[np.ndarray], np.ndarray]]


def stock_answers(table: pd.DataFrame, about: Grouped) -> Iterator[dict[str, Any]]:
    """Each row's class according to each of the three models that the screen forecasts."""
    features, labels = table.drop(columns=LABEL), table[LABEL].to_numpy(str)
    for title, design, columns in (
        (FOLDS, FOLDS, features),
        (WITHOUT, FOLDS, features.drop(columns=about.groups)),
        (HALVES, HALVES, features),
    ):
        for training, scored in splits(table, design):
            for name, model in table_models(columns.iloc[training], share_trained=1).items():
                with warnings.catch_warnings(action="ignore"):  # Of the network's fixed steps.
                    model.fit(columns.iloc[training], labels[training])
                for row, answer in zip(scored, model.predict(columns.iloc[scored]), strict=True):
                    yield {"design": title, "model": name, "row": row, "class": answer}


def with_weights(weigh: Callable[[pd.DataFrame, Grouped], np.ndarray | None]) -> Remedy:
    def remedy(model: Any, values: np.ndarray, table: pd.DataFrame, about: Grouped) -> Any:
        labels, weights = table[LABEL].to_numpy(str), weigh(table, about)
        return model.fit(values, labels, sample_weight=weights).predict

    return remedy


def reweighing(table: pd.DataFrame, about: Grouped) -> np.ndarray:
    """Kamiran and Calders' (2012) weights, under which the class is independent of the group."""
    rows = pd.DataFrame(
        {"group": combinations_of(table, about.groups), "y": table[LABEL].to_numpy()}
    )
    group, label, both = (
        rows.groupby(by)["y"].transform("size") for by in ("group", "y", ["group", "y"])
    )
    return (group * label / both / len(rows)).to_numpy()


def _reduction(model: Any, values: np.ndarray, table: pd.DataFrame, about: Grouped) -> Any:
    """fairlearn's takes two classes: the favourable one, and all others."""
    from fairlearn.reductions import ExponentiatedGradient, TruePositiveRateParity

    is_favoured = (table[LABEL] == about.favourable).to_numpy()
    fitted = ExponentiatedGradient(model, TruePositiveRateParity())
    fitted.fit(
        values, is_favoured.astype(int), sensitive_features=combinations_of(table, about.groups)
    )
    return lambda new: np.where(fitted.predict(new, random_state=0), about.favourable, "")


USUAL_REMEDIES: dict[str, Remedy] = {
    NO_WEIGHTS: with_weights(lambda table, about: None),
    REWEIGHING: with_weights(reweighing),
    REDUCTION: _reduction,
}


def _largest_gap(is_chosen: pd.Series, groups: pd.Series) -> float:
    """The highest group's share less the lowest's, among those with enough rows."""
    by_group = is_chosen.groupby(groups)
    shares = by_group.mean()[by_group.size() >= LEAST_ROWS]
    return float(shares.max() - shares.min()) if len(shares) > 1 else np.nan


def _choices(
    table: pd.DataFrame, about: Grouped, remedy: Remedy, model: Any, design: str
) -> tuple[pd.Series, float]:
    """Whether each scored row gets the favourable class, and the mean seconds of a training."""
    features, answers, seconds = table.drop(columns=LABEL), [], []
    for training, scored in splits(table, design):
        encode = encoder(features).fit(features.iloc[training])
        values, new = (encode.transform(features.iloc[rows]) for rows in (training, scored))
        with warnings.catch_warnings(action="ignore"):  # Of tiny classes and groups.
            start = time.perf_counter()
            predict = remedy(clone(model), values, table.iloc[training], about)
            seconds.append(time.perf_counter() - start)
            answers.append(pd.Series(predict(new), scored))
    return pd.concat(answers) == about.favourable, float(np.mean(seconds))


def try_remedies(
    table: pd.DataFrame, about: Grouped, remedies: Mapping[str, Remedy]
) -> Iterator[dict[str, Any]]:
    """The gaps that each remedy leaves in each group column. It sees the training rows alone."""
    for title, design, name in product(remedies, (FOLDS, HALVES), WEIGHTED_MODELS):
        is_chosen, seconds = _choices(table, about, remedies[title], WEIGHTED_MODELS[name], design)
        rows = table.loc[is_chosen.index]
        is_favoured = rows[LABEL] == about.favourable
        for column in about.groups:
            yield {
                "remedy": title,
                "design": design,
                "model": name,
                "column": column,
                "recall_gap": _largest_gap(is_chosen[is_favoured], rows[column]),
                "selection_gap": _largest_gap(is_chosen, rows[column]),
                "accuracy": float((is_chosen == is_favoured).mean()),
                "seconds": round(seconds, 3),
            }
