"""The page that publishes how well the screen held up."""

import math
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from prebias.report.content import Block, Grid, Heading, Picture, Text
from prebias.report.pages import write_page
from prebias.report.style import COLOURS, GREY, MARKERS, error_bars, legend_below, panels, save
from prebias.report.words import number, percent, points, short
from prebias.research.checks.accuracy import table_accuracy
from prebias.research.pages.group_check import SETS, group_blocks

_SETS = {**SETS, "text": "Text"}
_VERSIONS = {
    "whole": "As it is",
    "tenth": "Some classes at 10%",
    "hundredth": "Some classes at 1%",
    "tail": "A long tail",
}


def _forecasts(classes: pd.DataFrame, accuracy: pd.DataFrame) -> Figure:
    rows = math.ceil(len(accuracy) / 3)
    figure, axes = panels(0.8 + 2.3 * rows, rows, 3, "Forecast against measured recall")
    for each, summary in zip(axes, accuracy.to_dict("records"), strict=False):
        for index, (version, label) in enumerate(_VERSIONS.items()):
            table = classes[
                (classes["dataset"] == summary["dataset"]) & (classes["version"] == version)
            ]
            x, y, low, high = (
                100 * table[name]
                for name in ("forecast_recall", "measured_recall", "repeat_min", "repeat_max")
            )
            style = {"color": COLOURS[index], "markersize": 3, "elinewidth": 0.6}
            each.errorbar(x, y, error_bars(y, low, high), fmt=MARKERS[index], label=label, **style)
        each.axline((100, 100), slope=1, color=GREY, linewidth=0.7, zorder=0)
        title = f"{short(summary['dataset'], 16)}: r = {number(summary['pearson'], 3)}"
        each.set(title=title, xlabel="Forecast recall (%)", ylabel="Measured recall (%)")
    for unused in axes[len(accuracy) :]:
        unused.remove()
    legend_below(figure, axes[0])
    return figure


def _table_forecasts(tables: pd.DataFrame) -> Figure:
    figure, axes = panels(2.9, 1, len(_SETS), "Forecast against the stock models' mean recall")
    for each, (name, title) in zip(axes, _SETS.items(), strict=True):
        rows = tables[tables["set"] == name]
        x, y, low, high = (
            100 * rows.get(column, pd.Series())
            for column in ("forecast_recall", "measured_recall", "measured_min", "measured_max")
        )
        style = {"color": COLOURS[0], "markersize": 2.5, "elinewidth": 0.6}
        each.errorbar(x, y, error_bars(y, low, high), fmt="o", **style)
        each.axline((100, 100), slope=1, color=GREY, linewidth=0.7, zorder=0)
        each.set(title=title, xlabel="Forecast recall (%)", ylabel="Measured recall (%)")
    return figure


def _accuracy_grid(heading: str, parts: dict[str, pd.DataFrame]) -> Grid:
    rows = []
    for name, classes in parts.items():
        found = table_accuracy(classes)
        errors = (points(found[key]) for key in ("mean_error", "mean_bias", "worst_error"))
        inside, width = percent(found["inside"], 0), points(found["mean_width"])
        rows.append([name, str(len(classes)), *errors, inside, width])
    header = ["Mean error", "Mean bias", "Worst error", "Inside the interval", "Its mean width"]
    return Grid([heading, "Classes", *header], rows, tuple(range(1, 7)))


def _on_tables(tables: pd.DataFrame) -> list[Block]:
    if tables.empty:
        return []
    sets = {_SETS[str(name)]: each for name, each in tables.groupby("set", sort=False)}
    singles = {str(name): each for name, each in tables.groupby("dataset", sort=False)}
    return [
        Heading("Tables and text, against stock models"),
        _accuracy_grid("Set", sets),
        Text(
            "Errors are in points of recall, from the mean of the stock models. A positive bias"
            " means that forecasts are too high. Each model's own recall counts as inside or not."
        ),
        Picture("tables.png", "Each class of 50 rows or more. Bars span the stock models."),
        _accuracy_grid("Table", singles),
    ]


def write_screen_check(
    folder: Path,
    tables: pd.DataFrame,
    classes: pd.DataFrame,
    accuracy: pd.DataFrame,
    advice: pd.DataFrame,
    groups: pd.DataFrame,
    weights: pd.DataFrame,
    false_flags: pd.DataFrame,
) -> None:
    save(partial(_table_forecasts, tables), folder / "tables")
    save(partial(_forecasts, classes, accuracy), folder / "forecasts")
    misses = classes.assign(miss=(classes["forecast_recall"] - classes["measured_recall"]).abs())
    blocks: list[Block] = [
        *_on_tables(tables),
        *group_blocks(folder, groups, weights, false_flags),
        Heading("Images, against the study's network"),
        Grid(
            [
                "Dataset",
                "Rows",
                "Forecasts",
                "r",
                "Mean error",
                "Mean bias",
                "Worst error",
                "Inside the interval",
                "Nearest neighbour's r",
                "Its mean error",
            ],
            [
                [
                    row["dataset"],
                    f"{row['rows']:,}",
                    str(row["forecasts"]),
                    number(row["pearson"], 3),
                    *(points(row[name]) for name in ("mean_error", "mean_bias", "worst_error")),
                    percent(row["interval_coverage"], 0),
                    number(row["baseline_pearson"], 3),
                    points(row["baseline_error"]),
                ]
                for row in accuracy.to_dict("records")
            ],
            tuple(range(1, 10)),
        ),
        Text("The last two columns are for nearest-neighbour recall on 50 principal components."),
        Picture("forecasts.png", "Each class of each version. Bars span the networks trained."),
        Heading("Does the advice hold?"),
        Text("Classes at risk in the thinned versions, and their recall once all rows are back."),
        Grid(
            [
                "Cause named",
                "Classes",
                "Really thinned",
                "Mean gain (points)",
                "Gained 5 points or more",
                "Rival confirmed",
            ],
            [
                [
                    row["cause"],
                    str(row["classes"]),
                    str(row["were_thinned"]),
                    points(row["mean_gain"]),
                    str(row["gained_five_points"]),
                    str(row["rival_confirmed"]),
                ]
                for row in advice.to_dict("records")
            ],
            tuple(range(1, 6)),
        ),
        Heading("The worst misses of each dataset"),
        Grid(
            ["Dataset", "Version", "Class", "Rows", "Forecast", "Measured"],
            [
                [
                    row["dataset"],
                    _VERSIONS[row["version"]],
                    row["class"],
                    f"{row['rows']:,}",
                    percent(row["forecast_recall"]),
                    percent(row["measured_recall"]),
                ]
                for _, table in misses.groupby("dataset", sort=False)
                for row in table.nlargest(3, "miss").to_dict("records")
            ],
            (3, 4, 5),
        ),
    ]
    write_page(folder / "README.md", "How well the screen forecasts recall", blocks)
