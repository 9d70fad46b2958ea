"""The null, closest plausible and observed distributions, side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from prebias.report.style import BLUE, GREY, ORANGE, legend_below, panels
from prebias.report.words import short, undefined

_BARS = ((GREY, ""), (ORANGE, "///"), (BLUE, ""))


def distributions(title: str, categories: Sequence[str], shares: Mapping[str, Any]) -> Figure:
    """Bars of the null, closest plausible and observed shares. One that is None is left out."""
    drawn = [
        (label, 100 * np.asarray(values, float), *look)
        for (label, values), look in zip(shares.items(), _BARS, strict=True)
        if values is not None and not undefined(next(iter(values)))
    ]
    figure, (axes,) = panels(1.1 + 0.17 * len(categories) * (len(drawn) + 1), title=title)
    places, height = np.arange(len(categories)), 1 / (len(drawn) + 1)
    for index, (label, values, colour, hatch) in enumerate(drawn):
        offset = (index - (len(drawn) - 1) / 2) * height
        bars = axes.barh(
            places + offset, values, height, color=colour, hatch=hatch, ec="white", label=label
        )
        axes.bar_label(bars, fmt="%.1f", padding=3, size=7.5)
    axes.set_yticks(places, [short(name) for name in categories])
    axes.set(xlabel="Share of rows (%)", ylabel="Outcome")
    axes.margins(x=0.08)
    axes.invert_yaxis()
    legend_below(figure, axes)
    return figure
