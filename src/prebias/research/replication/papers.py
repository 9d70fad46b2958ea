"""What the two papers ran, and how a config departs from that.

These settings are kept apart from config/config.yaml, which users edit.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from prebias.research.study.models import NETWORK, model_settings
from prebias.research.study.splits import minority_share, paired_splits

Config = Mapping[str, Any]

STUDY, KARDIS = "Schneider 2019", "Yik 2022"
SPLITS = ("50/50", "45/55", "40/60", "35/65", "30/70", "25/75")
SHARES = tuple(float(minority_share(split)) for split in SPLITS)
EVEN, UNEVEN = max(SHARES), min(SHARES)
DATASETS = ("mnist", "fashion-mnist")

_SETTINGS = {"repeats": 4, "training_size": "fixed", "minority": "alternate"}
_MODEL = {
    "kind": NETWORK,
    "class_weights": False,
    "hidden_units": 512,
    "dropout": 0.2,
    "learning_rate": 0.001,
    "batch_size": 32,
    "max_epochs": 20,
    "patience": 0,
}
_ALPHA = 0.05
_COMPAS = {
    "source": "compas",
    "outcome": "score_text",
    "group": "race",
    "tested": "African-American",
}
_CAUCASIAN = _COMPAS | {"reference": "Caucasian"}
_ADULT = {"source": "adult", "outcome": "income", "group": "sex", "tested": "Female"}
CASES: dict[str, Any] = {
    "adult": _ADULT | {"reference": "Male"},
    "compas": _CAUCASIAN,
    "compas-battery": {**_CAUCASIAN, "where": ["c_charge_desc=Battery"]},
    "compas-possession": {
        **_CAUCASIAN,
        "where": ["c_charge_desc~Possession", "c_charge_desc!~Aggravated"],
    },
    "compas-uniform": {**_COMPAS, "weights": [1, 1, 1]},
}


def papers_datasets(config: Config) -> list[str]:
    """The config's datasets that are the first paper's, by their data and not only their name."""

    def is_papers(name: str, entry: Config) -> bool:
        own = "file" in entry or "bundled" in entry
        return name in DATASETS and entry.get("source") == name and not own

    names = config["study"]["datasets"]
    return [name for name in names if is_papers(name, config["datasets"][name])]


def papers_cases(config: Config) -> list[str]:
    """The config's cases that are on the second paper's data."""
    names = [name for name in config["audit"]["cases"] if name in CASES]
    return [name for name in names if config["cases"][name].get("source") == CASES[name]["source"]]


def papers_in(config: Config) -> list[str]:
    """The papers whose data the config uses. The first says nothing of more than two classes."""
    has_pairs = paired_splits(config["study"]["splits"])
    used = {STUDY: has_pairs and papers_datasets(config), KARDIS: papers_cases(config)}
    return [paper for paper, names in used.items() if names]


def _without(entry: Config, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key not in keys}


def _study_differences(config: Config) -> Iterator[str]:
    study = config["study"]
    for name in DATASETS:
        if name not in study["datasets"]:
            yield f"{name} was not run"
        elif _without(config["datasets"][name], "title", "class_names") != {"source": name}:
            yield f"datasets.{name} is altered"
    shares = [minority_share(split) for split in paired_splits(study["splits"])]
    if missing := [split for split in SPLITS if minority_share(split) not in shares]:
        yield f"the splits lack {', '.join(missing)}"
    for settings, papers in ((study, _SETTINGS), (asdict(model_settings(study)), _MODEL)):
        for key, value in papers.items():
            if settings[key] != value:
                yield f"{key} is {settings[key]}, not {value}"


def _kardis_differences(config: Config) -> Iterator[str]:
    if config["audit"]["alpha"] != _ALPHA:
        yield f"alpha is {config['audit']['alpha']}, not {_ALPHA}"
    run = {name: config["cases"][name] for name in CASES if name in config["audit"]["cases"]}
    if missing := [name for name in CASES if name not in run]:
        yield f"{', '.join(missing)} {'was' if len(missing) == 1 else 'were'} not run"
    if any("counts" in case for case in run.values()):
        yield "counts come from the config and not from the raw files"
    for name, case in run.items():
        keys = ("title", "columns", "categories", "counts", "reference_counts")
        if _without(case, *keys) != CASES[name]:
            yield f"cases.{name} is altered"


def differences(config: Config) -> dict[str, list[str]]:
    """For each paper, how this config departs from it.

    Seeds and shards do not count, nor does an added split, dataset, case or compared model.
    """
    return {STUDY: list(_study_differences(config)), KARDIS: list(_kardis_differences(config))}
