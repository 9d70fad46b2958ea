"""A run's saved tables, each checked against the row count in its provenance."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from prebias.files import PathLike, read_csv, read_json
from prebias.report.words import short
from prebias.research.study.correlations import ALL_SPLITS, joined


class Results:
    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        self.provenance = read_json(self.folder / "provenance.json")
        self.config = self.provenance["config"]
        self.tables = {
            name: read_csv(self.folder / name, rows)
            for name, rows in self.provenance["rows"].items()
        }
        self.studies = {name: Study(self, name) for name in self.provenance["datasets"]}


class Study:
    """One dataset's tables. Splits run from the most even to the least."""

    def __init__(self, results: Results, name: str) -> None:
        self.name, self._results = name, results
        self.about = results.provenance["datasets"][name]
        self.title = self.about["title"]
        self.splits = self._table("splits").sort_values("share", ascending=False)
        self.correlations = self._table("correlations")

    def _table(self, name: str) -> pd.DataFrame:
        return self._results.tables[f"study/{self.name}/{name}.csv"]

    @cached_property
    def models(self) -> pd.DataFrame:
        return joined(self._table("models"), self._table("pairs"))

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Each pair's measures, name and mean accuracy, hardest first."""
        pairs, names = self._table("pairs"), self.about["classes"]
        titles = [
            f"{short(names[a], 18)} and {short(names[b], 18)}"
            for a, b in zip(pairs["class_a"], pairs["class_b"], strict=True)
        ]
        accuracy = self.models.groupby("pair")["accuracy"].mean()
        return pairs.assign(name=titles, accuracy=accuracy).sort_values("accuracy", kind="stable")

    def correlation(self, measure: str, split: str = ALL_SPLITS) -> Any:
        table = self.correlations
        return table[(table["measure"] == measure) & (table["split"] == split)].iloc[0]

    def seconds(self) -> dict[str, float]:
        return read_json(self._results.folder / "study" / self.name / "timings.json")
