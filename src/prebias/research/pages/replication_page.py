"""The report: verdicts if the run is on a paper's data, then figures, method and provenance."""

import json
from collections.abc import Iterable, Iterator

from prebias.report.content import Block, Folded, Grid, Heading, Picture, Text
from prebias.report.words import counted
from prebias.research.pages.comparison_page import comparison_blocks
from prebias.research.pages.kardis_page import kardis_blocks
from prebias.research.pages.ranking_page import ranking_blocks
from prebias.research.pages.results import Results
from prebias.research.pages.study_page import (
    best_predictor,
    findings,
    recall_model_blocks,
    study_blocks,
)
from prebias.research.pages.verdicts_page import verdict_blocks
from prebias.research.replication.papers import KARDIS, STUDY
from prebias.research.study.models import CONVOLUTIONAL, LINEAR, NETWORK, model_settings
from prebias.research.study.splits import paired_splits


def title(results: Results) -> str:
    if results.papers == [STUDY, KARDIS]:
        return "Do the two papers hold?"
    if titles := results.titles.values():
        return f"Do balance and separability predict accuracy on {' and '.join(titles)}?"
    return "The kardis test"


def _overview(results: Results) -> Iterator[Block]:
    studies = results.studies.values()
    yield Heading("What predicts accuracy")
    yield from (Text(findings(study), "lead") for study in studies)
    best = [f"{study.title}: {best_predictor(study, study.pool)}" for study in studies]
    yield Picture(
        "figures/correlations.png",
        f"The first three measures are correlated over splits, the others over pairs. "
        f"{' '.join(best)}",
    )


def _model_method(results: Results) -> Iterator[Block]:
    for name, shown in results.model_names.items():
        model = model_settings(results.config["study"], name)
        kinds = {
            NETWORK: f"{model.hidden_units} hidden units with dropout {model.dropout}",
            LINEAR: "one layer, which is logistic regression",
            CONVOLUTIONAL: "two convolutions of 8 and 16 filters, and an output layer",
        }
        what = kinds.get(model.kind, f"the Keras model that {model.kind} builds")
        weights = " Every class counts alike in its loss." if model.class_weights else ""
        yield Text(
            f"{shown}: {what}. It is trained in batches of {model.batch_size} until its loss "
            f"stops improving, for at most {model.max_epochs} epochs.{weights}"
        )


def _pair_method(results: Results) -> Iterator[Block]:
    study = results.config["study"]
    sizes = {
        "fixed": "Splits share one training size wherever the classes can supply it",
        "majority": "The majority class is kept whole and the minority thinned",
    }
    yield Text(
        f"Each pair of classes is trained at {', '.join(paired_splits(study['splits']))}, with"
        f" {counted(study['repeats'], 'repeat')} and seed {study['seed']}."
        f" {sizes[study['training_size']]}. Models are tested on equal numbers of both classes."
    )
    yield Text(
        "An interval on these pairs covers the noise of training, which shows in repeats that "
        "have the same minority class. It is for the value that endless repeats would give. Noise "
        "pulls a measured correlation towards zero, so its interval leans away from zero. An "
        "interval for other classes also covers the choice of classes, and needs four or more."
    )
    if study["repeats"] == 1:
        yield Text("One repeat cannot show the noise of training. Set `repeats` to 4 or more.")
    elif study["repeats"] < 4 and study["minority"] == "alternate":
        yield Text(
            "With fewer than four repeats, the choice of minority class counts as noise too, so "
            "the intervals on these pairs are wider than they need be."
        )


def _provenance(results: Results) -> Iterator[Block]:
    provenance = results.provenance
    versions = ", ".join(f"{name} {version}" for name, version in provenance["versions"].items())
    yield Text(f"Analysed on {provenance['platform']} with {versions}.", "note")
    if results.is_older:
        yield Text(
            "These tables were saved in an earlier format, and are left as they were. Intervals "
            "and verdicts on this page are worked out anew from the models, so they can differ "
            "from those in claims.csv and correlations.csv.",
            "note",
        )
    config = results.config
    entries = [*config["datasets"].values(), *(config["cases"][name] for name in results.cases)]
    used = {entry.get("source") for entry in entries}
    sources = {name: source for name, source in config["sources"].items() if name in used}
    if credits := [source["credit"] for source in sources.values() if "credit" in source]:
        yield Text(f"Data: {'; '.join(credits)}.", "note")
    hashes = [
        [f"{n}/{file}", h] for n, source in sources.items() for file, h in source["files"].items()
    ]
    datasets = provenance["datasets"].values()
    hashes += [[f"{about['title']}, as arrays", about["sha256"]] for about in datasets]
    settings = [
        [f"{part}.{key}", json.dumps(value, ensure_ascii=False)]
        for part, is_used in (("study", results.titles), ("audit", results.cases))
        if is_used
        for key, value in results.config[part].items()
    ]
    yield Folded(
        "Data hashes and config",
        [Grid(["Data", "SHA-256"], hashes), Grid(["Setting", "Value"], settings)],
    )


def _beyond_the_paper(results: Results, folder: str = "") -> Iterator[Block]:
    if results.drawn_splits:
        yield from ranking_blocks(results, folder)
    if results.compared:
        yield from comparison_blocks(results, folder)


def replication_blocks(results: Results, companions: Iterable[str] = ()) -> Iterator[Block]:
    """`companions` are folders inside the results, whose further findings are shown too."""
    verdicts_lead = STUDY in results.papers and not results.compared
    if verdicts_lead:
        yield from verdict_blocks(results)
    if results.studies:
        yield from _overview(results)
    yield from _beyond_the_paper(results)
    for name in companions:
        if blocks := list(_beyond_the_paper(Results(results.folder / name), f"{name}/")):
            yield from blocks
            yield Text(f"This is a run of its own. Its report is in the folder {name}.", "note")
    for study in results.studies.values():
        yield from study_blocks(study)
    yield from recall_model_blocks(results)
    if results.papers and not verdicts_lead:
        yield from verdict_blocks(results)
    if results.cases:
        yield from kardis_blocks(results)
    yield Heading("Method and provenance")
    if results.titles:
        yield from _model_method(results)
    if results.studies:
        yield from _pair_method(results)
    yield from _provenance(results)
