"""Choosing the rows and columns of a large sheet that tell the most about how it was read."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple, Self

import numpy as np

from cellrole_converters.findings import Finding, Severity
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import Structure, TableStructure
from cellrole_converters.wording import MOST_NAMED

_ROWS, _ROWS_A_TABLE = 20, 8  # how many to show of a sheet, and how many more for each table
_COLUMNS, _COLUMNS_A_TABLE = 9, 3
_HEADER_ROWS = 4  # at most, of each table
_AT_START = 3  # the first records and columns of a table
_AT_END = 2  # rows at either end of the sheet and of the totals, and the last records
_FIRST_ROWS = 10  # are shown if there is room, though nothing sets them apart


class ShownAxis(NamedTuple):
    """The rows of a sheet that are shown, or the columns."""

    positions: list[int]  # ascending
    n_left_out: list[int]  # for each position, and for the end: how many before it have content and are not shown


class Mentions(NamedTuple):
    """The rows and columns of the sheet that a table's warnings name."""

    rows: list[int]
    columns: list[int]

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> Self:
        """Take a range that lies along a row for that row, one along a column for that column, and others for both."""
        found = cls([], [])
        for finding in findings:
            for box in finding.cells[:MOST_NAMED] if finding.severity != Severity.INFO else ():
                is_one_row, is_one_column = box.bottom - box.top == 1, box.right - box.left == 1
                if is_one_row or not is_one_column:
                    found.rows.append(box.top)
                if is_one_column or not is_one_row:
                    found.columns.append(box.left)
        return found


def choose(
    sheet: Sheet, structure: Structure, tables: Sequence[tuple[TableStructure, Mentions]]
) -> tuple[ShownAxis, ShownAxis]:
    """Choose the rows and the columns that show these tables and what lies around them."""
    starts = np.flatnonzero(np.concatenate(([True], sheet.rows[1:] != sheet.rows[:-1])))
    rows, columns = sheet.rows[starts].tolist(), np.flatnonzero(np.bincount(sheet.columns)).tolist()
    row_limit, column_limit = _ROWS + _ROWS_A_TABLE * len(tables), _COLUMNS + _COLUMNS_A_TABLE * len(tables)
    wanted_rows: Iterable[int] = rows
    if len(rows) > row_limit:
        wanted_rows = chain(
            _in_turn(_telling_rows(rows, *each) for each in tables),
            rows[:_AT_END] + rows[-_AT_END:],
            (rows[index] for index in _changes_of_role(structure, starts, row_limit)),
            rows[: _FIRST_ROWS if tables else row_limit],
        )
    wanted_columns = chain(_in_turn(_telling_columns(columns, *each) for each in tables), columns[-1:], columns)
    return _first(wanted_rows, row_limit, rows), _first(wanted_columns, column_limit, columns)


def _telling_rows(used: list[int], table: TableStructure, named: Mentions) -> Iterator[int]:
    """List the rows that matter to a table, the most telling first. `used` are those that have content."""
    yield from _edges(used, table.box.top, table.box.bottom)
    yield from named.rows
    yield from _of_columns(table) if table.is_transposed else _of_records(table)


def _telling_columns(used: list[int], table: TableStructure, named: Mentions) -> Iterator[int]:
    yield from _edges(used, table.box.left, table.box.right)
    yield from named.columns
    yield from _of_records(table) if table.is_transposed else _of_columns(table)


def _of_records(table: TableStructure) -> list[int]:
    totals = table.rows[table.derived_rows]
    parts = (
        table.header_rows[:_HEADER_ROWS],
        table.rows[:_AT_START],
        totals[:_AT_END],
        totals[-_AT_END:],
        table.rows[-_AT_END:],
    )
    return [position for part in parts for position in part.tolist()]


def _of_columns(table: TableStructure) -> list[int]:
    totals = table.columns[table.derived_columns]
    return [position for part in (table.columns[:_AT_START], totals[:1], totals[-1:]) for position in part.tolist()]


def _edges(used: list[int], start: int, stop: int) -> list[int]:
    """List the first and last with content inside a box, and the nearest outside it."""
    first, after = bisect_left(used, start), bisect_left(used, stop)
    return [used[index] for index in (first, after - 1, first - 1, after) if 0 <= index < len(used)]


def _changes_of_role(structure: Structure, starts: Indices, limit: int) -> Iterator[int]:
    """Find the used rows on both sides of a change in the roles that a row holds, from the sheet's ends inwards."""
    held = np.bitwise_or.reduceat(np.left_shift(1, structure.roles + 1, dtype=np.int64), starts)
    changes = np.flatnonzero(held[1:] != held[:-1])
    for change in _in_turn([changes[:limit].tolist(), changes[::-1][:limit].tolist()]):
        yield from (change + 1, change)


def _in_turn(lists: Iterable[Iterable[int]]) -> Iterator[int]:
    """Take one item from each list in turn."""
    return (each for turn in zip_longest(*lists) for each in turn if each is not None)


def _first(wanted: Iterable[int], limit: int, used: list[int]) -> ShownAxis:
    """Take the first `limit` of the wanted rows or columns that have content, and count the gaps between them."""
    chosen: set[int] = set()  # indices into `used`
    for position in wanted:
        if (index := bisect_left(used, position)) < len(used) and used[index] == position:
            chosen.add(index)
            if len(chosen) == limit:
                break
    # A gap takes the room of one, so it is no use to leave out just one.
    lone_gaps = {index + 1 for index in (-1, *chosen) if index + 2 in chosen or index + 2 == len(used)}
    order = sorted(chosen | lone_gaps)
    gaps = [after - before - 1 for before, after in zip([-1, *order], [*order, len(used)], strict=True)]
    return ShownAxis([used[index] for index in order], gaps)
