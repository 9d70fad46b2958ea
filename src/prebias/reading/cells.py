"""A column as it was read: its distinct values, and which of them each row holds."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prebias.reading.arrow import ends, from_texts, matches, picked, to_floats

# Where numbers share a column with text, each is written out and ends in this control character.
# It keeps "1.125" from being parsed by the text's decimal mark, and is trimmed like a space.
WAS_NUMBER = "\x1f"
_LONGEST_WORD = 100
_NUMBERS = (float, int, Real)  # `Real` covers the first two, but is far slower to check.
_WIDER = {pa.null(): pa.string(), pa.string_view(): pa.string(), pa.float16(): pa.float32()}


@dataclass(frozen=True)
class Cells:
    """`codes` index `values`. If `exact`, the source says that the values are categories."""

    values: pa.Array
    codes: np.ndarray
    exact: bool = False
    doubtful_point: bool = False  # "1.234" may mean 1234.
    by_row: bool = False  # Measurements, with a value for each row: repeats were not looked for.

    @cached_property
    def text(self) -> pa.Array:
        """Values of any type but a list, trimmed, and written much as pandas would save them."""
        values, kind = self.values, self.values.type
        if pa.types.is_duration(kind):
            return from_texts(map(str, values.cast(pa.duration("us"), safe=False).to_pylist()))
        text = values.cast(pa.large_string())
        if pa.types.is_temporal(kind):
            return pc.replace_substring_regex(text, r" 00:00:00(\.0+)?$|\.0+$", "")
        if pa.types.is_boolean(kind):
            return pc.utf8_capitalize(text)
        plain = all(((byte > ord(" ")) & (byte < 128)).all() for byte in ends(text)[:2])
        return text if plain else pc.utf8_trim_whitespace(text)

    @cached_property
    def _words(self) -> tuple[np.ndarray, pa.Array]:
        first, last, length = ends(self.text)
        numeric = (first <= ord("9")) & (last >= ord("0")) & (last <= ord("9"))
        mask = (length == 0) | (~numeric & (length <= _LONGEST_WORD))
        return mask, picked(self.text, mask)

    def say(self, pattern: str) -> np.ndarray:
        """The values that are a word or short phrase, and match. Numbers are never searched."""
        found = np.zeros(len(self.values), bool)
        if self.values.type == pa.large_string() and self._words[0].any():
            found[self._words[0]] = matches(self._words[1], pattern)
        return found


def encode(*chunks: pa.Array) -> Cells:
    """The cells of these arrays, one after another. Lists are not searched for repeats."""
    column = pa.chunked_array(chunks)
    if not len(column):
        return Cells(from_texts([]), np.zeros(0, np.uint8))
    if pa.types.is_nested(column.type):
        return Cells(column.combine_chunks(), np.arange(len(column)))
    if column.type in (pa.binary(), pa.large_binary()):
        with suppress(pa.ArrowInvalid):  # Some writers of Parquet do not mark text as text.
            column = column.cast(pa.large_string())
    if pa.types.is_dictionary(column.type):
        coded = column.unify_dictionaries().chunks
    else:
        coded = column.cast(_WIDER.get(column.type, column.type)).dictionary_encode("encode").chunks
    values, indices = coded[-1].dictionary, pa.concat_arrays([each.indices for each in coded])
    if indices.null_count:
        codes = np.nan_to_num(to_floats(indices), nan=len(values))
        values = pa.concat_arrays([values, pa.nulls(1, values.type)])
    else:
        codes = np.from_dlpack(indices)
    if values.type == pa.string():
        values = values.cast(pa.large_string())
    return Cells(values, codes.astype(np.min_scalar_type(len(values))))


def written(values: Iterable[Any]) -> pa.Array:
    """Python values of any mix of types, as text. None is empty."""

    def text(value: Any) -> str:
        if isinstance(value, (str, bool)) or not isinstance(value, _NUMBERS):
            return "" if value is None else str(value)
        return str(value).removesuffix(".0") + WAS_NUMBER

    return from_texts(map(text, values))


def as_arrow(values: Any) -> pa.ChunkedArray:
    """A series, array or list with its own type. Mixed types, periods and the like become text."""
    with suppress(pa.ArrowException, OverflowError):
        array = pa.array(values, from_pandas=True)
        kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if not isinstance(kind, pa.BaseExtensionType):
            return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
    import pandas as pd

    return pa.chunked_array([written(None if pd.isna(each) is True else each for each in values)])


def _as_text(values: pa.Array) -> pa.Array:
    if values.type == pa.float64():  # As `written`, for the millions that there may be.
        text = pc.replace_substring(values.cast(pa.large_string()), "nan", "")
        return pc.replace_substring_regex(text, "(.)$", rf"\1{WAS_NUMBER}")
    return values if values.type == pa.large_string() else written(values.to_pylist())


def stack(parts: Sequence[Cells]) -> Cells:
    """Stretches of one column, one after another."""
    if len(parts) < 2:
        return parts[0] if parts else encode(from_texts([]))
    values = [part.values for part in parts]
    if len({each.type for each in values}) > 1:
        values = [_as_text(each) for each in values]
    merged = encode(*values)
    lookups = np.split(merged.codes, np.cumsum([len(each) for each in values])[:-1])
    codes = [lookup.take(part.codes) for lookup, part in zip(lookups, parts, strict=True)]
    return replace(parts[0], values=merged.values, codes=np.concatenate(codes), by_row=False)
