"""Preparing all that is written about one sheet. This runs in a worker, and touches no file."""

from dataclasses import replace
from io import BytesIO

from cellrole_converters.datasets.sheets import SheetView
from cellrole_converters.doubted import SheetOrigin
from cellrole_converters.run_record import TableSummary
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure, TableStructure
from cellrole_converters.tables.attachments import list_attachments
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.listing import (
    TABLE_FIELDS,
    describe_column,
    describe_table,
    list_captions,
    list_filled,
    list_key_values,
    list_leftovers,
)
from cellrole_converters.tables.long import long_table
from cellrole_converters.tables.table import Column, ExtractedTable
from cellrole_converters.tables.turning import oriented
from cellrole_converters.writers.csv import safe_lines
from cellrole_converters.writers.declared_names import declared_names
from cellrole_converters.writers.folder import ATTACHMENTS, FILLED, KEY_VALUES, LEFTOVERS, RenderedSheet, RenderedTable
from cellrole_converters.writers.naming import changed_names, renamed
from cellrole_converters.writers.options import OutputOptions, write_table
from cellrole_converters.writers.parts import About
from cellrole_converters.writers.review.excerpt import make_excerpt


def render_sheet(file: str, sha256: str, sheet: Sheet, structure: Structure, options: OutputOptions) -> RenderedSheet:
    """Build a sheet's tables, and turn them into the contents of files and the rows of lists."""
    structure = oriented(sheet, structure, options.orientation)
    roles, role_set = structure.roles, structure.role_set
    found = extract_tables(sheet, structure, options.spelling)
    coloured = None
    if options.coloured:
        from cellrole_converters.writers.coloured import coloured_copy

        coloured = coloured_copy(sheet, roles, role_set, structure.boxes)
    *attached, loose = (
        [(*row, file, sheet.name) for row in rows] for rows in list_attachments(sheet, structure.tables, found.tables)
    )
    declared = declared_names(sheet, [table.box for table in found.tables])
    tables, written = [], []
    for table_structure, wide, attachments, declared_name in zip(
        structure.tables, found.tables, attached, declared, strict=True
    ):
        table, names = shaped(sheet, table_structure, wide, options)
        written.append(replace(table, columns=renamed(table.columns, names)))
        about = About(
            file, sheet.name, table.box.a1, table.title, table.notes, table.warnings, table.confidence, sha256
        )
        fields = dict(zip(TABLE_FIELDS, describe_table(table), strict=True), declared_name=declared_name)
        fields |= {"orientation": table.orientation, "taught_by": structure.taught_by}
        fields["shape"] = "wide" if table.columns is wide.columns else "long"
        content, columns = _content(written[-1].columns, about, options), list(map(describe_column, table.columns))
        by_cell = {FILLED: list_filled(sheet, table), ATTACHMENTS: attachments}
        tables.append(
            RenderedTable(about, table.findings, content, fields, columns, names, by_cell, TableSummary.of(table))
        )
    leftovers = list_leftovers(sheet, roles, role_set, found.leftovers)
    lines = {
        LEFTOVERS: safe_lines((file, sheet.name, *row) for row in leftovers),
        KEY_VALUES: safe_lines((file, sheet.name, *row) for row in list_key_values(sheet, structure.key_values)),
        ATTACHMENTS: safe_lines(("", *row) for row in loose),
    }
    return RenderedSheet(
        SheetOrigin(file, sheet.name, sha256, sheet.encoding),
        tables,
        list_captions(sheet, roles, role_set, found.captions),
        lines,
        len(found.leftovers),
        len(structure.key_values),
        structure.findings,
        coloured,
        make_excerpt(sheet, structure, written),
        structure.taught_by,
        tuple(column.name for table in found.tables for column in table.columns if options.keep),
        SheetView.of(file, sha256, sheet, structure, zip(structure.tables, found.tables, strict=True))
        if options.combine
        else None,
    )


def shaped(
    sheet: Sheet, structure: TableStructure, table: ExtractedTable, options: OutputOptions
) -> tuple[ExtractedTable, dict[str, str]]:
    """Give a table in the shape that is asked for, with the new name of each column that gets one."""
    if options.shape == "long":
        table = long_table(sheet, structure, table, options.keep)
    # A data set's columns are named once it is known which tables it holds.
    return table, {} if options.combine else changed_names(table.columns, options)


def _content(columns: list[Column], about: About, options: OutputOptions) -> bytes | list[Column]:
    """Give a table's file, or its columns if they are still to be stacked or put into a database."""
    if not options.combine and options.format != "duckdb":
        write_table(stream := BytesIO(), [(columns, about)], options)
        return stream.getvalue()
    if options.format == "xlsx":  # refused here, one file fails; refused while stacking, the whole run would
        from cellrole_converters.writers.xlsx import check_fits

        check_fits(columns)
    return [replace(column, cells=None, fills=None) for column in columns]
