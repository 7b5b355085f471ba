"""The structure of one table, read from its cells and their roles."""

import numpy as np

from cellrole_backend.structure.column_labels import labels_above, pivot_captions, spans_of
from cellrole_backend.structure.columns import (
    is_key_value_list,
    join_staggered,
    label_columns,
    place_merged_figures,
    second_rows,
)
from cellrole_backend.structure.continuations import are_lower
from cellrole_backend.structure.filling import fill_labels
from cellrole_backend.structure.grid import TableGrid
from cellrole_backend.structure.pages import join_pages
from cellrole_backend.structure.row_labels.nesting import nest_rows
from cellrole_backend.structure.rows import Rows, header_columns, sort_rows
from cellrole_backend.structure.totals import footing, read_totals, unproven_totals
from cellrole_converters.findings import Code, Finding
from cellrole_converters.ranges import Box
from cellrole_converters.roles import RoleSet
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import NO_CELL, Group, TableStructure, boxes_around


def read_table(grid: TableGrid, box: Box, role_set: RoleSet) -> TableStructure:
    """Read the table's header, records, groups and totals. Its roles and box are taken as certain.

    `grid` is already turned, if the table is transposed.
    """
    rows = sort_rows(grid, "group_header" in role_set.bases)
    cells = np.sort(grid.cells[grid.filled])
    dropped: list[int] = []
    if (joined := join_pages(grid, rows)) is not grid:
        grid, rows = joined, sort_rows(joined, "group_header" in role_set.bases)
        dropped = np.setdiff1d(cells, grid.cells).tolist()
    later_names = sorted({*grid.cells[rows.header, len(grid.columns) - grid.n_added :].ravel().tolist()} - {NO_CELL})
    grid = place_merged_figures(join_staggered(grid, rows), rows)
    is_label = label_columns(grid, rows, header_columns(grid))
    by_row, by_column = read_totals(grid, box, rows.records, is_label, "derived" in role_set.bases)
    seconds = second_rows(grid, rows.header, rows.records[~by_row.is_derived[rows.records]])
    records = np.delete(rows.records, rows.records.searchsorted(seconds)) if len(seconds) else rows.records
    tree = nest_rows(grid, records, rows.headings, is_label, by_row.is_derived, by_row.parts)

    # A heading without members would leave no trace. It stays a record, unless it is made of column names.
    of_names = {*rows.header.tolist(), *rows.repeats.tolist(), *rows.new_headers.tolist()}
    left_out = [cell for row in tree.childless if row in of_names for cell in rows.headings[row]]
    records = np.sort(np.append(records, np.array([row for row in tree.childless if row not in of_names], np.intp)))
    is_pivot = bool(pivot_captions(grid, grid.cells[rows.header]))
    body, fills, unfilled, guessed_fills = fill_labels(grid, records, is_label, by_row.is_derived[records], is_pivot)
    above, guessed = labels_above(grid, rows.header, is_label, by_column.sums, rows.headings)

    if len(seconds):
        lower = np.full_like(body, NO_CELL)
        lower[records.searchsorted(seconds - 1)] = grid.cells[seconds]
        body, fills = np.hstack([body, lower]), np.hstack([fills, np.zeros_like(fills)])
        above = above.reshape(1, -1) if _has_a_header_for_each_row(grid, rows) else np.hstack([above, above])
    kept = _wanted_columns(body, above)
    row_offsets, sources = np.divmod(kept, len(grid.columns))
    if len(kept) < body.shape[1]:
        body, fills, above = body[:, kept], fills[:, kept], above[:, kept]
    corners = {cell for row in rows.repeats.tolist() for cell in rows.headings.get(row, ())}
    repeated = {*grid.cells[rows.repeats].ravel().tolist(), *dropped} - corners - {NO_CELL}
    is_key_value = not len(rows.header) and is_key_value_list(grid, body)
    sheet, lines = grid.sheet, sorted(cell for each in rows.further_lines.values() for cell in each)
    runs_on = not lines or sheet.columns[lines[0]] == grid.columns[0] or are_lower(grid.texts(np.array(lines)))
    whole = {
        Code.TURNED: grid.is_transposed,
        Code.JOINED_ROWS: len(seconds),
        Code.NO_HEADER: not len(rows.header) and not is_key_value,
        Code.NO_RECORDS: not len(records),
    }
    located = {
        Code.SECOND_HEADER: boxes_around(sheet, grid.cells[rows.new_headers]),
        Code.OTHER_COLUMNS: sheet.boxes_of(later_names),
        Code.JOINED_LINES if runs_on else Code.GUESSED_LINES: sheet.boxes_of(lines),
        Code.UNFILLED_BLANKS: boxes_around(sheet, grid.cells[records][:, unfilled].T) if unfilled else (),
        Code.GUESSED_FILL: boxes_around(sheet, grid.cells[records][:, guessed_fills].T) if guessed_fills else (),
        Code.GUESSED_SPAN: sheet.boxes_of(guessed),
        Code.GUESSED_GROUP: sheet.boxes_of(list(tree.guessed)),
        Code.UNPROVEN_TOTAL: sheet.boxes_of(unproven_totals(grid, records, by_row.is_derived[records])),
        Code.UNMARKED_SUM: boxes_around(sheet, grid.cells[by_row.unmarked]),
    }
    return TableStructure(
        box=box,
        confidence=1.0,
        is_transposed=grid.is_transposed,
        cells=cells[~np.isin(cells, left_out)] if left_out else cells,
        header_rows=grid.rows[rows.header],
        repeated_header=np.array(sorted(repeated), np.intp),
        rows=grid.rows[records],
        columns=grid.columns[sources],
        row_offsets=row_offsets,
        column_labels=spans_of(grid, above) if len(kept) else [],
        is_label=is_label[sources] & (row_offsets == 0),
        is_key_value=is_key_value,
        body=body,
        fills=fills,
        further_lines=rows.further_lines,
        groups=[Group((*own, *rows.further_lines.get(own[0], ())), parent) for own, parent in tree.groups],
        group_of=tree.group_of[records],
        derived_rows=by_row.is_derived[records],
        derived_columns=by_column.is_derived[sources],
        is_footing=footing(grid, records, by_row.is_derived[records]),
        row_parts=_renumbered(by_row.sums, records),
        column_parts=_renumbered(by_column.sums, kept),
        findings=[Finding(code) for code, holds in whole.items() if holds]
        + [Finding(code, boxes) for code, boxes in located.items() if boxes],
    )


def _has_a_header_for_each_row(grid: TableGrid, rows: Rows) -> bool:
    return len(rows.header) == 2 and bool(grid.filled[rows.header].all(axis=0).any())


def _wanted_columns(body: Indices, above: Indices) -> Indices:
    """List the columns with values, and the empty ones whose name would be lost without them."""
    has_values = (body != NO_CELL).any(axis=0)
    if has_values.all():
        return np.arange(len(has_values))
    is_named_elsewhere = np.isin(above, above[:, has_values]) | (above == NO_CELL)
    return np.flatnonzero(has_values | ~is_named_elsewhere.all(axis=0))


def _renumbered(sums: dict[int, list[int]], kept: Indices) -> dict[int, list[int]]:
    """Renumber sums from the grid's rows or columns to the table's, which are the `kept` ones."""
    numbers = {old: new for new, old in enumerate(kept.tolist())} if sums else {}
    return {
        numbers[total]: [numbers[part] for part in parts]
        for total, parts in sums.items()
        if numbers.keys() >= {total, *parts}
    }
