"""The first paper's part of the replication report. Every sentence is computed from tables."""

from collections.abc import Iterator

import numpy as np

from prebias.report.content import Block, Folded, Grid, Heading, Picture, Text
from prebias.report.pair_map import MAP_CLASSES
from prebias.report.words import MEASURES, counted, interval, number, percent, points, undefined
from prebias.research.pages.results import Results, Study
from prebias.research.pages.study_figures import HARDEST
from prebias.research.study.correlations import SEPARABILITY


def _picture(study: Study, name: str, caption: str) -> Picture:
    return Picture(f"figures/{study.name}/{name}.png", caption)


def _moves(change: float) -> str:
    return f"{'rises' if change > 0 else 'falls'} by {points(abs(change), 2)} points"


def _proportionality(study: Study) -> str:
    r, even, uneven = study.correlation("alpha"), study.splits.iloc[0], study.splits.iloc[-1]
    if undefined(r["pearson"]):
        return f"The correlation of proportionality with accuracy is {r['note']}."
    sizes = study.splits["train_rows"]
    size = f"{sizes.min():,.0f}" + f" to {sizes.max():,.0f}" * (sizes.nunique() > 1)
    return (
        f"Mean accuracy {_moves(uneven['accuracy_change'])} from {even['split']} to "
        f"{uneven['split']}. Alpha diversity gives r = {number(r['pearson'])} "
        f"({interval(r['low'], r['high'])}) on {r['points']} means; single repeats give "
        f"{interval(r['repeat_min'], r['repeat_max'])}. Models train on {size} rows."
    )


def _separability(study: Study) -> str:
    rs = [study.correlation("centroid_distance", split) for split in study.splits["split"]]
    values = [r["pearson"] for r in rs if not undefined(r["pearson"])]
    finding = f"The correlation of centroid distance with accuracy is {rs[0]['note']}."
    if values:
        finding = (
            f"Centroid distance gives r = {interval(min(values), max(values))} over the splits."
        )
    hardest = "; ".join(study.pairs["name"][:HARDEST])
    return f"{finding} Hardest pairs: {hardest}. Bars span the repeats."


def _combined(study: Study) -> str:
    ordered = study.pairs.sort_values("centroid_distance")["accuracy"].to_numpy()
    if len(ordered) < 3 or len(study.splits) < 2:
        return "The combined trend is undefined: it needs three pairs and two splits."
    closest, _, farthest = np.array_split(ordered, 3)
    gap, span = farthest.mean() - closest.mean(), np.ptp(study.splits["accuracy"])
    return (
        f"{'Separability' if abs(gap) > span else 'The split'} matters more. From the closest "
        f"third of pairs to the farthest, accuracy {_moves(gap)}; the splits span "
        f"{points(span, 2)} points. Bars span the repeats."
    )


def _recall(study: Study) -> str:
    even, uneven = study.splits.iloc[0], study.splits.iloc[-1]
    if len(study.splits) < 2:
        return "The effect of the split on recall is undefined: there is only one split."
    return (
        f"From {even['split']} to {uneven['split']}, the minority's recall "
        f"{_moves(uneven['recall_minority_change'])} and the majority's "
        f"{_moves(uneven['recall_majority_change'])}, while accuracy "
        f"{_moves(uneven['accuracy_change'])}. Bars are 95% intervals of the change."
    )


def _ranked(study: Study) -> list[str]:
    return sorted(
        SEPARABILITY, key=lambda m: -np.nan_to_num(study.correlation(m)["pearson"], nan=-2)
    )


