"""The figures of the models on drawn sets of classes."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from prebias.report.style import COLOURS, GREY, MARKERS, error_bars, legend_below, panels
from prebias.report.words import MEASURES, short
from prebias.research.pages.results import Results
from prebias.research.study.ranking import DIRECTIONS, FORECASTS

SCORES = {"accuracy": "Balanced accuracy", "recall_worst": "Worst class's recall"}


def _grid(results: Results, title: str, height: float, **options: Any) -> tuple[Figure, Any]:
    """A row of panels for each dataset, and a column for each score."""
    datasets = len(results.titles)
    figure, axes = panels(0.9 + height * datasets, datasets, len(SCORES), title, **options)
    return figure, axes.reshape(datasets, len(SCORES))


def _by_size(table: pd.DataFrame) -> list[tuple[pd.DataFrame, dict[str, Any]]]:
    """The rows for each number of classes, and the style to draw them in."""
    groups = zip(table.groupby("classes"), cycle(COLOURS), cycle(MARKERS))
    return [
        (rows, {"color": colour, "marker": marker, "ls": "none", "label": f"{size:.0f} classes"})
        for (size, rows), colour, marker in groups
    ]


def _correlations(axes: Any, table: pd.DataFrame) -> None:
    signs, sizes = pd.Series(DIRECTIONS), _by_size(table)
    for index, (rows, style) in enumerate(sizes):
        r = rows.set_index("measure").loc[signs.index, ["pearson", "low", "high"]]
        r = r.mul(signs, axis=0)
        ends = r[["low", "high"]]
        bars = error_bars(r["pearson"], ends.min(axis=1), ends.max(axis=1))
        places = np.arange(len(r)) + 0.7 * ((index + 0.5) / len(sizes) - 0.5)
        axes.errorbar(r["pearson"], places, xerr=bars, markersize=3.5, **style)
    axes.axvline(0, color=GREY, linewidth=0.7)
    axes.grid(axis="x", color="#E8E8E8")


def ranking(results: Results) -> Figure:
    title = "More than two classes: how well each measure predicts a model's scores"
    figure, axes = _grid(results, title, 2.5, sharex=True, sharey=True)
    for row, (dataset, name) in zip(axes, results.drawn_titles.items(), strict=True):
        table = results.table(dataset, "ranking")
        for each, (score, label) in zip(row, SCORES.items(), strict=True):
            _correlations(each, table[table["score"] == score])
            each.set_title(f"{short(name)}: {label.lower()}")
    names = [MEASURES[m] if sign > 0 else f"{MEASURES[m]} (−r)" for m, sign in DIRECTIONS.items()]
    axes[0, 0].set_yticks(range(len(names)), names)
    axes[0, 0].set(ylim=(len(names) - 0.5, -0.5), xlim=(-1.03, 1.03))
    for each in axes[-1]:
        each.set_xlabel("Pearson r, with its 95% interval")
    legend_below(figure, axes[0, 0])
    return figure


def forecasts(results: Results) -> Figure:
    figure, axes = _grid(results, "More than two classes: the forecast against each model", 2.5)
    for row, (dataset, name) in zip(axes, results.drawn_titles.items(), strict=True):
        sizes = _by_size(results.drawn_models(dataset))
        for each, (score, label) in zip(row, SCORES.items(), strict=True):
            for models, style in sizes:
                x, y = 100 * models[FORECASTS[score]], 100 * models[score]
                each.plot(x, y, markersize=2.5, alpha=0.7, **style)
            each.axline((y.mean(), y.mean()), slope=1, color=GREY, linewidth=0.7, zorder=0)
            each.set_title(f"{short(name)}: {label.lower()}")
            each.set(xlabel="Forecast (%)", ylabel="Trained model (%)")
    legend_below(figure, axes[0, 0])
    return figure
