"""Where a table came from."""

from collections.abc import Sequence
from typing import NamedTuple


class Source(NamedTuple):
    file: str
    sheet: str
    range: str
    title: str = ""
    notes: Sequence[str] = ()

    @property
    def sort_key(self) -> tuple[list[str], str, str]:
        """It settles ties, so that nothing depends on the order in which the tables came."""
        return self.file.split("/"), self.sheet, self.range
