"""Turning a table on request, so that its header becomes its row labels and its row labels its header."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Literal, TypeAlias

import numpy as np

from cellrole_converters.findings import Code, Finding
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import NO_CELL, NO_GROUP, Fill, Span, Structure, TableStructure

Orientation: TypeAlias = Literal["rows", "columns"]  # of the sheet, that hold a record each
_OF_ONE_ORIENTATION = (Code.TURNED, Code.NO_HEADER, Code.NO_RECORDS)


def oriented(sheet: Sheet, structure: Structure, orientation: Orientation | None) -> Structure:
    """Turn the tables that were read in the other orientation. Without one, all stay as they are."""
    if orientation is None:
        return structure
    by_column = orientation == "columns"
    tables = [each if each.is_transposed == by_column else turned(sheet, each) for each in structure.tables]
    return replace(structure, tables=tables)


def turned(sheet: Sheet, table: TableStructure) -> TableStructure:
    """Swap records and columns. Each header row becomes a column of labels, and groups become upper header rows."""
    if table.row_offsets.any():
        return replace(table, findings=[*table.findings, Finding(Code.NOT_TURNED)])
    n_naming = _count_naming_columns(table)
    levels = sorted({span.level for span in table.column_labels})
    header = np.full((len(levels), len(table.columns)), NO_CELL, np.intp)
    for span in table.column_labels:
        header[levels.index(span.level), span.start : span.stop] = span.cell
    matrix, n_labels = np.vstack([header, table.body]).T, len(levels)
    body = matrix[n_naming:]
    fills = np.zeros(body.shape, np.uint8)
    fills[1:][(body[1:] == body[:-1]) & (body[1:] != NO_CELL)] = Fill.MERGE
    lines = [*_group_lines(table, n_labels), *_with_further_lines(table, matrix[:n_naming])]
    downs, acrosses = (sheet.rows, sheet.columns)[:: -1 if table.is_transposed else 1]
    header_rows = [downs[cells.max()] for cells in header]
    return replace(
        table,
        is_transposed=not table.is_transposed,
        header_rows=np.array([acrosses[max(line)] for line in lines if max(line) != NO_CELL], np.int32),
        rows=table.columns[n_naming:],
        columns=np.array([*header_rows, *table.rows], np.int32),
        row_offsets=np.zeros(body.shape[1], np.intp),
        column_labels=[span for level, line in enumerate(lines) for span in _spans(line, level)],
        is_label=np.arange(body.shape[1]) < n_labels,
        is_key_value=False,
        body=body,
        fills=fills,
        groups=[],
        group_of=np.full(len(body), NO_GROUP, np.intp),
        derived_rows=table.derived_columns[n_naming:],
        derived_columns=np.append(np.zeros(n_labels, bool), table.derived_rows),
        is_footing=table.derived_columns[n_naming:],
        row_parts=_shifted(table.column_parts, -n_naming),
        column_parts=_shifted(table.row_parts, n_labels),
        findings=[each for each in table.findings if each.code not in _OF_ONE_ORIENTATION],
    )


def _count_naming_columns(table: TableStructure) -> int:
    """The first column names the records. Further row labels help, as long as a label has records nested below it."""
    count = 1
    while count < len(table.columns) and table.is_label[count] and table.fills[:, count - 1].any():
        count += 1
    return count


def _group_lines(table: TableStructure, n_labels: int) -> list[list[int]]:
    """Give the header rows that the records' groups make, from the outermost."""
    paths: dict[int, list[tuple[int, ...]]] = {NO_GROUP: []}
    for number, (cells, parent) in enumerate(table.groups):
        paths[number] = [*paths[parent], cells]
    lines = defaultdict[tuple[int, int], list[int]](lambda: [NO_CELL] * (n_labels + len(table.rows)))
    for column, group in enumerate(table.group_of.tolist(), n_labels):
        for depth, cells in enumerate(paths[group]):
            for position, cell in enumerate(cells):
                lines[depth, position][column] = cell
    return [lines[key] for key in sorted(lines)]


def _with_further_lines(table: TableStructure, labels: Indices) -> Iterator[list[int]]:
    """Give a header row for each column of labels, and one more for each line in which a label runs on."""
    for cells in labels.tolist():
        texts = [(cell, *table.further_lines.get(cell, ())) for cell in cells]
        for line in range(max(map(len, texts), default=0)):
            yield [text[line] if line < len(text) else NO_CELL for text in texts]


def _spans(cells: list[int], level: int) -> Iterator[Span]:
    for cell, run in groupby(range(len(cells)), cells.__getitem__):
        if cell != NO_CELL:
            columns = list(run)
            yield Span(cell, level, columns[0], columns[-1] + 1, is_name=True)


def _shifted(sums: dict[int, list[int]], by: int) -> dict[int, list[int]]:
    return {total + by: [part + by for part in parts] for total, parts in sums.items() if min(total, *parts) + by >= 0}
