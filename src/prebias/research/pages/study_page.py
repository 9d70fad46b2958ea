"""The first paper's part of the replication report. Every sentence is computed from tables."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from prebias.report.content import Block, Grid, Heading, Picture, Text
from prebias.report.pair_map import MAP_CLASSES
from prebias.report.words import MEASURES, counted, interval, number, percent, points, undefined
from prebias.research.pages.results import Results, Study
from prebias.research.pages.study_figures import HARDEST
from prebias.research.replication.papers import SHARES
from prebias.research.study.experiment import SEPARABILITY
from prebias.research.study.summaries import ALL_SPLITS, FULL_SIZE, PAPER_SPLITS

_POOLS = {
    PAPER_SPLITS: "The paper's six",
    FULL_SIZE: "Those of full size, without *",
    ALL_SPLITS: "All",
}


def _picture(study: Study, name: str, caption: str) -> Picture:
    return Picture(f"figures/{study.name}/{name}.png", caption)


def _moves(change: float) -> str:
    return f"{'rises' if change > 0 else 'falls'} by {points(abs(change), 2)} points"


def _r(row: Any) -> str:
    if undefined(row["pearson"]):
        return "undefined"
    return f"{number(row['pearson'])} ({interval(row['low'], row['high'])})"


def name_key(names: Sequence[str], drawn: Sequence[str]) -> Iterator[Block]:
    """What the figures' numbers stand for, where they could not show the names."""
    if list(names) != list(drawn):
        key = "; ".join(f"{label} is {name}" for label, name in zip(drawn, names, strict=True))
        yield Text(
            f"No font on this machine can draw some names, so figures use numbers: {key}.", "note"
        )


def _effect(split: Any, score: str) -> str:
    """A score's change from the most even split, with its interval."""
    change, low, high = (100 * split[f"{score}_{end}"] for end in ("change", "low", "high"))
    if undefined(low) or low <= 0 <= high:
        return f"shows no sure change ({number(change, sign='+')} points; {interval(low, high)})"
    return f"{_moves(change / 100)} ({interval(*sorted([abs(low), abs(high)]))})"


def findings(study: Study) -> str:
    """What a reader should take away, leaving aside splits that are added or not of full size."""
    splits = study.splits[~study.splits["short"] & ~study.splits["added"]]
    splits = splits if len(splits) > 1 else study.splits
    hardest, easiest = study.pairs.iloc[0], study.pairs.iloc[-1]
    sentences = [f"{study.title}."]
    if len(splits) > 1:
        even, uneven = splits.iloc[0], splits.iloc[-1]
        sentences.append(
            f"From {even['label']} to {uneven['label']}, accuracy {_effect(uneven, 'accuracy')}, "
            f"and the minority's recall {_effect(uneven, 'recall_minority')}."
        )
    if len(study.pairs) > 1:
        sentences.append(
            f"Pairs differ by up to {points(easiest['accuracy'] - hardest['accuracy'])} points, "
            f"and the hardest is {hardest['name']}."
        )
    else:
        sentences.append(f"Mean accuracy is {percent(hardest['accuracy'])}.")
    return " ".join(sentences)


def _proportionality(study: Study) -> str:
    r = study.correlation("alpha")
    if undefined(r["pearson"]):
        return f"The correlation of proportionality with accuracy is {r['note']}."
    return (
        f"Over the means of {r['points']} splits, alpha diversity gives r = {_r(r)}. Over single "
        f"models it gives {number(r['single_models'])}."
    )


