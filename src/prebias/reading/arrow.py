"""Between Arrow and NumPy. Arrow's own converters import pandas, which triples start-up time."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def to_mask(flags: pa.Array) -> np.ndarray:
    return np.from_dlpack(pc.cast(flags, pa.int8())).astype(bool)


def from_mask(mask: np.ndarray) -> pa.Array:
    bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits])


def to_floats(numbers: pa.Array) -> np.ndarray:
    """NaN stands for null."""
    numbers = pc.cast(numbers, pa.float64(), safe=False)
    if not numbers.null_count:
        return np.from_dlpack(numbers)
    values = np.full(len(numbers), np.nan)
    values[to_mask(numbers.is_valid())] = np.from_dlpack(numbers.drop_null())
    return values


def from_texts(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)
