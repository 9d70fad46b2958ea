"""Arguments as callers give them, NumPy's and pandas' included, as plain Python values."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from prebias.errors import InputError, option
from prebias.grouping import Bins
from prebias.reading.options import Reading

if TYPE_CHECKING:
    import pandas as pd

type TableLike = pd.DataFrame | Mapping[Any, Any] | str | os.PathLike[str]
type Name = str | int | np.integer
type Names = Name | Iterable[Name] | None
type Value = str | float | np.generic
type Values = Value | Iterable[Value] | None
_MOST_NAMES = 10


def path_of(source: object) -> Path | None:
    return Path(source).resolve() if isinstance(source, str | os.PathLike) else None


def several(value: Any) -> list[str]:
    """None, one value, or any number of them."""
    if _is_one(value):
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


def _bins(value: Any) -> Bins:
    if not _is_one(value):
        if edges := [number(edge, "bins") for edge in value]:
            return edges
    elif value is None or str(value).isdecimal():
        return value if value is None else int(value)
    raise InputError(f"{option('bins')} takes a number of quantiles or a list of edges: {value!r}.")


def bins(value: Any) -> dict[str, Bins]:
    return {name: _bins(each) for name, each in by_name(value, "bins").items()}


def _is_one(value: Any) -> bool:
    return isinstance(value, str) or not np.iterable(value)


def _is_a_column(items: Any) -> bool:
    """A value for each row, and no list of names or of arrays. Values repeat, and names do not."""
    if len(items) > _MOST_NAMES:
        return True
    return len(items) > 2 and all(map(_is_one, items)) and len(set(items)) < len(items)


def names_or_values(value: Any, argument: str) -> tuple[list[str], dict[str, Any]]:
    """The columns that are named, and by name those that are given as a value for each row.

    >>> names_or_values(["sex", "race"], "group"), names_or_values(["F", "M", "F"], "group")
    ((['sex', 'race'], {}), ([], {'group': ['F', 'M', 'F']}))
    """
    if isinstance(value, Mapping) or hasattr(value, "columns"):
        return [], {str(name): value[name] for name in getattr(value, "columns", value)}
    if _is_one(value):
        return several(value), {}
    items = value if hasattr(value, "__len__") else list(value)
    few = [items] if _is_a_column(items) else [*items]
    arrays = [each for each in few if not _is_one(each)]
    given = {}
    for place, each in enumerate(arrays, 1):
        name = getattr(each, "name", None)
        if name is None or str(name) in given:
            name = f"{argument} {place}" if arrays[1:] else argument
        given[str(name)] = each
    return [str(each) for each in few if _is_one(each)], given


def reading(*, columns: Names, missing: Values, types: Any, **others: Any) -> Reading:
    kinds = by_name(types, "types")
    return Reading(columns=several(columns), missing=several(missing), types=kinds, **others)
