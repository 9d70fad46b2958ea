"""The ledger as blocks, the same for both results."""

from collections.abc import Iterator

from prebias.columns.ledger import Accounted
from prebias.report.content import Block, Grid, Heading, Text
from prebias.report.words import counted

_BRIEF_ENTRIES = 12


def more(count: int, noun: str) -> Iterator[Block]:
    if count > 0:
        yield Text(f"The result in full, as JSON or in Python, has more {noun}: {count:,}.", "note")


def brief(result: Accounted, most: int = _BRIEF_ENTRIES) -> Iterator[Block]:
    """A line for each of the first entries."""
    yield from (Text(str(entry)) for entry in result.ledger[:most])
    yield from more(len(result.ledger) - most, "entries in its ledger")


def whole(result: Accounted) -> Iterator[Block]:
    left_out = sum(entry.rows for entry in result.ledger)
    yield Heading("What was done to the input")
    yield Text(
        f"{counted(result.rows_in, 'row')} came in: {result.rows_in - left_out:,} used and "
        f"{left_out:,} left out."
    )
    if not result.ledger:
        yield Text("Nothing was merged, binned or taken as missing.")
        return
    rows = [
        [each.action.capitalize(), str(each), ", ".join(map(str, each.first_rows))]
        for each in result.ledger
    ]
    yield Grid(["Action", "What", "First rows (from 0)"], rows)
