"""Where a table came from."""

from collections.abc import Sequence
from typing import NamedTuple


class Source(NamedTuple):
    file: str
    sheet: str
    range: str
    title: str = ""
    notes: Sequence[str] = ()