def _splits_apart(study: Study) -> Iterator[Block]:
    """Splits that are added or not of full size, and the correlations with and without them."""
    added, short = (study.splits[study.splits[name]] for name in ("added", "short"))
    if len(added):
        names = ", ".join(added["label"])
        yield Text(f"Added to the paper's six splits, and no part of the verdicts: {names}.")
    if len(short):
        sizes = [f"{s['split']} has {s['train_rows']:,.0f}" for s in short.to_dict("records")]
        yield Text(
            "* marks a split that cannot reach the shared training size, because the smallest "
            f"class could not be its majority: {', '.join(sizes)} rows. It may do worse for being "
            "smaller as well as for being uneven."
        )
    if len(study.pools) > 1:
        rows = []
        for pool in (pool for pool in _POOLS if pool in study.pools):
            rs = [
                study.correlation(name, pool) for name in ("alpha", "entropy", "centroid_distance")
            ]
            rows.append([_POOLS[pool], str(rs[0]["points"]), *map(_r, rs)])
        header = ["Splits", "Number", "Alpha diversity (r)", "Entropy (r)", "Centroid distance (r)"]
        yield Grid(header, rows, numeric=(1, 2, 3, 4))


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
        f"From {even['label']} to {uneven['label']}, the minority's recall "
        f"{_moves(uneven['recall_minority_change'])} and the majority's "
        f"{_moves(uneven['recall_majority_change'])}, while accuracy "
        f"{_moves(uneven['accuracy_change'])}. Bars are 95% intervals of the change."
    )


def _ranked(study: Study, pool: str = ALL_SPLITS) -> list[str]:
    def strength(measure: str) -> float:
        return np.nan_to_num(study.correlation(measure, pool)["pearson"], nan=-2)

    return sorted(SEPARABILITY, key=strength, reverse=True)


def best_predictor(study: Study, pool: str = ALL_SPLITS) -> str:
    """Names a winner only if it surely beats the rest here, and surely predicts elsewhere."""
    first, *rest = _ranked(study, pool)
    best = study.correlation(first, pool)
    if undefined(best["pearson"]):
        return f"the correlations over pairs are {best['note']}."
    experiment = study.experiment.at(SHARES) if pool == PAPER_SPLITS else study.experiment
    if best["other_low"] > 0 and all(experiment.lead(first, other).low > 0 for other in rest):
        return (
            f"the {MEASURES[first].lower()} predicts best, with r = {number(best['pearson'], 3)}."
        )
    return f"these {best['points']} pairs cannot show which measure is best for classes in general."


def _measures(study: Study) -> Iterator[Block]:
    error = (study.pairs["forecast"] - study.pairs["accuracy"]).abs().mean()
    finding = f"Over all splits, {best_predictor(study)}"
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
            "On these pairs",
            "On other classes",
            "Spearman ρ (rank)",
            "Processor seconds (rank)",
        ],
        [
            [
                MEASURES[name],
                ranked("pearson", name),
                interval(table["low"][name], table["high"][name], 3),
                interval(table["other_low"][name], table["other_high"][name], 3),
                ranked("spearman", name),
                ranked("seconds", name),
            ]
            for name in table.index
        ],
        numeric=(1, 2, 3, 4, 5),
    )


def _splits(study: Study) -> Grid:
    return Grid(
        ["Split", "Training rows", "Epochs", "Accuracy", "Minority's recall", "Majority's recall"],
        [
            [
                row["label"],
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


def _errors(study: Study) -> str:
    hardest, easiest = study.pairs.iloc[0], study.pairs.iloc[-1]
    caption = (
        f"Errors run from {percent(1 - easiest['accuracy'], 2)} ({easiest['name']}) to "
        f"{percent(1 - hardest['accuracy'], 2)} ({hardest['name']})."
    )
    if len(study.about["classes"]) > MAP_CLASSES:
        caption += f" Only the {MAP_CLASSES} classes of the hardest pairs are shown."
    return caption


def study_blocks(study: Study) -> Iterator[Block]:
    yield Heading(study.title)
    yield Text(f"{counted(len(study.models), 'model')} on {counted(len(study.pairs), 'pair')}.")
    yield from name_key([*study.about["classes"].values()], [*study.drawn_names.values()])
    yield from name_key([study.title], [study.drawn_title])
    yield _picture(study, "proportionality", _proportionality(study))
    yield from _splits_apart(study)
    yield _splits(study)
    yield _picture(study, "separability", _separability(study))
    yield _picture(study, "combined", _combined(study))
    yield _picture(study, "pairs", _errors(study))
    yield _picture(study, "recall", _recall(study))
    yield from _measures(study)


def recall_model_blocks(results: Results) -> Iterator[Block]:
    table = results.tables["study/recall_model.csv"]
    if table.empty:  # It needs two datasets, each with several pairs and splits.
        return
    yield Heading("Minority recall on another dataset")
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
