"""What a screening says of groups and their proxies, in plain words."""

from collections.abc import Iterator, Sequence

from prebias.errors import series
from prebias.grouping import labelled
from prebias.report import account
from prebias.report.content import Block, Grid, Heading, Text
from prebias.report.words import counted, number, percent, points, short
from prebias.screening.groups import GroupForecast
from prebias.screening.screen import ScreeningFields

MEASURABLE_ROWS = 50
_NAMED, _EXPECTED_ROWS = 4, 10
NOTICEABLE = 0.01
_WEAK_PROXY, _STRONG_PROXY = 0.6, 0.8
CAUTION = (
    "These forecasts take the labels as true. Labels can themselves be biased, and a model that "
    "matches them equally well in every group still repeats that bias. Using a protected column, "
    "as a feature or to set weights, may be unlawful: take advice before you do."
)


def class_name(result: ScreeningFields, label: str) -> str:
    return labelled(result.label, short(label, 40))


def seen_columns(result: ScreeningFields) -> list[str]:
    """The group columns that are features."""
    columns = {name for each in result.groups for name in each.columns}
    return sorted(columns - set(result.hidden_groups))


def foremost(cells: Sequence[GroupForecast]) -> GroupForecast | None:
    """Of ranked cells, the first. A whole group goes before a part of it that is little worse."""
    if not cells:
        return None
    first = cells[0]
    peers = [each for each in cells if (each.label, each.flagged) == (first.label, first.flagged)]
    return next((x for x in peers if not x.columns[1:] and x.gap <= 0.6 * first.gap), first)


def _harm(result: ScreeningFields, cell: GroupForecast) -> str:
    name, overall = class_name(result, cell.label), cell.forecast_recall - cell.gap
    if cell.label != result.favourable:
        return (
            f"A model will get {percent(cell.forecast_recall)} of its rows with {name} right "
            f"({percent(cell.low, 0)} to {percent(cell.high, 0)}), against {percent(overall)} for "
            "everyone."
        )
    return (
        f"Of those in it who should get {name}, {percent(1 - cell.forecast_recall)} will be "
        f"refused ({percent(1 - cell.high, 0)} to {percent(1 - cell.low, 0)}), against "
        f"{percent(1 - overall)} for everyone. In all, {percent(cell.selection_rate)} of the group "
        f"will get it, against {percent(result.selection_rate)} of everyone."
    )


def _shut_out(result: ScreeningFields) -> str:
    """Groups with no favourable row have no recall to flag, though they may be the worst off."""
    if not result.favourable:
        return ""
    share = next(each.share for each in result.classes if each.name == result.favourable)
    have_some = {each.name for each in result.groups if each.label == result.favourable}
    rates = {
        each.name: each.selection_rate
        for each in result.groups
        if each.name not in have_some and each.rows / each.base_rate * share >= _EXPECTED_ROWS
    }
    if not rates:
        return ""
    first = next(iter(rates))
    return (
        f"No row of {series((short(name, 40) for name in rates), _NAMED)} has "
        f"{class_name(result, result.favourable)}. A model will give it to {percent(rates[first])} "
        f"of {short(first, 40)}, against {percent(result.selection_rate)} of everyone. Weights "
        "cannot mend that. "
    )


def _unflagged(result: ScreeningFields, judged: Sequence[GroupForecast]) -> str:
    text = "No group's recall is flagged."
    if result.flagged and result.favourable:
        name = class_name(result, result.favourable)
        text = f"No group's recall of {name} is flagged, but some are in another class."
    behind = [each for each in judged if each.gap <= -NOTICEABLE]
    if worst := foremost([each for each in behind if each.rows >= MEASURABLE_ROWS] or behind):
        text += (
            f" {short(worst.name, 60)} is {points(-worst.gap)} points behind on "
            f"{counted(worst.rows, 'row')} with {class_name(result, worst.label)}, which may be "
            "chance."
        )
    if small := len({each.name for each in judged if each.rows < MEASURABLE_ROWS}):
        text += f" Groups with too few rows to rule a gap out: {small:,}."
    return text


def headline(result: ScreeningFields) -> Text:
    judged = [each for each in result.groups if result.favourable in (None, each.label)]
    flagged = [each for each in judged if each.flagged]
    if not (worst := foremost(flagged)):
        return Text(_shut_out(result) + _unflagged(result, judged), "lead")
    text = f"{_shut_out(result)}Flagged: {short(worst.name, 60)}. {_harm(result, worst)}"
    if others := dict.fromkeys(short(x.name, 40) for x in flagged if x.name != worst.name):
        text += f" Also flagged: {series(others, _NAMED)}."
    return Text(text, "lead")


