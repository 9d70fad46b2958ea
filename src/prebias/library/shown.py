"""How a result shows itself: in a line or two, in a notebook, as a figure and as a page."""

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from prebias.columns.ledger import Accounted
from prebias.files import PathLike, check_page
from prebias.report.content import Block, Text
from prebias.report.words import counted, short

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Shown:
    """Matplotlib and Jinja load only when they are needed."""

    _source: Path | None = None
    _title: ClassVar[str]

    @classmethod
    def _of(cls, found: Accounted, source: Path | None) -> Self:
        result = cls.__new__(cls)
        vars(result).update(vars(found), _source=source)
        return result

    def _summary(self) -> list[Block]:
        """What the command prints."""
        raise NotImplementedError

    def _page(self) -> list[Block]:
        raise NotImplementedError

    def _figure(self) -> "Figure":
        raise NotImplementedError

    def to_frame(self) -> "pd.DataFrame":
        raise NotImplementedError

    def __repr__(self) -> str:
        lead, fields = self._summary()[0], vars(self)
        headline = short(lead.text, 160) if isinstance(lead, Text) else ""
        entries = counted(len(fields["ledger"]), "entry", "entries")
        return (
            f"<{self._title} of {fields['rows']:,} of {counted(fields['rows_in'], 'row')}. "
            f"{headline}\n .to_frame() has the table, and .ledger {entries} on the input.>"
        )

    def _repr_html_(self) -> str:
        from prebias.report.pages import notebook_cell

        return notebook_cell(self._summary())

    def plot(self) -> "Figure":
        """The report's main figure, as a Matplotlib figure."""
        from prebias.report.style import styled

        with styled(self.to_frame().to_csv()):
            return self._figure()

    def report(self, path: PathLike) -> None:
        """Write a self-contained page with figures. `path` must end in .html."""
        from prebias.report.pages import write_page

        check_page(path, self._source, "`path`")
        name = self._source.name if self._source else "the data"
        write_page(path, f"{self._title} of {name}", self._page())
