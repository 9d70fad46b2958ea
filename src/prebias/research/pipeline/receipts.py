"""What each job wrote into a results folder, and from which settings and code.

A receipt is a JSON file with the job's `key`, and the SHA-256 of each of its `files`. While the
job runs, both are null. Receipts travel with the results, so they hold in a fresh clone too.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from prebias.files import PathLike, read_json, write_json
from prebias.research.pipeline.fingerprints import bytes_hash
from prebias.research.pipeline.logs import logged
from prebias.research.pipeline.stages import Stage

Hashes = Mapping[str, str | None]
_ADOPTED = "adopted"


class Receipts:
    def __init__(self, results: PathLike) -> None:
        self.results = Path(results)
        self.folder = self.results / ".receipts"

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def _read(self, name: str) -> dict[str, Any]:
        try:
            return read_json(self._path(name))
        except FileNotFoundError:
            return {"key": None, "files": {}}

    def _names(self) -> list[str]:
        """Adopted files come first, so that a job's own receipt overrides theirs."""
        paths = self.folder.rglob("*.json")
        names = [path.relative_to(self.folder).with_suffix("").as_posix() for path in paths]
        return sorted(names, key=lambda name: (name != _ADOPTED, name))

    def _relative(self, paths: Iterable[PathLike]) -> list[str]:
        return [Path(path).relative_to(self.results).as_posix() for path in paths]

    def _hashes(self, files: Iterable[str]) -> Hashes:
        paths = {file: self.results / file for file in files}
        return {file: bytes_hash(path) for file, path in paths.items() if path.is_file()}

    def written(self) -> Hashes:
        return {f: sha for name in self._names() for f, sha in self._read(name)["files"].items()}

    def is_as_written(self, file: str, written: Hashes) -> bool:
        path = self.results / file
        return file in written and path.is_file() and written[file] in (None, bytes_hash(path))

    def is_current(self, stage: Stage) -> bool:
        return self._read(stage["name"])["key"] == stage["key"]

    def adopt(self, files: Iterable[str]) -> None:
        """Take these files as the pipeline's own, although no job left a receipt for them."""
        if hashes := self._hashes(files):
            write_json(self._path(_ADOPTED), {"key": None, "files": hashes})

    @contextmanager
    def writing(self, stage: Stage, outputs: Iterable[PathLike]) -> Iterator[None]:
        """Claim the files first, so that those of a killed job are known as the pipeline's."""
        path, files, key = self._path(stage["name"]), self._relative(outputs), None
        earlier = self._read(stage["name"])["files"]
        left = {f: sha for f, sha in earlier.items() if (self.results / f).exists()}
        write_json(path, {"key": None, "files": left | dict.fromkeys(files)})
        try:
            yield
            key = stage["key"]
        finally:
            left = {f: sha for f, sha in left.items() if (self.results / f).exists()}
            write_json(path, {"key": key, "files": left | dict(self._hashes(files))})

    def remove_all_but(self, kept: Iterable[PathLike]) -> list[Path]:
        """Delete the other files that the pipeline wrote, unless someone has changed them."""
        written, wanted, removed = self.written(), self._relative(kept), []
        for file in written:
            path = self.results / file
            inside = path.resolve().is_relative_to(self.results.resolve())
            is_wanted = any(Path(file).is_relative_to(each) for each in wanted)
            if inside and not is_wanted and self.is_as_written(file, written):
                self._delete(path)
                removed.append(path)
        for name in self._names():
            files = self._read(name)["files"]
            if not any(file in wanted or (self.results / file).exists() for file in files):
                self._delete(self._path(name))
        return removed

    def _delete(self, path: Path) -> None:
        """Delete a file, and the folders that this leaves empty."""
        path.unlink()
        with suppress(OSError):
            for folder in path.relative_to(self.results).parents[:-1]:
                (self.results / folder).rmdir()


@contextmanager
def staged(stage: Stage, outputs: Iterable[PathLike], log: str) -> Iterator[dict[str, Any]]:
    """Run a job that writes results: log it, hand it its settings, and leave its receipt."""
    with logged(log), Receipts(stage["results"]).writing(stage, outputs):
        yield stage["settings"]
