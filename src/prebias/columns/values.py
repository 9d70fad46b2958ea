"""What a column's values say: which are missing, and which are numbers, dates or lists."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prebias.columns.dates import microseconds, parse_dates
from prebias.columns.ledger import MISSING, NOTED, Entry
from prebias.columns.numbers import parse_lists, parse_numbers, placeholders
from prebias.errors import InputError, listed, option
from prebias.reading.arrow import ends, from_texts, matches, picked, to_floats, to_mask
from prebias.reading.cells import WAS_NUMBER, Cells
from prebias.reading.gathering import MANY
from prebias.reading.options import Reading

NUMBER, DATE, LIST, WORD = "number", "date", "list", "word"
FEW = 12  # Up to this many values are categories, whatever else they are.
TRUTH = dict.fromkeys(["1", "true", "yes", "y"], "1") | dict.fromkeys(
    ["0", "false", "no", "n"], "0"
)
_ALWAYS_MISSING = (
    r"^(\?|NaN|nan|NaT|NULL|null|<NA>|(?i:#?n/a)|#(DIV/0|VALUE|REF|NUM|NULL)!|#NAME\?)$"
)
_MISSING_AMONG_NUMBERS = r"(?i)^(-+|–|—|\.+|n\.?a\.?|nan|null|none|missing)$"

_CODE = r"^[A-Z]+\d[\w.]*$"  # Such as V45.1 among diagnoses.


@dataclass
class Column:
    """Arrays here have an item for each distinct value. `rows` counts the people who hold it.

    `parsed` has each value as a number, where it is one. `obstacle` says why the column as a whole
    cannot be used as numbers. If `exact`, spellings that differ at all are different categories.
    """

    name: str
    cells: Cells
    rows: np.ndarray
    missing: np.ndarray
    parsed: np.ndarray
    kind: str = NUMBER
    exact: bool = False
    dated: bool = False  # `parsed` holds microseconds.
    settled: bool = False  # The user gave its kind.
    obstacle: str = ""
    entries: list[Entry] = field(default_factory=list)

    @property
    def present(self) -> np.ndarray:
        return (self.rows > 0) & ~self.missing

    @property
    def distinct(self) -> int:
        return int(np.count_nonzero(self.present))

    @property
    def counted(self) -> str:
        distinct = f"over {MANY:,}" if self.cells.by_row else f"{self.distinct:,}"
        return f"it has {distinct} different values in {self.rows[self.present].sum():,} rows"

    def numbers(self) -> np.ndarray:
        """Each value as a number, and NaN if it is missing."""
        if self.obstacle:
            raise InputError(self.obstacle)
        numbers = self.parsed.copy()
        numbers[~self.present] = np.nan
        return numbers

    def spellings(self, mask: np.ndarray) -> list[str]:
        chosen = Cells(picked(self.cells.values, mask), self.cells.codes)
        return [text or "" for text in chosen.text.to_pylist()]


def _take_as_missing(column: Column, mask: np.ndarray, remedy: str = "") -> None:
    if (taken := mask & column.present).any():
        words = {re.sub(r"\.0+$", "", each) for each in column.spellings(taken)}
        cells = int(column.rows[taken].sum())
        fact = f"In {column.name}, taken as missing: {listed(sorted(words))} ({cells:,})."
        column.entries.append(Entry(MISSING, column.name, fact, remedy, cells=cells))
    column.missing |= mask


def named(cells: Cells, words: Sequence[str], reading: Reading) -> np.ndarray:
    """The distinct values that are one of the user's words, as text or as a number."""
    if not words or pa.types.is_nested(cells.values.type):
        return np.zeros(len(cells.values), bool)
    numbers = parse_numbers(from_texts(words), ".").values
    if cells.by_row:
        values = to_floats(cells.values)
        return np.isin(values, numbers.astype(values.dtype))
    text = cells.text
    found = to_mask(pc.is_in(pc.utf8_lower(text), from_texts(w.strip().lower() for w in words)))
    if not np.isnan(numbers).all():
        found |= np.isin(parse_numbers(text, reading.decimal).values, numbers)
    return found


def _read_numbers(column: Column, text: pa.Array, filled: np.ndarray, reading: Reading) -> None:
    """Those of the `filled` values that are numbers. Typed ones know no other decimal mark."""
    typed = filled & (ends(column.cells.values)[1] == ord(WAS_NUMBER))
    if typed.any():
        column.parsed[typed] = parse_numbers(picked(text, typed), ".").values
    written = picked(text, filled & ~typed)
    found = parse_numbers(written, reading.decimal, doubtful_point=column.cells.doubtful_point)
    column.parsed[filled & ~typed] = found.values
    if found.ambiguous:
        column.obstacle = (
            f"{found.ambiguous!r} in column {column.name!r} may be a decimal or a number in "
            f"thousands. Give the decimal mark with {option('decimal', '.')} or "
            f"{option('decimal', ',')}"
        )
    if found.bounds and column.distinct > FEW:
        fact = f"In {column.name}, taken as just past the number: {listed(found.bounds)}."
        column.entries.append(Entry(NOTED, column.name, fact))


