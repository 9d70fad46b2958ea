"""The public tables that have groups of people, and the ways to hold their rows out."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from prebias.errors import InputError, nearest
from prebias.research.checks.public_tables import LABEL, public_table

# Every row is scored once by five folds. With halves, the rows that are scored taught nothing.
FOLDS, HALVES = "folds", "halves"


@dataclass(frozen=True)
class Grouped:
    """`names` says what a file with no header holds in its group columns."""

    groups: list[str]
    favourable: str
    names: dict[str, str] = field(default_factory=dict)


GROUPED = {
    "adult": Grouped(["sex", "race"], ">50K", {"x9": "sex", "x8": "race"}),
    "compas": Grouped(["race", "sex"], "0"),
    "attrition": Grouped(["Gender", "MaritalStatus"], "No"),
    "hmda": Grouped(["afam", "single"], "no"),
    "arrests": Grouped(["colour", "sex"], "Yes"),
    "health-insurance": Grouped(["gender", "ethnicity"], "yes"),
    "credit": Grouped(["Marital"], "good"),
    "telco": Grouped(["female", "senior_citizen"], "No"),
    "swiss-labor": Grouped(["foreign"], "yes"),
    "chile": Grouped(["sex", "education"], "N"),
    "contraceptive": Grouped(["muslim", "at_home"], "1", {"x4": "muslim", "x5": "at_home"}),
}


def grouped_table(name: str) -> pd.DataFrame:
    if name not in GROUPED:
        raise InputError(f"No groups are known for the table {name!r}. {nearest(name, GROUPED)}")
    return public_table(name).rename(columns=GROUPED[name].names)


def splits(table: pd.DataFrame, design: str) -> list[tuple[np.ndarray, np.ndarray]]:
    """The rows to train on and the rows to score."""
    folds = StratifiedKFold(5 if design == FOLDS else 2, shuffle=True, random_state=0)
    found = list(folds.split(table, table[LABEL]))
    return found if design == FOLDS else found[:1]


def combinations_of(table: pd.DataFrame, groups: list[str]) -> np.ndarray:
    return table.groupby(groups, dropna=False).ngroup().to_numpy()