def _measures(study: Study) -> Iterator[Block]:
    best, paper = study.correlation(_ranked(study)[0]), study.correlation("centroid_distance")
    error = (study.pairs["forecast"] - study.pairs["accuracy"]).abs().mean()
    finding = f"The correlations are {paper['note']}."
    if not undefined(best["pearson"]):
        finding = (
            f"{MEASURES[best['measure']]} predicts best, with r = {number(best['pearson'], 3)}"
        )
        if best["measure"] != "centroid_distance":
            finding += f" against {number(paper['pearson'], 3)} for the paper's centroid distance"
        finding += "."
    miss = f"The forecast is off by {points(error, 2)} points on average; the line marks equality."
    yield _picture(study, "measures", f"{finding} {miss}")

    seconds = study.seconds()
    table = study.correlations.query("split == 'all'").set_index("measure").loc[_ranked(study)]
    table = table.assign(seconds=[seconds[name] for name in table.index])
    ranks = {
        name: table[name].rank(ascending=name == "seconds", method="min")
        for name in ("pearson", "spearman", "seconds")
    }

    def ranked(column: str, measure: str) -> str:
        rank = ranks[column][measure]
        return number(table[column][measure], 3) + ("" if undefined(rank) else f" ({rank:.0f})")

    yield Grid(
        [
            "Measure",
            "Pearson r (rank)",
            "95% interval",
            "Spearman ρ (rank)",
            "Processor seconds (rank)",
        ],
        [
            [
                MEASURES[name],
                ranked("pearson", name),
                interval(table["low"][name], table["high"][name], 3),
                ranked("spearman", name),
                ranked("seconds", name),
            ]
            for name in table.index
        ],
        numeric=(1, 2, 3, 4),
    )


def _splits(study: Study) -> Grid:
    return Grid(
        ["Split", "Training rows", "Epochs", "Accuracy", "Minority's recall", "Majority's recall"],
        [
            [
                row["split"],
                number(row["train_rows"], 0),
                number(row["epochs"], 1),
                *(
                    percent(row[name], 2)
                    for name in ("accuracy", "recall_minority", "recall_majority")
                ),
            ]
            for row in study.splits.to_dict("records")
        ],
        numeric=(1, 2, 3, 4, 5),
    )


def study_blocks(study: Study) -> Iterator[Block]:
    hardest, easiest = study.pairs.iloc[0], study.pairs.iloc[-1]
    cut = f" Only the {MAP_CLASSES} classes of the hardest pairs are shown."
    yield Heading(study.title)
    yield Text(f"{counted(study.about['models'], 'model')} on {counted(len(study.pairs), 'pair')}.")
    yield _picture(study, "proportionality", _proportionality(study))
    yield _picture(study, "separability", _separability(study))
    yield _picture(study, "combined", _combined(study))
    yield _picture(
        study,
        "pairs",
        f"Errors run from {percent(1 - easiest['accuracy'], 2)} ({easiest['name']}) to "
        f"{percent(1 - hardest['accuracy'], 2)} ({hardest['name']})."
        + cut
        * (len(study.about["classes"]) > MAP_CLASSES),
    )
    yield _picture(study, "recall", _recall(study))
    yield Folded("Means of each split", [_splits(study)])
    yield from _measures(study)


def recall_model_blocks(results: Results) -> Iterator[Block]:
    table = results.tables["study/recall_model.csv"]
    yield Heading("Minority recall on another dataset")
    if table.empty:
        yield Text("Undefined: it needs two datasets, each with several pairs and splits.")
        return
    titles = {study.about["name"]: study.title for study in results.studies.values()}
    errors = table.groupby("measure")["error_tested"].mean().sort_values()
    summary = " and by ".join(
        f"{points(error, 2)} points with the {MEASURES[name].lower()}"
        for name, error in errors.items()
    )
    yield Text(
        "The model is ln(odds of a miss) = c + a · separability + b · ln(majority / minority), "
        "fitted to each pair at each split. Separability is the log of the centroid distance, or "
        f"the log-odds of the forecast. On another dataset it is off by {summary}. Guessing the "
        f"first dataset's mean is off by {points(table['error_of_mean'].mean(), 2)}."
    )
    yield Grid(
        [
            "Fitted on",
            "Tried on",
            "Separability",
            "a",
            "b",
            "Error where fitted",
            "Error where tried",
            "Error of the mean",
        ],
        [
            [
                titles[row["fitted_on"]],
                titles[row["tested_on"]],
                MEASURES[row["measure"]],
                number(row["separability"]),
                number(row["imbalance"]),
                *(points(row[f"error_{name}"], 2) for name in ("fitted", "tested", "of_mean")),
            ]
            for row in table.to_dict("records")
        ],
        numeric=(3, 4, 5, 6, 7),
    )
