"""Find the column that says which rows belong to one person, if a table has one."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prebias.columns.kinds import ID_NAME, words_of
from prebias.columns.ledger import NOTED, Entry, Ledger
from prebias.columns.numbers import parse_numbers
from prebias.reading.arrow import from_numbers, matches, to_mask
from prebias.reading.cells import Cells, encode
from prebias.reading.tables import Table

NO_UNIT = "none"
_PEOPLE = (
    "person|people|individual|patient|subject|subj|participant|respondent|customer|client|user|"
    "employee|worker|applicant|candidate|borrower|student|pupil|member|account|household|family"
)
_UNIT_NAME = re.compile(
    rf"\b(id|[pu]id|[gu]uid|ssn|mrn|email)$|^id\b|^({_PEOPLE}) ?(id|no|nr|num|number|code|name)?$"
)
_LEAST_REPEATS = 1.05  # Fewer repeats could raise a variance by 5% at most.
_LEAST_PAIRS = 10
_UNNAMED_UNITS, _NUMBERED_UNITS = 50, 100
_NAMED_AGREEMENT, _UNNAMED_AGREEMENT = 0.2, 0.99
_WATCHED_ENDING = 17
_NO_ID = r"(?i)^(|\?|-|n/?a|nan|null|none|unknown)$"


def names_units(name: str) -> bool:
    return bool(_UNIT_NAME.search(words_of(name)))


def may_name_units(name: str) -> bool:
    words = words_of(name)
    return bool(names_units(name) or ID_NAME.search(words) or words.endswith("name"))


class Watch:
    """Looks for repeats in some columns while others are read, without loading them.

    It keeps one value in a hundred, by its last digits, so that the rows' order plays no part.
    """

    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self.table = table
        self.kept: dict[int, list[pa.Array]] = {index: [] for index in columns}

    def batches(self, indices: Sequence[int]) -> Iterator[Sequence[pa.Array]]:
        for batch in self.table.batches([*indices, *self.kept]):
            for kept, cells in zip(self.kept.values(), batch[len(indices) :], strict=True):
                kept.append(self._sampled(cells))
            yield batch[: len(indices)]

    @staticmethod
    def _sampled(cells: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        if pa.types.is_integer(cells.type):
            numbers: np.ndarray = np.from_dlpack(cells.drop_null())
            return from_numbers(numbers[numbers - numbers // 100 * 100 == _WATCHED_ENDING])
        if cells.type in (pa.string(), pa.large_string()):
            return cells.filter(pc.ends_with(cells, str(_WATCHED_ENDING)))
        return cells[:0]

    def unique(self, index: int) -> bool:
        """Whether a column was seen to hold each value once, or nearly."""
        if not (kept := self.kept.get(index)):
            return False
        rows = np.bincount(encode(*kept).codes)
        return bool(len(rows) >= _NUMBERED_UNITS and rows @ rows < _LEAST_REPEATS * rows.sum())


def _unit_codes(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """Each row's unit, numbered from 0, and whether it has none. Outer spaces do not count."""
    if cells.by_row or cells.values.type == pa.large_string():
        distinct = encode(cells.text if not cells.by_row else cells.values)
        cells = Cells(distinct.values, distinct.codes[cells.codes])
    blank = to_mask(cells.values.is_null(nan_is_null=True)) | cells.say(_NO_ID)
    return cells.codes.astype(np.int64), blank[cells.codes]


def number_units(cells: Cells, name: str, ledger: Ledger) -> np.ndarray:
    """Each row's unit, from 0. A row with no ID is a unit of its own."""
    codes, blank = _unit_codes(cells)
    if lone := int(np.count_nonzero(blank & ledger.kept)):
        fact = f"Rows with no {name}, each taken as a unit of its own: {lone:,}."
        ledger.add(Entry(NOTED, name, fact, cells=lone))
    codes[blank] = codes.max() + 1 + np.arange(np.count_nonzero(blank))
    return codes


def _agreement(units: np.ndarray, groups: np.ndarray) -> float:
    """Cohen's kappa for two rows of one unit being in one group: 0 by chance, and 1 if always."""
    units, groups = units[groups >= 0], groups[groups >= 0]
    sizes, shares = np.bincount(units), np.bincount(groups) / max(len(groups), 1)
    pairs, chance = sizes @ (sizes - 1), shares @ shares
    # A column that renames the groups, or merely splits each in two, is not about people.
    if pairs < 2 * _LEAST_PAIRS or chance == 1 or np.count_nonzero(sizes) <= 2 * len(shares):
        return 0.0
    cells = np.unique(units * len(shares) + groups, return_counts=True)[1]
    return float((cells @ (cells - 1) / pairs - chance) / (1 - chance))


def _spelt_as_ids(cells: Cells) -> bool:
    """Labels such as P0042, or numbers that count up from the start, unlike ages or years."""
    text = cells.values.type == pa.large_string()
    if text and matches(cells.text, r"^\S*([A-Za-z]\S*\d|\d\S*[A-Za-z]|@)\S*$").mean() > 0.9:
        return not matches(cells.text, r"\d:\d\d|^\d+[-/][A-Za-z]{3}[-/]\d+$").any()  # Nor dates.
    if len(cells.values) < _NUMBERED_UNITS or not (text or pa.types.is_integer(cells.values.type)):
        return False
    numbers = parse_numbers(cells.text, ".").values
    return np.nanmin(numbers, initial=2) in (0, 1) and np.nanmax(numbers) <= len(numbers)


def repeats(
    name: str, cells: Cells, kept: np.ndarray, groups: Sequence[np.ndarray], *, by_name: bool
) -> float:
    """How many rows share a typical row's unit, if this column is an ID that keeps to one group.

    Otherwise 0. If `by_name`, only a column with a name such as `person_id` counts.
    """
    named = names_units(name)
    if pa.types.is_nested(cells.values.type) or len(cells.values) * _LEAST_REPEATS**0.5 > len(kept):
        return 0.0
    if not named and (by_name or len(cells.values) < _UNNAMED_UNITS):
        return 0.0
    if not (may_name_units(name) or _spelt_as_ids(cells)):
        return 0.0
    units, blank = _unit_codes(cells)
    known = kept & ~blank
    sizes = np.bincount(units[known])
    typical = 1 + sizes @ (sizes - 1) / max(kept.sum(), 1)
    needed = _NAMED_AGREEMENT if named else _UNNAMED_AGREEMENT
    agreements = (_agreement(units[known], each[known]) for each in groups)
    if typical < _LEAST_REPEATS or not any(each >= needed for each in agreements):
        return 0.0
    return float(typical)
