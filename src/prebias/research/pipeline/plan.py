"""The files that a config calls for.

Costly files live under `work/`, at paths that hold a hash of all that decides their content.
They are never stale, and configs share them. Each cheap stage instead depends on a small file
of its settings, which is rewritten when they or the stage's code change.
"""

import csv
import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

from prebias.errors import InputError
from prebias.files import read_json, write_text
from prebias.research.pipeline.config import Config
from prebias.research.pipeline.fingerprints import code, contents, digest, installed, slug

_LOADING_CODE = (
    "research/data/catalogue.py",
    "research/data/datasets.py",
    "reading/idx.py",
    "seeds.py",
)
_OWN_DATA_CODE = (
    "research/data/own.py",
    "reading",
    "columns",
    *(
        f"screening/{name}.py"
        for name in ("features", "labelled", "labels", "leaks", "preparing", "scaling")
    ),
)
_TRAINING_CODE = [
    f"research/study/{name}.py" for name in ("design", "network", "splits", "training")
]
_TRAINING_KEYS = ("seed", "repeats", "training_size", "minority", "model")
_NOT_CONTENT = ("title", "class_names", "max_pairs")


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.study = config["study"]
        self.results = Path(config["results"]).as_posix()
        self.names = {slug(name): name for name in config["datasets"]}
        self.datasets = [slug(name) for name in self.study["datasets"]]
        self.cases = {slug(name): name for name in config["audit"]["cases"]}
        self.tables = {slug(name): entry for name, entry in config["audit"]["tables"].items()}
        self.training = {key: self.study[key] for key in _TRAINING_KEYS}
        self.training["model"] = dict(sorted(self.study["model"].items()))
        self.scratch = f"work/runs/{slug(self.results)}"
        self._keys: dict[str, str] = {}

    def check_writable(self) -> None:
        """Fail now, and not after the training, if results cannot be saved."""
        for folder in (self.results, "work"):
            try:
                write_text(probe := Path(folder, f".{os.getpid()}.partial"), "")
            except InputError as error:
                raise InputError(f"The output folder {folder} is not writable. {error}") from error
            probe.unlink()

    def entry(self, dataset: str) -> Config:
        return self.config["datasets"][self.names[dataset]]

    def hashes(self, entry: Config) -> dict[str, str]:
        """The files to download for a dataset or case, each with its SHA-256."""
        if not entry.get("source") or "counts" in entry:
            return {}
        files = self.config["sources"][entry["source"]]["files"]
        wanted = [entry[key] for key in ("file", "test_file") if key in entry] or sorted(files)
        return {f"work/downloads/{entry['source']}/{name}": files[name] for name in wanted}

    def downloads(self) -> list[str]:
        entries = [self.entry(dataset) for dataset in self.datasets]
        entries += [self.config["cases"][name] for name in self.cases.values()]
        return sorted({path for entry in entries for path in self.hashes(entry)})

    def content(self, dataset: str) -> dict[str, Any]:
        """All the settings that decide a dataset's arrays."""
        entry = self.entry(dataset)
        content = {key: entry[key] for key in sorted(entry) if key not in _NOT_CONTENT}
        if "file" in entry or "bundled" in entry:
            content["seed"] = self.study["seed"]
        return content | {"hashes": self.hashes(entry)}

    def prepared(self, dataset: str) -> str:
        if dataset not in self._keys:
            entry = self.entry(dataset)
            own = [entry[key] for key in ("file", "test_file") if key in entry]
            self._keys[dataset] = digest(
                self.content(dataset),
                code(*_LOADING_CODE, *(_OWN_DATA_CODE if own else [])),
                [contents(path) for path in own if not entry.get("source")],
            )
        return f"work/datasets/{dataset}/{self._keys[dataset]}.npz"

    def recipe(self, dataset: str) -> str:
        """A hash of all that decides a dataset's models, apart from the split."""
        return digest(
            self.prepared(dataset),
            self.entry(dataset).get("max_pairs"),
            self.training,
            code(*_TRAINING_CODE),
            installed("tensorflow-cpu") or installed("tensorflow"),
        )

    def models(self, dataset: str) -> str:
        return f"{self.results}/study/{dataset}/models.csv"

    def _reusable_splits(self, dataset: str) -> set[str]:
        """The splits to take from an existing `models.csv`, such as a fresh clone's.

        A config with the table's own list of splits asks for a replication, and reuses none.
        """
        table = Path(self.models(dataset))
        recipe = self.recipe(dataset)
        try:
            each = read_json(table.with_name("dataset.json"))["pairs"] * self.study["repeats"]
            with table.open(encoding="utf-8", errors="replace", newline="") as file:
                rows = Counter(
                    r["split"] for r in csv.DictReader(file) if r.get("recipe") == recipe
                )
        except (OSError, InputError):
            return set()
        whole = set(rows.values()) == {each}
        return set(rows) if whole and set(rows) != set(self.study["splits"]) else set()

    def model_files(self, dataset: str, *, reuse: bool) -> list[str]:
        """The per-job files that make up `models.csv`. Finished ones count, however sharded."""
        files = []
        reusable = self._reusable_splits(dataset) if reuse else set()
        for split in self.study["splits"]:
            folder = Path("work/models", dataset, self.recipe(dataset), split.replace("/", "-"))
            started = sorted(int(path.stem[5:]) for path in folder.glob("1-of-*.csv"))
            shardings = [
                [folder / f"{shard}-of-{shards}.csv" for shard in range(1, shards + 1)]
                for shards in (self.study["shards"], *started)
            ]
            options = [*shardings, [folder / "reused.csv"]] if reuse else []
            finished = [paths for paths in options if all(path.exists() for path in paths)]
            wanted = options[-1] if split in reusable else shardings[0]
            files += finished[0] if finished else wanted
        return [path.as_posix() for path in files]

    def used_config(self) -> dict[str, Any]:
        """The config without what cannot change a result: paths, shards, and unused entries."""
        config = self.config
        datasets = {name: config["datasets"][name] for name in self.study["datasets"]}
        cases = {name: config["cases"][name] for name in self.cases.values()}
        used = {e.get("source") for e in (*datasets.values(), *cases.values()) if self.hashes(e)}
        return {
            "study": {key: value for key, value in self.study.items() if key != "shards"},
            "audit": {key: value for key, value in config["audit"].items() if key != "tables"},
            "datasets": datasets,
            "cases": cases,
            "sources": {name: entry for name, entry in config["sources"].items() if name in used},
        }

    def settings(self, stage: str, modules: tuple[str, ...], **values: Any) -> str:
        """The path of a stage's settings, rewritten if they or the code in `modules` changed."""
        path = Path(self.scratch, "settings", f"{stage}.json")
        text = json.dumps({**values, "code": code("files.py", "seeds.py", *modules)})
        if not path.exists() or path.read_text("utf-8") != text:
            write_text(path, text)
        return path.as_posix()
