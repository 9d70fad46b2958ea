"""Text columns as categories: spellings that are the same, and ones that nearly are."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prebias.data.header import fold
from prebias.data.numbers import as_text
from prebias.reading.arrow import from_mask, to_mask

_MAX_TYPO_SEARCH = 200


def encode(cells: pa.ChunkedArray, name: str) -> tuple[pa.Array, np.ndarray]:
    """A column's distinct values, and each row's position among them."""
    if pa.types.is_nested(cells.type):
        as_text(cells, name)
    if pa.types.is_dictionary(cells.type):
        coded = cells.unify_dictionaries().combine_chunks()
    else:
        coded = pc.dictionary_encode(cells).combine_chunks()
    used = np.zeros(len(coded.dictionary), bool)
    if not coded.null_count:
        codes: np.ndarray = np.from_dlpack(coded.indices)
        used[codes] = True
        if used.all():
            return coded.dictionary, codes
        return coded.dictionary.filter(from_mask(used)), (np.cumsum(used) - 1)[codes]
    valid = coded.is_valid()
    values, present = encode(pa.chunked_array([coded.filter(valid)]), name)
    codes = np.full(len(coded), len(values))
    codes[to_mask(valid)] = present
    return pa.concat_arrays([values, pa.nulls(1, values.type)]), codes


def spellings(values: pa.Array, name: str) -> list[str]:
    """The values as text. A null or a float's NaN is the empty string."""
    if pa.types.is_boolean(values.type) or pa.types.is_timestamp(values.type):
        texts = (each or "" for each in as_text(values, name).to_pylist())
        return [re.sub(r" 00:00:00(\.0+)?$", "", each).capitalize() for each in texts]
    blank = "nan" if pa.types.is_floating(values.type) else None
    return ["" if each in (None, blank) else each for each in as_text(values, name).to_pylist()]


def key(spelling: str) -> str:
    """Spellings with one key are one category: "Male" and "male ", or "1" and "1.0"."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", fold(spelling))


def twin_key(spelling: str) -> str:
    """The key without accents, inner dashes and spaces, or a closing full stop."""
    text = "".join(
        c for c in unicodedata.normalize("NFKD", key(spelling)) if not unicodedata.combining(c)
    )
    text = re.sub(r"(?<=[^\W\d])[-_./]+(?=[^\W\d])|(?<!\d) | (?!\d)", "", text.strip("\"'"))
    return text.rstrip(".,;:") or key(spelling)


def natural_order(name: str) -> tuple:
    """Numbers in numeric order, before text."""
    if re.fullmatch(r"-?\d+(\.\d+)?", name):
        return 0, float(name), name
    return 1, 0.0, key(name)


def categorise(
    texts: Sequence[str], rows: np.ndarray, *, merge_twins: bool = False
) -> tuple[list[str], np.ndarray]:
    """The categories, each under its commonest spelling, and each text's one (-1 if empty)."""
    keys = [(twin_key if merge_twins else key)(text) for text in texts]
    names: dict[str, str] = {}
    for index in sorted(range(len(texts)), key=lambda index: (-rows[index], texts[index])):
        if keys[index] and rows[index]:
            names.setdefault(keys[index], texts[index].strip())
    ordered = sorted(names, key=lambda each: natural_order(names[each]))
    position = {each: index for index, each in enumerate(ordered)}
    codes = np.array([position.get(each, -1) for each in keys], np.int32)
    return [names[each] for each in ordered], codes


def twin_notes(column: str, names: Sequence[str]) -> list[str]:
    """A sentence for each set of categories that may be one."""
    twins: dict[str, list[str]] = {}
    for name in names:
        twins.setdefault(twin_key(name), []).append(name)
    notes = [
        f"In {column}, {' and '.join(map(repr, each))} look like one value but were kept apart. "
        "--merge-twins joins them."
        for each in twins.values()
        if len(each) > 1
    ]
    words = [word for word in twins if not re.search(r"\d", word)]
    for index, word in enumerate(words if len(words) <= _MAX_TYPO_SEARCH else []):
        for other in get_close_matches(word, words[:index], cutoff=0.88):
            notes.append(
                f"In {column}, {twins[other][0]!r} and {twins[word][0]!r} are spelt almost alike "
                "and were kept apart."
            )
    return notes
