"""Every group's outcomes, beside its gap from the reference."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from prebias.auditing.effects import Difference
from prebias.auditing.findings import (
    BY_STRATUM,
    CLEAR,
    FLAGGED,
    INCONCLUSIVE,
    SLIGHT,
    TOO_SMALL,
    AuditFields,
    Group,
)
from prebias.auditing.groups import FOUR_FIFTHS
from prebias.auditing.measures import MEAN, QUANTILES
from prebias.grouping import labelled
from prebias.report import audit_summary as summary
from prebias.report import audit_words as words
from prebias.report.distribution_figure import distributions
from prebias.report.style import BLUE, GREY, RED, error_bars, panels
from prebias.report.words import short

PLOTTED = 30
_SHADES = ("#08306B", "#4292C6", "#C6DBEF", "#FDD0A2", "#D94801")
_BAR = "#9EC5E0"
_LOOKS = {
    FLAGGED: (RED, "s"),
    BY_STRATUM: (RED, "D"),
    TOO_SMALL: (GREY, "x"),
    INCONCLUSIVE: (GREY, "+"),
    SLIGHT: (BLUE, "o"),
    CLEAR: (BLUE, "o"),
}


def _numbers(axes: Any, audit: AuditFields, groups: Sequence[Group], places: np.ndarray) -> None:
    mean, median, low, high = ([g.numbers[name] for g in groups] for name in (MEAN, *QUANTILES))
    axes.hlines(places, low, high, color=_BAR, linewidth=6, label="10th to 90th percentile")
    axes.plot(median, places, "|", color="black", markersize=9, label="Median")
    axes.plot(mean, places, "^", color="black", label="Mean")
    axes.set_xlabel(short(str(audit.outcome), 40))
    axes.locator_params("x", nbins=4)


def _stacked(axes: Any, audit: AuditFields, groups: Sequence[Group], places: np.ndarray) -> None:
    left = np.zeros(len(groups))
    for name, shade in zip(groups[0].shares, _SHADES, strict=False):
        shares = 100 * np.array([each.shares[name] for each in groups])
        axes.barh(places, shares, 0.7, left, color=shade, label=f" {short(name, 20)}")
        left += shares
    axes.set(xlabel=f"{short(str(audit.outcome), 30)} (% of the group)", xlim=(0, 100))


def _one_share(axes: Any, audit: AuditFields, groups: Sequence[Group], places: np.ndarray) -> None:
    name = audit.favourable or summary.main_outcome(audit)
    share, low, high = (
        [100 * getattr(each, field)[name] for each in groups]
        for field in ("shares", "shares_low", "shares_high")
    )
    axes.barh(places, share, 0.7, color=_BAR, xerr=error_bars(share, low, high))
    axes.set_xlabel(f"{short(labelled(str(audit.outcome), name), 34)} (% of the group)")
    if audit.favourable:
        best = {tuple(g.columns): g.shares[name] for g in audit.groups if g.sets_standard}
        line = [100 * FOUR_FIFTHS * best[tuple(each.columns)] for each in groups]
        label = "Four fifths of the standard"
        axes.vlines(line, places - 0.5, places + 0.5, color=RED, linestyle=":", label=label)


def _gaps(axes: Any, audit: AuditFields, lines: Sequence[summary.Line], places: np.ndarray) -> None:
    named = set()
    for (_, finding), place in zip(lines, places, strict=True):
        if finding is None:
            beside = {"xytext": (3, 0), "textcoords": "offset points", "va": "center"}
            axes.annotate("reference", (0, place), color=GREY, size=7.5, **beside)
        elif (gap := words.main_gap(audit, finding)) is not None:
            scale = 1 if isinstance(gap, Difference) else 100
            middle, low, high = ([scale * x] for x in (gap.gap, gap.gap_low, gap.gap_high))
            colour, marker = _LOOKS[finding.verdict]
            label = None if finding.verdict in named else finding.verdict.capitalize()
            named.add(finding.verdict)
            bars = error_bars(middle, low, high)
            axes.errorbar(middle, [place], xerr=bars, fmt=marker, color=colour, label=label)
            if name := summary.gap_name(audit, finding, gap):
                place_right = {"xycoords": ("axes fraction", "data"), "va": "center"}
                axes.annotate(short(name, 15), (1.02, place), size=7.5, **place_right)
    axes.axvline(0, color="black", linewidth=0.7)
    what = "Gap in the mean" if audit.is_numeric else "Gap (points)"
    axes.set_xlabel(f"{what}, adjusted" if audit.controls else what)
    axes.locator_params("x", nbins=5)


def groups_figure(audit: AuditFields) -> Figure:
    if not audit.groups:
        rates = audit.findings[0].rates
        expected, shares = [r.reference_share for r in rates], [r.share for r in rates]
        bars = {"Expected": expected, "": None, "All rows": shares}
        return distributions("", [rate.outcome for rate in rates], bars)
    lines = summary.lines_of(audit, PLOTTED)
    groups = [group for group, _ in lines]
    # Half a line of space sets each set of columns apart.
    places = np.arange(len(groups)) + 0.5 * np.cumsum([each.is_reference for each in groups])
    figure, (left, right) = panels(1.4 + 0.24 * places[-1], 1, 2, sharey=True)
    if audit.is_numeric:
        _numbers(left, audit, groups, places)
    elif 2 < len(groups[0].shares) <= len(_SHADES) and not audit.favourable:
        _stacked(left, audit, groups, places)
    else:
        _one_share(left, audit, groups, places)
    _gaps(right, audit, lines, places)
    left.set_yticks(places, [short(each.label, 44) for each in groups])
    left.set_ylim(places[-1] + 0.7, places[0] - 0.7)
    right.tick_params(left=False)
    legends: Any = (left, "outside lower left", 3), (right, "outside lower right", 2)
    for axes, place, columns in legends:
        if (entries := axes.get_legend_handles_labels())[0]:
            figure.legend(*entries, loc=place, ncols=columns, columnspacing=1)
    return figure
