"""What each row of a table is, by the roles of its cells."""

from typing import NamedTuple

import numpy as np

from cellrole_backend.structure.continuations import continuing_rows, further_lines
from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_backend.structure.looks import look_of
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER
from cellrole_converters.sheet import Indices

_DEEPEST_HEADER = 40  # rows; more are a list of row labels under one row of names


class Rows(NamedTuple):
    """The rows of a table, sorted by what they are. Each is a position in the grid, and they are ascending."""

    header: Indices
    records: Indices
    headings: dict[int, tuple[int, ...]]  # the rows that name a group, with the cells that do
    repeats: Indices  # the header once more
    new_headers: Indices  # other names for the columns, further down; these are headings too
    further_lines: dict[int, tuple[int, ...]]  # for a text that goes on in the rows below: the cells with the rest


def header_columns(grid: TableGrid) -> Mask:
    """Tell which columns hold row labels, under a convention that gives those the role `header`."""
    with_values = ((grid.roles == DATA) | (grid.roles == DERIVED)).any(axis=1)
    is_header: Mask = (grid.roles[with_values] == HEADER).sum(axis=0) > grid.filled[with_values].sum(axis=0) / 2
    return is_header


def sort_rows(grid: TableGrid, has_group_role: bool) -> Rows:
    """Sort the rows into header, records and headings. Without a role for group headers, their look tells them."""
    labels = header_columns(grid)
    is_value = (grid.roles == DATA) | (grid.roles == DERIVED)
    name_counts, value_counts = (grid.roles[:, ~labels] == HEADER).sum(axis=1), is_value[:, ~labels].sum(axis=1)
    is_names = (name_counts > 0) & (name_counts >= value_counts)
    is_record = is_value.any(axis=1) & ~is_names
    if len(is_names) > _DEEPEST_HEADER and is_names[: _DEEPEST_HEADER + 1].all():
        is_record[1:], is_names[1:] = is_record[1:] | is_names[1:], False
    header = _header(grid, is_names, is_record)
    is_below = np.arange(len(grid.rows)) > header.max(initial=-1)
    repeats = _repeats(grid, header, is_below, is_names)
    is_record[list(repeats)] = False
    # The role of a row label alone does not tell a group from a record without values.
    is_lone_label = is_below & ~is_names & ~is_record & (value_counts == 0) & ~(grid.roles == GROUP_HEADER).any(axis=1)
    for row in np.flatnonzero(is_lone_label).tolist():
        is_record[row] = row not in repeats and not _looks_like_heading(grid, row, header)
    if not has_group_role:
        for row in np.flatnonzero(is_record & (grid.filled.sum(axis=1) == 1)).tolist():
            is_record[row] = not _looks_like_heading(grid, row, header)

    continuing = continuing_rows(grid, is_record)
    is_record[continuing] = False

    is_heading = ~is_record
    is_heading[[*header, *repeats, *continuing]] = False
    headings = {row: tuple(grid.cells[row, grid.filled[row]].tolist()) for row in np.flatnonzero(is_heading).tolist()}
    new_headers = [
        row for row, cells in headings.items() if is_names[row] and len(set(grid.texts(np.array(cells)))) > 1
    ]
    if renamed := {row: first for row, first in repeats.items() if has_own_corner(grid, *grid.cells[[row, first], 0])}:
        headings |= {row: (int(grid.cells[row, 0]),) for row in (*renamed, *renamed.values()) if grid.filled[row, 0]}
    headings |= {row: (int(grid.cells[row, 0]),) for row in header.tolist() if grid.roles[row, 0] == GROUP_HEADER}
    records, headings = np.flatnonzero(is_record), dict(sorted(headings.items()))
    lines = further_lines(grid, continuing)
    return Rows(header, records, headings, np.array(sorted(repeats), np.intp), np.array(new_headers, np.intp), lines)


def _header(grid: TableGrid, is_names: Mask, is_record: Mask) -> Indices:
    """Find the first run of rows with names, unless most records come before it."""
    first = int(is_names.argmax())
    if not is_names.any() or is_record[:first].sum() > is_record[first:].sum():
        return np.zeros(0, np.intp)
    start = int(np.flatnonzero(is_record[:first]).max(initial=-1)) + 1
    stop = first + int(np.append(is_record[first:], True).argmax())
    header = start + np.flatnonzero((grid.roles[start:stop] == HEADER).any(axis=1))
    # A lone label that closes the header names the first group, if others like it follow or its column has a name.
    is_lone = ~is_record & (grid.filled.sum(axis=1) == 1)
    columns = grid.filled.argmax(axis=1)
    later = stop + np.flatnonzero(is_lone[stop:] & (grid.known.roles[grid.first_cells[stop:]] == HEADER))
    later_texts = set(grid.texts(grid.first_cells[later]))
    while len(header) > 1 and is_lone[last := header[-1]]:
        has_followers = columns[last] in columns[later] and not later_texts & set(grid.texts(grid.first_cells[[last]]))
        if not has_followers and (is_names[last] or not grid.filled[header[:-1], columns[last]].any()):
            break
        header = header[:-1]
        if is_names[last]:
            break
    return header


def _repeats(grid: TableGrid, header: Indices, is_below: Mask, is_names: Mask) -> dict[int, int]:
    """Map each row that repeats a header row to that row. A row of names may have a corner of its own."""
    found = {}
    for first in header.tolist():
        names, column = grid.texts(grid.cells[first]), len(grid.columns) - 1 - int(grid.filled[first, ::-1].argmax())
        is_alike = grid.known.texts[grid.cells[:, column]] == grid.known.texts[grid.cells[first, column]]
        for row in np.flatnonzero(is_below & (is_alike | is_names)).tolist():
            texts, cells = grid.texts(grid.cells[row]), grid.cells[row]
            if is_names[row]:
                is_repeat = any(texts[1:]) and all(
                    text in ("", name) for text, name in zip(texts[1:], names[1:], strict=True)
                )
                is_repeat = (is_repeat and (sum(map(bool, texts)) > 1 or texts[1:] == names[1:])) or texts == names
            else:
                is_persons_record = (grid.known.is_given[cells] & (grid.roles[row] != HEADER)).any()
                is_repeat = texts == names and not is_persons_record and _are_distinct(names)
            if is_repeat:
                found[row] = first
    return found


def _are_distinct(names: list[str]) -> bool:
    """Tell whether a header row is too particular for a record to equal it by chance."""
    return len({name for name in names if any(map(str.isalpha, name))}) > 1


def has_own_corner(grid: TableGrid, cell: int, first: int) -> bool:
    """Tell whether the corner cell of a repeated header says something else than the first one."""
    corner, first_corner = grid.texts(np.array([cell, first]))
    return bool(corner) and not (first_corner and corner.startswith(first_corner))


def _looks_like_heading(grid: TableGrid, row: int, header: Indices) -> bool:
    if row + 1 == len(grid.rows) or len(grid.columns) == 1:
        return False
    known, cell, following = grid.known, int(grid.first_cells[row]), int(grid.first_cells[row + 1])
    if known.bottoms[cell] > grid.rows[row + 1]:
        return False
    look, next_look = look_of(known, cell), look_of(known, following)
    has_colon = known.texts[cell].rstrip().endswith((":", "："))
    stands_out = look.outranks(next_look) or look.is_stressed > next_look.is_stressed
    is_wider = known.rights[cell] > known.rights[following]
    opens_section = known.roles[cell] == HEADER and (grid.after_blank[row] or row - 1 in header)
    return bool(has_colon or stands_out or is_wider or (opens_section and not next_look.outranks(look)))
