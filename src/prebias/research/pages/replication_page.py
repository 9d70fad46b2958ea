"""The report: verdicts if the run is on a paper's data, then figures, method and provenance."""

import json
from collections.abc import Iterator

from prebias.report.content import Block, Folded, Grid, Heading, Picture, Text
from prebias.report.words import counted
from prebias.research.pages.kardis_page import kardis_blocks
from prebias.research.pages.results import Results
from prebias.research.pages.study_page import (
    best_predictor,
    findings,
    recall_model_blocks,
    study_blocks,
)
from prebias.research.pages.verdicts_page import verdict_blocks
from prebias.research.replication.papers import KARDIS, STUDY


def title(results: Results) -> str:
    if results.papers == [STUDY, KARDIS]:
        return "Do the two papers hold?"
    if titles := [study.title for study in results.studies.values()]:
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


def _study_method(results: Results) -> Iterator[Block]:
    study = results.config["study"]
    model = study["model"]
    sizes = {
        "fixed": "Splits share one training size wherever the classes can supply it",
        "majority": "The majority class is kept whole and the minority thinned",
    }
    yield Text(
        f"Each pair of classes is trained at {', '.join(study['splits'])}, with"
        f" {counted(study['repeats'], 'repeat')} and seed {study['seed']}."
        f" {sizes[study['training_size']]}. The network has {model['hidden_units']} hidden units"
        f" and dropout {model['dropout']}, and is trained with Adam in batches of"
        f" {model['batch_size']} until its loss stops improving, for at most {model['max_epochs']}"
        " epochs. It is tested on equal numbers of both classes."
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
    yield Text(f"Run on {provenance['platform']} with {versions}.", "note")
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
    hashes += [
        [f"{each.title}, as arrays", each.about["sha256"]] for each in results.studies.values()
    ]
    settings = [
        [f"{part}.{key}", json.dumps(value, ensure_ascii=False)]
        for part, is_used in (("study", results.studies), ("audit", results.cases))
        if is_used
        for key, value in results.config[part].items()
    ]
    yield Folded(
        "Data hashes and config",
        [Grid(["Data", "SHA-256"], hashes), Grid(["Setting", "Value"], settings)],
    )


def replication_blocks(results: Results) -> list[Block]:
    verdicts = list(verdict_blocks(results)) if results.papers else []
    overview = list(_overview(results)) if results.studies else []
    blocks = [*verdicts, *overview] if STUDY in results.papers else overview
    for study in results.studies.values():
        blocks += study_blocks(study)
    blocks += recall_model_blocks(results)
    if STUDY not in results.papers:
        blocks += verdicts
    if results.cases:
        blocks += kardis_blocks(results)
    blocks.append(Heading("Method and provenance"))
    if results.studies:
        blocks += _study_method(results)
    return [*blocks, *_provenance(results)]
