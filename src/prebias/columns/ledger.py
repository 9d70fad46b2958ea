"""The account of all that was left out, merged, binned or taken as missing."""

from dataclasses import dataclass, field

import numpy as np

LEFT_OUT, MISSING, MERGED, BINNED, NOTED = "left out", "missing", "merged", "binned", "noted"
_SHOWN_ROWS = 10
_STRETCH = 2**20


@dataclass
class Entry:
    """One thing that was done to the input, and the `remedy` if it was the wrong thing.

    `rows` counts the rows that it left out, and `first_rows` has the first few of their positions,
    from 0. `cells` counts the values that it changed. Both count people if lines have weights.
    """

    action: str
    column: str | None
    fact: str
    remedy: str = ""
    rows: int = 0
    cells: int = 0
    first_rows: list[int] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.fact} {self.remedy}".strip()


@dataclass(kw_only=True)
class Accounted:
    """What every result says of its input. `rows_in` is its `rows` plus those in the `ledger`.

    `notes` has the entries as sentences, apart from the routine ones on merged and missing values.
    `used` says of each row of the input whether it was used. Two results are equal if they find
    the same, however the data was saved.
    """

    rows_in: int = field(default=0, compare=False)
    ledger: list[Entry] = field(default_factory=list, compare=False)
    notes: list[str] = field(default_factory=list, compare=False)
    used = np.zeros(0, bool)  # No field, so that the fields stay plain data, fit for JSON.


class Ledger:
    """Rows are never deleted, only struck out here, so each keeps its position in the input.

    `people` is how many each row stands for, and 0 once it is struck out.
    """

    def __init__(self, lines: int, weights: np.ndarray | None = None) -> None:
        self.kept = np.ones(lines, bool)
        self.people = np.ones(lines, np.uint8) if weights is None else weights
        self.rows_in = self.rows
        self.entries: list[Entry] = []

    @property
    def rows(self) -> int:
        return int(self.people.sum())

    def add(self, *entries: Entry) -> None:
        self.entries += entries

    def leave_out(
        self, mask: np.ndarray, what: str, column: str | None = None, remedy: str = ""
    ) -> int:
        """Strike out those of these rows that are still in. Returns the people that they held."""
        if not (mask := mask & self.kept).any():
            return 0
        people = int(self.people[mask].sum())
        self.kept &= ~mask
        self.people *= self.kept
        fact = f"{what}, left out: {people or np.count_nonzero(mask):,}."
        first = np.flatnonzero(mask)[:_SHOWN_ROWS].tolist()
        self.add(Entry(LEFT_OUT, column, fact, remedy, people, first_rows=first))
        return people

    def account(self, result: Accounted) -> None:
        """Write the ledger into a result. Entries that left rows out come first."""
        result.rows_in, result.used = self.rows_in, self.kept
        result.ledger = sorted(self.entries, key=lambda entry: not entry.rows)
        result.notes = [str(e) for e in result.ledger if e.action not in (MERGED, MISSING)]

    def tally(self, codes: np.ndarray, size: int) -> np.ndarray:
        """The people who are still in, by their rows' codes."""
        total = np.zeros(size)
        for start in range(0, len(codes), _STRETCH):  # NumPy widens both arrays to 8 bytes.
            stretch = slice(start, start + _STRETCH)
            total += np.bincount(codes[stretch], self.people[stretch], size)
        return total.astype(np.int64)
