"""Check a config before any job runs."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from jsonschema import Draft202012Validator, validators

from prebias.errors import InputError, nearest
from prebias.research.replication.papers import CASES, Config, papers_datasets
from prebias.research.study.builders import builder_file
from prebias.research.study.models import KINDS
from prebias.research.study.splits import paired_splits, parse_split

# JSON Schema would take 4.0 for an integer and NaN for a number.
_Validator = validators.extend(
    Draft202012Validator,
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine_many(
        {
            "integer": lambda _, value: type(value) is int,
            "number": lambda _, value: type(value) in (int, float) and abs(value) < float("inf"),
        }
    ),
)


def chosen_cases(config: Config) -> list[str]:
    """`audit.cases`. Left null, it is the paper's five, unless only other datasets are studied."""
    if config["audit"]["cases"] is not None:
        return config["audit"]["cases"]
    if config["study"]["datasets"] and not papers_datasets(config):
        return []
    return [name for name in CASES if name in config["cases"]]


def _schema_faults(config: Config, schema: Config) -> Iterator[str]:
    for error in _Validator(schema).iter_errors(config):
        path = [str(step) for step in error.absolute_path]
        if error.validator == "additionalProperties":
            known = error.schema["properties"]
            for key in error.instance.keys() - known.keys():
                yield f"Unknown key {'.'.join([*path, str(key)])}. {nearest(str(key), known)}"
        else:
            yield f"{'.'.join(path) or 'config'}: {error.message}."


def _selection_faults(key: str, names: list[str], known: Iterable[str]) -> Iterator[str]:
    for index, name in enumerate(names):
        if name not in known:
            yield f"{key}: unknown name {name!r}. {nearest(name, known)}"
        elif name in names[:index]:
            yield f"{key}: {name!r} is repeated."


def _split_faults(splits: list[str]) -> Iterator[str]:
    seen: dict[object, str] = {}
    for split in splits:
        try:
            parsed = parse_split(split)
        except InputError as error:
            yield f"study.splits: {error}"
            continue
        if parsed in seen:
            yield f"study.splits: {split!r} is repeated (it is the same split as {seen[parsed]!r})."
        seen[parsed] = split


def _model_faults(study: Config) -> Iterator[str]:
    compared = {f"compare.{name}": changes for name, changes in study.get("compare", {}).items()}
    for key, settings in {"model": study["model"], **compared}.items():
        if "kind" in settings and settings["kind"] not in KINDS:
            try:
                builder_file(settings["kind"])
            except InputError as error:
                yield f"study.{key}.kind: {error}"
    splits_are_valid = not list(_split_faults(study["splits"]))
    if compared and splits_are_valid and not paired_splits(study["splits"]):
        yield (
            "study.compare: models are compared on pairs, and no split has two shares. To try "
            "another model on more classes, set study.model.kind."
        )


def _source_faults(config: Config) -> Iterator[str]:
    for catalogue in ("datasets", "cases"):
        for name, entry in config[catalogue].items():
            if source := entry.get("source"):
                key = f"{catalogue}.{name}"
                yield from _selection_faults(f"{key}.source", [source], config["sources"])
                if "file" in entry and source in config["sources"]:
                    files = config["sources"][source]["files"]
                    yield from _selection_faults(f"{key}.file", [entry["file"]], files)


def _entry_faults(config: Config) -> Iterator[str]:
    for name, entry in config["datasets"].items():
        if not any(entry.get(key) for key in ("file", "source", "bundled")):
            yield f"datasets.{name}: give a `file`."
    for name, case in config["cases"].items():
        null = "reference_counts" if "counts" in case else "reference"
        if "counts" not in case and "source" not in case:
            yield f"cases.{name}: give a `source` or `counts`."
        elif (null in case) == ("weights" in case):
            yield f"cases.{name}: give either `{null}` or `weights`."
        for key in ("counts", "reference_counts", "weights"):
            if key in case and len(case[key]) != len(case["categories"]):
                yield f"cases.{name}.{key}: give one number for each of `categories`."


def _file_faults(config: Config) -> Iterator[str]:
    entries = {f"audit.tables.{name}": entry for name, entry in config["audit"]["tables"].items()}
    for name in config["study"]["datasets"]:
        entries[f"datasets.{name}"] = config["datasets"].get(name, {})
    for key, entry in entries.items():
        for field in ("file", "test_file"):
            if field in entry and not entry.get("source") and not Path(entry[field]).exists():
                yield f"{key}.{field}: {entry[field]} does not exist."


def check_config(config: Config, schema: Config) -> None:
    """Raise an error that lists everything wrong with the config."""
    faults = list(_schema_faults(config, schema)) or [
        *_split_faults(config["study"]["splits"]),
        *_model_faults(config["study"]),
        *_selection_faults("study.datasets", config["study"]["datasets"], config["datasets"]),
        *_selection_faults("audit.cases", config["audit"]["cases"] or [], config["cases"]),
        *_selection_faults(
            "checks.screen.datasets", config["checks"]["screen"]["datasets"], config["datasets"]
        ),
        *_source_faults(config),
        *_entry_faults(config),
        *_file_faults(config),
    ]
    if faults:
        raise InputError("The config is not valid.\n  " + "\n  ".join(faults))
