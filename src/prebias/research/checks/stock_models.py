"""Each class's five-fold recall under stock scikit-learn models: what the screen must forecast."""

import warnings
from collections.abc import Iterator
from typing import Any

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from prebias.research.checks.public_tables import LABEL

_FOLDS, _STEPS, _BATCH = 5, 6000, 64
LEAST_ROWS = 50


def encoder(features: pd.DataFrame) -> Any:
    numbers = list(features.select_dtypes("number"))
    return make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), numbers),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )


def table_models(features: pd.DataFrame, share_trained: float = 1 - 1 / _FOLDS) -> dict[str, Any]:
    epochs = max(round(_STEPS * _BATCH / (len(features) * share_trained)), 1)
    models = {
        "boosting": HistGradientBoostingClassifier(
            early_stopping=False, l2_regularization=1, random_state=0
        ),
        "forest": RandomForestClassifier(random_state=0),
        "network": MLPClassifier(
            128, batch_size=_BATCH, max_iter=epochs, n_iter_no_change=epochs, random_state=0
        ),
    }
    return {name: make_pipeline(encoder(features), model) for name, model in models.items()}


def _text_models(features: pd.DataFrame) -> dict[str, Any]:
    """At scikit-learn's default penalty, and at the weaker one that tuning usually finds."""
    words = make_column_transformer((TfidfVectorizer(), features.columns[0]))
    return {
        f"logistic, C = {c}": make_pipeline(words, LogisticRegression(C=c, max_iter=1000))
        for c in (1, 10)
    }


def stock_recalls(table: pd.DataFrame, *, text: bool = False) -> Iterator[dict[str, Any]]:
    """A row for each model and each class that has enough rows to be measured."""
    features, labels = table.drop(columns=LABEL), table[LABEL].to_numpy(str)
    folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
    for name, model in (_text_models if text else table_models)(features).items():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of tiny classes, and of the network's fixed steps.
            right = pd.Series(cross_val_predict(model, features, labels, cv=folds) == labels)
        for label, each in right.groupby(labels):
            if len(each) >= LEAST_ROWS:
                yield {"class": label, "model": name, "recall": float(each.mean())}
