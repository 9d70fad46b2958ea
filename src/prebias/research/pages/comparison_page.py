"""The report's section on other models and class weights. Every sentence comes from tables."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from prebias.errors import series
from prebias.report.content import Block, Grid, Heading, Picture, Text
from prebias.report.words import counted, interval, number, percent, undefined
from prebias.research.pages.comparison_figure import drawn_model_names
from prebias.research.pages.results import Results
from prebias.research.pages.study_page import name_key
from prebias.research.study.comparison import unweighted_twins

Row = Mapping[Any, Any]

_FINDINGS = {
    "balance_gain": "Balance raises accuracy",
    "minority_gain": "Balance raises the minority's recall",
    "separability": "Pairs that lie farther apart are more accurate",
    "forecast_lead": "The forecast predicts a pair's accuracy better than centroid distance",
}


def _stacked(results: Results, name: str) -> pd.DataFrame:
    """One table for all datasets, with the names to show."""
    tables = [results.table(d, name).assign(dataset=title) for d, title in results.titles.items()]
    table = pd.concat(tables, ignore_index=True)
    return table.assign(name=table["model"].map(results.model_names)) if len(table) else table


def _estimate(row: Row, name: str, scale: int = 1, digits: int = 2) -> str:
    value, low, high = (scale * row[name + end] for end in ("", "_low", "_high"))
    if undefined(value):
        return "undefined"
    return f"{number(value, digits)} ({interval(low, high, digits)})"


def _carries_over(table: pd.DataFrame, finding: str) -> str:
    """A finding holds for a model if its whole interval is above zero."""
    holds, fails = table[f"{finding}_low"] > 0, table[f"{finding}_high"] < 0
    if holds.all():
        return f"{_FINDINGS[finding]}: holds for every model on every dataset."
    parts = [f"holds in {holds.sum()} of {counted(len(table), 'case')}"]
    for verdict, rows in (("does not hold", table[fails]), ("cannot tell", table[~holds & ~fails])):
        names = [f"{row['name']} on {row['dataset']}" for row in rows.to_dict("records")]
        if names:
            parts.append(f"{verdict} for {series(names, 6)}")
    return f"{_FINDINGS[finding]}: {'; '.join(parts)}."


def _finding_blocks(table: pd.DataFrame) -> Iterator[Block]:
    even, uneven = table["even"].iloc[0], table["uneven"].iloc[0]
    yield Heading("Each model's findings", 3)
    yield Text(
        f"Gains are in points, from {uneven} to {even}. The forecast's lead is its r less that of "
        "centroid distance. Brackets hold 95% intervals for the noise of training on these pairs."
    )
    header = ["Dataset", "Model", f"Accuracy at {even}", "Gain in accuracy"]
    header += ["Gain in minority's recall", "Centroid distance (r)", "Forecast's lead"]
    rows = [
        [
            row["dataset"],
            row["name"],
            percent(row["accuracy"]),
            _estimate(row, "balance_gain", 100),
            _estimate(row, "minority_gain", 100, 1),
            _estimate(row, "separability"),
            _estimate(row, "forecast_lead"),
        ]
        for row in table.to_dict("records")
    ]
    yield Grid(header, rows, numeric=(2, 3, 4, 5, 6))


def _won_back(table: pd.DataFrame) -> str:
    split = table["split"].iloc[-1]
    rows = table[table["split"] == split].dropna(subset="won_back").to_dict("records")
    if not rows:
        return f"At {split}, the minority shows no sure loss for class weights to win back."
    shares = [f"{percent(r['won_back'], 0)} for {r['name']} on {r['dataset']}" for r in rows]
    return f"Of the minority's lost recall at {split}, class weights win back {series(shares, 8)}."


def _weighting_blocks(table: pd.DataFrame) -> Iterator[Block]:
    yield Heading("What class weights win back", 3)
    yield Text(
        "The loss is the fall in the minority's recall from the most even split, with no weights. "
        "Gains, in points, are from adding weights to the same model on the same rows. The share "
        "won back is undefined where the loss may be noise."
    )
    header = ["Dataset", "Model", "Split", "Minority's loss", "Minority's gain", "Won back (%)"]
    rows = [
        [
            row["dataset"],
            row["name"],
            row["split"],
            *(_estimate(row, name, 100, 1) for name in ("minority_loss", "minority_gain")),
            _estimate(row, "won_back", 100, 0),
            *(_estimate(row, name, 100, 1) for name in ("majority_gain", "accuracy_gain")),
        ]
        for row in table.to_dict("records")
    ]
    yield Grid([*header, "Majority's gain", "Gain in accuracy"], rows, numeric=(3, 4, 5, 6, 7))


def comparison_blocks(results: Results, folder: str = "") -> Iterator[Block]:
    """`folder` leads from the page to these results."""
    findings, weighting = _stacked(results, "findings"), _stacked(results, "weighting")
    plain = findings[~findings["model"].isin(unweighted_twins(results.config["study"]))]
    yield Heading("Other models")
    yield Text(" ".join(_carries_over(plain, finding) for finding in _FINDINGS), "lead")
    if len(weighting):
        yield Text(_won_back(weighting), "lead")
    pairs = [f"{counted(len(s.pairs), 'pair')} of {s.title}" for s in results.studies.values()]
    yield Text(
        f"Every model was trained on the same rows: {series(pairs)}, with "
        f"{counted(results.config['study']['repeats'], 'repeat')}. A case is one model on one "
        "dataset, and a finding holds for it if the whole 95% interval is above zero. Class "
        "weights are meant to undo the first two findings, so weighted models are not counted."
    )
    yield from name_key(list(results.model_names.values()), drawn_model_names(results))
    caption = "Dashed lines have class weights. " if len(weighting) else ""
    if any(study.splits["short"].any() for study in results.studies.values()):
        caption += "A split marked * has fewer training rows. "
    yield Picture(f"{folder}figures/models.png", f"{caption}The tables give the intervals.")
    yield from _finding_blocks(findings)
    if len(weighting):
        yield from _weighting_blocks(weighting)
