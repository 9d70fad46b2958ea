"""A screening in plain words, for the terminal and the page."""

from collections.abc import Iterator

from prebias.report import account
from prebias.report.content import Block, Grid, Heading, Text
from prebias.report.words import counted, number, percent
from prebias.screening.screen import ScreeningFields

_AMPLE_ROWS = 5000
CAUTION = (
    "Forecasts are for a small network trained on these features as they are, and tested on rows "
    "like these. A model with better features, such as a pretrained one, can do much better: "
    "screen its embeddings instead."
)


def headline(result: ScreeningFields) -> Iterator[Block]:
    at_risk = sum(each.at_risk for each in result.classes)
    worst, shares = result.classes[0], result.proportionality
    if worst.forecast_recall is not None:
        yield Text(
            f"At risk: {at_risk:,} of {len(result.classes):,} classes. The lowest forecast recall "
            f"is {percent(worst.forecast_recall)}, for {worst.name}.",
            "lead",
        )
    yield Text(
        f"{counted(result.rows, 'row')}, {counted(result.features, 'feature')}. Proportionality: "
        f"alpha {number(shares.alpha, 3)} ({number(1 / len(result.classes), 3)} if even), entropy "
        f"{number(shares.entropy, 3)}, norm {number(shares.norm, 3)}."
    )
    yield from account.brief(result)
    if result.pairs and result.rows < _AMPLE_ROWS:
        yield Text(
            f"With under {_AMPLE_ROWS:,} rows, forecasts for small classes tend to run high."
        )


def class_blocks(result: ScreeningFields, most: int) -> Iterator[Block]:
    yield Grid(
        ["Class", "Rows", "Share", "Recall", "95% interval", "Confused with", "Risk"],
        [
            [
                each.name,
                f"{each.rows:,}",
                percent(each.share),
                percent(each.forecast_recall),
                "" if each.low is None else f"{percent(each.low, 0)} to {percent(each.high, 0)}",
                ", ".join(
                    f"{name} ({percent(share)})"
                    for name, share in [*each.confused_with.items()][:2]
                ),
                each.cause or "",
            ]
            for each in result.classes[:most]
        ],
        (1, 2, 3, 4),
        verdict=6,
    )
    yield from account.more(len(result.classes) - most, "classes")
    if advice := [
        Text(f"{each.name}: {each.advice}") for each in result.classes[:most] if each.at_risk
    ]:
        yield Heading("What would help")
        yield from advice


def pair_blocks(result: ScreeningFields, most: int) -> Iterator[Block]:
    if not result.pairs:
        return
    yield Heading("Hardest pairs")
    silhouette = "Silhouette" + " (sampled)" * result.silhouette_sampled
    yield Grid(
        ["Pair", "Confusion", "Centroid distance", silhouette, "Simplified silhouette"],
        [
            [
                f"{pair.class_a} and {pair.class_b}",
                percent(pair.confusion),
                *(
                    number(x, 3)
                    for x in (pair.centroid_distance, pair.silhouette, pair.simplified_silhouette)
                ),
            ]
            for pair in result.pairs[:most]
        ],
        (1, 2, 3, 4),
    )
    yield from account.more(len(result.pairs) - most, "pairs")
    yield Text(CAUTION, "note")


def terminal_blocks(result: ScreeningFields) -> list[Block]:
    return [*headline(result), *class_blocks(result, 20), *pair_blocks(result, 5)]
