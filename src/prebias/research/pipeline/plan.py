"""The costly files that a config calls for.

They live under `work/`, at paths that hold a hash of all that decides their content. So they
are never stale, and configs share them. Making a plan writes nothing.
"""

import csv
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from prebias.errors import InputError
from prebias.files import read_json
from prebias.research.pipeline.code import code_hash
from prebias.research.pipeline.config import chosen_cases
from prebias.research.pipeline.fingerprints import contents, digest, installed, slug
from prebias.research.replication.papers import Config
from prebias.research.study.builders import builder_file
from prebias.research.study.models import KINDS, MAIN, NETWORK, model_settings
from prebias.research.study.splits import drawn_splits, paired_splits

# These word, move or draw things. An edit to them is no reason to train or simulate again.
_NO_NUMBERS = (
    "errors.py",
    "files.py",
    "reading/limits.py",
    "report",
    "research/data/fetch.py",
    "research/pipeline",
)
_SAMPLING_KEYS = ("seed", "repeats", "training_size", "minority")
_SETS = 45  # As many as the paper has pairs.
_NOT_CONTENT = ("title", "class_names", "max_pairs")
_CLUSTER_SHARDS = 9  # With 2 datasets and 6 splits: 108 jobs of 20 models.
_CHECKED_OUTCOMES = (2, 3, 10)


def _tensorflow() -> str | None:
    return installed("tensorflow-cpu") or installed("tensorflow")


def _class_ids(entry: Config) -> list[str]:
    """`classes` as the data spells them, where the config uses the names in `class_names`."""
    ids = {name: str(index) for index, name in enumerate(entry.get("class_names", []))}
    classes = [str(name) for name in entry["classes"]]
    return [name if name in ids.values() else ids.get(name, name) for name in classes]


def _shards(folder: Path, count: int) -> list[Path]:
    return [folder / f"{shard}-of-{count}.csv" for shard in range(1, count + 1)]


def _finished(folder: Path, planned: int) -> list[Path] | None:
    """A whole set of a split's files, if the folder has one."""
    started = sorted(int(path.stem.removeprefix("1-of-")) for path in folder.glob("1-of-*.csv"))
    options = [*(_shards(folder, count) for count in (planned, *started)), [folder / "reused.csv"]]
    return next((paths for paths in options if all(path.exists() for path in paths)), None)


