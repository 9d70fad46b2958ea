"""Between Arrow and NumPy. Arrow's own converters import pandas, which triples start-up time."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_FEW_TEXTS = 50


def to_mask(flags: pa.Array) -> np.ndarray:
    """False stands for null."""
    flags = pc.and_kleene(flags, flags.is_valid()) if flags.null_count else flags
    return np.from_dlpack(flags.cast(pa.int8())).astype(bool)


def picked(values: pa.Array, mask: np.ndarray) -> pa.Array:
    """The values under a mask, with no copy if that is all of them."""
    bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
    flags = pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits])
    return values if mask.all() else values.filter(flags)


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    """Arrow compiles the pattern at every call, which is most of the time of a small audit.

    Python keeps its compiled patterns, and on printable ASCII the two agree.
    """
    if len(text) <= _FEW_TEXTS and "\\p" not in pattern:
        texts = text.to_pylist()
        if all(each is not None and each.isascii() and each.isprintable() for each in texts):
            return np.array([bool(re.search(pattern, each)) for each in texts], bool)
    return to_mask(pc.match_substring_regex(text, pattern))


def ends(text: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each string's first byte, last byte and length. It is far quicker than any search."""
    _, offsets, content = text.buffers()
    starts = np.frombuffer(offsets, np.int64)[text.offset :][: len(text) + 1]
    data = np.frombuffer(content or b" ", np.uint8)
    return data.take(starts[:-1], mode="clip"), data.take(starts[1:] - 1), np.diff(starts)


def to_floats(numbers: pa.Array) -> np.ndarray:
    """NaN stands for null. Float32 stays so, since its 0.7 is below the 0.7 of float64."""
    if numbers.type != pa.float32():
        numbers = pc.cast(numbers, pa.float64(), safe=False)
    known = np.from_dlpack(numbers.drop_null())
    if not numbers.null_count:
        return known
    values = np.full(len(numbers), np.nan, known.dtype)
    values[to_mask(numbers.is_valid())] = known
    return values


def from_numbers(numbers: np.ndarray) -> pa.Array:
    numbers = np.ascontiguousarray(numbers, numbers.dtype.newbyteorder("="))
    kind = pa.from_numpy_dtype(numbers.dtype)
    return pa.Array.from_buffers(kind, len(numbers), [None, pa.py_buffer(numbers)])


def from_texts(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)
