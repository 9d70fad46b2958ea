"""Conditions on rows, such as `age>=30` or `charge~Possession`."""

import operator
import re

import numpy as np
import pyarrow as pa

from prebias.data.categories import encode, key, spellings
from prebias.data.numbers import parse_numbers, strays
from prebias.data.tables import Table
from prebias.errors import InputError, nearest

_CONDITION = re.compile(r"(.+?)(==|!=|!~|<=|>=|=|~|<|>)(.*)", re.DOTALL)
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Condition:
    def __init__(self, text: str) -> None:
        if not (match := _CONDITION.fullmatch(text)):
            raise InputError(
                f"The condition {text!r} needs a column, one of = != < <= > >= ~ !~, and a value."
            )
        self.text = text
        self.column, self.sign, self.value = (part.strip() for part in match.groups())
        if len(self.value) > 1 and self.value[0] == self.value[-1] and self.value[0] in "'\"":
            self.value = self.value[1:-1]
        self._found = self.sign in _ORDERINGS or not self.value
        self._seen: set[str] = set()

    def holds(self, cells: pa.ChunkedArray, table: Table) -> np.ndarray:
        values, codes = encode(cells, self.column)
        if self.sign in _ORDERINGS:
            return self._compare(values, table)[codes]
        texts, wanted = spellings(values, self.column), key(self.value)
        test = operator.contains if "~" in self.sign else operator.eq
        hits = np.array([test(key(text), wanted) for text in texts], bool)
        self._found |= bool(hits.any())
        self._seen.update(texts[: max(0, 1000 - len(self._seen))])
        return (hits != self.sign.startswith("!"))[codes]

    def _compare(self, values: pa.Array, table: Table) -> np.ndarray:
        try:
            limit = float(self.value)
        except ValueError as error:
            raise InputError(f"In {self.text!r}, {self.value!r} is not a number.") from error
        numbers = parse_numbers(
            values, self.column, table.reading.decimal, doubtful_point=table.doubtful_point
        )
        if numbers is None:
            stray = strays(values, self.column)[1]
            raise InputError(f"{self.text!r} needs numbers, but {self.column} holds {stray!r}.")
        return _ORDERINGS[self.sign](numbers, limit)

    def check_found(self) -> None:
        """A value that no row has is most likely misspelt."""
        if not self._found and "~" not in self.sign:
            advice = nearest(self.value, sorted(each.strip() for each in self._seen))
            raise InputError(f"No row has {self.value!r} in {self.column}. {advice}")
