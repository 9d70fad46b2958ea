"""A run's saved tables, each checked against the row count in its provenance."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from prebias.errors import InputError, listed
from prebias.files import PathLike, read_csv, read_json
from prebias.report.fonts import can_draw, legible
from prebias.report.words import short
from prebias.research.replication import claims, papers
from prebias.research.replication.analysis import FORMAT, derived_tables
from prebias.research.study.experiment import Experiment, paired_models
from prebias.research.study.models import KINDS, MAIN, model_settings
from prebias.research.study.splits import drawn_splits, paired_splits
from prebias.research.study.summaries import ALL_SPLITS, PAPER_SPLITS
from prebias.research.study.tables import only_splits


class Results:
    """`cases` are the kardis cases to show, by default all that were saved."""

    def __init__(self, folder: PathLike, cases: Sequence[str] | None = None) -> None:
        self.folder = Path(folder)
        self.provenance = read_json(self.folder / "provenance.json")
        if self.provenance["format"] > FORMAT:
            raise InputError(f"The results in {folder} come from a later release of prebias.")
        self.config = self.provenance["config"]
        self.tables = {
            name: read_csv(self.folder / name, rows)
            for name, rows in self.provenance["rows"].items()
        }
        self.is_older = self.provenance["format"] < FORMAT
        if self.is_older:  # Measured tables are the same in every format, and the rest follows.
            derived = derived_tables(self.config, self.tables)
            self.tables |= {name: pd.DataFrame(rows) for name, rows in derived.items()}
        self.claims = self.tables["claims.csv"].reindex(columns=list(claims.COLUMNS))
        self.titles = {name: about["title"] for name, about in self.provenance["datasets"].items()}
        study = self.config["study"]
        self.drawn_splits = drawn_splits(study["splits"]) if self.titles else []
        has_pairs = bool(paired_splits(study["splits"]))
        self.studies = {name: Study(self, name) for name in self.titles if has_pairs}
        self.compared = list(study.get("compare", {})) if self.titles else []

        saved = self.config["audit"]["cases"]
        self.cases = saved if cases is None else list(cases)
        if unsaved := [name for name in self.cases if name not in saved]:
            raise InputError(f"{folder} has no results for {listed(unsaved)}. Run the pipeline.")
        shown = self.config | {"audit": self.config["audit"] | {"cases": self.cases}}
        self.papers = papers.papers_in(shown)
        self.differences = papers.differences(self.config)

    def table(self, dataset: str, name: str) -> pd.DataFrame:
        return self.tables[f"study/{dataset}/{name}.csv"]

    def drawn_models(self, dataset: str) -> pd.DataFrame:
        return only_splits(self.table(dataset, "models"), self.drawn_splits)

    @cached_property
    def drawn_titles(self) -> dict[str, str]:
        """What the figures call each dataset."""
        return {
            name: title if can_draw(title) else f"Dataset {place}"
            for place, (name, title) in enumerate(self.titles.items(), 1)
        }

    @cached_property
    def model_names(self) -> dict[str, str]:
        """What to call each model. The config gives the main one no name, so its kind does."""
        main = model_settings(self.config["study"])
        name = main.kind.capitalize() if main.kind in KINDS else main.kind
        if main.class_weights:
            name += " with class weights"
        return {MAIN: name} | {name: name for name in self.compared}


class Study:
    """One dataset's results on pairs. Splits run from the most even to the least."""

    def __init__(self, results: Results, name: str) -> None:
        self.name, self._results = name, results
        self.about = results.provenance["datasets"][name]
        self.title, self.drawn_title = results.titles[name], results.drawn_titles[name]
        self.is_papers = self.about["name"] in papers.papers_datasets(results.config)
        self.correlations = self._table("correlations")
        self.pools = [pool for pool in self.correlations["split"].unique() if "/" not in pool]
        # A paper's dataset is summed up over the paper's splits, whatever else was added.
        self.pool = PAPER_SPLITS if self.is_papers and PAPER_SPLITS in self.pools else ALL_SPLITS
        splits = self._table("splits").sort_values("share", ascending=False)
        self.splits = splits.assign(
            label=splits["split"].where(~splits["short"], splits["split"] + "*"),
            added=~splits["share"].isin(papers.SHARES) & (self.pool == PAPER_SPLITS),
        )

    def _table(self, name: str) -> pd.DataFrame:
        return self._results.table(self.name, name)

    @cached_property
    def drawn_names(self) -> dict[str, str]:
        """What the figures call each class."""
        names = self.about["classes"]
        return dict(zip(names, legible(list(names.values()), "Class"), strict=True))

    @cached_property
    def models(self) -> pd.DataFrame:
        return paired_models(
            f"study/{self.name}", self._results.config["study"], self._results.tables
        )

    @cached_property
    def experiment(self) -> Experiment:
        return Experiment.of(self.models)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Each pair's measures, names and mean accuracy, hardest first."""
        pairs = self._table("pairs")

        def named(names: dict[str, str]) -> list[str]:
            classes = zip(pairs["class_a"], pairs["class_b"], strict=True)
            return [f"{short(names[a], 18)} and {short(names[b], 18)}" for a, b in classes]

        return pairs.assign(
            name=named(self.about["classes"]),
            drawn_name=named(self.drawn_names),
            accuracy=self.models.groupby("pair")["accuracy"].mean(),
        ).sort_values("accuracy", kind="stable")

    def correlation(self, measure: str, split: str = ALL_SPLITS) -> Any:
        table = self.correlations
        return table[(table["measure"] == measure) & (table["split"] == split)].iloc[0]

    def seconds(self) -> dict[str, float]:
        return read_json(self._results.folder / "study" / self.name / "timings.json")
