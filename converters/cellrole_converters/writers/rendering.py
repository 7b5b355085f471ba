"""Preparing all that is written about one sheet. This runs in a worker, and touches no file."""

from dataclasses import replace
from io import BytesIO

from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.tables.attachments import list_attachments
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.listing import (
    describe_column,
    describe_table,
    list_captions,
    list_filled,
    list_key_values,
    list_leftovers,
)
from cellrole_converters.tables.table import Column, ExtractedTable
from cellrole_converters.writers.csv import safe_lines
from cellrole_converters.writers.declared_names import declared_names
from cellrole_converters.writers.folder import ATTACHMENTS, FILLED, RenderedSheet, RenderedTable
from cellrole_converters.writers.naming import changed_names, renamed
from cellrole_converters.writers.options import OutputOptions, write_table
from cellrole_converters.writers.parts import About
from cellrole_converters.writers.review.excerpt import make_excerpt


def render_sheet(file: str, sha256: str, sheet: Sheet, structure: Structure, options: OutputOptions) -> RenderedSheet:
    """Build a sheet's tables, and turn them into the contents of files and the rows of lists."""
    roles, role_set = structure.roles, structure.role_set
    found = extract_tables(sheet, structure, options.spelling)
    captions = list_captions(sheet, roles, role_set, found.captions)
    leftovers = safe_lines((file, sheet.name, *row) for row in list_leftovers(sheet, roles, role_set, found.leftovers))
    coloured = None
    if options.coloured:
        from cellrole_converters.writers.coloured import coloured_copy

        coloured = coloured_copy(sheet, roles, role_set, structure.boxes)
    shaped = _shaped(sheet, structure, found.tables, options)
    # A data set's columns are named once it is known which tables it holds.
    names = [{} if options.combine else changed_names(table.columns, options) for table in shaped]
    *attached, loose = (
        [(*row, file, sheet.name) for row in rows] for rows in list_attachments(sheet, structure.tables, found.tables)
    )
    declared = declared_names(sheet, [table.box for table in found.tables])
    tables = [
        _render_table(file, sheet, table, table is not wide, new_names, options, rows)._replace(declared_name=name)
        for wide, table, new_names, rows, name in zip(found.tables, shaped, names, attached, declared, strict=True)
    ]
    written = [replace(table, columns=renamed(table.columns, new)) for table, new in zip(shaped, names, strict=True)]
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
        loose,
        structure.findings,
        coloured,
        sheet.encoding,
        make_excerpt(sheet, structure, written),
        structure.taught_by,
    )


def _shaped(
    sheet: Sheet, structure: Structure, tables: list[ExtractedTable], options: OutputOptions
) -> list[ExtractedTable]:
    if options.shape == "wide":
        return tables
    from cellrole_converters.tables.long import long_table

    return [long_table(sheet, *each) for each in zip(structure.tables, tables, strict=True)]


def _render_table(
    file: str,
    sheet: Sheet,
    table: ExtractedTable,
    is_long: bool,
    names: dict[str, str],
    options: OutputOptions,
    attachments: list[tuple[object, ...]],
) -> RenderedTable:
    entries = list(map(describe_column, table.columns))
    about = About(file, sheet.name, table.box.a1, table.title, table.notes, table.warnings, table.confidence)
    columns = renamed(table.columns, names)
    content: bytes | list[Column]
    if options.combine or options.format == "duckdb":
        content = [replace(column, cells=None, fills=None) for column in columns]
        if options.format == "xlsx":  # refused here, one file fails; refused while stacking, the whole run would
            from cellrole_converters.writers.xlsx import check_fits

            check_fits(content)
    else:
        write_table(stream := BytesIO(), [(columns, about)], options)
        content = stream.getvalue()
    shape = "long" if is_long else "wide"
    by_cell = {FILLED: list_filled(sheet, table), ATTACHMENTS: attachments}
    summary = describe_table(table)
    return RenderedTable(about, table.findings, content, summary, entries, names, by_cell, table.orientation, shape)
