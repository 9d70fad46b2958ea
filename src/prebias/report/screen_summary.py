"""A screening in plain words, for the terminal and the page."""

from collections.abc import Iterator

from prebias.errors import listed, series
from prebias.report import account, group_summary
from prebias.report.content import Block, Grid, Heading, Text
from prebias.report.weight_summary import weight_blocks
from prebias.report.words import counted, number, percent, short
from prebias.screening.advice import OVERLAP
from prebias.screening.classes import ClassForecast
from prebias.screening.screen import ScreeningFields

_NAMED_CLASSES = 5


def has_forecast(result: ScreeningFields) -> bool:
    return len(result.classes) > 1


def headline(result: ScreeningFields, command: str) -> Iterator[Block]:
    """`command` would screen the same images by a pretrained model's features."""
    at_risk = sum(each.at_risk for each in result.classes)
    worst, shares = result.classes[0], result.proportionality
    if result.groups:
        yield group_summary.headline(result)
    if has_forecast(result):
        text = "Forecast for raw pixels only. " if result.raw_pixels else ""
        text += (
            f"At risk: {at_risk:,} of {len(result.classes):,} classes. The lowest forecast recall "
            f"is {percent(worst.forecast_recall)}, for {worst.name}"
        )
        if result.suspects:
            names = listed((each.column for each in result.suspects), 3)
            text += f". With {names}, it would be {percent(worst.recall_with_suspects)}"
        yield Text(f"{text}.", "" if result.groups else "lead")
    if result.raw_pixels:
        yield Text(f"On photos, a pretrained model does far better. To forecast that: {command}")
    source = f" from {result.embedded_by}" if result.embedded_by else ""
    yield Text(
        f"{counted(result.rows, 'row')}, {counted(result.features, 'feature')}{source}. "
        f"Proportionality: alpha {number(shares.alpha, 3)} ({number(1 / len(result.classes), 3)} "
        f"if even), entropy {number(shares.entropy, 3)}, norm {number(shares.norm, 3)}."
    )
    yield from account.brief(result)


def _advice(result: ScreeningFields) -> Iterator[Block]:
    """Once for each cause, with the classes that it is for."""
    by_cause: dict[str, list[ClassForecast]] = {}
    for each in result.classes:
        if each.cause:
            by_cause.setdefault(each.cause, []).append(each)
    if by_cause:
        yield Heading("What would help")
    for cause, classes in by_cause.items():
        names = [short(each.name, 40) for each in classes]
        worst = classes[0]
        text = f"{cause.capitalize()} ({series(names, _NAMED_CLASSES)}). {worst.advice}"
        if (
            cause != OVERLAP
            and (worst.rebalanced_recall or 0) > (worst.forecast_recall or 0) + 0.01
        ):
            text += f" For {names[0]}, that could give {percent(worst.rebalanced_recall, 0)}."
        yield Text(text)


def class_blocks(result: ScreeningFields, most: int, *, full: bool = False) -> Iterator[Block]:
    """`full` is for the page, which has room for each class's share and a second rival."""
    classes, models = result.classes[:most], list(result.classes[0].by_model)
    columns = {
        "Class": [each.name for each in classes],
        "Rows": [f"{each.rows:,}" for each in classes],
    }
    if full:
        columns["Share"] = [percent(each.share) for each in classes]
    columns["Recall"] = [percent(each.forecast_recall) for each in classes]
    if result.suspects:
        columns["With suspects"] = [percent(each.recall_with_suspects) for each in classes]
    if result.weighting:
        columns["If weighted"] = [percent(each.recall_weighted) for each in classes]
    columns["Interval"] = [
        "" if each.low is None else f"{percent(each.low, 0)} to {percent(each.high, 0)}"
        for each in classes
    ]
    for model in models if len(models) > 1 else ():
        columns[model.capitalize()] = [percent(each.by_model[model], 0) for each in classes]
    rivals = 2 if full else 1
    columns["Confused with"] = [
        ", ".join(f"{name} ({percent(x)})" for name, x in [*each.confused_with.items()][:rivals])
        for each in classes
    ]
    columns["Risk"] = [each.cause or "" for each in classes]
    rows, last = [list(row) for row in zip(*columns.values(), strict=True)], len(columns) - 1
    yield Grid(list(columns), rows, tuple(range(1, last - 1)), verdict=last, spare=last - 1)
    yield from account.more(len(result.classes) - most, "classes")
    yield from _advice(result)


def pair_blocks(result: ScreeningFields, most: int) -> Iterator[Block]:
    if not result.pairs:
        return
    yield Heading("Hardest pairs")
    silhouette = "Silhouette (sampled)" if result.silhouette_sampled else "Silhouette"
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


def note(result: ScreeningFields) -> Iterator[Block]:
    if has_forecast(result):
        kinds = series(list(result.classes[0].by_model))
        yield Text(
            "Recall is the share of a class that a decent model, trained on these features, should "
            f"get right on new rows like these. The interval covers chance, and these kinds of "
            f"model: {kinds}.",
            "note",
        )


def remedy_blocks(result: ScreeningFields, groups: int, proxies: int) -> Iterator[Block]:
    """What comes before the classes: so many groups and proxies at most, and the weights."""
    if result.groups:
        yield from group_summary.group_blocks(result, groups)
        yield from group_summary.proxy_blocks(result, proxies)
    yield from weight_blocks(result)
    if result.groups:
        yield Text(group_summary.CAUTION)
    if result.groups or result.weighting:
        yield Heading("Classes")


def terminal_blocks(result: ScreeningFields, command: str) -> list[Block]:
    return [
        *headline(result, command),
        *remedy_blocks(result, 12, 3),
        *class_blocks(result, 20),
        *pair_blocks(result, 5),
        *note(result),
    ]
