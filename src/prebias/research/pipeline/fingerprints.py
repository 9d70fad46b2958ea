"""Short hashes of settings and files, and safe file names."""

import hashlib
import json
import os
import re
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path


def digest(*values: object) -> str:
    """A hash of JSON-like values, in which the order of a mapping's keys does not count."""
    text = json.dumps(values, default=repr, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def files_in(path: Path) -> list[Path]:
    """The file, or the folder's files without hidden ones and caches."""
    if not path.is_dir():
        return [path]
    files = []
    for parent, folders, names in os.walk(path, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(files)


def bytes_hash(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def contents(path: str) -> str:
    """A hash of what a user's file holds, or of the names and contents of a folder's files."""
    files = files_in(Path(path))
    return digest([(file.relative_to(path).as_posix(), bytes_hash(file)) for file in files])


@cache
def installed(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def slug(name: str) -> str:
    """The name as a file name: itself if it is plain, or else its letters and a hash."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", name):
        return name
    letters = re.sub(r"[^A-Za-z0-9]+", "-", name)[:40].strip("-")
    return f"{letters or 'x'}-{digest(name)[:8]}"
