"""Rows that are no one's record: empty ones, repeats of the header, and totals."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prebias.columns.kinds import decide
from prebias.columns.ledger import Ledger
from prebias.errors import InputError, option
from prebias.reading.arrow import from_texts, to_mask
from prebias.reading.cells import Cells
from prebias.reading.header import matching
from prebias.reading.options import Reading

_TOTAL = r"(?i)\b((sub-?|grand )?total[es]?|totaal|gesamt|insgesamt|summe)\b|^\s*(合计|合計|итого)"
_MAYBE_TOTAL = rf"{_TOTAL}|^\s*(all\b|overall|sum\b|both\b|everyone|persons)"
_SLACK = 0.01  # Published counts are rounded.

Table = Mapping[int, Cells]


def _empty(_: int, cells: Cells) -> np.ndarray:
    return to_mask(cells.values.is_null(nan_is_null=True)) | cells.say("^$")


def _heading(name: str, cells: Cells) -> np.ndarray:
    if cells.values.type != pa.large_string():
        return np.zeros(len(cells.values), bool)
    name = "" if name.startswith("unnamed ") else name
    return to_mask(pc.is_in(cells.text, from_texts([name, f"\ufeff{name}", f'\ufeff"{name}"'])))


def _all_cells(table: Table, test: Callable[[int, Cells], np.ndarray]) -> np.ndarray | None:
    """The rows in which every cell passes a test of distinct values; None if there is none."""
    rows = None
    for index, cells in table.items():
        if not (passes := test(index, cells)).any():
            return None
        rows = passes[cells.codes] if rows is None else rows & passes[cells.codes]
    return rows if rows is not None and rows.any() else None


def _headers(names: Sequence[str], table: Table, ledger: Ledger) -> np.ndarray | None:
    """Rows that repeat the header, as files joined end to end have.

    Real values may be spelt like their headers. So some column must hold its name in these rows
    only, and at least two other values.
    """
    if (rows := _all_cells(table, lambda index, cells: _heading(names[index], cells))) is None:
        return None
    for index, cells in table.items():
        others = np.bincount(cells.codes[ledger.kept & ~rows], minlength=len(cells.values)) > 0
        if others.sum() > 1 and not (others & _heading(names[index], cells)).any():
            return rows
    return None


def _footers(table: Table, ledger: Ledger) -> list[int]:
    """Rows that say "Total" where no other row does."""
    rows = []
    for cells in table.values():
        if 0 < (said := cells.say(_TOTAL)).sum() < 3:
            found = np.flatnonzero(said[cells.codes] & ledger.kept)
            rows += found.tolist() if len(found) == 1 else []
    return rows


def _sums_up(row: int, table: Table, ledger: Ledger) -> bool:
    """Whether one of a row's numbers is the sum of the column's others."""
    for cells in table.values():
        if pa.types.is_nested(cells.values.type) or pa.types.is_binary(cells.values.type):
            continue
        lines = np.bincount(cells.codes[ledger.kept], minlength=len(cells.values))
        column = decide("", cells, lines, Reading())
        own = column.parsed[cells.codes[row]]
        if column.parsed.ndim == 1 and lines.sum() > 3 and own > 1:
            others = np.nansum(column.parsed * lines) - own
            if abs(own - others) <= _SLACK * own:
                return True
    return False


def suspicious(names: Sequence[str], table: Table, ledger: Ledger) -> bool:
    """Whether some columns show a row that may be no record."""
    found = _all_cells(table, _empty), _headers(names, table, ledger)
    return any(rows is not None for rows in found) or bool(_footers(table, ledger))


def leave_out_non_records(names: Sequence[str], table: Table, ledger: Ledger) -> None:
    if (rows := _all_cells(table, _empty)) is not None:
        ledger.leave_out(rows, "Empty rows")
    if (rows := _headers(names, table, ledger)) is not None:
        ledger.leave_out(rows, "Repeats of the header")
    for row in _footers(table, ledger):
        if ledger.kept[row] and _sums_up(row, table, ledger):
            ledger.leave_out(np.arange(len(ledger.kept)) == row, "A row of totals")


def leave_out_margins(names: Sequence[str], table: Table, ledger: Ledger, reading: Reading) -> None:
    """In a table of counts, the lines such as "Total" or "All" that count the others again."""
    for index, cells in table.items():
        said, name = cells.say(_MAYBE_TOTAL), names[index]
        if not said.any() or any(matching(each, [name]) for each in reading.types):
            continue
        people = ledger.tally(cells.codes, len(said))
        said &= people > 0
        if not said.any() or np.count_nonzero(people[~said]) < 2:
            continue
        word = min(cells.values[int(each)].as_py().strip() for each in np.flatnonzero(said))
        keep = f"If it is a value of its own, add {option('types', {name: 'word'})}."
        times = people[said].sum() / people[~said].sum()  # Subtotals make it more than once.
        if round(times) and abs(times - round(times)) <= _SLACK:
            what = f"Totals of the other rows ({word!r} in {name})"
            ledger.leave_out(said[cells.codes], what, name, keep)
        elif times > 0.9 and cells.say(_TOTAL)[said].any():
            raise InputError(
                f"{word!r} in {name} looks like a total, but is not the sum of the other rows. "
                f"If it is a total, add {option('where', f'{name}!={word}')}. {keep}"
            )
