"""What the user has asked to be written, and in which form."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import IO, Literal

from cellrole_converters.tables.combining import ColumnMap
from cellrole_converters.tables.table import UNSAID, Column, Spelling


@dataclass(frozen=True)
class OutputOptions:
    format: Literal["csv", "parquet", "xlsx"] = "csv"
    combine: bool = False
    coloured: bool = False
    spelling: Spelling = UNSAID
    column_map: ColumnMap | None = None


def write_table(stream: IO[bytes], parts: Iterable[list[Column]], options: OutputOptions) -> None:
    import_module(f"{__package__}.{options.format}").write(stream, parts)
