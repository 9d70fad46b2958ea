"""Conditions on rows, such as `age>=30` or `charge~Possession`."""

import operator
import re

import numpy as np

from prebias.columns.categories import case_question, categorise, find, key
from prebias.columns.dates import DAY, parse_dates
from prebias.columns.numbers import parse_numbers
from prebias.columns.values import LIST, NUMBER, Column
from prebias.errors import InputError, nearest
from prebias.reading.arrow import from_texts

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

    def holds(self, column: Column) -> np.ndarray:
        """Whether each row meets the condition."""
        if column.kind == LIST:
            raise InputError(f"{self.text!r} cannot be tested: {column.name} holds lists.")
        if self.sign in _ORDERINGS:
            if column.obstacle:
                raise InputError(f"{self.text!r} needs numbers or dates. {column.obstacle}")
            hits = _ORDERINGS[self.sign](*self._sides(column, column.numbers()))
        else:
            hits = self._contains(column) if "~" in self.sign else self._equals(column)
            hits = hits != self.sign.startswith("!")
        return hits[column.cells.codes]

    def _sides(self, column: Column, numbers: np.ndarray) -> tuple[np.ndarray, float]:
        """The column and the value as numbers. A date with no time stands for its whole day."""
        value = from_texts([self.value])
        if column.dated:
            if not (date := parse_dates(value)) or date.ambiguous:
                raise InputError(f"In {self.text!r}, write the date as 2024-12-31.")
            return numbers if ":" in self.value else numbers // DAY * DAY, float(date.values[0])
        if np.isnan(number := float(parse_numbers(value, ".").values[0])) or ("," in self.value):
            raise InputError(f"In {self.text!r}, {self.value!r} is not a number such as 1234.5.")
        return numbers, number

    def _contains(self, column: Column) -> np.ndarray:
        spellings = column.spellings(np.ones(len(column.rows), bool))
        return np.array([key(self.value) in key(each) for each in spellings], bool)

    def _equals(self, column: Column) -> np.ndarray:
        hits = np.zeros(len(column.rows), bool)
        blanks = column.spellings(column.missing)
        hits[column.missing] = [not self.value or key(each) == key(self.value) for each in blanks]
        if not self.value:
            return hits
        plain = re.fullmatch(r"[-+\d.eE: T]*\d", self.value) and not column.obstacle
        if plain and (column.kind == NUMBER or column.dated):
            hits |= np.equal(*self._sides(column, column.parsed))
            names = column.spellings(column.present & (np.cumsum(column.present) <= 1000))
        else:
            categories = categorise(column)
            names = categories.names
            if (code := find(self.value, names)) is not None:
                hits |= categories.codes == code
            if question := case_question(column, self.value):
                raise InputError(question)
        # A value that no row has is most likely misspelt.
        if not hits.any() and find(self.value, column.spellings(column.rows == 0)) is None:
            raise InputError(
                f"No row has {self.value!r} in {self.column}. {nearest(self.value, sorted(names))}"
            )
        return hits