def _read_lists(column: Column, lists: pa.Array, filled: np.ndarray) -> None:
    """If the `filled` values are `lists` of one length, each gets a row of `parsed`."""
    if len(lengths := pc.unique(pc.list_value_length(lists)).to_pylist()) == 1:
        items = to_floats(lists.flatten()).reshape(len(lists), lengths[0])
        column.kind, column.parsed = LIST, np.full((len(filled), lengths[0]), np.nan, items.dtype)
        column.parsed[filled] = items


def _read_others(column: Column, text: pa.Array, filled: np.ndarray) -> None:
    """Text that is not all numbers: dates, lists, words, or numbers with a few strays."""
    rest = picked(text, filled)
    if dates := parse_dates(rest):
        column.kind, column.parsed[filled] = DATE, dates.values
        column.obstacle = dates.ambiguous and (
            f"Dates such as {dates.ambiguous!r} in column {column.name!r} may have the day or the "
            "month first. Write them as 2024-12-31."
        )
    elif (lists := parse_lists(rest)) is not None:
        _read_lists(column, lists, filled)
    if column.kind == NUMBER:
        odd = filled & np.isnan(column.parsed)
        strays = picked(rest, odd[filled])
        stray = pc.min(strays).as_py()[:80]
        mostly_numbers = len(rest) - len(strays) >= max(FEW, 4 * len(strays))
        held = f"numbers, but also {stray!r}" if mostly_numbers else f"{stray!r}, not a number"
        column.obstacle = (
            f"Column {column.name!r} holds {held}. If that means missing, add "
            f"{option('missing', stray)}."
        )
        if not mostly_numbers or matches(strays, _CODE).all():
            column.kind = WORD


def _read_text(column: Column, reading: Reading, *, target: bool) -> None:
    cells, text = column.cells, column.cells.text
    column.missing |= cells.say("^$")
    keep = f"If that is a value, add {option('types', {column.name: 'code'})}."
    if not column.exact:
        _take_as_missing(column, cells.say(_ALWAYS_MISSING), keep)
    blanks = cells.say(_MISSING_AMONG_NUMBERS)
    if not (filled := column.present & ~blanks).any():
        filled = column.present
    _read_numbers(column, text, filled, reading)
    if np.isnan(column.parsed[filled]).any():
        _read_others(column, text, filled)
    if column.kind == WORD and blanks.any():
        # NA is R's missing value, but also Namibia and North America.
        truths = cells.say(f"(?i)^({'|'.join(TRUTH)})$")[filled].all()
        abbreviations = cells.say(r"^[A-Z]{2,5}$")[filled].all()
        blanks &= cells.say("^NA$") & (truths or (target and not abbreviations))
    if not column.exact:
        _take_as_missing(column, blanks, keep)


def read_values(column: Column, reading: Reading, *, target: bool) -> None:
    """Fill in a new column. Only text is interpreted."""
    values, kind = column.cells.values, column.cells.values.type
    _take_as_missing(column, named(column.cells, reading.missing, reading))
    if pa.types.is_large_string(kind):
        _read_text(column, reading, target=target)
    elif pa.types.is_temporal(kind):
        column.kind, column.parsed = DATE, microseconds(values)
    elif pa.types.is_primitive(kind) or pa.types.is_decimal(kind):
        column.kind = WORD if pa.types.is_boolean(kind) else NUMBER
        column.parsed = to_floats(values)
        column.missing |= np.isnan(column.parsed)
    else:
        if re.fullmatch(r"\w*list<\w+: (u?int\d+|\w*float|double)[\w ]*>.*", str(kind)):
            _read_lists(column, picked(values, column.present), column.present)
        if column.kind != LIST:
            raise InputError(
                f"Column {column.name!r} holds {kind}, and not text, numbers or lists of numbers "
                f"of one length. In a screen, {option('ignore', column.name)} leaves it out."
            )
    column.dated = column.kind == DATE
    guessing = column.kind == NUMBER and not (column.exact or column.settled or column.obstacle)
    if guessing and (nines := placeholders(column.parsed[column.present])):
        keep = f"If that is a value, add {option('types', {column.name: NUMBER})}."
        _take_as_missing(column, np.isin(column.parsed, nines), keep)
