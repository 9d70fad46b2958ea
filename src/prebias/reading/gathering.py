"""Join batches of rows into whole columns.

Looking for repeats among millions of measurements would be most of an audit's time, and could
decide nothing. So a column of them is kept as plain floats, with one for each row.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

import numpy as np
import pyarrow as pa

from prebias.reading.arrow import ends, from_numbers, matches, picked, to_floats
from prebias.reading.cells import Cells, encode, stack

MANY = 10_000  # More different values than any limit on groups or classes allows.
_RUN_ROWS, _RUN_BYTES = 2**18, 2**25
_PLAIN_DECIMAL = r"^-?\d+\.(\d\d?|\d{4,})$"  # Not 1.234, which may be in thousands.


def are_measurements(numbers: np.ndarray) -> bool:
    first = numbers[: 2 * MANY]
    return len(np.unique(first[first != first.round()])) > MANY


def _floats(run: pa.ChunkedArray) -> np.ndarray | None:
    """NaN for an empty cell, and None if any other is not a plain number."""
    if pa.types.is_floating(run.type):
        return np.concatenate([to_floats(chunk) for chunk in run.chunks])
    text = run.cast(pa.large_string()).combine_chunks()
    numbers, filled = np.full(len(text), np.nan), ends(text)[2] > 0
    try:
        numbers[filled] = to_floats(picked(text, filled))
    except pa.ArrowInvalid:
        return None
    return numbers


def _starts_with_measurements(run: pa.ChunkedArray, *, decimal_comma: bool) -> bool:
    if run.type == pa.string():
        if decimal_comma or not matches(run[:50].combine_chunks(), _PLAIN_DECIMAL).any():
            return False
    elif run.type not in (pa.float32(), pa.float64()):
        return False
    numbers = _floats(run[: 2 * MANY]) if len(run) > MANY else None
    return numbers is not None and are_measurements(numbers)


def _part(run: pa.ChunkedArray, *, measured: bool) -> Cells | np.ndarray:
    numbers = _floats(run) if measured else None
    return encode(*run.chunks) if numbers is None else numbers


def _column(futures: list[Future]) -> Cells:
    parts = [future.result() for future in futures]
    futures.clear()
    return _joined(parts)


def _joined(parts: list) -> Cells:
    if parts and all(isinstance(part, np.ndarray) for part in parts):
        numbers = np.concatenate(parts)
        return Cells(from_numbers(numbers), np.arange(len(numbers), dtype="u4"), by_row=True)
    return stack([p if isinstance(p, Cells) else encode(from_numbers(p)) for p in parts])


def _runs(batches: Iterable[Sequence[pa.Array]]) -> Iterator[tuple[list[pa.ChunkedArray], bool]]:
    """Each run of batches, and whether it is the last."""
    run: list[Sequence[pa.Array]] = []
    rows = size = 0
    for batch in batches:
        run.append(batch)
        rows, size = rows + len(batch[0]), size + max(each.nbytes for each in batch)
        if rows >= _RUN_ROWS or size >= _RUN_BYTES:
            yield [pa.chunked_array(chunks) for chunks in zip(*run, strict=True)], False
            run, rows, size = [], 0, 0
    yield [pa.chunked_array(chunks) for chunks in zip(*run, strict=True)], True


def gather(
    batches: Iterable[Sequence[pa.Array]], width: int, *, decimal_comma: bool
) -> list[Cells]:
    """Each run of rows is taken in while the next is being read."""
    all_runs = _runs(batches)
    first, is_last = next(all_runs)
    measured = [_starts_with_measurements(run, decimal_comma=decimal_comma) for run in first]
    if is_last and first and width * len(first[0]) < _RUN_ROWS:  # Not worth threads.
        return [_joined([_part(run, measured=m)]) for run, m in zip(first, measured, strict=True)]
    parts: list[list[Future]] = [[] for _ in range(width)]
    with ThreadPoolExecutor(2) as pool:
        for runs, _ in chain([(first, is_last)], all_runs):
            for index, run in enumerate(runs):
                parts[index].append(pool.submit(_part, run, measured=measured[index]))
        return list(pool.map(_column, parts))
