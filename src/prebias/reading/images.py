"""A folder of images with one subfolder per class."""

import os
import re
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from prebias.errors import InputError, listed, option
from prebias.reading.limits import check_cells

SIDE = 32
MAX_PIXELS = 64_000_000
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "AVIF")
_IMAGE = re.compile(r"(?i)\.(png|jpe?g|jfif|bmp|gif|tiff?|webp|p[bgpn]m|avif)$")
_SPLIT = re.compile(r"(?i)(?:^|[\W_])(train|test|val|dev|holdout|eval|pred)(?:[a-z\d]*)(?:$|[\W_])")
_DEEP_COLOUR = re.compile(r"RGB[AX]?;16[BLN]")
_CHUNK = 256
_SMALL_FILE = 8000  # Below this many bytes, threads cost more than they save.


@dataclass
class Listing:
    """Each training image and its class; the number in each other split; what was passed over."""

    paths: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    other_splits: dict[str, int] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith(".") and name != "__MACOSX")


def _files(folder: Path) -> list[str]:
    files = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = _visible(folders)
        files += [f"{parent}{os.sep}{name}" for name in _visible(names)]
    return files


def _children(folder: Path) -> tuple[list[str], list[str]]:
    _, folders, files = next(os.walk(folder), ("", [], []))
    return _visible(folders), _visible(files)


def _holds_classes(folder: Path) -> bool:
    folders, files = _children(folder)
    return bool(folders) and not any(map(_IMAGE.search, files))


def list_images(folder: Path) -> Listing:
    """Classes are the subfolders, or those of `train` if the folder is divided into splits."""
    names, others = _children(folder)
    splits = {name: found[1].lower() for name in names if (found := _SPLIT.search(name))}
    nested = [name for name in splits if _holds_classes(folder / name)]
    training = [name for name in nested if splits[name] == "train"]
    if len(names) == 1 and _holds_classes(folder / names[0]):
        training = names
    elif not nested or len(splits) < 2:
        training = []
    elif len(training) != 1:
        raise InputError(f"{folder} holds the splits {listed(splits)}. Give the folder of one.")
    if training:
        listing = list_images(folder / training[0])
        listing.remarks.append(f"The classes are the subfolders of {training[0]!r}.")
        for name in (name for name in names if name != training[0]):
            listing.other_splits[name] = sum(map(bool, map(_IMAGE.search, _files(folder / name))))
        return listing

    listing, empty = Listing(), []
    for name in names:
        files = _files(folder / name)
        images = [file for file in files if _IMAGE.search(file)]
        listing.paths += images
        listing.classes += [name] * len(images)
        others += [os.path.relpath(file, folder) for file in files if not _IMAGE.search(file)]
        empty += [] if images else [name]
    if not listing.paths:
        raise InputError(
            f"{folder} has no images in subfolders. Give each class a subfolder or, for a folder "
            f"of Parquet parts, name the column of labels with {option('labels')}."
        )
    if empty:
        listing.remarks.append(f"Folders with no image, so no class: {listed(empty, 50)}.")
    if others:
        listing.remarks.append(f"Files that are not images in a class's folder: {listed(others)}.")
    return listing


def _resized(pixels: np.ndarray) -> np.ndarray:
    """Each channel alone, so that transparency blends nothing away."""
    channels = [Image.fromarray(pixels[..., index]) for index in range(pixels.shape[2])]
    size, method = (SIDE, SIDE), Image.Resampling.BILINEAR
    return np.dstack([np.asarray(each.resize(size, method, reducing_gap=2)) for each in channels])


def _low_bytes(path: str) -> np.ndarray:
    """Of 16-bit colour, Pillow keeps the high bytes: or these, if told the other byte order."""

    def swapped(layout: Any) -> Any:
        if isinstance(layout, tuple):
            return swapped(layout[0]), *layout[1:]
        return layout[:-1] + ("L" if layout.endswith("B") else "B")

    with Image.open(path, formats=_FORMATS) as image:
        image.tile = [tile._replace(args=swapped(tile.args)) for tile in image.tile]
        return np.asarray(ImageOps.exif_transpose(image))[..., :3]


def read_image(path: str, side: int = SIDE) -> np.ndarray | str:
    """Rows × columns × channels, upright and at the file's own depth; or why it is unreadable.

    A photo may be decoded at a lower resolution, though not below twice `side`.
    """
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.draft(None, (2 * side, 2 * side))
            deep_colour = _DEEP_COLOUR.search(str(image.tile[:1]))
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith(("I", "F")):
                pixels = np.asarray(image, np.float32)
            else:
                mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
                mode += "A" if image.has_transparency_data else ""
                pixels = np.asarray(image if image.mode == mode else image.convert(mode))
        if deep_colour:
            pixels = pixels.astype(np.float32)
            pixels[..., :3] = 256 * pixels[..., :3] + _low_bytes(path)
    except Image.DecompressionBombError:
        return f"The image {path} is past the limit of {MAX_PIXELS:,} pixels."
    except (OSError, SyntaxError, EOFError, ValueError) as error:
        cause = "not an image" if isinstance(error, Image.UnidentifiedImageError) else error
        return f"The image {path} is unreadable: {cause}."
    pixels = np.atleast_3d(pixels)
    if pixels.shape[2] in (2, 4) and pixels[..., -1].min() == 255:
        pixels = pixels[..., :-1]
    return pixels


def _small_image(path: str) -> np.ndarray | str:
    pixels = read_image(path)
    return pixels if isinstance(pixels, str) or max(pixels.shape[:2]) <= SIDE else _resized(pixels)


def _stacked(images: Sequence[np.ndarray]) -> np.ndarray:
    """The images at one size and depth, with colour if any has it, and transparency likewise."""
    sizes, channels = {each.shape[:2] for each in images}, {each.shape[2] for each in images}
    size = sizes.pop() if len(sizes) == 1 else (SIDE, SIDE)
    colours, alpha = 3 if max(channels) > 2 else 1, bool(channels & {2, 4})
    deepest = max((each.max() for each in images if each.dtype != np.uint8), default=None)
    stacked = np.empty((len(images), *size, colours + alpha), "u1" if deepest is None else "f4")
    stacked[..., colours:] = 255
    for row, pixels in zip(stacked, images, strict=True):
        pixels = pixels if pixels.shape[:2] == size else _resized(pixels)
        if pixels.shape[2] in (2, 4):
            row[..., -1], pixels = pixels[..., -1], pixels[..., :-1]
        to_16_bits = deepest is not None and deepest > 255 and pixels.dtype == np.uint8
        row[..., :colours] = pixels * 257.0 if to_16_bits else pixels
    return stacked


def read_images(paths: Sequence[str], progress: Callable[[int, int], None] | None) -> np.ndarray:
    """Small images of one size are kept as they are; the rest become 32 × 32."""
    check_cells(len(paths), 3 * SIDE * SIDE)
    found: list[np.ndarray | str] = []
    chunks = [paths[start : start + _CHUNK] for start in range(0, len(paths), _CHUNK)]
    threads = 1 if Path(paths[0]).lstat().st_size < _SMALL_FILE else min(os.cpu_count() or 1, 8)
    with warnings.catch_warnings(), ThreadPoolExecutor(threads) as pool:
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        for chunk in pool.map(lambda chunk: list(map(_small_image, chunk)), chunks):
            found += chunk
            if progress:
                progress(len(found), len(paths))
    if faults := [each for each in found if isinstance(each, str)]:
        raise InputError(" ".join([*faults, "Mend or remove each of these."]))
    return _stacked([each for each in found if isinstance(each, np.ndarray)])
