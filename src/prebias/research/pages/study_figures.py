"""The figures of one dataset's study."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from prebias.report.pair_map import MAP_CLASSES, pair_map
from prebias.report.style import (
    BLUE,
    COLOURS,
    GREY,
    MARKERS,
    ORANGE,
    RED,
    error_bars,
    legend_below,
    panels,
    save,
)
from prebias.report.words import MEASURES, number, undefined
from prebias.research.pages.results import Study
from prebias.research.study.experiment import PROPORTIONALITY, SEPARABILITY
from prebias.research.study.summaries import FULL_SIZE, PAPER_SPLITS

_RANKS = ("Hardest", "Second", "Third")
HARDEST = len(_RANKS)
_SHORT = "* Fewer training rows"
_POOLS = {PAPER_SPLITS: "the paper's six", FULL_SIZE: "without *"}


def _r(study: Study, measure: str, *split: str) -> str:
    r = study.correlation(measure, *split)["pearson"]
    return "r undefined" if undefined(r) else f"r = {number(r, 3)}"


def _scores(axes: Any, x: Any, splits: pd.DataFrame, score: str, **style: Any) -> None:
    """Mean scores, with the interval of each one's change from the most even split."""
    bars = error_bars(*(100 * splits[f"{score}_{end}"] for end in ("change", "low", "high")))
    bars[1] = np.minimum(bars[1], 100 * (1 - splits[score]))
    axes.errorbar(x, 100 * splits[score], bars, capsize=2, **style)


def _split_axis(axes: Any, study: Study) -> range:
    places = range(len(study.splits))
    axes.set_xticks(places, study.splits["label"], rotation=45 if len(places) > 6 else 0)
    axes.set_xlabel("Split of the training rows")
    return places


def _legend(figure: Figure, axes: Any, study: Study, columns: int = 4) -> None:
    if study.splits["short"].any():
        axes.plot([], [], linestyle="none", label=_SHORT)
    legend_below(figure, axes, columns)


def _spread_out(places: np.ndarray, gap: float) -> np.ndarray:
    """Sorted places between 0 and 1, moved only as far as it takes to keep a gap between them."""
    steps = gap * np.arange(len(places))
    slack = np.maximum.accumulate(places - steps)
    return steps + np.minimum(slack, 1 - gap / 2 - steps[-1])


def _name_points(axes: Any, x: pd.Series, y: pd.Series, names: pd.Series) -> None:
    """Even splits crowd together, so the names stand in a row above, each with a line down."""
    x, (left, right) = x.sort_values(), axes.get_xlim()
    places = _spread_out((x.to_numpy() - left) / (right - left), min(0.065, 1 / len(x)))
    for place, split in zip(places, x.index, strict=True):
        axes.annotate(
            names[split],
            (x[split], y[split]),
            (place, 0.82),
            textcoords="axes fraction",
            arrowprops={"arrowstyle": "-", "color": "#C8C8C8", "lw": 0.6, "relpos": (0.5, 0)},
            rotation=90,
            ha="center",
            va="bottom",
            size=min(7.5, 110 / len(x)),
            zorder=1,
        )


def proportionality(study: Study) -> Figure:
    title = f"{study.drawn_title}: proportionality against mean accuracy"
    figure, axes = panels(3.5, 1, 3, title, sharey=True)
    splits = study.splits
    pools = {pool: name for pool, name in _POOLS.items() if pool in study.pools}
    repeats = study.models.groupby(["split", "repeat"])[[*PROPORTIONALITY, "accuracy"]].mean()
    for each, measure in zip(axes, PROPORTIONALITY, strict=True):
        each.plot(repeats[measure], 100 * repeats["accuracy"], "x", color=GREY, label="One repeat")
        for rows, marker, colour, label in (
            (splits[~splits["added"]], "o", BLUE, "Mean, with the 95% interval of its change"),
            (splits[splits["added"]], "D", ORANGE, "Added split"),
        ):
            if len(rows):
                style = {"fmt": marker, "color": colour, "label": label}
                _scores(each, rows[measure], rows, "accuracy", **style)
        _name_points(each, splits[measure], 100 * splits["accuracy"], splits["label"])
        others = [f"{_r(study, measure, pool)}, {name}" for pool, name in pools.items()]
        each.set(xlabel=MEASURES[measure], title="\n".join([_r(study, measure), *others]))
        each.locator_params(axis="x", nbins=4)
    low, high = axes[0].get_ylim()
    axes[0].set_yticks([tick for tick in axes[0].get_yticks() if low <= tick <= min(high, 100)])
    axes[0].set(ylabel="Mean accuracy (%)", ylim=(low, low + (high - low) / 0.76))
    _legend(figure, axes[0], study)
    return figure


def _mark_hardest(axes: Any, study: Study, x: pd.Series, y: pd.Series) -> None:
    """Hard pairs crowd together, so they are named by marker and not by label."""
    for rank, pair in enumerate(study.pairs.index[:HARDEST], 1):
        style = {"color": COLOURS[rank], "markersize": 6, "markeredgecolor": "black", "mew": 0.5}
        label = f"{_RANKS[rank - 1]}: {study.pairs['drawn_name'][pair]}"
        axes.plot(x[pair], y[pair], MARKERS[rank], label=label, zorder=3, **style)


