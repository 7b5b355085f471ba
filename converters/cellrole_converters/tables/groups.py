"""The groups that each record lies in, from group headers and from indented labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cellrole_converters.roles import GROUP_HEADER
from cellrole_converters.sheet import Indices
from cellrole_converters.tables.grid import Grid, Mask, Page
from cellrole_converters.tables.headers import one_line
from cellrole_converters.tables.labels import is_total, without_leader
from cellrole_converters.tables.lines import Line, Lines
from cellrole_converters.tables.table import GROUPS, NO_CELL, Column, text_column

_DEEPEST = 12
_SPACES_A_COLUMN = 100


@dataclass
class _Open:
    line: int
    indent: int
    look: tuple[object, ...] | None  # None for a record that heads others only by their indent
    members_indented: bool | None = None  # None until it has a member


class Nesting(NamedTuple):
    paths: list[tuple[int, ...]]  # for each line, the lines that head it, outermost first

    def heads(self) -> set[int]:
        return {line for path in set(self.paths) for line in path}


def nest(grid: Grid, lines: Lines, label_place: int | None, derived: Mask) -> Nesting:
    """`label_place` is the column whose labels may head the records below them."""
    opens = (lines == Line.GROUP) | (lines == Line.REPEAT_WITH_GROUP)
    headers = np.flatnonzero((lines == Line.HEADER) & grid.filled[:, 0])
    if (lines == Line.REPEAT_WITH_GROUP).any():
        opens[headers[-1:]] = True
    is_record = lines == Line.RECORD
    labelled = is_record & grid.filled[:, label_place] if label_place is not None else np.zeros_like(is_record)
    named = labelled & (grid.roles[:, label_place or 0] == GROUP_HEADER)
    cells = np.where(labelled, grid.cells[:, label_place or 0], np.where(opens, grid.first_cells, NO_CELL))
    for line in np.flatnonzero(named & ~derived).tolist():  # a record that is no total must look like a heading
        named[line] = line + 1 < len(cells) and labelled[line + 1] and grid.page.outranks(cells[line], cells[line + 1])
    label_columns = grid.columns[label_place or 0 :][:2].tolist()
    indents = [_indent(grid.page, cell, label_columns) for cell in cells.tolist()]
    paths: list[tuple[int, ...]] = [()] * len(lines)
    if not opens.any() and not named.any() and len(set(indents) - {-1}) < 2:
        return Nesting(paths)
    stack: list[_Open] = []
    order = np.flatnonzero(opens | is_record).tolist()
    for position, line in enumerate(order):
        indent = indents[line]
        if indent >= 0:
            _close_outdented(stack, indent)
        if opens[line] or named[line]:
            group = _Open(line, indent, _look(grid, cells[line], bool(opens[line])))
            run = next((n for n, later in enumerate(order[position : position + _DEEPEST]) if not opens[later]), 1)
            _make_room(stack, group, max(run, 1))
        elif derived[line] and _is_grand_total(grid, order, position, derived):
            stack.clear()
        if is_record[line]:
            paths[line] = tuple(each.line for each in stack)
        for each in stack:
            if each.members_indented is None and (is_record[line] or indent > each.indent):
                each.members_indented = indent > each.indent
        following = order[min(position + 1, len(order) - 1)]
        if opens[line] or named[line]:
            stack.append(group)
        elif labelled[line] and indents[following] > indent and not is_total(grid.page.texts[cells[following]]):
            stack.append(_Open(line, indent, None, members_indented=True))
        del stack[_DEEPEST:]
    return Nesting(paths)


def group_columns(grid: Grid, lines: Lines, nesting: Nesting, label_place: int | None) -> list[Column]:
    """A column for each level. The last takes all deeper ones too."""
    paths = [nesting.paths[line] for line in np.flatnonzero(lines == Line.RECORD).tolist()]
    cells, names = {}, {}
    for line in nesting.heads():
        places = np.flatnonzero(grid.filled[line])
        if lines[line] != Line.GROUP:
            places = np.array([label_place if lines[line] == Line.RECORD else 0])
        cells[line] = grid.cells[line, places[0]]
        names[line] = " ".join(dict.fromkeys(one_line(without_leader(text)) for text in grid.texts[line, places]))
    columns = []
    for level, name in enumerate(GROUPS[: max(map(len, paths))]):
        stop = None if name == GROUPS[-1] else level + 1
        texts = {
            path: " / ".join(names[line].rstrip(" :：") or names[line] for line in path[level:stop])
            for path in set(paths)
        }
        sources = np.array([cells[path[level]] if level < len(path) else NO_CELL for path in paths])
        columns.append(text_column(name, [texts[path] for path in paths], sources))
    return columns


def members(nesting: Nesting) -> dict[int, Indices]:
    """The records directly under each line that heads some."""
    found: dict[int, list[int]] = {}
    for line, path in enumerate(nesting.paths):
        if path:
            found.setdefault(path[-1], []).append(line)
    return {head: np.array(lines) for head, lines in found.items()}


def _indent(page: Page, cell: int, label_columns: list[int]) -> int:
    """A figure's leading spaces only align it. Labels may be staggered between the two `label_columns`."""
    if cell == NO_CELL:
        return -1
    column = int(page.sheet.columns[cell])
    steps = column - label_columns[0] if label_columns[0] < column < label_columns[-1] else 0
    is_aligned = page.figures[cell] or page.style(cell).horizontal == "right"
    return _SPACES_A_COLUMN * steps + (0 if is_aligned else page.indent(cell))


def _look(grid: Grid, cell: int, alone: bool) -> tuple[object, ...]:
    style = grid.page.style(cell)
    return alone, grid.page.sheet.columns[cell], style.bold, style.italic, style.underline, style.size, style.fill


def _close_outdented(stack: list[_Open], indent: int) -> None:
    for level, group in enumerate(stack):
        if group.members_indented and indent <= group.indent:
            del stack[level:]
            return


def _make_room(stack: list[_Open], group: _Open, run: int) -> None:
    """Close the groups that `group` follows rather than lies in. It is the first of `run` group rows."""
    if not stack:
        return
    last = stack[-1]
    if last.members_indented is None and _is_alone(last):  # one group row straight after another lies in it
        return
    alike = [level for level, each in enumerate(stack) if (each.indent, each.look) == (group.indent, group.look)]
    if alike:
        del stack[alike[max(0, len(alike) - run)] :]
    elif group.indent <= last.indent and last.members_indented is not None and _is_alone(group) >= _is_alone(last):
        del stack[max(0, len(stack) - run) :]


def _is_alone(group: _Open) -> bool:
    return bool(group.look and group.look[0])


def _is_grand_total(grid: Grid, order: list[int], position: int, derived: Mask) -> bool:
    """The last row, if it follows a subtotal or is the only total."""
    if position < len(order) - 1 or not is_total(grid.page.texts[grid.first_cells[order[position]]]):
        return False
    return bool(derived[order[position - 1]] or derived.sum() == 1)
