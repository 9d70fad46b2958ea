"""What a page's tables need in order to be set in LaTeX."""

from collections.abc import Iterator, Sequence

from prebias.report.content import Block, Folded, Grid, Heading
from prebias.report.words import printable

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        # After a row's end, these would be read as its options.
        **{character: f"{{{character}}}" for character in "[*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "−": "$-$",
        "≈": r"$\approx$",
        "≤": r"$\le$",
        "α": r"$\alpha$",
        "κ": r"$\kappa$",
        "ρ": r"$\rho$",
        "√": r"$\surd$",
    }
)


def escaped(text: str) -> str:
    r"""Text that LaTeX prints and does not obey.

    >>> print(escaped(r"5% of \input{x}"))
    5\% of \textbackslash{}input\{x\}
    """
    return printable(text).translate(_ESCAPES)


def captioned_tables(blocks: Sequence[Block], caption: str = "") -> Iterator[tuple[str, Grid]]:
    """Each table, with the heading that it stands under."""
    for block in blocks:
        if isinstance(block, Heading):
            caption = block.text
        elif isinstance(block, Folded):
            yield from captioned_tables(block.blocks, f"{caption}. {block.summary}")
        elif isinstance(block, Grid):
            yield caption, block
