"""A folder of images with one subfolder per class."""

import os
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from prebias.data.features import check_cells
from prebias.errors import InputError

SIDE = 32
MAX_PIXELS = 64_000_000
_SUFFIXES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".webp",
    ".pgm",
    ".ppm",
    ".avif",
)
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "AVIF")
_CHUNK = 256
_SMALL_FILE = 8000  # Below this many bytes, threads cost more than they save.


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith(".") and name != "__MACOSX")


def list_images(folder: Path) -> tuple[list[Path], list[str], int]:
    """Each image and its class, and how many other files there are."""
    paths, classes, others = [], [], 0
    for name in _visible([child.name for child in folder.iterdir()]):
        others += (folder / name).is_file()
        for parent, folders, files in os.walk(folder / name):
            folders[:] = _visible(folders)
            base, files = Path(parent), _visible(files)
            images = [base / file for file in files if file.lower().endswith(_SUFFIXES)]
            paths += images
            classes += [name] * len(images)
            others += len(files) - len(images)
    if not paths:
        raise InputError(f"{folder} has no images in subfolders. Give each class a subfolder.")
    return paths, classes, others


def _thumbnail(path: Path) -> Image.Image:
    """The image upright, in 8-bit grey or RGB, and at most SIDE pixels each way."""
    too_large = InputError(f"The image {path} is past the limit of {MAX_PIXELS:,} pixels.")
    try:
        with Image.open(path, formats=_FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise too_large
            opened.draft(None, (2 * SIDE, 2 * SIDE))
            image = ImageOps.exif_transpose(opened)
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, SyntaxError, EOFError) as error:
        raise InputError(f"The image {path} is unreadable: {error}.") from error
    if image.mode.startswith(("I", "F")):  # Converting would clip these to 255.
        top = 65535 if image.mode.startswith("I;16") else max(np.asarray(image).max(), 1)
        image = Image.fromarray((np.asarray(image).clip(0) * (255 / top)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert("L" if image.mode in ("1", "L") else "RGB")
    return _resized(image, (SIDE, SIDE)) if max(image.size) > SIDE else image


def _resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    return (
        image
        if image.size == size
        else image.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)
    )


def read_images(
    paths: list[Path], progress: Callable[[int, int], None] | None = None
) -> np.ndarray:
    """One row per image. Small images of one size are kept as they are; the rest become 32 × 32."""
    check_cells(len(paths), 3 * SIDE * SIDE)
    images: list[Image.Image] = []
    chunks = [paths[start : start + _CHUNK] for start in range(0, len(paths), _CHUNK)]
    threads = 1 if paths[0].stat().st_size < _SMALL_FILE else min(os.cpu_count() or 1, 8)
    with warnings.catch_warnings(), ThreadPoolExecutor(threads) as pool:
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        for chunk in pool.map(lambda chunk: list(map(_thumbnail, chunk)), chunks):
            images += chunk
            if progress:
                progress(len(images), len(paths))
    size = images[0].size if len({image.size for image in images}) == 1 else (SIDE, SIDE)
    mode = "L" if all(image.mode == "L" for image in images) else "RGB"
    content = b"".join(_resized(image, size).convert(mode).tobytes() for image in images)
    return np.frombuffer(content, np.uint8).reshape(len(images), -1)
