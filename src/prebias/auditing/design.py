"""How the rows were gathered: with what weights, and whether several belong to one person."""

import re
from collections.abc import Sequence

import numpy as np

from prebias.columns.kinds import words_of
from prebias.columns.ledger import NOTED, Entry
from prebias.columns.records import Records
from prebias.columns.units import NO_UNIT, repeats
from prebias.columns.values import NUMBER
from prebias.errors import InputError, option
from prebias.reading.header import matching

_SURVEY_NAME = re.compile(r"survey|sampl\w* w|(wt|wgt|wght|pweight)\w?\b")
_FEWEST_LINES = 20
_SMALL_COUNT, _SMALL_SHARE = 5, 0.1


def survey_weights(records: Records, name: str) -> np.ndarray:
    """Each row's weight. Rows whose weight is missing or 0 are left out."""
    column = records.column(name, kind=NUMBER)
    numbers, codes = column.numbers(), column.cells.codes
    if wrong := column.spellings((numbers < 0) | np.isinf(numbers)):
        raise InputError(f"The survey weight {min(wrong)} in {name!r} is negative or infinite.")
    records.ledger.add(*column.entries)
    records.ledger.leave_out(column.missing[codes], f"Rows with no {name}", name)
    records.ledger.leave_out((numbers == 0)[codes], f"Rows whose {name} is 0", name)
    return (numbers.astype(float) / np.nanmax(numbers, initial=1e-300))[codes]


def _alike(columns: Sequence[np.ndarray], lines: int) -> np.ndarray:
    """For each line, how many lines have the same codes in these columns."""
    kinds = np.zeros(lines, np.int64)
    for codes in columns:
        kinds = np.unique(kinds * (int(codes.max()) + 1) + codes, return_inverse=True)[1]
    return np.bincount(kinds)[kinds]


def _is_tabulated(records: Records, weight: str, roles: Sequence[str]) -> bool:
    """Whether lines are cells of a table: each its own, beside others with another outcome.

    Columns such as row numbers and percentages, which differ in most lines, are passed over.
    """
    kept = records.ledger.kept
    lines, (outcome, *others) = int(kept.sum()), [records.positions[name] for name in roles]
    columns = records.all_columns()
    margins = [
        cells.codes[kept]
        for index, cells in columns.items()
        if index not in (outcome, records.positions[weight])
        and (index in others or len(np.unique(cells.codes[kept])) <= lines / 2)
    ]
    if _alike([*margins, columns[outcome].codes[kept]], lines).mean() > 1.2:
        return False
    return bool(np.mean(_alike(margins, lines) > 1) > 0.5)


def check_counts(records: Records, weight: str, roles: Sequence[str]) -> None:
    """Survey weights, taken for counts, would make nearly any gap look certain. So ask."""
    counts = records.ledger.people[records.ledger.kept]
    if len(counts) < _FEWEST_LINES or any(matching(n, [weight]) for n in records.reading.types):
        return
    # Where lines are counts of all that is known of people, many of them are small.
    many_small = np.mean(counts < _SMALL_COUNT) >= _SMALL_SHARE
    if counts.max() == 1 or (many_small and not _SURVEY_NAME.search(words_of(weight))):
        return
    if not _is_tabulated(records, weight, roles):
        raise InputError(
            f"{weight!r} looks like survey weights: the lines read as single people, and not as "
            f"the cells of a table of counts. If so, use {option('survey_weight', weight)} in "
            f"place of {option('weight')}. If each line does stand for that many rows, add "
            f"{option('types', {weight: NUMBER})}."
        )


def find_unit(records: Records, groups: Sequence[np.ndarray], *, counted: bool) -> int | None:
    """The position of the column, if any, that shows the most rows to be one person's."""
    candidates = records.possible_ids()
    found = {
        index: repeats(records.names[index], cells, records.ledger.kept, groups, by_name=counted)
        for index, cells in candidates.items()
    }
    if not any(found.values()):
        return None
    index = max(found, key=lambda each: (found[each], records.names[each]))
    records.cells[index] = candidates[index]
    name = records.names[index]
    fact = f"{name} looks like an ID that repeats, so rows that share one count as one unit."
    remedy = f"If the rows are independent, add {option('unit', NO_UNIT)}."
    records.ledger.add(Entry(NOTED, name, fact, remedy))
    return index
