"""Screen a labelled dataset for the classes that a model is likely to fail."""

from dataclasses import dataclass, field

import numpy as np

from prebias.columns.ledger import NOTED, Accounted, Entry, Ledger
from prebias.measures.forecast import Progress
from prebias.measures.proportionality import Proportionality, proportionality
from prebias.screening.classes import ClassForecast, Outlook, forecast_classes
from prebias.screening.features import Choices
from prebias.screening.labelled import Labelled
from prebias.screening.models import fit_models
from prebias.screening.pairs import PairMeasures, measure_pairs, silhouette_sample
from prebias.screening.preparing import Prepared, prepared
from prebias.screening.suspects import Suspect

UNDEFINED = "Separability and recall are undefined: there is only one class."


@dataclass
class ScreeningFields(Accounted):
    """`classes` and `pairs` are ranked, worst first. docs/screen.md defines each field."""

    rows: int
    features: int
    proportionality: Proportionality
    classes: list[ClassForecast]
    pairs: list[PairMeasures] = field(default_factory=list)
    silhouette_sampled: bool = False
    suspects: list[Suspect] = field(default_factory=list)
    unit: str | None = None
    raw_pixels: bool = False
    embedded_by: str | None = None

    @property
    def lowest_recall(self) -> float | None:
        """Of any class, with the suspects or without them."""
        both = (
            x for each in self.classes for x in (each.forecast_recall, each.recall_with_suspects)
        )
        return min((each for each in both if each is not None), default=None)


def _add_suspects(result: ScreeningFields, ready: Prepared, progress: Progress | None) -> None:
    data, unheard = ready.data, Ledger(0)  # The first forecast has said what scaling does.
    fitted = fit_models(
        ready.with_suspects, data.labels, ready.blocks, unheard, ready.seek_twins, progress
    )
    recalls = dict(zip(data.classes, Outlook(fitted).recalls.tolist(), strict=True))
    result.suspects = ready.suspects
    for each in result.classes:
        each.recall_with_suspects = recalls[each.name]


def run_screen(
    data: Labelled, choices: Choices, progress: Progress | None = None, *, all_pairs: bool = False
) -> ScreeningFields:
    ready = prepared(data, choices)
    data = ready.data
    features, labels, names, ledger = data.features, data.labels, data.classes, data.ledger
    counts = np.bincount(labels)
    result = ScreeningFields(
        rows=len(labels),
        features=len(features.names),
        proportionality=proportionality(counts.tolist()),
        classes=[ClassForecast(names[0], len(labels), 1.0)],
        unit=data.unit,
        raw_pixels=features.pixels,
        embedded_by=choices.embed.used if choices.embed else None,
    )
    if len(names) == 1:
        ledger.add(Entry(NOTED, None, UNDEFINED))
    else:
        fitted = fit_models(features, labels, ready.blocks, ledger, ready.seek_twins, progress)
        outlook = Outlook(fitted)
        result.features = fitted.width
        result.classes = forecast_classes(outlook, names, counts, pixels=features.pixels)
        result.pairs = measure_pairs(fitted.rows, labels, names, outlook.confusion, every=all_pairs)
        result.silhouette_sampled = silhouette_sample(counts) is not None
        if ready.suspects:
            _add_suspects(result, ready, progress)
    ledger.account(result)
    return result
