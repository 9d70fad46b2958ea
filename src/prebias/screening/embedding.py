"""Texts and images as vectors from a pretrained model, kept in a cache."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from prebias.errors import InputError, option
from prebias.reading.tables import explained

if TYPE_CHECKING:
    from prebias.screening.encoders import Encoder

TEXT_MODEL, IMAGE_MODEL = "sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"
_BATCH = 32


def _open_cache() -> sqlite3.Connection:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(os.environ.get("PREBIAS_CACHE") or Path(home, "prebias"))
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)  # Vectors say much of what they are from.
        cache = sqlite3.connect(folder / "embeddings.sqlite", timeout=60)
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"Cannot use the cache in {folder}: {error}. Set PREBIAS_CACHE to another folder."
        ) from error
    return cache


def _encoder(model: str, *, images: bool) -> Encoder:
    try:
        from prebias.screening.encoders import Encoder
    except ImportError as error:
        raise InputError(
            f'{option("embed")} needs {error.name}. Install prebias with `pip install ".[embed]"`.'
        ) from error
    return Encoder(model, images=images)


class Embedder:
    """`model` is a name on the Hugging Face hub or a folder; None for the default."""

    def __init__(self, model: str | None, progress: Callable[[int, int], None] | None) -> None:
        self.text_model, self.image_model = model or TEXT_MODEL, model or IMAGE_MODEL
        self.progress, self.used = progress, ""

    def _vectors(
        self, items: Sequence[Any], content: Callable[[Any], bytes], *, images: bool
    ) -> np.ndarray:
        """Each batch is saved as it is done, so a stopped run goes on where it was."""
        self.used = self.image_model if images else self.text_model
        encoder = _encoder(self.used, images=images)
        keys = [hashlib.sha256(encoder.identity + content(each)).digest() for each in items]
        item_of = dict(zip(keys, items, strict=True))
        with closing(_open_cache()) as cache:
            query = "SELECT key, vector FROM vectors WHERE key = ?"
            found = dict(row for key in item_of for row in cache.execute(query, [key]))
            # Texts of one length need the least padding.
            new = sorted(
                item_of.keys() - found, key=lambda k: (0 if images else len(item_of[k]), k)
            )
            for start in range(0, len(new), _BATCH):
                batch = new[start : start + _BATCH]
                vectors = encoder.encode([item_of[key] for key in batch])
                rows = dict(zip(batch, (each.tobytes() for each in vectors), strict=True))
                with cache:
                    cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows.items())
                found |= rows
                if self.progress:
                    self.progress(start + len(batch), len(new))
        return np.array([np.frombuffer(found[key], np.float32) for key in keys])

    def texts(self, texts: Sequence[str]) -> np.ndarray:
        return self._vectors(texts, str.encode, images=False)

    def files(self, paths: Sequence[str]) -> np.ndarray:
        def content(path: str) -> bytes:
            with explained(path):
                return Path(path).read_bytes()

        return self._vectors(paths, content, images=True)

    def arrays(self, images: np.ndarray) -> np.ndarray:
        """Rows × height × width, with or without 1, 3 or 4 channels, first or last."""
        if images.ndim == 4 and images.shape[-1] > 4:
            images = np.moveaxis(images, 1, -1)
        if images.ndim == 4 and images.shape[-1] not in (1, 3, 4):
            raise InputError(f"Images need 1, 3 or 4 channels, and these have {images.shape[-1]}.")
        pixels = list(eight_bits(images))
        return self._vectors(pixels, lambda x: str(x.shape).encode() + x.tobytes(), images=True)


def eight_bits(pixels: np.ndarray) -> np.ndarray:
    """Deeper pixels, stretched from their darkest to their brightest."""
    if pixels.dtype == np.uint8:
        return pixels
    pixels = np.nan_to_num(pixels.astype(np.float32))
    return ((pixels - pixels.min()) * (255 / (np.ptp(pixels) or 1))).round().astype(np.uint8)
