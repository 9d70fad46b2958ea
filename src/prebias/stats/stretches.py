"""Work through long arrays a little at a time."""

from collections.abc import Iterator

_ROWS = 2**14


def stretches(rows: int) -> Iterator[slice]:
    """Few enough rows to stay in the processor's cache."""
    return (slice(start, start + _ROWS) for start in range(0, rows, _ROWS))
