"""What was audited, and how: enough to run it again and to prove which file it was."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

from prebias.reading.content import BLOCK
from prebias.reading.tables import explained


@dataclass
class Record:
    """`options` are the arguments of `prebias.audit`. A data frame has no `file` or `sha256`."""

    version: str
    file: str | None
    sha256: str | None
    options: dict[str, Any]


def _hash(path: Path, unwanted: Event) -> str:
    """A file's SHA-256. A folder's is that of a line for each part, as `sha256sum` prints it."""
    digest = hashlib.sha256()
    if path.is_dir():
        from prebias.reading.parquet import find_parts  # Loads slowly.

        for part in find_parts(path):
            line = f"{_hash(part, unwanted)}  {part.relative_to(path).as_posix()}\n"
            digest.update(line.encode())
    elif path.is_file():
        with explained(path), path.open("rb") as file:
            while not unwanted.is_set() and (block := file.read(BLOCK)):
                digest.update(block)
    return digest.hexdigest()


@contextmanager
def recording(path: Path | None, version: str, options: dict[str, Any]) -> Iterator[Record]:
    """The file is hashed while the block reads it, and no further if that fails."""
    record = Record(version, path.name if path else None, None, options)
    if path is None:
        yield record
        return
    with ThreadPoolExecutor(1) as pool:
        hashed = pool.submit(_hash, path, unwanted := Event())
        try:
            yield record
            record.sha256 = hashed.result()
        finally:
            unwanted.set()
