"""Random streams that depend on what is being drawn, and never on when or where."""

import hashlib
import json

import numpy as np


def generator(*key: object) -> np.random.Generator:
    """The random stream that belongs to a key of strings, numbers and lists."""
    digest = hashlib.sha256(json.dumps(key).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:16], "big"))
