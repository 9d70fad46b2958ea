"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from prebias.data.header import SEARCHED_ROWS, find_header
from prebias.errors import InputError, nearest
from prebias.reading.limits import check_archive


def cell_text(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _rows(book: CalamineWorkbook, name: str, *, merges: bool) -> list[list[Any]]:
    """A sheet's cells. One that is merged down several rows holds its value in each."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if merges else []:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return [row for row in rows if row.count("") < len(row)]


def read_sheet(
    path: Path, wanted: Sequence[str], columns: Sequence[str] | None, sheet: str | None
) -> tuple[list[str], list[list[Any]]]:
    """The header and rows of the sheet named, or of the only one with the wanted columns."""
    if zipfile.is_zipfile(path):
        check_archive(path)
    try:
        with CalamineWorkbook.from_path(path) as book:
            if sheet and sheet not in book.sheet_names:
                advice = nearest(sheet, book.sheet_names)
                raise InputError(f"There is no sheet {sheet!r} in {path}. {advice}")
            merges = path.suffix.lower() != ".ods"
            names = [sheet] if sheet else book.sheet_names
            sheets = {name: _rows(book, name, merges=merges) for name in names}
    except CalamineError as error:
        raise InputError(f"Cannot read {path} as a spreadsheet: {error}.") from error
    headers = {
        name: find_header([[*map(cell_text, row)] for row in rows[:SEARCHED_ROWS]], wanted, columns)
        for name, rows in sheets.items()
    }
    best = max(headers, key=lambda name: headers[name].fit)
    found = headers[best].fit[0]
    rivals = [name for name in headers if headers[name].fit[0] == found]
    if len(rivals) > 1 and found:
        raise InputError(
            f"Sheets {rivals} of {path} all have these columns. Pick one with --sheet."
        )
    if columns and not found:
        raise InputError(f"{path} does not have the {len(columns)} columns named.")
    return headers[best].names, sheets[best][headers[best].first_row :]
