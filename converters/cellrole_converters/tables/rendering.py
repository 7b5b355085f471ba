"""All that is written about one sheet, made ready in a worker."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib import import_module
from io import BytesIO
from typing import IO, Literal, NamedTuple

from cellrole_converters.ranges import Box
from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.sheet import Sheet
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.formats.csv import safe_lines
from cellrole_converters.tables.listing import describe_column, describe_table, list_captions, list_leftovers
from cellrole_converters.tables.table import LEFT_AS_TEXT, UNSAID, Column, Spelling, Table


@dataclass(frozen=True)
class OutputOptions:
    format: Literal["csv", "parquet", "xlsx"] = "csv"
    combine: bool = False
    coloured: bool = False
    spelling: Spelling = UNSAID


class RenderedTable(NamedTuple):
    content: bytes | list[Column]  # the file, or the columns if they are still to be stacked
    summary: tuple[object, ...]
    columns: list[tuple[object, ...]]
    open_columns: int


class RenderedSheet(NamedTuple):
    file: str
    sha256: str
    name: str
    tables: list[RenderedTable]
    captions: list[tuple[int | None, str, str, str]]  # the table's position, the cell, its role and its text
    leftovers: bytes  # lines of CSV
    leftover_count: int
    coloured: bytes | None


def render_sheet(
    file: str,
    sha256: str,
    sheet: Sheet,
    roles: CellRoles,
    role_set: RoleSet,
    options: OutputOptions,
    boxes: list[Box] | None = None,
    no_table: bool = False,
) -> RenderedSheet:
    """`boxes` and `no_table` are an annotator's word, and win over what is detected."""
    found = extract_tables(sheet, role_set.to_base(roles), boxes or (), no_table=no_table, spelling=options.spelling)
    captions = list_captions(sheet, found.captions)
    leftovers = safe_lines((file, sheet.name, *row) for row in list_leftovers(sheet, roles, role_set, found.leftovers))
    coloured = None
    if options.coloured:
        from cellrole_converters.tables.coloured import coloured_copy

        coloured = coloured_copy(sheet, roles, role_set, [table.box for table in found.tables])
    tables = [_render_table(table, options) for table in found.tables]
    return RenderedSheet(file, sha256, sheet.name, tables, captions, leftovers, len(found.leftovers), coloured)


def write_table(stream: IO[bytes], parts: Iterable[list[Column]], options: OutputOptions) -> None:
    import_module(f"{__package__}.formats.{options.format}").write(stream, parts)


def _render_table(table: Table, options: OutputOptions) -> RenderedTable:
    content: bytes | list[Column]
    if options.combine:
        content = [replace(column, cells=None) for column in table.columns]
        if options.format == "xlsx":  # refused here, one file fails; refused while stacking, the whole run would
            from cellrole_converters.tables.formats.xlsx import check_fits

            check_fits(content)
    else:
        write_table(stream := BytesIO(), [table.columns], options)
        content = stream.getvalue()
    open_columns = sum(column.remark.startswith(LEFT_AS_TEXT) for column in table.columns)
    return RenderedTable(content, describe_table(table), list(map(describe_column, table.columns)), open_columns)
