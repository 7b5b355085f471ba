"""Listing comments, links and struck-out text, each with the record and the column that hold its cell."""

from collections.abc import Sequence

import numpy as np

from cellrole_converters.features.grid import cells_at
from cellrole_converters.ranges import cell_name
from cellrole_converters.sheet import Attachment, AttachmentKind, Sheet
from cellrole_converters.structure import NO_CELL, TableStructure
from cellrole_converters.tables.table import SOURCE_ROW, ExtractedTable

ATTACHMENT_FIELDS = (SOURCE_ROW, "column", "cell", "kind", "text")


def list_attachments(
    sheet: Sheet, structures: Sequence[TableStructure], tables: Sequence[ExtractedTable]
) -> list[list[tuple[object, ...]]]:
    """Give the values of `ATTACHMENT_FIELDS`: a list for each of the wide tables, and a last one for other cells."""
    found = [each for each in sheet.attachments if each.kind != AttachmentKind.STRUCK]
    for cell, text in sheet.struck.items():
        found.append(Attachment(int(sheet.rows[cell]), int(sheet.columns[cell]), AttachmentKind.STRUCK, text))
    found.sort(key=lambda each: each[:3])
    rows, columns = np.array([each[:2] for each in found], np.int32).reshape(-1, 2).T
    cells = cells_at(sheet, rows, columns)
    lists: list[list[tuple[object, ...]]] = [[] for _ in range(len(tables) + 1)]
    places: list[tuple[int, int | None, str]] = [(len(tables), None, "")] * len(found)
    for number, (structure, table) in enumerate(zip(structures, tables, strict=True) if found else ()):
        top, left, bottom, right = table.box
        near = np.arange(*rows.searchsorted([top, bottom]))
        starts, offsets = set(structure.rows.tolist()), structure.row_offsets.tolist()
        own = [column.name for column in table.columns if column.letter]
        names = dict(zip(zip(structure.columns.tolist(), offsets, strict=True), own, strict=True))
        is_held = np.isin(structure.body, cells[near]) & (structure.body != NO_CELL)  # a page may have shifted it
        holders = {cell: own[at] for cell, at in zip(structure.body[is_held], is_held.nonzero()[1], strict=True)}
        for index in near[(columns[near] >= left) & (columns[near] < right)].tolist():
            row, column = found[index][1::-1] if structure.is_transposed else found[index][:2]
            offset = int(row not in starts and row - 1 in starts and any(offsets))  # in a record's second row
            source_row = row - offset + 1 if row - offset in starts else None
            name = holders.get(cells[index]) or names.get((column, offset)) or names.get((column, 0), "")
            places[index] = number, source_row, name
    for (row, column, kind, text), (number, source_row, name) in zip(found, places, strict=True):
        lists[number].append((source_row, name, cell_name(row, column), kind.value, text))
    return lists
