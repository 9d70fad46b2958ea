"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user can mend. The message names the cause."""


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names nearest to a misspelt one."""
    names = {str(each).casefold(): str(each) for each in known}
    close = get_close_matches(name.casefold(), names, n=3, cutoff=0.6)
    if close:
        return f"Did you mean {' or '.join(repr(names[each]) for each in close)}?"
    shown = ", ".join(repr(each[:40]) for each in list(names.values())[:12])
    return f"Found: {shown or 'none'}{', …' if len(names) > 12 else ''}."
