"""What the weights would gain, and what they would cost, in plain words."""

from collections.abc import Iterator
from typing import NamedTuple

from prebias.errors import series
from prebias.report.content import Block, Heading, Text
from prebias.report.group_summary import (
    MEASURABLE_ROWS,
    NOTICEABLE,
    class_name,
    foremost,
    seen_columns,
    signed,
)
from prebias.report.words import percent, short
from prebias.screening.screen import ScreeningFields
from prebias.screening.weights import CLASSES, RECALL, Weighting


class _Change(NamedTuple):
    """A recall, without the weights and with them."""

    who: str
    label: str
    before: float
    after: float


def _aim(result: ScreeningFields, weighting: Weighting) -> str:
    """With the group that the weights have most to do for, and what is left."""
    if weighting.aim == CLASSES:
        return "They give every class the same total."
    wanted = class_name(result, str(result.favourable))
    cells = [each for each in result.groups if each.label == result.favourable]
    cells = [each for each in cells if each.rows >= MEASURABLE_ROWS or each.flagged] or cells
    if not cells:
        return f"No group has a row with {wanted}."
    if weighting.aim == RECALL:
        cell, left = foremost(cells) or cells[0], min(cells, key=lambda x: x.gap_weighted or 0)
        text = (
            f"They aim at the same recall of {wanted} in every group. For {short(cell.name, 40)}, "
            f"the gap goes from {signed(cell.gap)} to {signed(cell.gap_weighted)} points."
        )
        if left is not cell and (left.gap_weighted or 0) <= -NOTICEABLE:
            text += f" {short(left.name, 40)} is then at {signed(left.gap_weighted)}."
        return text
    cell = min(cells, key=lambda each: each.selection_rate or 0)
    return (
        f"They aim to give {wanted} to the same share of every group. For {short(cell.name, 40)}, "
        f"that goes from {percent(cell.selection_rate)} to {percent(cell.selection_rate_weighted)}"
        f", against {percent(weighting.selection_rate_weighted)} for everyone."
    )


def _loss(result: ScreeningFields, change: _Change) -> str:
    who, name = short(change.who, 40), class_name(result, change.label)
    misses = f"from {percent(1 - change.before)} to {percent(1 - change.after)}"
    if change.label == result.favourable:
        return f"For {who}, those wrongly refused {name} rise {misses}."
    if result.favourable and len(result.classes) == 2:
        wanted = class_name(result, result.favourable)
        return f"For {who}, false positives, who wrongly get {wanted}, rise {misses}."
    hits = f"from {percent(change.before)} to {percent(change.after)}"
    return f"For {who}, the recall of {name} falls {hits}."


def _losses(result: ScreeningFields) -> list[str]:
    """The largest fall in recall, in the favourable class and in the others."""
    changes = [
        _Change(each.name, each.label, each.forecast_recall, each.recall_weighted or 0)
        for each in result.groups
        if each.rows >= MEASURABLE_ROWS
    ]
    changes += [
        _Change("everyone", each.name, each.forecast_recall or 0, each.recall_weighted or 0)
        for each in result.classes
    ]
    largest: dict[bool, str] = {}
    for change in sorted(changes, key=lambda each: each.after - each.before):
        if change.before - change.after >= NOTICEABLE / 2:
            largest.setdefault(change.label == result.favourable, _loss(result, change))
    return list(largest.values())


def weight_blocks(result: ScreeningFields) -> Iterator[Block]:
    if not (weighting := result.weighting):
        return
    yield Heading("Weights")
    span = f"{weighting.lowest:.3g} to {weighting.highest:.3g}"
    yield Text(f"The weights run from {span}. {_aim(result, weighting)}")
    accuracy = f"{percent(weighting.accuracy)} to {percent(weighting.accuracy_weighted)}"
    yield Text(" ".join([f"What it costs: accuracy goes from {accuracy}.", *_losses(result)]))
    if result.groups:
        yield Text(
            "A trained model will miss this by a few points, and by more in a small group or if "
            "it learns its rows by heart. Check it on rows that it has not seen."
        )
    if seen := seen_columns(result):
        yield Text(
            f"The weights are for a model that has {series(seen)} among its features. For one that "
            "will not, have the screen ignore the same, and solve again."
        )
    if hidden := result.hidden_groups:
        yield Text(
            f"A model will not see {series(hidden)}, so the weights work only as far as the "
            "features reveal the groups. The forecast allows for that."
        )
