"""The record of where a table came from."""

from collections.abc import Sequence
from typing import NamedTuple

from cellrole_converters.wording import place_name


class TableSource(NamedTuple):
    """A table's file, sheet and range, with the texts that may tell its period and its units."""

    file: str
    sheet: str
    range: str
    title: str = ""
    notes: Sequence[str] = ()

    @property
    def sheet_key(self) -> tuple[str, str]:
        """The file and the sheet."""
        return self.file, self.sheet

    @property
    def table_key(self) -> tuple[str, str, str]:
        """The file, the sheet and the range."""
        return self.file, self.sheet, self.range

    def __hash__(self) -> int:
        return hash(self.table_key)

    def __str__(self) -> str:
        return place_name(*self.table_key)

    @property
    def sort_key(self) -> tuple[list[str], str, str]:
        """A key that settles ties, so that nothing depends on the order in which the tables came."""
        return self.file.split("/"), self.sheet, self.range
