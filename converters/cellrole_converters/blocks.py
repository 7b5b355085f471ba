"""The roles of a sheet's cells as a few rectangles, which are called blocks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import Box
from cellrole_converters.roles import UNLABELLED, CellRoles
from cellrole_converters.sheet import Coordinates, Sheet

Block: TypeAlias = tuple[Box, int]

# Rectangles that lie side by side are easier to read than ones that overpaint, as long as there are few.
_MOST_TILES = 30
# Where many rectangles grow at once, those that have long taken in nothing are finished. That keeps the time linear.
_FEW_GROWING, _MOST_IDLE_ROWS = 32, 32
_EVERY_COLUMN = -1  # as bits


def merge_into_blocks(sheet: Sheet, roles: CellRoles) -> list[Block]:
    """Give rectangles that, painted in order, give every labelled cell its role and cover no unlabelled cell."""
    return blocks_at(sheet.rows, sheet.columns, roles)


def blocks_at(rows: Coordinates, columns: Coordinates, roles: CellRoles) -> list[Block]:
    """Do as `merge_into_blocks`, for cells that are given by their rows and columns, in row-major order."""
    order = _commonest_first(roles)
    cells = _BitRows(rows, columns, roles)
    tiles = _tiles(cells, order)
    return tiles if len(tiles) <= _MOST_TILES else min(tiles, _layers(cells, order, spare={UNLABELLED}), key=len)


def tiles_at(rows: Coordinates, columns: Coordinates, roles: CellRoles) -> list[Block]:
    """Give rectangles that each cover cells of one role alone, so that any of them can be left out."""
    return _tiles(_BitRows(rows, columns, roles), _commonest_first(roles))


def count_corrections(sheet: Sheet, before: CellRoles, truth: CellRoles) -> int:
    """Count the rectangles that a person would draw to turn the roles `before` into `truth`."""
    return len(correcting_blocks(sheet, before, truth))


def correcting_blocks(sheet: Sheet, before: CellRoles, truth: CellRoles) -> list[Block]:
    """Give rectangles that turn `before` into `truth`: by mending the wrong cells or, if fewer, by starting again."""
    known = truth != UNLABELLED
    rows, columns, truth = sheet.rows[known], sheet.columns[known], truth[known]
    right = before[known] == truth
    order = _commonest_first(truth)
    if right.all():
        return []
    afresh = _layers(_BitRows(rows, columns, truth), order, spare=set())
    cells = _BitRows(rows, columns, np.where(right, ~truth, truth))  # cells that are right form groups below zero
    mended: list[Block] = []
    for position, role in enumerate(order):
        spare = {*order[:position], *(~other for other in order if other != role)}
        mended += [(box, role) for box in cells.cover(role, spare)]
    return min(mended, afresh, key=len)


def _commonest_first(roles: CellRoles) -> list[int]:
    counts = np.bincount(roles[roles != UNLABELLED])
    return [int(role) for role in np.argsort(-counts, kind="stable") if counts[role]]


def _tiles(cells: "_BitRows", order: list[int]) -> list[Block]:
    """Cover each role with rectangles that hold no cell of another."""
    return sorted((box, role) for role in order for box in cells.cover(role, spare=cells.groups - {role}))


def _layers(cells: "_BitRows", order: list[int], spare: set[int]) -> list[Block]:
    """Cover each role in turn. Its rectangles may hold cells of the later roles, which are painted over them."""
    return [(box, role) for done, role in enumerate(order) for box in cells.cover(role, spare | {*order[:done]})]


@dataclass(slots=True)
class _Growing:
    """A rectangle that may still grow downwards or sideways."""

    top: int
    bottom: int
    span: int  # its columns, as bits
    room: int  # the columns that it may widen into, since it has passed no cell to spare there
    last_step: int  # when it last took in a cell, counted in rows that have cells

    def keep_clear_of(self, blocked: int) -> None:
        """Narrow the room, so that it ends before the nearest blocked column on either side of the span."""
        blocked &= self.room
        on_left = blocked & (_lowest_bit(self.span) - 1)
        self.room &= -(1 << on_left.bit_length()) & (_lowest_bit(blocked ^ on_left) - 1)


class _BitRows:
    """Groups of cells, as one integer for each group and row with a bit for each column in use."""

    def __init__(self, rows: Coordinates, columns: Coordinates, groups: NDArray[Any]) -> None:
        used = np.bincount(columns) > 0
        self._columns = np.flatnonzero(used).tolist()
        bits = (np.cumsum(used) - 1)[columns]
        continues = np.zeros(len(rows) + 1, bool)
        continues[1:-1] = (np.diff(rows) == 0) & (np.diff(bits) == 1) & (groups[1:] == groups[:-1])
        firsts, lasts = ~continues[:-1], ~continues[1:]
        self._rows: dict[int, dict[int, int]] = defaultdict(dict)
        runs = (rows[firsts], groups[firsts], bits[firsts], bits[lasts])
        for row, group, first, last in zip(*(values.tolist() for values in runs), strict=True):
            masks = self._rows[row]
            masks[group] = masks.get(group, 0) | (2 << last) - (1 << first)
        self.groups: set[int] = set(groups[firsts].tolist())

    def cover(self, group: int, spare: set[int]) -> list[Box]:
        """Give boxes that hold every cell of `group` and none of the groups in `spare`. They grow from the top."""
        finished: list[_Growing] = []
        growing: list[_Growing] = []
        for step, (row, masks) in enumerate(self._rows.items()):
            wanted = masks.get(group, 0)
            if not wanted and not growing:
                continue
            blocked = sum(mask for other, mask in masks.items() if other in spare)
            oldest_step = step - _MOST_IDLE_ROWS if len(growing) > _FEW_GROWING else 0
            still_growing = []
            for box in growing:
                is_hindered = blocked & box.room
                if box.last_step < oldest_step or (is_hindered and blocked & box.span):
                    finished.append(box)
                    continue
                still_growing.append(box)
                if is_hindered:
                    box.keep_clear_of(blocked)
                if wanted & box.span:
                    box.bottom, box.last_step = row + 1, step
                    wanted &= ~box.span
            growing = still_growing
            for run in _runs(wanted, blocked):
                if roomy := next((box for box in growing if box.room & run == run), None):
                    roomy.span, roomy.bottom, roomy.last_step = _filled_in(roomy.span | run), row + 1, step
                else:
                    growing.append(_Growing(row, row + 1, run, _EVERY_COLUMN, step))
                    growing[-1].keep_clear_of(blocked)
        return sorted(map(self._box, finished + growing))

    def _box(self, box: _Growing) -> Box:
        first, last = _lowest_bit(box.span).bit_length() - 1, box.span.bit_length() - 1
        return Box(box.top, self._columns[first], box.bottom, self._columns[last] + 1)


def _lowest_bit(bits: int) -> int:
    return bits & -bits


def _filled_in(bits: int) -> int:
    """Set every bit between the lowest and the highest that are set."""
    return (1 << bits.bit_length()) - _lowest_bit(bits)


def _runs(wanted: int, blocked: int) -> Iterator[int]:
    """Give spans that cover `wanted`, parted wherever `blocked` has a bit."""
    while wanted:
        next_blocked = _lowest_bit(blocked & -_lowest_bit(wanted))
        run = _filled_in(wanted & (next_blocked - 1))
        yield run
        wanted &= ~run
