"""An audit as a page with figures."""

from functools import partial

from matplotlib.figure import Figure

from prebias.auditing.findings import CLEAR, FLAGGED, TOO_SMALL, AuditFields, Finding
from prebias.report import account
from prebias.report import audit_summary as summary
from prebias.report.content import Block, Heading, Picture
from prebias.report.distribution_figure import distributions
from prebias.report.style import BLUE, GREY, RED, error_bars, inline, legend_below, panels
from prebias.report.words import short

_PLOTTED, _PICTURED, _DETAILED = 30, 6, 200
_LOOKS = {FLAGGED: (RED, "s"), CLEAR: (BLUE, "o"), TOO_SMALL: (GREY, "x")}


def gaps_figure(audit: AuditFields) -> Figure:
    findings = audit.findings[:_PLOTTED]
    figure, (axes,) = panels(1.3 + 0.24 * len(findings))
    rates = [summary.main_rate(finding) for finding in findings]
    for verdict, (colour, marker) in _LOOKS.items():
        if places := [i for i, finding in enumerate(findings) if finding.verdict == verdict]:
            gap, low, high = (
                [100 * getattr(rates[i], end) for i in places]
                for end in ("gap", "gap_low", "gap_high")
            )
            label = verdict.capitalize() + " within strata" * bool(audit.within)
            bars = error_bars(gap, low, high)
            axes.errorbar(gap, places, xerr=bars, fmt=marker, color=colour, capsize=2, label=label)
    names = [
        f"{short(f.group, 32)} ({short(r.outcome, 14)})"
        for f, r in zip(findings, rates, strict=True)
    ]
    axes.set_yticks(range(len(findings)), names)
    axes.set_ylim(len(findings) - 0.4, -0.6)
    axes.axvline(0, color="black", linewidth=0.7)
    axes.set_xlabel(
        f"{'Pooled gap' if audit.within else 'Gap'} from the reference (percentage points)"
    )
    legend_below(figure, axes)
    return figure


def _picture(finding: Finding) -> Picture:
    closest = finding.closest_plausible
    shares = {
        f"Reference: {short(finding.reference)}": [each.reference_share for each in finding.rates],
        "Closest plausible": list(closest.values()) if closest else None,
        f"Group: {short(finding.group)}": [each.share for each in finding.rates],
    }
    return Picture(
        inline(partial(distributions, "", list(finding.counts), shares)),
        f"{finding.group} beside {finding.reference}."
        + " The closest plausible distribution is the nearest one to the reference's that could "
        "have produced the group's outcomes." * bool(closest),
    )


def page_blocks(audit: AuditFields) -> list[Block]:
    blocks: list[Block] = [summary.headline(audit), *account.brief(audit)]
    blocks.append(summary.ranking(audit, audit.findings))
    shown = f"The first {_PLOTTED} groups'" if len(audit.findings) > _PLOTTED else "Each group's"
    caption = f"{shown} gap in the outcome named, with its {100 * (1 - audit.alpha):g}% interval."
    blocks.append(Picture(inline(partial(gaps_figure, audit)), caption))
    if notable := summary.notable(audit):
        blocks.append(Heading("Findings"))
    for index, finding in enumerate(notable[:_DETAILED]):
        blocks += summary.details(audit, finding, _DETAILED)
        if index < _PICTURED:
            blocks.append(_picture(finding))
    blocks += account.more(len(notable) - _DETAILED, "findings")
    return [*blocks, *account.whole(audit), *summary.notes(audit)]
