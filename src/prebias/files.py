"""Result files: written whole or not at all, and checked when read."""

import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from prebias.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]

# A spreadsheet runs a cell that starts like this, unless an apostrophe leads.
_FORMULA = re.compile(r"'*(?!-\d+(\.\d+)?$)[=+\-@\t\r]")
_TEXT_COLUMNS = (
    "class_a",
    "class_b",
    "minority",
    "model",
    "unweighted",
    "beats",
    "class",
    "category",
    "dataset",
    "stated",
    "case",
    "recipe",
    "title",
    "claim",
    "headline",
    "fitted_on",
    "tested_on",
    "confused_with",
    "measured_confusion",
)
_REMEDY = "Delete it and run again."


def check_not_input(path: Path, source: Path | None, name: str) -> None:
    """`name` is the option that asks for `path` to be written."""
    if source and source.exists() and path.exists() and source.samefile(path):
        raise InputError(f"{name} would overwrite the input, {source}.")


def check_page(path: PathLike, source: Path | None, name: str) -> None:
    """Refuse to write a page where it could take the place of data."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{name} must end in .html, so that it overwrites no data: {path}")
    check_not_input(Path(path), source, name)


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if the block succeeds."""
    target = Path(path)
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror or error}.") from error


def write_text(path: PathLike, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_json(path: PathLike, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: PathLike) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is truncated or damaged ({error}). {_REMEDY}") from error


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return "" if value != value else f"{value:.10g}"
    if isinstance(value, str) and _FORMULA.match(value):
        return "'" + value
    return value


def write_csv(
    path: PathLike, rows: Iterable[Mapping[Any, Any]], columns: Iterable[str] = ()
) -> None:
    """Write a result table. An undefined number is an empty cell.

    So is a column that only other rows have. `columns` is the header of a table with no rows.
    """
    cells = [{name: _cell(value) for name, value in row.items()} for row in rows]
    text = io.StringIO()
    header = dict.fromkeys(chain.from_iterable(cells) if cells else columns)
    writer = csv.DictWriter(text, list(header), lineterminator="\n")
    writer.writeheader()
    writer.writerows(cells)
    write_text(path, text.getvalue())


def _text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_csv(path: PathLike, rows: int | None = None) -> "pd.DataFrame":
    """Read a result table, refusing one that is cut short or does not have `rows` rows."""
    import pandas as pd

    content = Path(path).read_bytes()
    if not content.endswith(b"\n"):
        raise InputError(f"{path} is truncated: its last line is incomplete. {_REMEDY}")
    table = pd.DataFrame()
    if content.strip():
        converters = dict.fromkeys(_TEXT_COLUMNS, _text)
        try:
            table = pd.read_csv(
                io.BytesIO(content), converters=converters, keep_default_na=False, na_values=[""]
            )
        except ValueError as error:
            raise InputError(f"{path} is damaged ({error}). {_REMEDY}") from error
        for name in table.columns.intersection(list(_TEXT_COLUMNS)):
            table[name] = table[name].astype(object).fillna("").astype(str)
    if rows is not None and len(table) != rows:
        raise InputError(
            f"{path} is truncated or damaged: it has {len(table)} rows, not {rows}. {_REMEDY}"
        )
    return table
