"""Find a table's header among its first rows, and its columns by name."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from prebias.errors import InputError, nearest

SEARCHED_ROWS = 50


@dataclass(frozen=True)
class Header:
    """`fit` ranks readings of one file: wanted columns found, then columns."""

    names: list[str]
    first_row: int
    fit: tuple[int, int]


def fold(text: str) -> str:
    """The form in which names are compared: letter case and spacing do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def is_blank(row: Sequence[str]) -> bool:
    return not "".join(row).strip()


def find_header(
    rows: Sequence[Sequence[str]], wanted: Sequence[str], columns: Sequence[str] | None
) -> Header:
    """The first full row that holds the most wanted names; titles above it are passed over.

    With `columns` the table has no header, and starts at the first row that wide.
    """
    if columns:
        for index, row in enumerate(rows):
            if len(row) == len(columns):
                return Header(list(columns), index, (1, len(row)))
        return Header(list(columns), 0, (0, 0))
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    names = {fold(name) for name in wanted}
    best = Header([], 0, (0, 0))
    for index, row in enumerate(rows):
        if 2 * filled[index] > max(filled):
            found = len(names & {fold(cell) for cell in row})
            if found > best.fit[0] or not best.names:
                best = Header([cell.strip() for cell in row], index + 1, (found, filled[index]))
    return best


def locate(name: str, names: Sequence[str], where: str) -> list[int]:
    """Every position of a column: by its exact name, or else by its folded one."""
    for form in (str.strip, fold):
        if found := [index for index, each in enumerate(names) if form(each) == form(name)]:
            return found
    advice = nearest(name, filter(None, names))
    # The row taken for the header may be a person's record: show it only if it looks like names.
    if advice.startswith("Found") and any(each[:1].isdigit() for each in names):
        advice = "If the table has no header row, name its columns with --columns."
    raise InputError(f"There is no column {name!r} in {where}. {advice}")
