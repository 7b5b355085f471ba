"""Which rows and columns of a large sheet tell the most about how it was read."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import Structure, TableStructure
from cellrole_converters.writers.review.mentions import Mentions

_ROWS, _ROWS_A_TABLE = 20, 8  # how many to show of a sheet, and how many more for each table
_COLUMNS, _COLUMNS_A_TABLE = 9, 3
_FIRST_ROWS = 10  # are shown if there is room, though nothing sets them apart


class Shown(NamedTuple):
    """Some of a sheet's rows, or of its columns."""

    places: list[int]  # ascending
    passed_over: list[int]  # for each place, and for the end: how many before it have content and are not shown


def choose(
    sheet: Sheet, structure: Structure, tables: Sequence[tuple[TableStructure, Mentions]]
) -> tuple[Shown, Shown]:
    """Choose the rows and the columns that show these tables and what lies around them."""
    starts = np.flatnonzero(np.concatenate(([True], sheet.rows[1:] != sheet.rows[:-1])))
    rows, columns = sheet.rows[starts].tolist(), np.flatnonzero(np.bincount(sheet.columns)).tolist()
    row_limit, column_limit = _ROWS + _ROWS_A_TABLE * len(tables), _COLUMNS + _COLUMNS_A_TABLE * len(tables)
    wanted_rows: Iterable[int] = rows
    if len(rows) > row_limit:
        wanted_rows = chain(
            _in_turn(_telling_rows(rows, *each) for each in tables),
            rows[:2] + rows[-2:],
            (rows[at] for at in _changes_of_role(structure, starts, row_limit)),
            rows[: _FIRST_ROWS if tables else row_limit],
        )
    wanted_columns = chain(_in_turn(_telling_columns(columns, *each) for each in tables), columns[-1:], columns)
    return _first(wanted_rows, row_limit, rows), _first(wanted_columns, column_limit, columns)


def _telling_rows(used: list[int], table: TableStructure, named: Mentions) -> Iterator[int]:
    yield from _edges(used, table.box.top, table.box.bottom)
    yield from named.rows
    yield from _of_columns(table) if table.is_transposed else _of_records(table)


def _telling_columns(used: list[int], table: TableStructure, named: Mentions) -> Iterator[int]:
    yield from _edges(used, table.box.left, table.box.right)
    yield from named.columns
    yield from _of_records(table) if table.is_transposed else _of_columns(table)


def _of_records(table: TableStructure) -> list[int]:
    totals = table.rows[table.derived_rows]
    parts = table.header_rows[:4], table.rows[:3], totals[:2], totals[-2:], table.rows[-2:]
    return [place for part in parts for place in part.tolist()]


def _of_columns(table: TableStructure) -> list[int]:
    totals = table.columns[table.derived_columns]
    return [place for part in (table.columns[:3], totals[:1], totals[-1:]) for place in part.tolist()]


def _edges(used: list[int], start: int, stop: int) -> list[int]:
    """List the first and last with content inside a box, and the nearest outside it."""
    first, after = bisect_left(used, start), bisect_left(used, stop)
    return [used[at] for at in (first, after - 1, first - 1, after) if 0 <= at < len(used)]


def _changes_of_role(structure: Structure, starts: Indices, limit: int) -> Iterator[int]:
    """Find the used rows on both sides of a change in the roles that a row holds, from the sheet's ends inwards."""
    held = np.bitwise_or.reduceat(np.left_shift(1, structure.roles + 1, dtype=np.int64), starts)
    changes = np.flatnonzero(held[1:] != held[:-1])
    for change in _in_turn([changes[:limit].tolist(), changes[::-1][:limit].tolist()]):
        yield from (change + 1, change)


def _in_turn(lists: Iterable[Iterable[int]]) -> Iterator[int]:
    return (each for turn in zip_longest(*lists) for each in turn if each is not None)


def _first(wanted: Iterable[int], limit: int, used: list[int]) -> Shown:
    chosen: set[int] = set()  # positions in `used`
    for place in wanted:
        if (at := bisect_left(used, place)) < len(used) and used[at] == place:
            chosen.add(at)
            if len(chosen) == limit:
                break
    # A gap takes the room of one, so it is no use to leave out just one.
    order = sorted(chosen | {at + 1 for at in (-1, *chosen) if at + 2 in chosen or at + 2 == len(used)})
    gaps = [after - before - 1 for before, after in zip([-1, *order], [*order, len(used)], strict=True)]
    return Shown([used[at] for at in order], gaps)
