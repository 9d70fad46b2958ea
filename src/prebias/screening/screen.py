"""Screen a labelled dataset for the classes that a model is likely to fail."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from prebias.columns.ledger import NOTED, Accounted, Entry
from prebias.measures.forecast import forecast
from prebias.measures.proportionality import Proportionality, proportionality
from prebias.measures.separability import centroid_distances, silhouettes, simplified_silhouettes
from prebias.screening.classes import ClassForecast, forecast_classes
from prebias.screening.labelled import Labelled
from prebias.screening.preparing import prepared
from prebias.screening.scaling import scaled

_PROBES, _LEAST_PROBES = 10_000, 50
_SILHOUETTE_ROWS, _LEAST_SILHOUETTE_ROWS = 3000, 10
UNDEFINED = "Separability and recall are undefined: there is only one class."


@dataclass(slots=True)
class PairMeasures:
    """`confusion` is the mean of the shares of each class that are taken for the other."""

    class_a: str
    class_b: str
    centroid_distance: float
    silhouette: float
    simplified_silhouette: float
    confusion: float


@dataclass
class ScreeningFields(Accounted):
    """`classes` and `pairs` are ranked, worst first. docs/screen.md defines each field."""

    rows: int
    features: int
    proportionality: Proportionality
    classes: list[ClassForecast]
    pairs: list[PairMeasures]
    silhouette_sampled: bool


def screen_rows(
    rows: np.ndarray,
    labels: np.ndarray,
    names: list[str],
    progress: Callable[[int, int], None] | None = None,
) -> ScreeningFields:
    """Screen float rows that are already on one scale."""
    counts = np.bincount(labels)
    shares = proportionality(counts.tolist())
    if len(names) == 1:
        only = ClassForecast(names[0], len(rows), 1.0)
        return ScreeningFields(len(rows), rows.shape[1], shares, [only], [], False)

    result = forecast(rows, labels, max(_PROBES // len(names), _LEAST_PROBES), progress)
    confusion = result.confusion()
    most = max(_SILHOUETTE_ROWS // len(names), _LEAST_SILHOUETTE_ROWS)
    sampled = bool(len(rows) > _SILHOUETTE_ROWS and counts.max() > most)
    a, b = np.triu_indices(len(names), 1)
    measures = [
        centroid_distances(rows, labels)[a, b],
        silhouettes(rows, labels, most if sampled else None)[a, b],
        simplified_silhouettes(rows, labels)[a, b],
        (confusion + confusion.T)[a, b] / 2,
    ]
    order = np.lexsort((measures[0], -measures[-1]))
    named = np.array(names, object)
    columns = [named[a], named[b], *(measure.round(6) for measure in measures)]
    return ScreeningFields(
        rows=len(rows),
        features=rows.shape[1],
        proportionality=shares,
        classes=forecast_classes(result, names),
        pairs=list(map(PairMeasures, *(column[order].tolist() for column in columns))),
        silhouette_sampled=sampled,
    )


def run_screen(data: Labelled, progress: Callable[[int, int], None] | None) -> ScreeningFields:
    data = prepared(data)
    ledger, labels, classes = data.ledger, data.labels, data.classes
    if len(classes) == 1:
        ledger.add(Entry(NOTED, None, UNDEFINED))
    rows = scaled(data.features, ledger)
    del data  # The unscaled features are as large again.
    result = screen_rows(rows, labels, classes, progress)
    ledger.account(result)
    return result
