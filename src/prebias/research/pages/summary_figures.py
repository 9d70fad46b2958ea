"""The figures that span datasets, and those of the kardis test."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from prebias.report.distribution_figure import distributions
from prebias.report.fonts import can_draw, legible
from prebias.report.style import BLUE, GREY, RED, error_bars, legend_below, log_axis, panels, save
from prebias.report.words import MEASURES, power_of_ten, short
from prebias.research.pages import comparison_figure, ranking_figures
from prebias.research.pages.results import Results, Study
from prebias.research.pipeline.fingerprints import slug
from prebias.research.replication.verdict import NOT_JUDGED
from prebias.research.study.experiment import PROPORTIONALITY, SEPARABILITY
from prebias.research.study.ranking import DIRECTIONS

_SHOWN = [*PROPORTIONALITY, *SEPARABILITY]
# These fall as data gets more even, so their r is flipped to share an axis.
_FALLING = [name for name, sign in DIRECTIONS.items() if sign < 0]


def _correlations_of(axes: Any, study: Study, claims: pd.DataFrame) -> None:
    table = study.correlations[study.correlations["split"] == study.pool]
    table = table.set_index("measure").loc[_SHOWN]
    places = np.arange(len(table))
    signs = np.where(table.index.isin(_FALLING), -1, 1)
    r = table[["pearson", "low", "high", "other_low", "other_high"]].mul(signs, axis=0)
    axes.plot(r["pearson"], places, "o", color="black", markersize=3.5, zorder=3, label="Ours")
    these, others = "95% interval on these pairs", "On other classes"
    axes.hlines(places, r["low"], r["high"], color=BLUE, linewidth=5, label=these)
    axes.hlines(places, r["other_low"], r["other_high"], color=GREY, zorder=1, label=others)
    own = claims[claims["subject"] == study.about["name"]].set_index("detail")["published"]
    if len(own):
        axes.plot(own.abs().reindex(table.index), places - 0.3, "v", color=RED, label="Published")
    for place in places[r["pearson"].isna()]:
        axes.text(0.02, place, "undefined", va="center", transform=axes.get_yaxis_transform())
    axes.set(title=short(study.drawn_title, 40), xlabel="Pearson r with accuracy")
    axes.set_xlim(min(0, r.fillna(0).min().min()) - 0.03, 1.03)
    axes.grid(axis="x", color="#E8E8E8")


def correlations(results: Results) -> Figure:
    """Each measure's r with both its intervals, and the paper's value."""
    studies = list(results.studies.values())
    columns = min(len(studies), 2)
    rows = math.ceil(len(studies) / columns)
    title = "How well each measure predicts accuracy"
    figure, axes = panels(0.9 + 2.3 * rows, rows, columns, title, sharey=True)
    claims = results.claims[results.claims["statistic"] == "correlation"]
    claims = claims[claims["published"].notna() & (claims["verdict"] != NOT_JUDGED)]
    for each, study in zip(axes, studies, strict=False):
        _correlations_of(each, study, claims)
    names = [f"{MEASURES[m]} (−r)" if m in _FALLING else MEASURES[m] for m in _SHOWN]
    axes[0].set_yticks(range(len(names)), names)
    axes[0].set_ylim(len(names) - 0.4, -0.7)
    for unused in axes[len(studies) :]:
        unused.set_axis_off()
    legend_below(figure, axes[0])
    return figure


def case(results: Results, name: str) -> Figure:
    summary = results.tables["audit/kardis.csv"].set_index("case").loc[name]
    table = results.tables["audit/distributions.csv"]
    table = table[table["case"] == name]
    title = summary["title"] if can_draw(summary["title"]) else "The kardis test"
    return distributions(
        f"{title} (κ = {power_of_ten(summary['log10_kappa'], 3)})",
        legible(table["category"].tolist(), "Outcome"),
        {
            "Null": table["null_share"],
            "Closest plausible": table["closest_plausible"],
            "Observed": table["observed_share"],
        },
    )


def simulation(results: Results) -> Figure:
    table = results.tables["audit/simulation.csv"].dropna(subset="reference_rows")
    figure, axes = panels(3.1, 1, 2, "The kardis test against an estimated null")
    for each, question, size, label, title in (
        (axes[0], "false alarms", "reference_rows", "Rows in the reference group", "No real gap"),
        (axes[1], "power", "rows", "Rows in the tested group", "A real gap"),
    ):
        for test, name, style, colour in (
            ("kardis", "Kardis test", "s-", RED),
            ("two-sample", "Exact two-sample test", "o-", BLUE),
        ):
            rows = table[(table["question"] == question) & (table["test"] == test)]
            rate, low, high = (100 * rows[column] for column in ("rate", "low", "high"))
            bars = error_bars(rate, low, high)
            each.errorbar(rows[size], rate, bars, fmt=style, color=colour, capsize=2, label=name)
        log_axis(
            each, [tick for tick in (10, 30, 100, 300, 1000, 10_000) if tick in set(rows[size])]
        )
        each.set(xlabel=label, ylabel=f"{question.capitalize()} (%)", title=title, ylim=(-3, 103))
    alpha = results.config["audit"]["alpha"]
    axes[0].axhline(100 * alpha, color=GREY, linestyle=":", label=f"α = {alpha:g}")
    legend_below(figure, axes[0])
    return figure


def save_figures(results: Results, folder: Path) -> None:
    titles = "".join(results.drawn_titles.values())
    if results.studies:
        save(partial(correlations, results), folder / "correlations", titles)
    if results.drawn_splits:
        save(partial(ranking_figures.ranking, results), folder / "ranking", titles)
        save(partial(ranking_figures.forecasts, results), folder / "forecasts", titles)
    if results.compared:
        names = "".join([titles, *comparison_figure.drawn_model_names(results)])
        save(partial(comparison_figure.models, results), folder / "models", names)
    if results.cases:
        save(partial(simulation, results), folder / "simulation")
    for name in results.cases:
        entry = results.config["cases"][name]
        names = "".join([entry.get("title", name), *entry["categories"]])
        save(partial(case, results, name), folder / "kardis" / slug(name), names)
