"""The one error that users are meant to see, and the pieces of its messages."""

import json
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

Door = Literal["library", "command", "config"]
_DOOR: ContextVar[Door] = ContextVar("door", default="library")
_FLAGS = {"labels": "label", "types": "type"}


class InputError(ValueError):
    """Something the user can mend. The message names the cause."""


@contextmanager
def entered_through(door: Door) -> Iterator[None]:
    """Inside this block, messages spell options as that interface does."""
    token = _DOOR.set(door)
    try:
        yield
    finally:
        _DOOR.reset(token)


def option(name: str, value: object = None) -> str:
    """An option as the user would give it, from its name and value in the library.

    >>> option("bins", {"age": 4})
    "bins={'age': 4}"
    >>> with entered_through("command"):
    ...     option("bins", {"age": 4})
    '--bins age=4'
    """
    if _DOOR.get() == "command":
        flag = "--" + _FLAGS.get(name, name).replace("_", "-")
        if value is None or value is True:
            return flag
        if isinstance(value, dict):
            value = ",".join(f"{column}={each}" for column, each in value.items())
        return f"{flag} {shlex.quote(str(value))}"
    if _DOOR.get() == "config":
        key = "label" if name == "labels" else name
        return f"`{key}`" if value is None else f"`{key}: {json.dumps(value, ensure_ascii=False)}`"
    return f"`{name}`" if value is None else f"{name}={value!r}"


def call_with(command: str, source: Path | None, switch: str) -> str:
    """How the user would run a command on the same input, with one more switch."""
    if _DOOR.get() != "command" or source is None:
        return f"prebias.{command}(..., {option(switch, True)})"
    path = source.relative_to(Path.cwd()) if source.is_relative_to(Path.cwd()) else source
    text = f"./{path}" if str(path).startswith("-") else str(path)
    return f"prebias {command} {shlex.quote(text)} {option(switch, True)}"


def series(names: Iterable[str], most: int | None = None) -> str:
    """Words joined as in a sentence. Past the first `most`, they are only counted."""
    shown = list(names)
    if most is not None and len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def listed(names: Iterable[object], most: int = 5) -> str:
    """Users' names inside a sentence.

    >>> listed("abc"), listed("abcd", most=2)
    ("'a', 'b' and 'c'", "'a', 'b' and 2 more")
    """
    return series((repr(str(name)[:80]) for name in names), most)


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names nearest to a misspelt one."""
    names = {str(each).casefold(): str(each) for each in known}
    close = get_close_matches(name.casefold(), names, n=3, cutoff=0.6)
    if close:
        return f"Did you mean {' or '.join(repr(names[each]) for each in close)}?"
    return f"Found: {listed(names.values(), 12) or 'none'}."