def separability(study: Study) -> Figure:
    columns = min(len(study.splits), 3)
    rows = math.ceil(len(study.splits) / columns)
    title = f"{study.drawn_title}: separability against accuracy, with the hardest pairs"
    figure, axes = panels(1.1 + 1.9 * rows, rows, columns, title, sharex=True, sharey=True)
    distance = study.pairs["centroid_distance"].sort_index()
    for each, (split, label) in zip(axes, study.splits[["split", "label"]].values, strict=False):
        models = study.models[study.models["split"] == split]
        mean, low, high = (
            100 * models.groupby("pair")["accuracy"].agg(f) for f in ("mean", "min", "max")
        )
        bars = error_bars(mean, low, high)
        each.errorbar(
            distance, mean, bars, fmt="o", color=BLUE, ecolor=GREY, ms=2.5, elinewidth=0.6
        )
        _mark_hardest(each, study, distance, mean)
        each.set_title(f"{label}: {_r(study, 'centroid_distance', split)}")
    for index in range(len(study.splits), len(axes)):
        axes[index].remove()
    for each in axes[len(study.splits) - columns : len(study.splits)]:
        each.set_xlabel("Centroid distance")
        each.tick_params(labelbottom=True)
    for each in axes[::columns]:
        each.set_ylabel("Accuracy (%)")
    _legend(figure, axes[0], study, columns=2 if study.splits["short"].any() else 3)
    return figure


def combined(study: Study) -> Figure:
    title = f"{study.drawn_title}: separability and proportionality together"
    figure, (left, right) = panels(3.4, 1, 2, title, gridspec_kw={"wspace": 0.08})
    cells = study.models.groupby(["split", "pair"])[
        ["centroid_distance", "share", "accuracy"]
    ].mean()
    dots = left.scatter(
        cells["centroid_distance"],
        100 * cells["accuracy"],
        9,
        100 * cells["share"],
        cmap=colormaps["cividis_r"],
    )
    figure.colorbar(dots, label="Minority's share of training rows (%)")
    left.set(xlabel="Centroid distance", ylabel="Accuracy (%)", title="Each pair at each split")

    thirds = np.array_split(study.pairs.sort_values("centroid_distance").index.to_numpy(), 3)
    places = _split_axis(right, study)
    for index, (name, pairs) in enumerate(
        zip(("Closest", "Middle", "Farthest"), thirds, strict=True)
    ):
        if len(pairs):
            models = study.models[study.models["pair"].isin(pairs)]
            repeats = (
                100 * models.pivot_table("accuracy", "split", "repeat").loc[study.splits["split"]]
            )
            mean = repeats.mean(axis=1)
            bars = error_bars(mean, repeats.min(axis=1), repeats.max(axis=1))
            style = {"marker": MARKERS[index], "color": COLOURS[index], "capsize": 2}
            right.errorbar(places, mean, bars, label=f"{name} third of pairs", **style)
    right.set(ylabel="Mean accuracy (%)", title="Pairs grouped by centroid distance")
    right.tick_params(axis="x", rotation=45)
    _legend(figure, right, study)
    return figure


def heat_map(study: Study) -> Figure:
    hardest = pd.unique(study.pairs[["class_a", "class_b"]].to_numpy().ravel())[:MAP_CLASSES]
    classes = [name for name in study.about["classes"] if name in hardest]
    errors = study.pairs.pivot(index="class_b", columns="class_a", values="accuracy")
    errors = 100 * (1 - errors.reindex(index=classes, columns=classes).to_numpy())
    names = [study.drawn_names[name] for name in classes]
    title = f"{study.drawn_title}: error rate of each pair"
    return pair_map(title, names, errors, "Mean error over all splits (%)")


def recall(study: Study) -> Figure:
    figure, (axes,) = panels(3.0, title=f"{study.drawn_title}: what accuracy hides")
    places = _split_axis(axes, study)
    for shift, score, label, style, colour in (
        (-0.06, "recall_majority", "Majority's recall", "s-", BLUE),
        (0, "accuracy", "Accuracy", "o--", GREY),
        (0.06, "recall_minority", "Minority's recall", "^-", RED),
    ):
        _scores(
            axes, np.add(places, shift), study.splits, score, fmt=style, color=colour, label=label
        )
    axes.set_ylabel("Mean over pairs (%)")
    _legend(figure, axes, study)
    return figure


def measures(study: Study) -> Figure:
    title = f"{study.drawn_title}: separability measures against each pair's mean accuracy"
    figure, axes = panels(2.7, 1, len(SEPARABILITY), title, sharey=True)
    accuracy = 100 * study.pairs["accuracy"]
    for each, measure in zip(axes, SEPARABILITY, strict=True):
        is_forecast = measure == "forecast"
        values = study.pairs[measure] * (100 if is_forecast else 1)
        each.plot(values, accuracy, "o", color=BLUE, markersize=2.5)
        _mark_hardest(each, study, values, accuracy)
        label = f"{MEASURES[measure]} (%)" if is_forecast else MEASURES[measure]
        each.set(xlabel=label, title=_r(study, measure))
        each.locator_params(axis="x", nbins=3)
    axes[SEPARABILITY.index("forecast")].axline(
        (accuracy.mean(),) * 2, slope=1, color=GREY, linewidth=0.7, zorder=0
    )
    axes[0].set_ylabel("Mean accuracy (%)")
    legend_below(figure, axes[0])
    return figure


FIGURES: dict[str, Callable[[Study], Figure]] = {
    "proportionality": proportionality,
    "separability": separability,
    "combined": combined,
    "pairs": heat_map,
    "recall": recall,
    "measures": measures,
}


def save_figures(study: Study, folder: Path) -> None:
    names = "".join([study.drawn_title, *study.drawn_names.values()])
    for name, draw in FIGURES.items():
        save(partial(draw, study), folder / study.name / name, names)