class Plan:
    """`scripts` is the folder that holds a script for each rule."""

    def __init__(self, config: Config, scripts: Path) -> None:
        self.config, self.scripts = config, scripts
        self.study = config["study"]
        self.results = Path(config["results"]).as_posix()
        self.names = {slug(name): name for name in config["datasets"]}
        self.datasets = [slug(name) for name in self.study["datasets"]]
        self.paired = paired_splits(self.study["splits"])
        self.drawn = drawn_splits(self.study["splits"])
        self.sets = self.study.get("sets", _SETS)
        self.compared = list(self.study.get("compare", {}))
        self.cases = {slug(name): name for name in chosen_cases(config)}
        self.tables = {slug(name): entry for name, entry in config["audit"]["tables"].items()}
        self.scratch = f"work/runs/{slug(self.results)}"
        self._keys: dict[str, str] = {}

    def costly_code(self, rule: str, *unused: str) -> str:
        return code_hash(self.scripts / f"{rule}.py", (*_NO_NUMBERS, *unused))

    def entry(self, dataset: str) -> Config:
        return self.config["datasets"][self.names[dataset]]

    def hashes(self, entry: Config) -> dict[str, str]:
        """The files to download for a dataset or case, each with its SHA-256."""
        if not entry.get("source") or "counts" in entry:
            return {}
        files = self.config["sources"][entry["source"]]["files"]
        wanted = [entry[key] for key in ("file", "test_file") if key in entry] or sorted(files)
        return {f"work/downloads/{entry['source']}/{name}": files[name] for name in wanted}

    def case_downloads(self) -> list[str]:
        cases = [self.config["cases"][name] for name in self.cases.values()]
        return sorted({path for case in cases for path in self.hashes(case)})

    def downloads(self) -> list[str]:
        files = {path for dataset in self.datasets for path in self.hashes(self.entry(dataset))}
        return sorted(files.union(self.case_downloads()))

    def content(self, dataset: str) -> dict[str, Any]:
        """All the settings that decide a dataset's arrays."""
        entry = self.entry(dataset)
        content = {key: entry[key] for key in sorted(entry) if key not in _NOT_CONTENT}
        if "classes" in entry:
            content["classes"] = sorted(set(_class_ids(entry)))
        if "file" in entry or "bundled" in entry:
            content["seed"] = self.study["seed"]
        return content | {"hashes": self.hashes(entry)}

    def prepared(self, dataset: str) -> str:
        if dataset not in self._keys:
            entry = self.entry(dataset)
            own = [entry[key] for key in ("file", "test_file") if key in entry]
            self._keys[dataset] = digest(
                self.content(dataset),
                self.costly_code("prepare_dataset", *([] if own else ["research/data/own.py"])),
                [contents(path) for path in own if not entry.get("source")],
            )
        return f"work/datasets/{dataset}/{self._keys[dataset]}.npz"

    def sampling(self, dataset: str) -> dict[str, Any]:
        """What decides a dataset's pairs, and the rows that each model gets."""
        own = {"name": self.names[dataset], "max_pairs": self.entry(dataset).get("max_pairs")}
        return own | {key: self.study[key] for key in _SAMPLING_KEYS}

    def recipe(self, dataset: str, model: str = MAIN) -> str:
        """A hash of all that decides one model's results on a dataset, apart from the split."""
        settings = model_settings(self.study, model)
        unused = "keras_models.py" if settings.kind == NETWORK else "network.py"
        return digest(
            self.prepared(dataset),
            self.sampling(dataset),
            asdict(settings),
            self.costly_code("train", f"research/study/{unused}"),
            _tensorflow(),
            None if settings.kind == NETWORK else installed("keras"),
            None if settings.kind in KINDS else contents(str(builder_file(settings.kind))),
        )

    def _folder(self, split: str) -> str:
        name = slug(split.replace("/", "-"))
        return f"{name}-{self.sets}-sets" if split in self.drawn else name

    def split_in(self, folder: str) -> str:
        return {self._folder(split): split for split in self.study["splits"]}[folder]

    def _sampling_in(self, dataset: str, folder: str) -> dict[str, Any]:
        """Pairs do not depend on `sets`, so their jobs are not told of it."""
        sets = {"sets": self.sets} if self.split_in(folder) in self.drawn else {}
        return self.sampling(dataset) | sets

    def training(self, dataset: str, recipe: str, folder: str) -> dict[str, Any]:
        """What a training job needs to know, from the parts of its output's path."""
        model = {self.recipe(dataset, name): name for name in (MAIN, *self.compared)}[recipe]
        settings = asdict(model_settings(self.study, model))
        return self._sampling_in(dataset, folder) | {"model": settings}

    def measuring(self, dataset: str, folder: str) -> dict[str, Any]:
        weighted = model_settings(self.study).class_weights
        return self._sampling_in(dataset, folder) | {"class_weights": weighted}

    def measure_files(self, dataset: str) -> list[str]:
        """For each drawn split, the measures of its models' rows."""
        files, code = [], self.costly_code("measure_sets")
        for folder in map(self._folder, self.drawn):
            key = digest(self.prepared(dataset), self.measuring(dataset, folder), code)
            files.append(f"work/measures/{dataset}/{key}/{folder}.csv")
        return files

    def _reusable_splits(self, dataset: str) -> set[str]:
        """The splits to take from an existing `models.csv`, such as a fresh clone's.

        A config with the table's own list of splits asks for a replication, and reuses none.
        """
        table, recipe = Path(self.results, "study", dataset, "models.csv"), self.recipe(dataset)
        try:
            pairs = read_json(table.with_name("dataset.json"))["pairs"]
            with table.open(encoding="utf-8", errors="replace", newline="") as file:
                rows = Counter(
                    r["split"] for r in csv.DictReader(file) if r.get("recipe") == recipe
                )
        except OSError, InputError:
            return set()
        if set(rows) == set(self.study["splits"]):
            return set()
        sets = dict.fromkeys(self.paired, pairs) | dict.fromkeys(self.drawn, self.sets)
        return {s for s in sets if s in rows and rows[s] == sets[s] * self.study["repeats"]}

    def model_files(
        self, dataset: str, model: str = MAIN, *, reuse: bool, cluster: bool = False
    ) -> list[str]:
        """The per-job files of one model. Finished ones count, however they were sharded."""
        files, recipe = [], self.recipe(dataset, model)
        reusable = self._reusable_splits(dataset) if reuse and model == MAIN else set()
        planned = self.study["shards"] or (_CLUSTER_SHARDS if cluster else 1)
        for split in self.study["splits"] if model == MAIN else self.paired:
            folder = Path("work/models", dataset, recipe, self._folder(split))
            wanted = [folder / "reused.csv"] if split in reusable else _shards(folder, planned)
            finished = _finished(folder, planned) if reuse else None
            files += finished or wanted
        return [path.as_posix() for path in files]

    def screen_check(self, dataset: str) -> dict[str, Any]:
        """The screen forecasts a network with no class weights, whatever the study trains."""
        network = replace(model_settings(self.study), kind=NETWORK, class_weights=False)
        return {
            "name": self.names[dataset],
            "seed": self.study["seed"],
            "model": asdict(network),
            "repeats": self.config["checks"]["screen"]["repeats"],
        }

    def screen_check_files(self) -> list[str]:
        code, files = self.costly_code("screen_and_train"), []
        for dataset in map(slug, self.config["checks"]["screen"]["datasets"]):
            key = digest(self.prepared(dataset), self.screen_check(dataset), code, _tensorflow())
            files.append(f"work/checks/screen/{dataset}/{key}.csv")
        return files

    def table_downloads(self, table: str) -> list[str]:
        """A public table that does not ship in a package has a source of its name."""
        sources = [name for name in self.config["sources"] if name.split("/")[-1] == table]
        return [path for name in sources for path in self.hashes({"source": name})]

    def stock_recall_files(self) -> dict[str, str]:
        key = digest(self.costly_code("train_stock_models"), installed("scikit-learn"))
        tables = self.config["checks"]["screen"].get("tables", [])
        return {name: f"work/checks/tables/{name}/{key}.csv" for name in tables}

    def stock_group_folders(self) -> dict[str, str]:
        """For each table that is checked by group: where the stock models' answers are."""
        key = digest(self.costly_code("train_stock_groups"), installed("scikit-learn"))
        tables = self.config["checks"]["screen"].get("groups", [])
        checked = (name for name in tables if name in self.stock_recall_files())
        return {name: f"work/checks/groups/{name}/{key}" for name in checked}

    def audit_check(self) -> dict[str, Any]:
        simulation = dict(sorted(self.config["checks"]["audit"].items()))
        return {"alpha": self.config["audit"]["alpha"], **simulation}

    def audit_check_files(self) -> list[str]:
        key = digest(self.audit_check(), self.costly_code("simulate_audits"))
        return [f"work/checks/audit/{outcomes}/{key}.csv" for outcomes in _CHECKED_OUTCOMES]

    def companions(self) -> dict[str, str]:
        """The finished runs inside the results folder that the report also shows, with a hash."""
        names = self.config.get("companions", [])
        receipts = {n: Path(self.results, n, ".receipts/write_report.json") for n in names}
        return {name: contents(str(path)) for name, path in receipts.items() if path.exists()}

    def used_config(self) -> dict[str, Any]:
        """The config without what cannot change a result: paths, shards, and unused entries."""
        config = self.config
        datasets = {name: config["datasets"][name] for name in self.study["datasets"]}
        cases = {name: config["cases"][name] for name in self.cases.values()}
        used = {e.get("source") for e in (*datasets.values(), *cases.values()) if self.hashes(e)}
        audit = {key: value for key, value in config["audit"].items() if key != "tables"}
        return {
            "study": {key: value for key, value in self.study.items() if key != "shards"},
            "audit": audit | {"cases": list(cases)},
            "datasets": datasets,
            "cases": cases,
            "sources": {name: entry for name, entry in config["sources"].items() if name in used},
        }
