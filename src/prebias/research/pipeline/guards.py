"""Refuse a run that would overwrite something of value, before any job starts."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from prebias.errors import InputError, listed
from prebias.files import read_json
from prebias.research.pipeline.fingerprints import slug
from prebias.research.pipeline.plan import Plan
from prebias.research.pipeline.receipts import Receipts
from prebias.research.replication.papers import KARDIS, STUDY, papers_cases, papers_datasets

_OWN_FOLDER = "set `results` in the config to a folder of its own, such as results/mine"
_STUDY_FILES = "models.csv pairs.csv correlations.csv splits.csv dataset.json timings.json"
_FIGURES = "proportionality separability combined pairs recall measures"
_CHECK_FILES = {
    "audit": "README.md calibration.csv",
    "screen": "README.md accuracy.csv advice.csv classes.csv forecasts.png forecasts.pdf",
}


def check_writable(plan: Plan) -> None:
    """Fail now, and not after the training, if results cannot be saved."""
    for folder in (plan.results, "work"):
        path = Path(folder).absolute()
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"The output folder {folder} is not writable.")


def _provenance(plan: Plan) -> dict[str, Any] | None:
    """That of the results in the folder now, if they are this pipeline's."""
    try:
        stored = read_json(Path(plan.results, "provenance.json"))
    except OSError, InputError:
        return None
    is_ours = isinstance(stored, dict) and {"format", "differences", "config"} <= stored.keys()
    return stored if is_ours else None


def check_papers_stay(plan: Plan) -> None:
    """Refuse a config that puts other data in the place of a finished replication."""
    if not (stored := _provenance(plan)):
        return
    before, now = stored["config"], plan.used_config()
    if stored["differences"][STUDY if before["study"]["datasets"] else KARDIS]:
        return
    kept = [*papers_datasets(now), *papers_cases(now)]
    lost = [name for name in (*papers_datasets(before), *papers_cases(before)) if name not in kept]
    names = [*now["datasets"], *now["cases"]]
    others = [name for name in names if name not in kept] + [*plan.config["audit"]["tables"]]
    if lost and others:
        raise InputError(
            f"{plan.results} holds the papers' results, and this config would replace those of "
            f"{listed(lost, 2)} with {listed(others)}. To keep both, {_OWN_FOLDER}."
        )


def files_without_receipts(plan: Plan) -> Iterator[str]:
    """The pipeline's files in a folder that has no receipts, as every folder in format 1.

    Such a folder is known by its provenance, or by the logs of the jobs that wrote there.
    """
    if Receipts(plan.results).folder.exists():
        return
    stored = _provenance(plan)

    def ran(rule: str) -> bool:
        return bool(stored) or any(Path(plan.scratch, "logs").glob(f"{rule}*"))

    if ran("collect_models") or ran("measure_pairs"):
        for dataset in stored["datasets"] if stored else plan.datasets:
            yield from (f"study/{dataset}/{name}" for name in _STUDY_FILES.split())
    if ran("run_cases") or ran("simulate_kardis"):
        yield from (f"audit/{name}.csv" for name in ("kardis", "distributions", "simulation"))
    if ran("audit_table"):
        for table in plan.tables:
            yield from (f"audit/{table}/{name}" for name in ("findings.json", "report.html"))
    for check, names in _CHECK_FILES.items():
        if ran(f"check_{check}"):
            yield from (f"checks/{check}/{name}" for name in names.split())
    if stored:
        yield from ("README.md", "report.html", "provenance.json", *stored["rows"])
        stems = ["correlations", "simulation"]
        stems += [f"kardis/{slug(case)}" for case in stored["config"]["cases"]]
        stems += [f"{each}/{name}" for each in stored["datasets"] for name in _FIGURES.split()]
        yield from (f"figures/{stem}.{kind}" for stem in stems for kind in ("png", "pdf"))


def check_replaceable(plan: Plan, outputs: Iterable[str]) -> None:
    """Refuse to write over a file that the pipeline did not write, or that was changed since."""
    receipts = Receipts(plan.results)
    written = receipts.written() or dict.fromkeys(files_without_receipts(plan))
    for path in map(Path, outputs):
        if not path.is_relative_to(plan.results):
            raise InputError(f"{path} lies outside `results`. Set that, and not a module's prefix.")
        file = path.relative_to(plan.results).as_posix()
        if not path.exists() or receipts.is_as_written(file, written):
            continue
        if file in written:
            raise InputError(
                f"{path} was edited or truncated after the pipeline wrote it, so it is neither "
                "used nor replaced. Move or delete it, and run again."
            )
        raise InputError(
            f"The pipeline did not write {path}, and will not replace it. "
            f"Move it, or {_OWN_FOLDER}."
        )
