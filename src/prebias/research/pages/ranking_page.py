"""The report's section on more than two classes. Every sentence is computed from tables."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from prebias.errors import series
from prebias.report.content import Block, Grid, Heading, Picture, Text
from prebias.report.words import MEASURES, counted, interval, number, points, undefined
from prebias.research.pages.ranking_figures import SCORES
from prebias.research.pages.results import Results
from prebias.research.study.experiment import PROPORTIONALITY
from prebias.research.study.ranking import DIRECTIONS, LEAST_SETS


def _span(values: pd.Series, digits: int = 2) -> str:
    low, high = (number(x, digits) for x in (values.min(), values.max()))
    return low if low == high else f"{low} to {high}"


def _of_forecast(table: pd.DataFrame, score: str) -> str:
    rows = table[(table["measure"] == "forecast") & (table["score"] == score)]
    return (
        f"For the {SCORES[score].lower()}, the forecast gives r = {_span(rows['pearson'])}, ranks "
        f"first in {(rows['rank'] == 1).sum()} of {counted(len(rows), 'case')}, and is off by "
        f"{_span(100 * rows['error'], 1)} points on average."
    )


def _of_proportionality(table: pd.DataFrame) -> str:
    """Whether the measures of balance, which two classes cannot tell apart, now differ."""
    table = table[table["score"] == "accuracy"].dropna(subset="pearson")
    if not table["measure"].eq("alpha").any():
        return "The shares do not vary, so the measures of balance cannot be ranked."
    phrases = []
    for name in (*PROPORTIONALITY, "rarity"):
        rows = table[table["measure"] == name]
        phrases.append(f"{MEASURES[name]}: {_span(rows['pearson'])}.")

    def wins(name: str, other: str) -> str:
        beaten = table[table["measure"] == name]["beats"]
        count = sum(other in each.split() for each in beaten)
        return f"{count} of {counted(len(beaten), 'case')}"

    return (
        f"The measures of balance have these r with the balanced accuracy. {' '.join(phrases)} "
        f"Beyond the noise, entropy beats alpha diversity in {wins('entropy', 'alpha')}, "
        f"and rarity beats entropy in {wins('rarity', 'entropy')}."
    )


def _cell(row: Any) -> str:
    if undefined(row["pearson"]):
        return "undefined"
    return f"{row['rank']:.0f}: {number(row['pearson'])} ({interval(row['low'], row['high'])})"


def _table(table: pd.DataFrame) -> Grid:
    """Of one dataset and one score: a row for each measure, and a column for each size."""
    by_measure = {name: table[table["measure"] == name].to_dict("records") for name in DIRECTIONS}
    sizes = by_measure["forecast"]
    errors = [
        f"{points(row['error'])} ({interval(100 * row['error_low'], 100 * row['error_high'], 1)})"
        for row in sizes
    ]
    rows = [[MEASURES[name], *map(_cell, found)] for name, found in by_measure.items()]
    header = [f"{row['classes']} classes, {counted(row['models'], 'model')}" for row in sizes]
    return Grid(
        ["Rank: r (95% interval)", *header],
        [*rows, ["Forecast's error, in points", *errors]],
        numeric=tuple(range(1, len(sizes) + 1)),
    )


def ranking_blocks(results: Results, folder: str = "") -> Iterator[Block]:
    """`folder` leads from the page to these results."""
    tables = {dataset: results.table(dataset, "ranking") for dataset in results.titles}
    together = pd.concat(tables.values())
    yield Heading("More than two classes")
    yield Text(" ".join(_of_forecast(together, score) for score in SCORES), "lead")
    yield Text(_of_proportionality(together), "lead")
    yield Text(
        f"Each model was trained on a seeded set of classes at one of these splits: "
        f"{series(results.drawn_splits, 10)}. It was tested on equal numbers of each class. A case "
        "is one dataset with one number of classes. Every measure sees only the model's training "
        "rows. Rarity is the mean of 1/√p over the classes' shares p, so the smallest classes "
        "decide it. Centroid distance is the mean over all pairs of the model's classes. "
        f"Intervals come from resampling the sets, and need {LEAST_SETS} or more."
    )
    yield Picture(
        f"{folder}figures/ranking.png",
        "Further right is better. Left of zero, a measure points the wrong way.",
    )
    yield Picture(f"{folder}figures/forecasts.png", "A point is a model. The line marks equality.")
    for dataset, table in tables.items():
        for score, label in SCORES.items():
            yield Heading(f"{results.titles[dataset]}: predicting the {label.lower()}", 3)
            yield _table(table[table["score"] == score])
