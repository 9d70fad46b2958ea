"""How large input may be. Each limit is checked before the data is loaded."""

import zipfile
from pathlib import Path

from prebias.errors import InputError

ALWAYS_ALLOWED = 512 * 2**20
MAX_RATIO = 100
MAX_CELLS = 2**30


def check_expansion(path: Path, size: int) -> None:
    """Refuse a file whose content, `size` bytes so far, is out of all proportion to it."""
    limit = max(ALWAYS_ALLOWED, MAX_RATIO * path.stat().st_size)
    if size > limit:
        raise InputError(
            f"{path} expands past the limit of {limit // 2**20:,} MB (the larger of "
            f"{ALWAYS_ALLOWED // 2**20} MB and {MAX_RATIO} times its own size). "
            "If you trust it, save it uncompressed."
        )


def check_archive(path: Path) -> None:
    """Refuse a zip archive by the sizes that it declares, which its reader enforces."""
    with zipfile.ZipFile(path) as archive:
        check_expansion(path, sum(member.file_size for member in archive.infolist()))


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows of {columns:,} features are past the limit of {MAX_CELLS:,} values."
        )
