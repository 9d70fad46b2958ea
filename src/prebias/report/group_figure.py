"""Each group's gap: as it is, without the group columns, and with the weights."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from prebias.report.group_summary import MEASURABLE_ROWS, class_name
from prebias.report.style import BLUE, GREEN, GREY, RED, error_bars, panels
from prebias.report.words import short
from prebias.screening.groups import GroupForecast
from prebias.screening.screen import ScreeningFields
from prebias.screening.weights import SELECTION

PLOTTED_GROUPS, _PLOTTED_CLASSES = 24, 2
_APART = 0.2
_WITHOUT: dict[str, Any] = {"marker": "x", "color": GREY, "label": "Group columns dropped"}
_WEIGHTED: dict[str, Any] = {"marker": "D", "color": GREEN, "label": "With the weights"}
_AS_IT_IS = {True: ("As it is: flagged", RED, "s"), False: ("As it is", BLUE, "o")}


def plotted_groups(result: ScreeningFields) -> list[str]:
    """In ranked order, but without those whose few rows would only stretch the axis."""
    cells = [x for x in result.groups if x.flagged or x.rows >= MEASURABLE_ROWS] or result.groups
    if result.favourable:
        cells = [each for each in cells if each.label == result.favourable] or cells
    return list(dict.fromkeys(each.name for each in cells))[:PLOTTED_GROUPS]


def _marks(axes: Any, values: Sequence[float | None], places: Sequence[float], look: dict) -> None:
    if values and values[0] is not None:
        axes.plot([100 * (each or 0) for each in values], places, linestyle="", **look)


def _gaps(axes: Any, cells: dict[int, GroupForecast]) -> None:
    for flagged, (label, colour, marker) in _AS_IT_IS.items():
        if own := {place: each for place, each in cells.items() if each.flagged == flagged}:
            recall, low, high, gap = (
                [100 * getattr(each, name) for each in own.values()]
                for name in ("forecast_recall", "low", "high", "gap")
            )
            bars = error_bars(recall, low, high)
            axes.errorbar(gap, [*own], xerr=bars, fmt=marker, color=colour, label=label)
    without, weighted = (
        [getattr(x, f"gap_{when}") for x in cells.values()] for when in ("without", "weighted")
    )
    _marks(axes, without, [place - _APART for place in cells], _WITHOUT)
    _marks(axes, weighted, [place + _APART for place in cells], _WEIGHTED)
    axes.axvline(0, color="black", linewidth=0.6, zorder=0)
    axes.set_xlabel("Gap in recall from everyone (points)")


def _selection_rates(axes: Any, result: ScreeningFields, places: dict[str, int]) -> None:
    cells = {places[each.name]: each for each in result.groups if each.name in places}
    label, colour, marker = _AS_IT_IS[False]
    look = {"marker": marker, "color": colour, "label": label}
    _marks(axes, [each.selection_rate for each in cells.values()], [*cells], look)
    weighted = [each.selection_rate_weighted for each in cells.values()]
    _marks(axes, weighted, [place + _APART for place in cells], _WEIGHTED)
    axes.set(title="All rows", xlabel="Selection rate (%)")


def gaps_figure(result: ScreeningFields) -> Figure:
    places = {name: place for place, name in enumerate(plotted_groups(result))}
    labels = list(dict.fromkeys(each.label for each in result.groups))[:_PLOTTED_CLASSES]
    by_selection = bool(result.weighting and result.weighting.aim == SELECTION)
    figure, axes = panels(1.4 + 0.3 * len(places), 1, len(labels) + by_selection, sharey=True)
    for panel, label in zip(axes, labels, strict=False):
        cells = (each for each in result.groups if each.label == label and each.name in places)
        _gaps(panel, {places[each.name]: each for each in cells})
        panel.set_title(
            short(class_name(result, label), 30)
            + (" (favourable)" if label == result.favourable else "")
        )
    if by_selection:
        _selection_rates(axes[-1], result, places)
        for panel in axes[:-1]:
            panel.set_xlabel("Gap in recall (points)")
    axes[0].set_yticks(range(len(places)), [short(name, 32) for name in places])
    axes[0].set_ylim(len(places) - 0.4, -0.6)
    keys: dict[str, Any] = {}
    for panel in axes:
        panel.grid(axis="y", color="#EEEEEE")
        handles, names = panel.get_legend_handles_labels()
        keys |= dict(zip(names, handles, strict=True))
    names = sorted(keys)
    figure.legend(handles=[keys[name] for name in names], loc="outside lower center", ncols=4)
    return figure
