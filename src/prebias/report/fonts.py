"""Fonts for names in any script. Matplotlib's own has no Chinese or Japanese, for one."""

from collections.abc import Sequence
from functools import cache

from matplotlib.font_manager import fontManager, get_font

from prebias.report.words import printable

_OWN = "DejaVu Sans"
_PLACEHOLDERS = "Last Resort"  # It has one box for all the letters of a script.


@cache
def _family_with(letter: str) -> str | None:
    """The first installed family that has a letter. Plain sans-serif ones come first."""
    fonts = [font for font in fontManager.ttflist if not font.name.startswith(_PLACEHOLDERS)]
    fonts.sort(key=lambda f: (f.name != _OWN, "Sans" not in f.name, f.weight != 400, f.name))
    for font in fonts:
        try:
            if get_font(font.fname).get_char_index(ord(letter)):
                return font.name
        except OSError:  # Matplotlib's list outlives a font that was removed.
            continue
    return None


def families(text: str) -> list[str]:
    """The font families that together draw as much of the text as this machine can."""
    needed = {_family_with(letter) for letter in printable(text) if not letter.isascii()}
    return [_OWN, *sorted(name for name in needed if name and name != _OWN)]


def can_draw(text: str) -> bool:
    return all(letter.isascii() or _family_with(letter) for letter in printable(text))


def legible(names: Sequence[str], noun: str) -> list[str]:
    """The names, or else "Class 1", "Class 2" and so on if no font can draw one of them."""
    if all(map(can_draw, names)):
        return list(names)
    return [f"{noun} {number}" for number in range(1, len(names) + 1)]
