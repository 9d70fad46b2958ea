"""Find a table's header among its first rows, and its columns by name."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from prebias.errors import InputError, nearest, option

SEARCHED_ROWS = 50


@dataclass(frozen=True)
class Header:
    """`found` counts the wanted columns in it. `titles` counts the filled rows above it."""

    names: list[str]
    first_row: int
    found: int
    titles: int


def fold(text: str) -> str:
    """The form in which names are compared: letter case and spacing do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def find_header(
    rows: Sequence[Sequence[str]], wanted: Sequence[str], columns: Sequence[str]
) -> Header:
    """The first row that holds the most wanted names, a full one if there is a choice.

    With `columns` the table has no header, and starts at the first row that wide.
    """
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if columns:
        wide = [index for index, row in enumerate(rows) if len(row) == len(columns)]
        start = min(wide, default=0)
        return Header(list(columns), start, bool(wide), sum(map(bool, filled[:start])))
    if not any(filled):
        return Header([], 0, 0, 0)
    names = {fold(name) for name in wanted}

    def fit(index: int) -> tuple[int, bool]:
        below = rows[index + 1] if index + 1 < len(rows) else []
        above_numbers = filled[index] > 1 and any(re.match(r"\s*-?\d", cell) for cell in below)
        full = 2 * filled[index] > max(filled) or above_numbers
        return len(names & set(map(fold, rows[index]))), full

    best = max(range(len(rows)), key=fit)
    cells = [cell.strip() for cell in rows[best]]
    below = [row for row in rows[best + 1 :] if any(row)]
    if below and all(row[len(cells) :] == [""] for row in below):
        cells.append("")  # Each row ends in a separator, though the header does not.
    return Header(cells, best + 1, fit(best)[0], sum(map(bool, filled[:best])))


def matching(name: str, names: Sequence[str]) -> list[int]:
    """Every position of a name: as it is spelt, or else whatever its letter case and spacing."""
    exact = [index for index, each in enumerate(names) if each.strip() == name.strip()]
    return exact or [index for index, each in enumerate(names) if fold(each) == fold(name)]


def locate(name: str, names: Sequence[str], where: str) -> list[int]:
    if found := matching(name, names):
        return found
    advice = nearest(name, filter(None, names))
    # The row taken for the header may be a person's record: show it only if it looks like names.
    if advice.startswith("Found") and any(re.search(r"(^|\s)-?\d", each) for each in names):
        advice = f"If the table has no header row, name its columns with {option('columns')}."
    raise InputError(f"There is no column {name!r} in {where}. {advice}")
