"""Screen a labelled dataset for the classes that a model is likely to fail."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from prebias.data import sources
from prebias.data.features import scaled
from prebias.data.labelled import cleaned
from prebias.data.tables import Reading
from prebias.errors import InputError
from prebias.measures.forecast import forecast
from prebias.measures.proportionality import Proportionality, proportionality
from prebias.measures.separability import centroid_distances, silhouettes, simplified_silhouettes
from prebias.screening.classes import ClassForecast, forecast_classes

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
class Screening:
    """`classes` and `pairs` are ranked, worst first. docs/screen.md defines each field."""

    rows: int
    features: int
    proportionality: Proportionality
    classes: list[ClassForecast]
    pairs: list[PairMeasures]
    silhouette_sampled: bool
    notes: list[str]


def screen_rows(
    rows: np.ndarray,
    labels: np.ndarray,
    names: list[str],
    *,
    notes: Sequence[str] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Screening:
    """Screen float rows that are already on one scale."""
    counts = np.bincount(labels)
    shares = proportionality(counts.tolist())
    if len(names) == 1:
        only = ClassForecast(names[0], len(rows), 1.0)
        return Screening(len(rows), rows.shape[1], shares, [only], [], False, [*notes, UNDEFINED])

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
    return Screening(
        rows=len(rows),
        features=rows.shape[1],
        proportionality=shares,
        classes=forecast_classes(result, names),
        pairs=list(map(PairMeasures, *(column[order].tolist() for column in columns))),
        silhouette_sampled=sampled,
        notes=list(notes),
    )


def screen(
    features: Any,
    labels: Any = None,
    *,
    ignore: Sequence[str] = (),
    columns: Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> Screening:
    """Forecast each class's recall, and say why the weak ones are weak. No network is trained.

    `features` is an array of any shape or a data frame, with one of `labels` for each row. Or it
    is a data frame or a path (a table, an NPZ file, a folder of images), and `labels` names the
    column or array of labels. `progress` is called with a stage, the work done and the total.

    >>> result = screen([[0.0], [0.2], [0.4], [9.0], [9.2], [9.4]], list("aaabbb"))
    >>> [(each.name, each.forecast_recall) for each in result.classes]
    [('a', 1.0), ('b', 1.0)]
    """
    reading = Reading(columns, sheet, encoding, decimal)
    ignore = [ignore] if isinstance(ignore, str) else ignore
    if isinstance(features, str | os.PathLike):
        if not (labels is None or isinstance(labels, str)):
            raise InputError("With a path, `labels` is the name of the column or array of labels.")
        reporter = progress and partial(progress, "Reading images")
        data = sources.from_files([Path(features)], labels, ignore, reading, reporter)
    elif isinstance(labels, str):
        data = sources.from_tables([features], labels, ignore, reading)
    elif ignore:
        raise InputError("`ignore` needs `labels` to be the name of a column.")
    else:
        data = sources.from_arrays(features, labels)
    data = cleaned(data)
    return screen_rows(
        scaled(data.features),
        data.labels,
        data.classes,
        notes=data.notes,
        progress=progress and partial(progress, "Forecasting"),
    )
