"""The part of the screen's check that is about groups and weights."""

from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from prebias.report.content import Block, Grid, Heading, Picture, Text
from prebias.report.style import COLOURS, GREY, MARKERS, legend_below, panels, save
from prebias.report.words import number, percent, points
from prebias.research.checks.group_tables import FOLDS, HALVES
from prebias.research.checks.stock_groups import NO_WEIGHTS, WITHOUT

SETS = {"tuned": "Tables tuned on", "fresh": "Other tables"}
_DESIGNS = {FOLDS: "Five folds", HALVES: "An unseen half", WITHOUT: "Group columns dropped"}
_TRAINING = ["dataset", "design", "model"]


def _gaps_figure(cells: pd.DataFrame) -> Figure:
    figure, axes = panels(3.1, 1, len(_DESIGNS), "Forecast against measured gaps in recall")
    for panel, (design, title) in zip(axes, _DESIGNS.items(), strict=True):
        for index, (name, label) in enumerate(SETS.items() if len(cells) else ()):
            rows = cells[(cells["design"] == design) & (cells["set"] == name)]
            x, y = 100 * rows["forecast_gap"], 100 * rows["measured_gap"]
            panel.plot(x, y, MARKERS[index], color=COLOURS[index], markersize=2.5, label=label)
        panel.axline((0, 0), slope=1, color=GREY, linewidth=0.7, zorder=0)
        panel.set(title=title, xlabel="Forecast gap (points)", ylabel="Measured gap (points)")
    legend_below(figure, axes[0])
    return figure


def _errors(cells: pd.DataFrame) -> list[str]:
    recall, gap = (cells[f"forecast_{x}"] - cells[f"measured_{x}"] for x in ("recall", "gap"))
    r, inside = cells["forecast_gap"].corr(cells["measured_gap"]), cells["inside"].mean()
    errors = [points(recall.abs().mean()), points(gap.abs().mean())]
    return [str(len(cells)), *errors, number(r, 3), percent(inside, 0) if inside >= 0 else ""]


def _forecast_grids(cells: pd.DataFrame) -> tuple[Grid, Grid]:
    header = [
        "Cells",
        "Error in recall",
        "Error in the gap",
        "r of the gaps",
        "Inside the interval",
    ]
    by_set = [
        [_DESIGNS[design], SETS[name], *_errors(each)]
        for (design, name), each in _in_order(cells, "design", "set")
    ]
    folded = cells[cells["design"] == FOLDS]
    by_table = [[name, *_errors(each)] for (name,), each in _in_order(folded, "dataset")]
    return (
        Grid(["Scored on", "Set", *header], by_set, tuple(range(2, 7))),
        Grid(["Table, in five folds", *header], by_table, tuple(range(1, 6))),
    )


def _in_order(table: pd.DataFrame, *columns: str) -> list[tuple[tuple[str, ...], pd.DataFrame]]:
    """The parts of a table, each column's values in the order of their first rows."""
    ordered = table.astype({x: pd.CategoricalDtype(table[x].unique()) for x in columns})
    parts = ordered.groupby(list(columns), observed=True)
    return [(tuple(map(str, key)), each) for key, each in parts]


def with_losses(gaps: pd.DataFrame) -> pd.DataFrame:
    """With the accuracy that each remedy costs, against the same model with no weights."""
    plain = gaps[gaps["remedy"] == NO_WEIGHTS].groupby(_TRAINING)["accuracy"].first()
    before = gaps.join(plain.rename("before"), on=_TRAINING)["before"]
    return gaps.assign(lost=before - gaps["accuracy"])


def _remedy_grid(gaps: pd.DataFrame) -> Grid:
    rows = []
    for (name, remedy), each in _in_order(gaps, "set", "remedy"):
        recall, trainings = each["recall_gap"], each.drop_duplicates(_TRAINING)
        shares = recall.mean(), recall.max(), each["selection_gap"].mean()
        lost, seconds = trainings["lost"], number(trainings["seconds"].mean(), 1)
        rows.append([SETS[name], remedy, *map(points, (*shares, lost.mean(), lost.max())), seconds])
    header = ["Mean gap in recall", "Worst", "Mean gap in selection", "Mean accuracy lost", "Most"]
    return Grid(["Set", "Remedy", *header, "Seconds"], rows, tuple(range(2, 8)))


def _by_column(gaps: pd.DataFrame) -> Grid:
    remedies = list(gaps["remedy"].unique())
    rows = [
        [f"{table}: {column}", *map(points, each.groupby("remedy")["recall_gap"].mean()[remedies])]
        for (table, column), each in _in_order(gaps, "dataset", "column")
    ]
    return Grid(
        ["Gap in recall, in five folds", *remedies], rows, tuple(range(1, len(remedies) + 1))
    )


def _on_weights(gaps: pd.DataFrame) -> list[Block]:
    folded, halved = (gaps[gaps["design"] == each] for each in (FOLDS, HALVES))
    return [
        Heading("Weights, in stock boosting and logistic regression"),
        Text(
            "A gap is the highest group's rate less the lowest's, in one group column, in points. "
            "The seconds are the mean of one training on one core, with the remedy's own work. In "
            "five folds, each row is scored by a model and by weights that never saw it:"
        ),
        _remedy_grid(folded),
        Text(
            "Pooled over folds, the chance in one fold partly cancels that in the others. On one "
            "unseen half it does not, and there are half as many rows to measure a gap on:"
        ),
        _remedy_grid(halved),
        _by_column(folded),
    ]


def _on_false_flags(counts: pd.DataFrame) -> list[Block]:
    if counts.empty:
        return []
    rows = [
        [each["groups"], f"{each['draws']:,}", percent(each["flagged"] / each["draws"])]
        for each in counts.to_dict("records")
    ]
    return [
        Heading("Random groups"),
        Grid(["Groups", "Tables", "With any flag"], rows, (1, 2)),
        Text(
            "Each table is up to 2,000 rows of a public one, with the random columns as features."
        ),
    ]


def group_blocks(
    folder: Path, cells: pd.DataFrame, gaps: pd.DataFrame, false_flags: pd.DataFrame
) -> list[Block]:
    save(partial(_gaps_figure, cells), folder / "groups")
    if cells.empty:
        return []
    by_set, by_table = _forecast_grids(cells)
    return [
        Heading("Groups, against stock models"),
        by_set,
        Text(
            "A cell is a group or an intersection in one class, with 50 scored rows or more. "
            "Errors are means, in points. On an unseen half, the screen and the models both have "
            "the other half alone, so the errors include the chance in which rows were scored."
        ),
        Picture("groups.png", "Each cell's gap from its class's recall."),
        by_table,
        *_on_false_flags(false_flags),
        *_on_weights(with_losses(gaps)),
    ]
