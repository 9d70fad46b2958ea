"""The one step that decides what a column is, for the audit, the screen and the study alike."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prebias.columns.ledger import NOTED, Entry
from prebias.columns.values import DATE, FEW, LIST, NUMBER, WORD, Column, read_values
from prebias.errors import option
from prebias.reading.arrow import matches, picked, to_mask
from prebias.reading.cells import Cells
from prebias.reading.header import matching
from prebias.reading.options import Reading

# Beside NUMBER, DATE, LIST and WORD: a category that looks like a number; a name for each row;
# an ID that a few rows share; and prose.
CODE, ID, UNIT, TEXT = "code", "ID", "unit", "text"
ID_VALUES, ID_SHARE = 20, 0.8
_UNIT_VALUES, _UNIT_SHARE = 50, 0.4
_MAX_CODES, _ROWS_PER_CODE = 1000, 5
ID_NAME = re.compile(
    r"\b(id|key|index|idx|no|nr|num|number|row|rownames|(user|customer|patient|row)id)$"
    r"|^(id|unnamed|index level)\b|^$"
)
_PROSE = r"\S\s+\S+\s+\S|[\p{Han}\p{Hiragana}\p{Katakana}]{6}"
_CODE_NAME = re.compile(r"^(?!.*\bof\b).*\b(zip|zipcode|postcode|postal|plz|fips|(code|id)$)\b")


def words_of(name: str) -> str:
    """The same words for EmployeeNumber as for employee_number."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name))).lower()


def _whole(column: Column) -> np.ndarray | None:
    """The column's numbers, if they are all whole."""
    if column.cells.by_row:
        return None
    numbers = column.parsed[column.present]
    return numbers if np.all(np.isfinite(numbers) & (numbers == numbers.round())) else None


def _identifier(column: Column) -> str | None:
    """ID, UNIT or TEXT, if the values name rows and do not describe them."""
    distinct = column.distinct
    share = distinct / max(column.rows[column.present].sum(), 1)
    if distinct < ID_VALUES or share < _UNIT_SHARE:
        return None
    named = bool(ID_NAME.search(words_of(column.name)))
    if column.kind == NUMBER and not (named and column.obstacle):
        if (numbers := _whole(column)) is None:
            return None
        span = numbers.max() - numbers.min() + 1
        counts_up = span == distinct or (span < 1.5 * distinct and share > 0.9)
        if not (named or counts_up):
            return None
    if column.kind == LIST or (column.kind == DATE and not named):
        return None
    if share <= ID_SHARE and distinct <= _UNIT_VALUES:
        return None
    if column.kind == WORD and matches(column.cells.text, _PROSE).mean() > 0.5:
        return TEXT
    return ID if share > ID_SHARE else UNIT


def _spelt_as_codes(column: Column) -> str | None:
    """Why the spelling of these numbers says more than their values, if it does."""
    cells, present = column.cells, column.present
    is_text, whole = cells.values.type == pa.large_string(), _whole(column)
    if whole is not None and whole.max() > 2**53 and matches(cells.text, r"^\d+$")[present].all():
        return "they are too long for a quantity"
    if is_text and whole is not None and matches(cells.text, r"^0\d+$")[present].any():
        return "some start with a zero"
    if is_text and column.distinct * _ROWS_PER_CODE <= column.rows.sum():
        common = present & (column.rows >= _ROWS_PER_CODE)
        common[common] = matches(picked(cells.text, common), r"^\d+\.\d+$")
        if len(np.unique(column.parsed[common])) < len(pc.unique(picked(cells.text, common))):
            return "some differ only in their last zeros"
    return None


def _shaped_as_codes(column: Column) -> str | None:
    """Why these numbers are names all the same, such as postcodes."""
    if column.distinct <= FEW or (numbers := _whole(column)) is None:
        return None
    if _CODE_NAME.search(words_of(column.name)):
        return "its name says so"
    digits = len(f"{numbers.min():.0f}")
    alike = numbers.min() > 0 and digits in (5, 6) and numbers.max() < 10**digits
    scattered = len(numbers) <= _MAX_CODES and np.ptp(numbers) > 2 * len(numbers)
    rounded = np.mean((numbers % 5 == 0) | (numbers % 100 == 99)) > 0.8
    repeated = np.median(column.rows[column.present]) >= _ROWS_PER_CODE
    if alike and scattered and repeated and not rounded:
        return f"all have {digits} digits and recur"
    return None


def decide(
    name: str, cells: Cells, rows: np.ndarray, reading: Reading, *, target: bool = False
) -> Column:
    """Say what a column is, from its distinct values and the `rows` that hold each.

    The order of the rows plays no part. A `target` is an outcome or a label.
    """
    declared = next((kind for key, kind in reading.types.items() if matching(key, [name])), None)
    column = Column(name, cells, rows, to_mask(cells.values.is_null()), np.full(len(rows), np.nan))
    column.settled, column.exact = bool(declared), declared == CODE if declared else cells.exact
    read_values(column, reading, target=target)
    if column.kind == LIST or not column.present.any():
        return column
    if declared:
        column.kind = declared
        return column
    why = None
    if column.exact:
        column.kind = CODE
    elif column.kind == NUMBER and not column.obstacle:
        why = _spelt_as_codes(column)
        column.exact = bool(why)
    if identifier := _identifier(column):
        column.kind = identifier
    elif why or (column.kind == NUMBER and (why := _shaped_as_codes(column))):
        column.kind = CODE
        remedy = f"If they are quantities, add {option('types', {name: NUMBER})}."
        fact = f"The numbers in {name} were taken as codes, since {why}."
        column.entries.append(Entry(NOTED, name, fact, remedy))
    return column
