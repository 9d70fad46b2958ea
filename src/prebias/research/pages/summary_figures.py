"""The figures that span datasets, and those of the kardis test."""

import numpy as np
from matplotlib.figure import Figure

from prebias.report.distribution_figure import distributions
from prebias.report.style import BLUE, GREY, RED, error_bars, legend_below, log_axis, panels
from prebias.report.words import MEASURES, power_of_ten, short
from prebias.research.pages.results import Results


def correlations(results: Results) -> Figure:
    """Each measure's r with its interval, its single repeats, and the paper's value."""
    studies = list(results.studies.values())
    columns = min(max(len(studies), 1), 2)
    rows = max(-(-len(studies) // columns), 1)
    title = "How well each measure predicts accuracy"
    figure, axes = panels(0.9 + 2.3 * rows, rows, columns, title, sharey=True)
    claims = results.tables["claims.csv"]
    claims = claims[claims["published"].notna() & (claims["verdict"] != "not judged")]
    places = np.arange(len(MEASURES))
    for each, study in zip(axes, studies, strict=False):
        table = study.correlations.query("split == 'all'").set_index("measure").loc[list(MEASURES)]
        # Alpha and the norm fall as data gets more even: their sign is flipped to share an axis.
        signs = np.where(table.index.isin(["alpha", "norm"]), -1, 1)
        r, *ends = (signs * table[name] for name in ("pearson", "low", "high"))
        bars = error_bars(r, np.minimum(*ends), np.maximum(*ends))
        each.errorbar(
            r, places, xerr=bars, fmt="o", color=BLUE, capsize=2, label="Ours, with 95% interval"
        )
        spread = (signs * table[name] for name in ("repeat_min", "repeat_max"))
        each.hlines(
            places + 0.27, *spread, color=GREY, linewidth=3, label="Range of single repeats"
        )
        own = claims[claims["subject"] == study.about["name"]].drop_duplicates("detail")
        own = own.set_index("detail")["published"].abs().rename({"45/55": "centroid_distance"})
        if len(own):
            each.plot(own.reindex(table.index), places - 0.27, "v", color=RED, label="Published")
        for place in places[r.isna()]:
            each.text(0.02, place, "undefined", va="center", transform=each.get_yaxis_transform())
        each.set(title=short(study.title, 40), xlabel="Pearson r with accuracy")
        each.set_xlim(min(0, np.nan_to_num(np.minimum(*ends)).min() - 0.03), 1.03)
        each.grid(axis="x", color="#E8E8E8")
    names = [name + " (−r)" * (key in ("alpha", "norm")) for key, name in MEASURES.items()]
    axes[0].set_yticks(places, names)
    axes[0].set_ylim(len(places) - 0.4, -0.7)
    for unused in axes[len(studies) :]:
        unused.set_axis_off()
    if studies:
        legend_below(figure, axes[0])
    return figure


def case(results: Results, name: str) -> Figure:
    summary = results.tables["audit/kardis.csv"].set_index("case").loc[name]
    table = results.tables["audit/distributions.csv"]
    table = table[table["case"] == name]
    return distributions(
        f"{summary['title']} (κ = {power_of_ten(summary['log10_kappa'], 3)})",
        table["category"].tolist(),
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
