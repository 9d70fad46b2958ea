"""The IDX format of MNIST and Fashion-MNIST."""

import gzip
import math
import struct
import zlib
from pathlib import Path

import numpy as np

from prebias.errors import InputError
from prebias.reading.limits import check_expansion

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_MAX_AXES = 8


def read_idx(path: Path) -> np.ndarray:
    """The array in an IDX file, gzipped if its name ends in `.gz`."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            zeros, code, axes = struct.unpack(">HBB", file.read(4))
            if zeros or code not in _TYPES or not 1 <= axes <= _MAX_AXES:
                raise InputError(f"{path} is not an IDX file: its first four bytes are wrong.")
            shape = struct.unpack(f">{axes}I", file.read(4 * axes))
            dtype = np.dtype(_TYPES[code])
            check_expansion(path, math.prod(max(axis, 1) for axis in shape) * dtype.itemsize)
            size = math.prod(shape) * dtype.itemsize
            content = bytearray()
            while len(content) <= size and (block := file.read(2**22)):
                content += block
    except (struct.error, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is truncated or corrupt ({error}).") from error
    if len(content) != size:
        held = "more" if len(content) > size else f"{len(content):,}"
        raise InputError(f"The header of {path} claims {size:,} bytes, but the file holds {held}.")
    return np.frombuffer(content, dtype).reshape(shape).astype(dtype.newbyteorder("="), copy=False)
