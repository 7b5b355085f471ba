"""Cutting a sheet and its tables down to what the review page shows. `page.js` reads the keys that are written here."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.roles import RoleSet
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import NO_CELL, Structure, TableStructure
from cellrole_converters.tables.table import IS_DERIVED, SOURCE_CELL, SOURCE_ROW, VALUE, Column, ExtractedTable
from cellrole_converters.writers.parts import added_column
from cellrole_converters.writers.review.choosing import Mentions, ShownAxis, choose

_Mask: TypeAlias = NDArray[np.bool_]

MOST_TABLES = 12  # of one sheet are drawn, the least certain. The page only lists the others
_LONGEST_TEXT = 160
_MOST_SEARCHED_CELLS = 50_000  # of a sheet, besides those that are shown
_FIRST_OBSERVATIONS, _LAST_OBSERVATIONS = 24, 6  # of a long table are shown

# The JSON is ASCII, so it is also JavaScript whatever the browser takes a file's encoding to be.
to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Excerpt(NamedTuple):
    """What the page shows of one sheet, with the roles that its numbers stand for."""

    json: str
    role_set: RoleSet
    text: str  # of its cells, for the search


def make_excerpt(sheet: Sheet, structure: Structure, written: Sequence[ExtractedTable]) -> Excerpt:
    """Make a sheet's excerpt. `written` has each table as its file holds it."""
    drawn = sorted(range(len(written)), key=lambda index: written[index].confidence)[:MOST_TABLES]
    structures = [structure.tables[index] for index in drawn]
    named = [Mentions.of(written[index].findings) for index in drawn]
    rows, columns = choose(sheet, structure, list(zip(structures, named, strict=True)))
    has_row, has_column = _mask(rows, sheet), _mask(columns, sheet)
    cells = np.flatnonzero(has_row[sheet.rows] & has_column[sheet.columns])
    merges = sheet.merges[has_row.take(sheet.merges[:, 0], mode="clip")].tolist()
    tables = {index: _table(written[index], structure.tables[index], sheet, has_row, has_column) for index in drawn}
    content = {
        "rows": rows._asdict() | {"named": [row for each in named for row in each.rows]},
        "columns": columns._asdict() | {"named": [column for each in named for column in each.columns]},
        "cells": _cells(sheet, structure, cells),
        "merges": [box for box in merges if box[1] in columns.positions],
        "boxes": structure.boxes,
        "taught_by": structure.taught_by,
        "assistant": structure.assistant,
        "tables": tables,
    }
    values = (text for table in tables.values() for *_, texts in table["columns"] for text in texts)
    names = (column.name for table in written for column in table.columns if column.letter)
    searched = dict.fromkeys(
        [*sheet.texts[:_MOST_SEARCHED_CELLS].tolist(), *sheet.texts[cells].tolist(), *names, *values]
    )
    return Excerpt(to_json(content), structure.role_set, "\n".join(searched))


def _mask(shown: ShownAxis, sheet: Sheet) -> _Mask:
    """Make a mask that any row or column of the sheet can index."""
    mask = np.zeros(max(sheet.rows[-1], sheet.columns.max()) + 2, bool)
    mask[shown.positions] = True
    return mask


def _cells(sheet: Sheet, structure: Structure, cells: Indices) -> dict[str, Any]:
    style_ids = sheet.style_ids[cells].tolist()
    return {
        "rows": sheet.rows[cells].tolist(),
        "columns": sheet.columns[cells].tolist(),
        "roles": structure.roles[cells].tolist(),
        "texts": list(map(cut, sheet.texts[cells].tolist())),
        "styles": style_ids,
        "looks": {each: (sheet.styles[each].bold, sheet.styles[each].indent) for each in set(style_ids)},
    }


def _table(
    table: ExtractedTable, structure: TableStructure, sheet: Sheet, has_row: _Mask, has_column: _Mask
) -> dict[str, Any]:
    """Give the records and columns that come from the part of the sheet that is shown, as the table's file has them.

    Of a long table, those are the first and the last observations whose cells are shown, with all their columns.
    """
    by_name = {column.name: column for column in table.columns}
    if added_column(table.columns, SOURCE_CELL):
        cells = np.asarray(by_name[VALUE].cells)
        records = np.flatnonzero((cells != NO_CELL) & has_row[sheet.rows[cells]] & has_column[sheet.columns[cells]])
        records = np.union1d(records[:_FIRST_OBSERVATIONS], records[-_LAST_OBSERVATIONS:])
        derived, shown = by_name[IS_DERIVED].typed(), list(range(len(table.columns)))
    else:
        if structure.is_transposed:
            has_row, has_column = has_column, has_row
        records, derived = np.flatnonzero(has_row.take(structure.rows, mode="clip")), structure.derived_rows
        is_shown = iter(has_column.take(structure.columns, mode="clip").tolist())
        last = [column.name for column in table.columns].index(SOURCE_ROW)  # any number of columns of units may follow
        shown = [index for index, column in enumerate(table.columns[: last + 1]) if not column.letter or next(is_shown)]
    return {
        "size": (len(table), len(table.columns)),
        "records": records.tolist(),
        "derived": derived[records].tolist(),
        "columns": [_column(index, table.columns[index], records) for index in shown],
    }


def _column(position: int, column: Column, records: Indices) -> tuple[object, ...]:
    texts = column.texts(records)
    return position, cut(column.name), column.type, column.derived, list(map(cut, texts))


def cut(text: str) -> str:
    """Shorten a long text, and end it with an ellipsis."""
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
