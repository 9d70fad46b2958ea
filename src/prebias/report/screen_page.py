"""A screening as a page with figures."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from prebias.report import account
from prebias.report import screen_summary as summary
from prebias.report.content import Block, Picture
from prebias.report.group_figure import gaps_figure, plotted_groups
from prebias.report.pair_map import MAP_CLASSES, pair_map
from prebias.report.style import (
    BLUE,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    error_bars,
    inline,
    legend_below,
    panels,
)
from prebias.report.words import percent, short
from prebias.screening.advice import FEW_ROWS, OUTNUMBERED, OVERLAP
from prebias.screening.screen import ScreeningFields

_PLOTTED = 30
_LOOKS = {
    FEW_ROWS: ("At risk: too few rows", ORANGE, "^"),
    OUTNUMBERED: ("At risk: outnumbered", PURPLE, "v"),
    OVERLAP: ("At risk: overlap", RED, "s"),
    None: ("Not at risk", BLUE, "o"),
}


def recalls_figure(result: ScreeningFields) -> Figure:
    classes = result.classes[:_PLOTTED]
    figure, (left, right) = panels(
        1.3 + 0.24 * len(classes), 1, 2, sharey=True, width_ratios=[2, 1]
    )
    for cause, (label, colour, marker) in _LOOKS.items():
        places = [index for index, each in enumerate(classes) if each.cause == cause]
        if places and summary.has_forecast(result):
            recall, low, high = (
                [100 * getattr(classes[index], name) for index in places]
                for name in ("forecast_recall", "low", "high")
            )
            bars = error_bars(recall, low, high)
            left.errorbar(
                recall, places, xerr=bars, fmt=marker, color=colour, capsize=2, label=label
            )
    if result.suspects:
        higher = [100 * (each.recall_with_suspects or 0) for each in classes]
        left.plot(higher, range(len(classes)), "x", color="black", label="With the suspects")
    left.set_yticks(range(len(classes)), [short(each.name) for each in classes])
    left.set(xlabel="Forecast recall (%)", ylim=(len(classes) - 0.4, -0.6))
    bars = right.barh(range(len(classes)), [each.rows for each in classes], 0.6, color=GREY)
    right.bar_label(bars, fmt="{:,.0f}", padding=3, size=7.5)
    right.set(xlabel="Rows", xticks=[], xmargin=0.3)
    if summary.has_forecast(result):
        legend_below(figure, left)
    return figure


def _confusions(result: ScreeningFields) -> Figure:
    """The classes of the hardest pairs, worst class first. A pair that is not listed is blank."""
    hardest = list(dict.fromkeys(n for pair in result.pairs for n in (pair.class_a, pair.class_b)))
    shown = [each.name for each in result.classes if each.name in hardest[:MAP_CLASSES]]
    place = {name: index for index, name in enumerate(shown)}
    values = np.full((len(place), len(place)), np.nan)
    for pair in result.pairs:
        if pair.class_a in place and pair.class_b in place:
            a, b = sorted((place[pair.class_a], place[pair.class_b]))
            values[b, a] = 100 * pair.confusion
    return pair_map("", list(place), values, "Forecast confusion (%)")


def _gaps_caption(result: ScreeningFields) -> str:
    caption = "Left of the line, a group's recall is below everyone's. Bars are intervals."
    if left_out := len({each.name for each in result.groups}) - len(plotted_groups(result)):
        caption += f" Further groups, which are only in the tables: {left_out:,}."
    return caption


def page_blocks(result: ScreeningFields, command: str) -> list[Block]:
    blocks = list(summary.headline(result, command))
    if result.groups:
        blocks.append(Picture(inline(partial(gaps_figure, result)), _gaps_caption(result)))
    blocks += summary.remedy_blocks(result, 1000, 8)
    if summary.has_forecast(result):
        cut = f" The worst {_PLOTTED} are shown." if len(result.classes) > _PLOTTED else ""
        caption = f"Each class's forecast recall with its interval, beside its size.{cut}"
        blocks.append(Picture(inline(partial(recalls_figure, result)), caption))
    blocks += [*summary.class_blocks(result, 2000, full=True), *summary.pair_blocks(result, 20)]
    if len(result.pairs) > 1:
        worst = result.pairs[0]
        caption = (
            f"{worst.class_a} and {worst.class_b} are confused most: on average "
            f"{percent(worst.confusion)} of each is taken for the other."
        )
        blocks.append(Picture(inline(partial(_confusions, result)), caption))
    return [*blocks, *account.whole(result), *summary.note(result)]
