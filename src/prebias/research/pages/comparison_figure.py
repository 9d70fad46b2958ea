"""The figure of the models that a run compares."""

from itertools import cycle
from typing import Any

from matplotlib.figure import Figure

from prebias.report.fonts import legible
from prebias.report.style import COLOURS, MARKERS, legend_below, panels
from prebias.report.words import short
from prebias.research.pages.results import Results
from prebias.research.study.comparison import compared_models, unweighted_twins


def drawn_model_names(results: Results) -> list[str]:
    return legible(list(results.model_names.values()), "Model")


def _styles(results: Results) -> dict[str, dict[str, Any]]:
    """A weighted model has its twin's colour and marker, and a dashed line."""
    twins = unweighted_twins(results.config["study"])
    plain = [name for name in results.model_names if name not in twins]
    looks = dict(zip(plain, zip(cycle(COLOURS), cycle(MARKERS)), strict=False))
    styles = {}
    for name, label in zip(results.model_names, drawn_model_names(results), strict=True):
        colour, marker = looks[twins.get(name, name)]
        line = {"linestyle": "--", "markerfacecolor": "white"} if name in twins else {}
        styles[name] = {"color": colour, "marker": marker, "label": f" {short(label)}", **line}
    return styles


def models(results: Results) -> Figure:
    datasets, styles = len(results.studies), _styles(results)
    title = "Other models: the effects of balance and separability"
    figure, axes = panels(1.0 + 2.4 * datasets, datasets, 2, title)
    for (left, right), study in zip(axes.reshape(-1, 2), results.studies.values(), strict=True):
        tables = compared_models(f"study/{study.name}", results.config["study"], results.tables)
        for name, table in tables.items():
            recalls = table.groupby("split")["recall_minority"].mean()[study.splits["split"]]
            left.plot(range(len(recalls)), 100 * recalls, **styles[name])
            even = table[table["share"] == table["share"].max()]
            pairs = even.groupby("pair")[["centroid_distance", "accuracy"]].mean()
            if "linestyle" not in styles[name]:  # Weights do little at the most even split.
                x, y = pairs["centroid_distance"], 100 * pairs["accuracy"]
                right.plot(x, y, linestyle="none", markersize=3.5, alpha=0.8, **styles[name])
        left.set_xticks(range(len(study.splits)), study.splits["label"])
        left.set(xlabel="Split of the training rows", ylabel="Minority's recall (%)")
        left.set_title(f"{short(study.drawn_title)}: mean over pairs")
        right.set(xlabel="Centroid distance", ylabel="Accuracy (%)")
        right.set_title(f"Each pair at {study.splits['label'].iloc[0]}")
    legend_below(figure, axes[0], columns=3)
    return figure
