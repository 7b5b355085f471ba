"""Putting one table together from its cells, as its structure says."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cellrole_converters.ranges import column_letters
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import NO_CELL, Fill, TableStructure
from cellrole_converters.tables.checks import repeated_keys, unbalanced_totals
from cellrole_converters.tables.doubt import UNBALANCED_TOTAL, rounded_down
from cellrole_converters.tables.groups import read_groups
from cellrole_converters.tables.headers import ColumnHeading, one_line, read_headings, unique_names
from cellrole_converters.tables.listing import addresses_of
from cellrole_converters.tables.settings import setting_texts
from cellrole_converters.tables.table import (
    GROUPS,
    IS_DERIVED,
    LEFT_AS_TEXT,
    MARKS,
    NUMERIC,
    SOURCE_ROW,
    TRAILING,
    Column,
    ExtractedTable,
    Spelling,
    Type,
    text_column,
)
from cellrole_converters.tables.values import TypedColumn, read_columns
from cellrole_converters.wording import some_of


def assemble_table(sheet: Sheet, structure: TableStructure, spelling: Spelling) -> ExtractedTable:
    """Type and name a table's columns, add Cellrole's own columns, and collect the table's warnings."""
    if structure.is_key_value:
        readings = [TypedColumn(text_column("", setting_texts(sheet, cells), cells)) for cells in structure.body.T]
        headings = [ColumnHeading(name, (), ()) for name in ("key", "value")]
    else:
        readings = read_columns(sheet, structure.body, structure.is_label, structure.is_footing, spelling)
        headings = read_headings(sheet, structure)
    if structure.second_lines:
        readings[0] = _with_second_lines(sheet, readings[0], structure.second_lines)
    own_columns = _named_columns(structure, headings, readings)
    groups, group_marks = read_groups(sheet, structure)
    columns = [
        *groups,
        *own_columns,
        Column(IS_DERIVED, Type.BOOLEAN, structure.derived_rows.astype(float)),
        *_marks_column(sheet, own_columns, readings, group_marks),
        Column(SOURCE_ROW, Type.INTEGER, structure.rows + 1.0),
        *_unit_columns(own_columns, readings),
    ]
    warnings = [*sheet.warnings, *structure.warnings, *_column_warnings(sheet, own_columns, readings)]
    warnings += _failed_checks(sheet, structure, own_columns, headings)
    orientation = "columns" if structure.is_transposed else "rows"
    return ExtractedTable(
        structure.box, columns, structure.cells, orientation, warnings, rounded_down(structure.confidence)
    )


def _with_second_lines(sheet: Sheet, labels: TypedColumn, second_lines: dict[int, int]) -> TypedColumn:
    """Join each row label to the text in which it runs on in the next row."""
    texts, cells = labels.column.texts(), np.asarray(labels.column.cells)
    for record, cell in enumerate(cells.tolist()):
        if cell in second_lines:
            texts[record] = one_line(f"{texts[record] or sheet.texts[cell]} {sheet.texts[second_lines[cell]]}")
    return labels._replace(column=text_column("", texts, cells))


def _named_columns(
    structure: TableStructure, headings: list[ColumnHeading], readings: list[TypedColumn]
) -> list[Column]:
    """Give each typed column its name, its letter in the sheet, and what else is known about it."""
    names = [heading.name or f"column_{position + 1}" for position, heading in enumerate(headings)]
    names = unique_names(names, reserved=(*GROUPS, *TRAILING))
    starts = structure.columns.tolist()
    sources = [str(start + 1) if structure.is_transposed else column_letters(start) for start in starts]
    return [
        replace(
            reading.column,
            name=names[position],
            letter=sources[position] + "+1" * int(structure.row_offsets[position]),
            header=headings[position].texts,
            marks=headings[position].marks,
            derived=bool(structure.derived_columns[position]),
            fills=structure.fills[:, position] if structure.fills[:, position].any() else None,
            marked=reading.marked,
            units=reading.units,
            is_figures=reading.column.type == Type.TEXT and any(LEFT_AS_TEXT in each for each in reading.warnings),
        )
        for position, reading in enumerate(readings)
    ]


def _marks_column(
    sheet: Sheet, columns: list[Column], readings: list[TypedColumn], of_groups: dict[int, list[str]]
) -> list[Column]:
    """Make the column of what cells say beyond their values, such as "n/a". Without marks there is none."""
    marks = defaultdict(list, of_groups)
    for column, reading in zip(columns, readings, strict=True):
        assert column.cells is not None
        for record in reading.marked:
            marks[record].append(f"{column.name}: {sheet.texts[column.cells[record]].strip()}")
    if not marks:
        return []
    return [text_column(MARKS, ["; ".join(marks.get(record, ())) for record in range(len(columns[0].values))])]


def _unit_columns(columns: list[Column], readings: list[TypedColumn]) -> list[Column]:
    """Make a column of units for each column whose unit varies."""
    varying = [(column.name, reading.units) for column, reading in zip(columns, readings, strict=True) if reading.units]
    names = unique_names((f"{name} unit" for name, _ in varying), reserved=(column.name for column in columns))
    return [text_column(name, list(units)) for name, (_, units) in zip(names, varying, strict=True)]


def _column_warnings(sheet: Sheet, columns: list[Column], readings: list[TypedColumn]) -> Iterator[str]:
    """Word each warning once, for all the columns that it is about."""
    names, odd_cells = defaultdict(list), defaultdict[str, list[int]](list)
    for column, reading in zip(columns, readings, strict=True):
        for warning in reading.warnings:
            if warning != column.remark:  # that one may still be settled, when tables are stacked
                names[warning].append(column.name)
        if reading.odd:
            odd_cells[reading.warnings[0]] += np.asarray(column.cells)[reading.odd].tolist()
        if column.fills is not None and (column.fills == Fill.HIERARCHY).any():
            names["blanks were filled with the label above, since the rows form a hierarchy"].append(column.name)
    for warning, each in names.items():
        where = f"; see {_some_cells(sheet, odd_cells[warning])}" if warning in odd_cells else ""
        yield f"{some_of('column', each)}: {warning}{where}"


def _failed_checks(
    sheet: Sheet, structure: TableStructure, columns: list[Column], headings: list[ColumnHeading]
) -> Iterator[str]:
    """Warn of totals that do not add up, of repeated labels, and of values without a name."""
    amounts = [each for each, is_label in zip(columns, structure.is_label, strict=True) if not is_label]
    if unbalanced := unbalanced_totals([each for each in amounts if each.type in NUMERIC], structure.row_parts):
        yield f"{_some_cells(sheet, unbalanced)}: {UNBALANCED_TOTAL}"
    if repeats := repeated_keys(structure, columns):
        yield f"{_some_cells(sheet, repeats)}: a record has the same labels as an earlier one"
    if len(structure.header_rows):
        # Row labels often go without a name.
        is_unnamed = np.array([not heading.name for heading in headings], bool) & ~structure.is_label
        filled = (np.sort(cells[cells != NO_CELL]) for cells in structure.body.T[is_unnamed])
        if ranges := [sheet.box_around(cells).a1 for cells in filled if len(cells)]:
            yield f"{some_of('range', ranges)}: a column of values has no name"


def _some_cells(sheet: Sheet, cells: list[int]) -> str:
    return some_of("cell", addresses_of(sheet, np.array(cells)))
