"""Putting one table together from its cells, as its structure says."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from cellrole_converters.findings import CLOSE_CALLS, MOST_WITH_DOUBT, Code, Finding, Severity, has_doubt, rounded_down
from cellrole_converters.ranges import column_letters
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import TableStructure
from cellrole_converters.tables.checks import repeated_keys, unbalanced_totals
from cellrole_converters.tables.entries import Mask
from cellrole_converters.tables.footnotes import Footnotes
from cellrole_converters.tables.groups import read_groups
from cellrole_converters.tables.headers import ColumnHeading, one_line, read_headings, unique_names
from cellrole_converters.tables.listing import range_of
from cellrole_converters.tables.settings import setting_texts
from cellrole_converters.tables.table import (
    GROUPS,
    IS_DERIVED,
    MARKS,
    NUMERIC,
    SOURCE_ROW,
    TRAILING,
    Column,
    ExtractedTable,
    Spelling,
    Type,
    hidden_column,
    text_column,
)
from cellrole_converters.tables.values import TypedColumn, read_columns


def assemble_table(
    sheet: Sheet, structure: TableStructure, spelling: Spelling, is_labelled: Mask, notes: Footnotes
) -> ExtractedTable:
    """Type and name a table's columns, add Cellrole's own columns, and collect the table's findings.

    `is_labelled` tells the sheet's cells whose roles people gave, and `notes` are its titles and notes.
    """
    if structure.is_key_value:
        readings = [TypedColumn(text_column("", setting_texts(sheet, cells), cells)) for cells in structure.body.T]
        headings = [ColumnHeading(name, (), ()) for name in ("key", "value")]
    else:
        readings = read_columns(sheet, structure.body, structure.is_label, structure.is_footing, spelling, notes)
        headings = read_headings(sheet, structure, notes)
    if structure.further_lines:
        readings = [_with_further_lines(sheet, reading, structure.further_lines) for reading in readings]
    hidden_records, hidden_columns = structure.hidden_in(sheet)
    own_columns = _named_columns(structure, headings, readings, hidden_columns)
    groups, group_marks = read_groups(sheet, structure, notes)
    columns = [
        *groups,
        *own_columns,
        Column(IS_DERIVED, Type.BOOLEAN, structure.derived_rows.astype(float)),
        *hidden_column(hidden_records),
        *_marks_column(sheet, own_columns, readings, group_marks),
        Column(SOURCE_ROW, Type.INTEGER, structure.rows + 1.0),
        *_unit_columns(own_columns, readings),
    ]
    findings = [*sheet.findings, *structure.findings, *_column_findings(sheet, own_columns, readings)]
    findings += _failed_checks(sheet, structure, own_columns, headings)
    if sheet.struck and (struck := [cell for cell in structure.cells.tolist() if cell in sheet.struck]):
        findings.append(Finding(Code.STRUCK_TEXT, sheet.boxes_of(struck)))
    findings = [_heeding_people(sheet, each, structure.cells, is_labelled) for each in findings]
    confidence = min(structure.confidence, MOST_WITH_DOUBT) if has_doubt(findings) else structure.confidence
    orientation = "columns" if structure.is_transposed else "rows"
    return ExtractedTable(structure.box, columns, structure.cells, orientation, findings, rounded_down(confidence))


def _heeding_people(sheet: Sheet, finding: Finding, table_cells: Indices, is_labelled: Mask) -> Finding:
    """Take the doubt out of a finding about cells that people have labelled."""
    if finding.severity != Severity.DOUBT or finding.code in CLOSE_CALLS or not is_labelled.any():
        return finding
    parts = map(sheet.cells_in, finding.cells) if finding.cells else [table_cells]
    return finding._replace(may_raise_doubt=not all(is_labelled[cells].all() for cells in parts))


def _with_further_lines(sheet: Sheet, reading: TypedColumn, lines: dict[int, tuple[int, ...]]) -> TypedColumn:
    """Join each of a column's texts to the lines in which it runs on below."""
    cells = np.asarray(reading.column.cells)
    if not len(continued := np.flatnonzero(np.isin(cells, list(lines)))):
        return reading
    texts = reading.column.texts()
    for record, cell in zip(continued.tolist(), cells[continued].tolist(), strict=True):
        texts[record] = one_line(" ".join([texts[record] or sheet.texts[cell], *sheet.texts[list(lines[cell])]]))
    return reading._replace(column=text_column("", texts, cells))


def _named_columns(
    structure: TableStructure, headings: list[ColumnHeading], readings: list[TypedColumn], is_hidden: Mask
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
            is_hidden=bool(is_hidden[position]),
            fills=structure.fills[:, position] if structure.fills[:, position].any() else None,
            marked=reading.marked,
            units=reading.units,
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
        struck = [
            record for record, cell in enumerate(column.cells.tolist() if sheet.struck else ()) if cell in sheet.struck
        ]
        for record in {*reading.marked, *struck}:
            cell = column.cells[record]
            marks[record].append(f"{column.name}: {sheet.struck.get(cell) or sheet.texts[cell].strip()}")
    if not marks:
        return []
    return [text_column(MARKS, ["; ".join(marks.get(record, ())) for record in range(len(columns[0].values))])]


def _unit_columns(columns: list[Column], readings: list[TypedColumn]) -> list[Column]:
    """Make a column of units for each column whose unit varies."""
    varying = [(column.name, reading.units) for column, reading in zip(columns, readings, strict=True) if reading.units]
    names = unique_names((f"{name} unit" for name, _ in varying), reserved=(column.name for column in columns))
    return [text_column(name, list(units)) for name, (_, units) in zip(names, varying, strict=True)]


def _column_findings(sheet: Sheet, columns: list[Column], readings: list[TypedColumn]) -> Iterator[Finding]:
    """Give each column's findings its name, and its range if they have no cells of their own."""
    for column, reading in zip(columns, readings, strict=True):
        for finding in (*reading.findings, *[Finding(Code.FILLED_BLANKS)] * column.is_filled):
            yield finding._replace(column=column.name, cells=finding.cells or range_of(sheet, column))


def _failed_checks(
    sheet: Sheet, structure: TableStructure, columns: list[Column], headings: list[ColumnHeading]
) -> Iterator[Finding]:
    """Find totals that do not add up, repeated labels, and values without a name."""
    amounts = [each for each, is_label in zip(columns, structure.is_label, strict=True) if not is_label]
    if unbalanced := unbalanced_totals([each for each in amounts if each.type in NUMERIC], structure.row_parts):
        yield Finding(Code.UNBALANCED_TOTAL, sheet.boxes_of(unbalanced))
    for code, repeats in repeated_keys(structure, columns).items():
        yield Finding(code, sheet.boxes_of(repeats))
    if len(structure.header_rows):
        # Row labels often go without a name.
        is_unnamed = np.array([not heading.name for heading in headings], bool) & ~structure.is_label
        if ranges := [box for column in compress(columns, is_unnamed) for box in range_of(sheet, column)]:
            yield Finding(Code.UNNAMED_COLUMN, tuple(ranges))
