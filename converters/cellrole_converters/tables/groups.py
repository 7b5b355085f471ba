"""The groups that each record lies in, as columns."""

import numpy as np

from cellrole_converters.grammar.footnotes import without_leader
from cellrole_converters.sheet import Indices
from cellrole_converters.tables.grid import Grid
from cellrole_converters.tables.headers import one_line
from cellrole_converters.tables.lines import Line, Lines
from cellrole_converters.tables.nesting import Paths
from cellrole_converters.tables.table import GROUPS, NO_CELL, Column, text_column


def heads(paths: Paths) -> set[int]:
    return {line for path in set(paths) for line in path}


def members(paths: Paths) -> dict[int, Indices]:
    """The records directly under each line that heads some."""
    found: dict[int, list[int]] = {}
    for line, path in enumerate(paths):
        if path:
            found.setdefault(path[-1], []).append(line)
    return {head: np.array(lines) for head, lines in found.items()}


def group_columns(grid: Grid, lines: Lines, paths: Paths, label_place: int | None) -> list[Column]:
    """A column for each level. The last takes all deeper ones too."""
    cells, names = {}, {}
    for line in heads(paths):
        places = np.flatnonzero(grid.filled[line])
        if lines[line] != Line.GROUP:
            places = np.array([label_place if lines[line] == Line.RECORD else 0])
        cells[line] = grid.cells[line, places[0]]
        name = " ".join(dict.fromkeys(one_line(without_leader(text)) for text in grid.texts[line, places]))
        names[line] = name.rstrip(" :：") or name
    paths = [paths[line] for line in np.flatnonzero(lines == Line.RECORD).tolist()]
    columns = []
    for level, name in enumerate(GROUPS[: max(map(len, paths))]):
        stop = None if name == GROUPS[-1] else level + 1
        texts = {path: " / ".join(names[line] for line in path[level:stop]) for path in set(paths)}
        sources = np.array([cells[path[level]] if level < len(path) else NO_CELL for path in paths])
        columns.append(text_column(name, [texts[path] for path in paths], sources))
    return columns
