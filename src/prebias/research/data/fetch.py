"""Download a file from the first source that has the right content."""

import gzip
import hashlib
import http.client
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from prebias.errors import InputError
from prebias.files import PathLike, atomic
from prebias.reading.limits import check_archive, check_expansion

TIMEOUT_SECONDS = 4
MAX_DOWNLOAD = 2**30
_DAMAGE = (OSError, EOFError, zlib.error)


def _blocks(file: io.BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: file.read(2**20), b"")


def content_hash(path: Path, *, gzipped: bool) -> str:
    """SHA-256 of the decompressed content, so that any mirror's gzip passes."""
    digest, size = hashlib.sha256(), 0
    with gzip.open(path) if gzipped else path.open("rb") as file:
        for block in _blocks(file):
            size += len(block)
            check_expansion(path, size)
            digest.update(block)
    return digest.hexdigest()


def verify(path: PathLike, sha256: str) -> Path:
    """A downloaded file, once its content is known to be still right."""
    path = Path(path)
    try:
        if content_hash(path, gzipped=path.suffix == ".gz") == sha256:
            return path
        cause = "its SHA-256 has changed"
    except _DAMAGE as error:
        cause = str(error)
    raise InputError(f"The cached file {path} is corrupt: {cause}. Delete it and run again.")


def _copy(address: str, name: str, partial: Path) -> None:
    remote = "://" in address
    with (
        urlopen(address, timeout=TIMEOUT_SECONDS) if remote else Path(address).open("rb") as source,
        partial.open("wb") as target,
    ):
        for block in _blocks(source):
            target.write(block)
            if target.tell() > MAX_DOWNLOAD:
                raise InputError(f"larger than the limit of {MAX_DOWNLOAD // 2**20:,} MB")
    if address.endswith(".zip") and not name.endswith(".zip"):
        check_archive(partial)
        with zipfile.ZipFile(partial) as archive:
            content = archive.read(name)
        partial.write_bytes(content)


def fetch(
    target: PathLike, *, source: str, sha256: str, addresses: Sequence[str], mirror: str | None
) -> None:
    """Fetch `target` from the mirror, or else from each address in turn.

    A mirror is a folder or URL laid out as `<source>/<file>`. An address is a prefix for the
    file's name, or a zip archive that holds the file.
    """
    name = Path(target).name
    candidates = [each if each.endswith(".zip") else each + quote(name) for each in addresses]
    if mirror and "://" in mirror:
        candidates.insert(0, f"{mirror.rstrip('/')}/{quote(source)}/{quote(name)}")
    elif mirror:
        candidates.insert(0, str(Path(mirror).expanduser() / source / name))
    failures = []
    with atomic(target) as partial:
        partial.touch()  # An unwritable folder is not a source's fault.
        for address in candidates:
            try:
                _copy(address, name, partial)
                if content_hash(partial, gzipped=name.endswith(".gz")) == sha256:
                    return
                cause = "wrong content (its SHA-256 differs)"
            except (
                *_DAMAGE,
                http.client.HTTPException,
                zipfile.BadZipFile,
                KeyError,
                ValueError,
            ) as error:
                cause = str(error)
            failures.append(f"  {address}: {cause}\n")
        raise InputError(
            f"Could not fetch {source}/{name}.\n{''.join(failures)}"
            f"Set PREBIAS_MIRROR (or `mirror` in the config) to a folder or URL that holds "
            f"{source}/{name}, or run `make demo`, which needs no download."
        )
