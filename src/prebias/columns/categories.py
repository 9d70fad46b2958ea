"""A column as categories: spellings that are the same, and ones that nearly are."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from prebias.columns.ledger import MERGED, NOTED, Entry
from prebias.columns.values import LIST, TRUTH, WORD, Column
from prebias.errors import InputError, listed, option
from prebias.reading.header import fold, matching

_MAX_TYPO_SEARCH = 200
_ABBREVIATIONS = ("m", "f", "y", "n", "t", "no", "ok")
_COMMON_ROWS, _COMMON_SHARE = 5, 0.01


@dataclass(frozen=True)
class Categories:
    """`codes` has each distinct value's position in `names`, or -1 if it is missing."""

    names: list[str]
    codes: np.ndarray
    entries: list[Entry]


def _without_point(spelling: str) -> str:
    return re.sub(r"^(-?\d+)\.0+$", r"\1", spelling)


def key(spelling: str) -> str:
    """Spellings with one key are one word: "Male" and "male ", or "1" and "1.0"."""
    return _without_point(fold(spelling))


def twin_key(spelling: str) -> str:
    """The key without accents, inner dashes and spaces, or a closing full stop."""
    if not (text := key(spelling)).isascii():
        text = "".join(
            c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
        )
    text = re.sub(r"(?<=[^\W\d])[-_./]+(?=[^\W\d])|(?<!\d) | (?!\d)", "", text.strip("\"'"))
    return text.rstrip(".,;:") or key(spelling)


def _truth(spelling: str) -> str:
    return TRUTH.get(key(spelling), spelling)


def find(name: object, names: Sequence[str]) -> int | None:
    """The position of a category that the user named."""
    wanted = str(name)
    for form in (key, _truth):
        if found := matching(wanted, names) or matching(form(wanted), [*map(form, names)]):
            return found[0]
    return None


def _natural_order(name: str) -> tuple:
    """Numbers in numeric order, before text."""
    if re.fullmatch(r"-?\d+(\.\d+)?", name):
        return 0, float(name), name
    return 1, 0.0, key(name), name


def _spelt(column: Column) -> tuple[list[str], Counter[str]]:
    """The spelling of each value that is present, and the rows of each spelling."""
    if column.kind == LIST:
        raise InputError(f"Column {column.name!r} holds lists, which cannot be categories.")
    spellings, rows = column.spellings(column.present), Counter[str]()
    for spelling, count in zip(spellings, column.rows[column.present].tolist(), strict=True):
        rows[spelling] += count
    return spellings, rows


def case_question(column: Column, about: str | None = None) -> str | None:
    """What to ask if letter case may carry meaning, as in the genotypes AA, Aa and aa.

    It may where two spellings are both common, and are short or have capitals in odd places.
    """
    if column.exact or column.settled or column.kind != WORD:
        return None
    rows, cases = _spelt(column)[1], defaultdict(list)
    for spelling in sorted(each for each in rows if rows[each] >= _COMMON_ROWS):
        cases[spelling.lower()].append(spelling)
    for word, spellings in cases.items():
        most = max(rows[each] for each in spellings)
        common = [each for each in spellings if rows[each] >= _COMMON_SHARE * most]
        short = sum(map(str.isalpha, word)) <= 2 and word not in _ABBREVIATIONS
        odd = set(common) - {word, word.upper(), word.title(), word.capitalize()}
        if (
            len(common) > 1
            and (about or word).lower() == word
            and (short or (odd and " " not in word))
        ):
            apart, joined = (option("types", {column.name: kind}) for kind in ("code", "word"))
            return (
                f"In {column.name}, {listed(common)} differ only in letter case, which may mean "
                f"something. Add {apart} to keep them apart, or {joined} to join them."
            )
    return None


def categorise(column: Column, *, merge_twins: bool = False, exact: bool = False) -> Categories:
    """The categories, each named by its commonest spelling."""
    spellings, rows = _spelt(column)
    keys: list = spellings
    if not (exact or column.exact or column.obstacle or column.kind == WORD):
        numbers = zip(spellings, column.parsed[column.present].tolist(), strict=True)
        keys = [text if text.startswith(tuple("<>≤≥")) else number for text, number in numbers]
    elif merge_twins or not (exact or column.exact):
        keys = [(twin_key if merge_twins else key)(each) for each in spellings]
        if {"t", "f"} >= set(keys) - {"true", "false", "1", "0"}:  # F is false only beside these.
            keys = [{"t": "1", "f": "0"}.get(each, each) for each in keys]
        keys = [TRUTH[each] for each in keys] if TRUTH.keys() >= set(keys) else keys
    members = defaultdict(list)
    key_of = dict(zip(spellings, keys, strict=True))
    for spelling in sorted(rows, key=lambda each: (-rows[each], each)):
        members[key_of[spelling]].append(spelling)
    names = {k: v[0] if column.exact else _without_point(v[0]) for k, v in members.items()}
    ordered = sorted(members, key=lambda each: _natural_order(names[each]))
    position = {each: index for index, each in enumerate(ordered)}
    codes = np.full(len(column.rows), -1, np.min_scalar_type(-len(ordered) - 1))
    codes[column.present] = [position[key_of[each]] for each in spellings]

    merges = {other: name for name, *others in members.values() for other in others}
    entries = []
    if merges:
        cells = sum(rows[each] for each in merges)
        shown = [f"{each!r} as {merges[each]!r}" for each in sorted(merges)[:5]]
        shown += [f"{len(merges) - 5:,} more"] if len(merges) > 5 else []
        fact = f"In {column.name}, counted {', '.join(shown)} ({cells:,})."
        remedy = f"To keep them apart, add {option('types', {column.name: 'code'})}."
        entries = [Entry(MERGED, column.name, fact, "" if merge_twins else remedy, cells=cells)]
    return Categories([names[each] for each in ordered], codes, entries)


def near_twins(column: str, names: Sequence[str], remedy: str = "") -> list[Entry]:
    """An entry for each set of categories that may be one, but were kept apart."""
    twins = defaultdict(list)
    for name in names:
        twins[twin_key(name)].append(name)
    entries = [
        Entry(
            NOTED,
            column,
            f"In {column}, {listed(each)} look like one value but were kept apart.",
            remedy,
        )
        for each in twins.values()
        if len(each) > 1
    ]
    words = [word for word in twins if not re.search(r"\d", word)]
    for index, word in enumerate(words if len(words) <= _MAX_TYPO_SEARCH else []):
        for other in get_close_matches(word, words[:index], cutoff=0.88):
            pair = listed([twins[other][0], twins[word][0]])
            fact = f"In {column}, {pair} are spelt almost alike and were kept apart."
            entries.append(Entry(NOTED, column, fact))
    return entries
