"""Between Arrow and NumPy. Arrow's own converters import pandas, which triples start-up time."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def to_mask(flags: pa.Array) -> np.ndarray:
    """False stands for null."""
    return np.from_dlpack(pc.cast(pc.and_kleene(flags, flags.is_valid()), pa.int8())).astype(bool)


def from_mask(mask: np.ndarray) -> pa.Array:
    bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits])


def to_floats(numbers: pa.Array) -> np.ndarray:
    """NaN stands for null. Float32 stays so, since its 0.7 is below the 0.7 of float64."""
    if numbers.type != pa.float32():
        numbers = pc.cast(numbers, pa.float64(), safe=False)
    known = np.from_dlpack(numbers.drop_null())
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
