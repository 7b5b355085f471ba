"""All that is written about one sheet, made ready in a worker."""

from dataclasses import replace
from io import BytesIO

from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.listing import (
    describe_column,
    describe_table,
    list_captions,
    list_filled,
    list_key_values,
    list_leftovers,
)
from cellrole_converters.tables.table import Column, Table
from cellrole_converters.writers.csv import safe_lines
from cellrole_converters.writers.folder import RenderedSheet, RenderedTable
from cellrole_converters.writers.options import OutputOptions, write_table
from cellrole_converters.writers.review.excerpt import cut, make_excerpt


def render_sheet(file: str, sha256: str, sheet: Sheet, structure: Structure, options: OutputOptions) -> RenderedSheet:
    roles, role_set = structure.roles, structure.role_set
    found = extract_tables(sheet, structure, options.spelling)
    captions = list_captions(sheet, roles, role_set, found.captions)
    leftovers = safe_lines((file, sheet.name, *row) for row in list_leftovers(sheet, roles, role_set, found.leftovers))
    coloured = None
    if options.coloured:
        from cellrole_converters.writers.coloured import coloured_copy

        coloured = coloured_copy(sheet, roles, role_set, structure.boxes)
    tables = [_render_table(sheet, table, options) for table in found.tables]
    key_values = list_key_values(sheet, structure.key_values)
    return RenderedSheet(
        file,
        sha256,
        sheet.name,
        tables,
        captions,
        leftovers,
        len(found.leftovers),
        key_values,
        structure.warnings,
        coloured,
        sheet.encoding,
        make_excerpt(sheet, structure, found.tables),
        structure.taught_by,
    )


def _render_table(sheet: Sheet, table: Table, options: OutputOptions) -> RenderedTable:
    content: bytes | list[Column]
    if options.combine:
        content = [replace(column, cells=None, fills=None) for column in table.columns]
        if options.format == "xlsx":  # refused here, one file fails; refused while stacking, the whole run would
            from cellrole_converters.writers.xlsx import check_fits

            check_fits(content)
    else:
        write_table(stream := BytesIO(), [table.columns], options)
        content = stream.getvalue()
    columns, filled = list(map(describe_column, table.columns)), list_filled(sheet, table)
    return RenderedTable(
        table.box,
        content,
        describe_table(table),
        columns,
        filled,
        table.warnings,
        table.orientation,
        table.confidence,
        cut(table.title),
        table.title,
        table.notes,
    )
