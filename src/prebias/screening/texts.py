"""A column of free text as features: its words and pairs of words, or a model's vectors."""

from typing import Any
from unicodedata import normalize

import numpy as np

from prebias.columns.ledger import NOTED, Entry, Ledger
from prebias.columns.values import Column
from prebias.errors import option
from prebias.screening.embedding import Embedder

# Chinese and Japanese put no space between words, so each of their characters counts as one.
_SIGNS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"[{_SIGNS}]|[^\W{_SIGNS}]+|[^\w\s,.'\"‘’“”–—…-]"
_TEXT_LENGTH, _COLUMNS = 5000, 2**18


def _ngrams(texts: list[str]) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

    hashing = HashingVectorizer(
        token_pattern=_WORD,
        ngram_range=(1, 2),
        n_features=_COLUMNS,
        alternate_sign=False,
        norm=None,
    )
    counts = hashing.transform(texts)
    # What only one text holds can teach nothing of any other.
    shared = np.bincount(counts.indices, minlength=_COLUMNS) > 1
    shared[0] |= not shared.any()
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, shared])


def text_features(column: Column, ledger: Ledger, embed: Embedder | None) -> Any:
    """A row for each row that is still in. A missing text is an empty one."""
    used = column.rows > 0
    spellings = zip(column.spellings(used), column.missing[used], strict=True)
    texts = [
        "" if missing else normalize("NFKC", text)[:_TEXT_LENGTH] for text, missing in spellings
    ]
    fact = f"{column.name} is free text, and was used through its words and pairs of words."
    remedy = f"For a pretrained model, add {option('embed', True)}."
    if embed:
        fact, remedy = f"{column.name} is free text, and was embedded by {embed.text_model}.", ""
    if max(map(len, texts)) == _TEXT_LENGTH:
        fact += f" Only the first {_TEXT_LENGTH:,} characters of a text count."
    ledger.add(Entry(NOTED, column.name, fact, remedy))
    places = {text: place for place, text in enumerate(sorted(set(texts)))}
    features = embed.texts([*places]) if embed else _ngrams([*places])
    of_value = np.zeros(len(used), np.intp)
    of_value[used] = [places[text] for text in texts]
    return features[of_value[column.cells.codes[ledger.kept]]]