def signed(gap: float | None) -> str:
    return points(None if gap is None else round(gap, 3) + 0.0, sign="+")


def _grid(result: ScreeningFields, cells: Sequence[GroupForecast]) -> Grid:
    columns = {"Group": [each.name for each in cells]}
    is_favourable = cells[0].label == result.favourable
    if not is_favourable:
        columns["Class"] = [each.label for each in cells]
    first_number = len(columns)
    columns["Rows"] = [f"{each.rows:,}" for each in cells]
    columns["Recall"] = [percent(each.forecast_recall) for each in cells]
    columns["Interval"] = [f"{percent(each.low, 0)} to {percent(each.high, 0)}" for each in cells]
    columns["Gap"] = [signed(each.gap) for each in cells]
    if cells[0].gap_without is not None:
        columns["If dropped"] = [signed(each.gap_without) for each in cells]
    if result.weighting:
        columns["If weighted"] = [signed(each.gap_weighted) for each in cells]
    if is_favourable:
        columns["Selected"] = [percent(each.selection_rate) for each in cells]
    columns["Flag"] = [each.cause or "" for each in cells]
    rows, last = [list(row) for row in zip(*columns.values(), strict=True)], len(columns) - 1
    return Grid(list(columns), rows, tuple(range(first_number, last)), last, first_number + 2)


def _legend(result: ScreeningFields) -> Text:
    text = "A gap is in points of recall, from everyone's in that class."
    if result.groups[0].gap_without is not None:
        text += f" “If dropped” is the gap of a model without {series(seen_columns(result))}."
    if result.favourable:
        name = class_name(result, result.favourable)
        text += f" “Selected” is the share of the whole group that will get {name}."
        if len(result.classes) == 2:
            text += " A group with a low recall in the other class gets it more often by mistake."
    return Text(text, "note")


def _reasons(result: ScreeningFields) -> Iterator[Block]:
    """Once for each cause, with its foremost group as the example."""
    by_cause: dict[str | None, list[GroupForecast]] = {}
    for each in result.flagged:
        by_cause.setdefault(each.cause, []).append(each)
    shares = {each.name: each.share for each in result.classes}
    for cause, cells in by_cause.items():
        cell = foremost(cells) or cells[0]
        yield Text(
            f"{str(cause).capitalize()}, as for {short(cell.name, 40)}: it has "
            f"{counted(cell.rows, 'row')} with {class_name(result, cell.label)}, which is "
            f"{percent(cell.base_rate, 0)} of the group, against {percent(shares[cell.label], 0)} "
            f"of everyone. {cell.advice}"
        )


def group_blocks(result: ScreeningFields, most: int) -> Iterator[Block]:
    wanted = [each for each in result.groups if each.label == result.favourable]
    others = [each for each in result.groups if each.label != result.favourable]
    if wanted:
        yield Heading(f"Groups: those who should get {class_name(result, wanted[0].label)}")
        yield _grid(result, wanted[:most])
        yield from account.more(len(wanted) - most, "groups")
        most //= 2
    if others:
        yield Heading("Groups: the other classes" if wanted else "Groups")
        yield _grid(result, others[:most])
        yield from account.more(len(others) - most, "groups and classes")
    yield _legend(result)
    if result.flagged:
        yield Heading("Why")
        yield from _reasons(result)


def _dropping(result: ScreeningFields) -> Iterator[Block]:
    cell = foremost(result.flagged)
    if not cell or cell.gap_without is None:
        return
    left, verdict = cell.gap_without / cell.gap, "would not help"
    if left < 0.9:
        verdict = f"would close {'most' if left < 1 / 3 else 'only part'} of the gap"
    yield Text(
        f"Dropping {series(seen_columns(result))} {verdict}: for {short(cell.name, 40)}, "
        f"{signed(cell.gap)} points would become {signed(cell.gap_without)}."
    )


def _how_well(auc: float) -> str:
    if auc < _WEAK_PROXY:
        return "hardly"
    return "in part" if auc < _STRONG_PROXY else "well"


def proxy_blocks(result: ScreeningFields, most: int) -> Iterator[Block]:
    if not result.proxies_together:
        return
    rows = []
    for name, together in result.proxies_together.items():
        own = [each for each in result.proxies if each.group_column == name][:most]
        strongest = ", ".join(f"{short(each.column)} {number(each.auc)}" for each in own)
        rows.append([name, number(together), _how_well(together), strongest])
    yield Heading("Proxies")
    header = ["Group column", "AUC of all others", "Revealed", "AUC of each alone"]
    width = len(header) if result.proxies else -1
    yield Grid(header[:width], [row[:width] for row in rows], (1,))
    yield Text("An AUC of 0.5 says nothing of the group, and one of 1 gives it away.", "note")
    yield from _dropping(result)
