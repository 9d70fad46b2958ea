"""Screen a labelled dataset for the classes and groups that a model is likely to fail."""

from dataclasses import dataclass, field

import numpy as np

from prebias.columns.ledger import NOTED, Accounted, Entry, Ledger
from prebias.errors import InputError, listed, option
from prebias.grouping import find_favourable
from prebias.measures.forecast import Progress
from prebias.measures.proportionality import Proportionality, proportionality
from prebias.screening.by_group import ByGroup
from prebias.screening.classes import ClassForecast, Outlook, forecast_classes
from prebias.screening.features import Choices
from prebias.screening.groups import GroupForecast
from prebias.screening.labelled import Labelled
from prebias.screening.membership import Crossing
from prebias.screening.models import fit_models
from prebias.screening.pairs import PairMeasures, measure_pairs, silhouette_sample
from prebias.screening.preparing import Prepared, prepared
from prebias.screening.proxies import Proxy
from prebias.screening.suspects import Suspect
from prebias.screening.weights import SELECTION, Weighed, Weighting, balance_classes

UNDEFINED = "Separability and recall are undefined: there is only one class."


@dataclass
class ScreeningFields(Accounted):
    """`classes`, `pairs` and `groups` are ranked, worst first. The docs define each field."""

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
    label: str = field(default="label", compare=False)
    favourable: str | None = None
    selection_rate: float | None = None
    groups: list[GroupForecast] = field(default_factory=list)
    hidden_groups: list[str] = field(default_factory=list)
    proxies: list[Proxy] = field(default_factory=list)
    proxies_together: dict[str, float] = field(default_factory=dict)
    weighting: Weighting | None = None
    weights = np.zeros(0)  # Like `used`, no field.

    @property
    def flagged(self) -> list[GroupForecast]:
        return [each for each in self.groups if each.flagged]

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


def _favourable(data: Labelled, value: str | None, aim: str | None) -> int | None:
    """The position of the class that people want."""
    if value is not None and not data.groups:
        raise InputError(f"{option('favourable')} needs {option('group')}.")
    if aim and len(data.classes) == 1:
        raise InputError("Weights are undefined: there is only one class.")
    if aim == SELECTION and not data.groups:
        raise InputError(f"Equal selection rates need {option('group')}.")
    if value is None:
        if aim and data.groups:
            raise InputError(
                f"Weights for groups need the class that people want, from {listed(data.classes)}. "
                f"Name it with {option('favourable')}."
            )
        return None
    return find_favourable(value, data.classes, data.label)


def _add_groups(
    result: ScreeningFields, found: ByGroup, favourable: int | None, aim: str | None
) -> None:
    result.hidden_groups = found.hidden
    result.proxies, result.proxies_together = found.proxies, found.together
    if favourable is not None:
        result.selection_rate = found.add_selection_rates(favourable)
        if aim:
            _add_weights(result, found.data, found.weigh(favourable, aim))
    result.groups = found.ranked(favourable)


def _add_weights(result: ScreeningFields, data: Labelled, found: Weighed) -> None:
    """A row that was left out weighs 1, as the others do on average."""
    result.weighting, result.weights = found.weighting, np.ones(len(data.ledger.kept))
    result.weights[data.positions] = found.weights
    by_name = dict(zip(data.classes, found.recalls.round(4).tolist(), strict=True))
    for each in result.classes:
        each.recall_weighted = by_name[each.name]


def run_screen(
    data: Labelled,
    choices: Choices,
    progress: Progress | None = None,
    *,
    all_pairs: bool = False,
    favourable: str | None = None,
    aim: str | None = None,
) -> ScreeningFields:
    """With an `aim`, weights are solved for as well."""
    wanted = _favourable(data, favourable, aim)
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
        label=data.label,
        favourable=None if wanted is None else names[wanted],
    )
    if len(names) == 1:
        ledger.add(Entry(NOTED, None, UNDEFINED))
    else:
        crossing = Crossing(data.groups, data.positions, len(names)) if data.groups else None
        cells = crossing.of_row * len(names) + labels if crossing else None
        fitted = fit_models(
            features, labels, ready.blocks, ledger, ready.seek_twins, progress, cells
        )
        outlook = Outlook(fitted)
        result.features = fitted.width
        result.classes = forecast_classes(outlook, names, counts, pixels=features.pixels)
        result.pairs = measure_pairs(fitted.rows, labels, names, outlook.confusion, every=all_pairs)
        result.silhouette_sampled = silhouette_sample(counts) is not None
        if crossing:
            embedded = bool(choices.embed) and features.wide is None
            _add_groups(result, ByGroup(data, outlook, crossing, embedded=embedded), wanted, aim)
        elif aim:
            _add_weights(result, data, balance_classes(outlook, labels))
        if ready.suspects:
            _add_suspects(result, ready, progress)
    ledger.account(result)
    return result
