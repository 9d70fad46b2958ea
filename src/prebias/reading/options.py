"""What a file cannot say about itself, and the user can."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

from prebias.errors import InputError, listed, option

_CHOICES = {
    "decimal": (".", ","),
    "quotes": ("cells", "text"),
    "types": ("number", "code", "word", "text"),
}


@dataclass(frozen=True)
class Reading:
    """The first four say how to open a file, and the rest how to take its columns."""

    columns: Sequence[str] = ()
    sheet: str | None = None
    encoding: str = "utf-8"
    quotes: str | None = None
    decimal: str | None = None
    missing: Sequence[str] = ()
    types: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        given = [("decimal", self.decimal), ("quotes", self.quotes)]
        for name, value in given + [("types", kind) for kind in self.types.values()]:
            if value is not None and value not in _CHOICES[name]:
                raise InputError(f"{option(name)} takes {listed(_CHOICES[name])}, not {value!r}.")

    def allow(self, what: str, *names: str, table: bool = True) -> None:
        """Refuse any option that would do nothing. A table also allows those for its columns."""
        allowed = (*names, "decimal", "missing", "types") if table else names
        for name in (each.name for each in fields(self) if each.name not in allowed):
            if getattr(self, name) and getattr(self, name) != getattr(Reading(), name):
                raise InputError(f"{option(name)} does not apply to {what}.")
