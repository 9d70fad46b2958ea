"""Arguments as callers give them, NumPy's and pandas' included, as plain Python values."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from prebias.errors import InputError, option
from prebias.reading.options import Reading

if TYPE_CHECKING:
    import pandas as pd

TableLike: TypeAlias = "pd.DataFrame | Mapping[Any, Any] | str | os.PathLike[str]"
Name: TypeAlias = str | int | np.integer
Names: TypeAlias = Name | Iterable[Name] | None
Value: TypeAlias = str | float | np.generic
Values: TypeAlias = Value | Iterable[Value] | None


def path_of(source: object) -> Path | None:
    return Path(source).resolve() if isinstance(source, str | os.PathLike) else None


def several(value: Any) -> list[str]:
    """None, one value, or any number of them."""
    if isinstance(value, str) or not np.iterable(value):
        return [] if value is None else [str(value)]
    return [str(each) for each in value]


def one(value: Any, argument: str) -> str | None:
    if len(values := several(value)) > 1:
        raise InputError(f"{option(argument)} takes one value, not {len(values)}.")
    return values[0] if values else None


def number(value: Any, argument: str) -> float:
    try:
        return float(str(value).strip())  # Through text, float32's 0.05 is 0.05.
    except ValueError as error:
        raise InputError(f"{option(argument)}: {value!r} is not a number.") from error


def by_name(value: Any, argument: str) -> dict[str, Any]:
    """None, a mapping or a pandas series."""
    if value is not None and not hasattr(value, "items"):
        raise InputError(f"{option(argument)} must map names to values, as a dict does.")
    return {} if value is None else {str(name): each for name, each in value.items()}


def reading(*, columns: Names, missing: Values, types: Any, **others: Any) -> Reading:
    kinds = by_name(types, "types")
    return Reading(columns=several(columns), missing=several(missing), types=kinds, **others)
