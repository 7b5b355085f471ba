"""From the cells of one box to a table."""

from dataclasses import replace

import numpy as np

from cellrole_converters.ranges import Box, column_letters
from cellrole_converters.roles import GROUP_HEADER
from cellrole_converters.sheet import Indices
from cellrole_converters.tables.grid import Grid, Mask
from cellrole_converters.tables.groups import group_columns, heads, members
from cellrole_converters.tables.headers import Heading, read_header, unique_names
from cellrole_converters.tables.labels import count_label_places, fill_labels, is_total, join_staggered
from cellrole_converters.tables.lines import Line, Lines, classify
from cellrole_converters.tables.nesting import Paths, nest
from cellrole_converters.tables.table import (
    GROUPS,
    IS_DERIVED,
    MARKS,
    NO_CELL,
    NUMERIC,
    SOURCE_ROW,
    TRAILING,
    Column,
    Spelling,
    Table,
    Type,
    text_column,
)
from cellrole_converters.tables.totals import TotalLabels, closing_statistics, derived_by_role, summing_lines
from cellrole_converters.tables.values import Reading, read_columns


def assemble(grid: Grid, borrowed: int, spelling: Spelling) -> Table | None:
    """The first `borrowed` lines are header rows that belong to an earlier table."""
    grid = join_staggered(grid)
    lines = classify(grid)
    records = np.flatnonzero(lines == Line.RECORD)
    if not len(records):
        return None
    label_count = count_label_places(grid, records)
    derived, derived_places = derived_by_role(grid, records)
    total_labels = TotalLabels(grid, label_count)
    derived |= total_labels.lines(records, grid.cells[records])[0]
    label_place = _nesting_place(grid, records, label_count)
    paths = nest(grid, lines, label_place, derived)
    _keep_empty_groups(lines, paths)
    records = np.flatnonzero(lines == Line.RECORD)

    cells = fill_labels(grid, records, label_count, derived)
    said_totals, suspects = total_labels.lines(records, cells)
    derived |= said_totals
    headings = read_header(grid, np.flatnonzero(lines == Line.HEADER), (cells != NO_CELL).any(axis=0), label_count)
    places = np.array(list(headings))
    is_label = places < max(label_count, 1)
    footing = _footing(grid, records, derived | suspects)
    readings = read_columns(grid.page.sheet, cells[:, places], is_label, footing, spelling)
    own = _named(grid, headings, readings, derived_places)
    derived = _with_sums(grid, records, [own[at] for at in np.flatnonzero(~is_label)], derived, suspects, paths)
    columns = [
        *group_columns(grid, lines, paths, label_place),
        *own,
        Column(IS_DERIVED, Type.BOOLEAN, derived[records].astype(float)),
        *_marks(grid, own, readings),
        Column(SOURCE_ROW, Type.INTEGER, grid.rows[records] + 1.0),
    ]
    held = grid.cells[borrowed:][lines[borrowed:] != Line.ASIDE]
    held = held[held != NO_CELL]
    return Table(_around(grid, held), columns, held)


def _nesting_place(grid: Grid, records: Indices, label_count: int) -> int | None:
    """The first column of words that nearly every record has, unless it holds nothing but groups' names."""
    for place in range(label_count):
        filled = grid.filled[records, place]
        worded = 2 * (filled & ~grid.figures[records, place]).sum() > len(records)
        if (
            worded
            and 4 * filled.sum() > 3 * len(records)
            and (grid.roles[records[filled], place] != GROUP_HEADER).any()
        ):
            return place
    return None


def _keep_empty_groups(lines: Lines, paths: Paths) -> None:
    """A group without members would leave no trace, so its row stays a record."""
    with_members = heads(paths)
    for line in np.flatnonzero((lines == Line.GROUP) | (lines == Line.REPEAT_WITH_GROUP)).tolist():
        if line not in with_members:
            lines[line] = Line.RECORD


def _footing(grid: Grid, records: Indices, totals: Mask) -> Mask:
    """The records that are totals, or whose label stands amid the values as a total's does: an invoice's "VAT"."""
    places, totals = grid.filled[records].argmax(axis=1), totals[records]
    is_inset = (places > 0) & ~grid.page.figures[grid.first_cells[records]]
    footing: Mask = totals | (is_inset & np.isin(places, places[totals & is_inset]))
    return footing


def _named(grid: Grid, headings: dict[int, Heading], readings: list[Reading], derived: Mask) -> list[Column]:
    names = [heading.name or f"column_{position + 1}" for position, heading in enumerate(headings.values())]
    names = unique_names(names, reserved=(*GROUPS, *TRAILING))
    return [
        replace(
            reading.column,
            name=name,
            letter=column_letters(int(grid.columns[place])),
            header=heading.texts,
            derived=reading.column.type in NUMERIC
            and bool(derived[place] or (len(names) > 2 and any(map(is_total, heading.texts)))),
        )
        for name, (place, heading), reading in zip(names, headings.items(), readings, strict=True)
    ]


def _with_sums(
    grid: Grid, records: Indices, columns: list[Column], derived: Mask, suspects: Mask, paths: Paths
) -> Mask:
    numbers = [column.values for column in columns if column.type in NUMERIC]
    if not numbers:
        return derived
    values = np.full((len(derived), len(numbers)), np.nan)
    values[records] = np.column_stack(numbers)
    derived = summing_lines(values, derived, suspects, members(paths))
    return derived | closing_statistics(grid, records, values, derived)


def _marks(grid: Grid, columns: list[Column], readings: list[Reading]) -> list[Column]:
    """What the cells said that their values cannot: why one is missing, or that it is provisional."""
    marks: list[list[str]] = [[] for _ in columns[0].values] if any(each.marked for each in readings) else []
    for column, reading in zip(columns, readings, strict=True):
        assert column.cells is not None
        for position in reading.marked:
            marks[position].append(f"{column.name}: {grid.page.texts[column.cells[position]]}")
    return [text_column(MARKS, ["; ".join(each) for each in marks])] if marks else []


def _around(grid: Grid, cells: Indices) -> Box:
    rows, columns = grid.page.sheet.rows[cells], grid.page.sheet.columns[cells]
    return Box(int(rows[0]), int(columns.min()), int(rows[-1]) + 1, int(columns.max()) + 1)
