"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook

from prebias.errors import InputError, listed, nearest, option
from prebias.reading.header import SEARCHED_ROWS, Header, find_header
from prebias.reading.limits import check_archive
from prebias.reading.options import Reading

# A formula with no value after it, or with the 0 that some programs write in its place.
_UNSAVED = re.compile(
    rb'<c r="([A-Z]+)\d+"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)'
    rb"(<v>0</v>|<v ?/>|<v></v>|)</c>"
)


def _rows(book: CalamineWorkbook, name: str, *, merges: bool) -> list[list[Any]]:
    """A sheet's cells. One that is merged down several rows holds its value in each."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if merges else []:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def unsaved_formulas(path: Path, sheet: str) -> set[int]:
    """The columns that hold formulas which no spreadsheet program has worked out yet."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return set()
    with zipfile.ZipFile(path) as archive:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
        link = next(each for each in links if each.get("Id") in entry.attrib.values())
        content = archive.read("xl/" + link.attrib["Target"].removeprefix("/xl/"))
    never_calculated = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    cells = _UNSAVED.findall(content) if b"<f" in content else []
    letters = {column for column, value in cells if never_calculated or value != b"<v>0</v>"}
    return {sum((c - 64) * 26**i for i, c in enumerate(each[::-1])) - 1 for each in letters}


def read_sheet(
    path: Path, wanted: Sequence[str], reading: Reading
) -> tuple[str, Header, list[list[Any]]]:
    """The name, header and rows of the sheet named, or of the only one with the wanted columns."""
    if zipfile.is_zipfile(path):
        check_archive(path)
    try:
        with CalamineWorkbook.from_path(path) as book:
            if reading.sheet and reading.sheet not in book.sheet_names:
                advice = nearest(reading.sheet, book.sheet_names)
                raise InputError(f"There is no sheet {reading.sheet!r} in {path}. {advice}")
            merges = path.suffix.lower() != ".ods"
            names = [reading.sheet] if reading.sheet else book.sheet_names
            sheets = {name: _rows(book, name, merges=merges) for name in names}
    except CalamineError as error:
        raise InputError(f"Cannot read {path} as a spreadsheet: {error}.") from error
    headers = {}
    for name, rows in sheets.items():
        head = [[str(cell).removesuffix(".0") for cell in row] for row in rows[:SEARCHED_ROWS]]
        headers[name] = find_header(head, wanted, reading.columns)
    best = max(headers, key=lambda name: (headers[name].found, len(headers[name].names)))
    rivals = [name for name in headers if headers[name].found == headers[best].found > 0]
    if len(rivals) > 1:
        raise InputError(
            f"Sheets {listed(rivals)} of {path} all have these columns. Pick one, such as "
            f"{option('sheet', best)}."
        )
    if reading.columns and not rivals:
        raise InputError(f"{path} does not have the {len(reading.columns)} columns named.")
    return best, headers[best], sheets[best][headers[best].first_row :]
