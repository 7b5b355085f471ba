"""Putting each value under its own name, where merges shift it or the printed pages of a report differ."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from cellrole_backend.structure.column_labels import labels_above
from cellrole_backend.structure.columns import label_columns
from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_backend.structure.rows import Rows, has_own_corner, header_columns
from cellrole_converters.roles import GROUP_HEADER, HEADER
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import NO_CELL

_FARTHEST = 2  # columns of the sheet from a value to its name, where no merge ties them
_MOST_COLUMNS = 500  # later pages add no more, since each new column is blank on all the others
_LAYOUT = re.compile(r"\W*\bcont(?:inued|'?d|\.)\)?|\s")  # what may differ in a name from page to page


def join_pages(grid: TableGrid, rows: Rows) -> TableGrid:
    """Lay all pages out like the first, and drop their headers. Names that the first lacks get columns at the right.

    A page whose header cannot be matched keeps it. If there is nothing to do, the result is `grid` itself.
    """
    if not len(rows.header) or grid.is_transposed:
        return grid
    headers, is_record = _page_headers(grid, rows), np.bincount(rows.records, minlength=len(grid.rows)) > 0
    if len(headers) == 1:
        return _under_names(grid, rows.header, is_record)
    is_label, width = label_columns(grid, rows, header_columns(grid)), len(grid.columns)
    cells, sources, is_kept = grid.cells.copy(), list(range(width)), np.ones(len(grid.rows), bool)
    places: dict[tuple[str, int], int] = {}
    tops = [0, *(header[0] for header in headers[1:]), len(grid.rows)]
    for header, top, bottom in zip(headers, tops, tops[1:], strict=False):
        # The first header stands in for one that is repeated only in part.
        is_abridged = header[0] in rows.repeats and grid.filled[header].sum() < grid.filled[rows.header].sum()
        is_abridged &= np.isin(header, rows.repeats).all()
        lines = np.append(rows.header[: None if is_abridged else 0], np.arange(top, bottom))
        names = np.arange(len(rows.header)) if is_abridged else header - top
        page = _under_names(replace(grid, rows=grid.rows[lines], cells=grid.cells[lines]), names, is_record[lines])
        cells[top:bottom, :width] = own = page.cells[top - bottom :]
        above = labels_above(page, names, is_label, {}, np.flatnonzero(page.roles[:, 0] == GROUP_HEADER))[0]
        used = np.flatnonzero(page.filled.any(axis=0)).tolist()
        keys = _keys(page, above, used)
        if not top:
            places = {key: column for column, key in keys.items()}
            continue
        matches = {column: places[key] for column, key in keys.items() if key in places}
        # The corner may name the page, and a column without a name can only be known by its place.
        staying = {column for column in used if column not in keys} - set(places.values()) | (
            {0} if is_label[0] else set()
        )
        moves = {column: column for column in staying - set(matches.values())} | matches
        if new := [column for column in used if column not in moves]:
            is_page = matches or (len(names) == len(rows.header) and grid.after_blank[top])
            if not is_page or len(names) > len(rows.header) or len(sources) + len(new) > _MOST_COLUMNS:
                continue
            moves |= {column: place for place, column in enumerate(new, len(sources))}
            places |= {keys[column]: moves[column] for column in new if column in keys}
            cells = np.pad(cells, ((0, 0), (0, len(new))), constant_values=NO_CELL)
            cells[rows.header[-len(names) :], len(sources) :] = above[:, new]
            sources += new
        cells[top:bottom] = NO_CELL
        cells[top:bottom, list(moves.values())] = own[:, list(moves)]
        for row, first in zip(header[::-1], np.resize(rows.header[::-1], len(header)), strict=True):
            is_kept[row] = has_own_corner(grid, cells[row, 0], cells[first, 0]) or GROUP_HEADER in grid.roles[row]
    is_used = (cells[is_kept] != NO_CELL).any(axis=0)
    cells, columns, lefts = cells[is_kept][:, is_used], grid.columns[sources][is_used], grid.known.lefts.copy()
    lefts[cells] = columns  # or a label on a shifted page would seem indented
    known, resumed = replace(grid.known, lefts=lefts), grid.rows[1:][~is_kept[:-1]].tolist()
    return TableGrid(known, grid.rows[is_kept], columns, cells, resumed=resumed, n_added=int(is_used[width:].sum()))


def _page_headers(grid: TableGrid, rows: Rows) -> list[Indices]:
    """Give the rows of each page's header. A lone name amid the records, such as a unit, begins no page."""
    runs: list[list[int]] = []
    of_names = (row for row in rows.headings if row > rows.header[-1] and HEADER in grid.roles[row, 1:])
    for row in sorted({*of_names, *rows.repeats.tolist()}):
        if not runs or runs[-1][-1] < row - 1 or (grid.after_blank[row] and len(runs[-1]) >= len(rows.header)):
            runs.append([])
        runs[-1].append(row)
    known = {*rows.repeats.tolist(), *rows.new_headers.tolist()}
    return [rows.header, *(np.array(run) for run in runs if known.intersection(run))]


def _keys(page: TableGrid, above: Indices, columns: list[int]) -> dict[int, tuple[str, int]]:
    """Give each named column its name, however that is wrapped, and how often the name has come so far."""
    keys, counts = {}, Counter[str]()
    for column in columns:
        if name := _LAYOUT.sub("", " ".join(dict.fromkeys(page.texts(above[:, column]))).casefold()):
            counts[name] += 1
            keys[column] = name, counts[name]
    return keys


def _under_names(page: TableGrid, header: Indices, is_record: Mask) -> TableGrid:
    """Make one column of a name and the nameless values that belong to it, unless they would collide.

    Values belong to the name that they overlap most by merges. Else names without values and values without names
    pair off in their order, if they are neighbours and equally many.
    """
    lefts, has_values = page.columns, page.filled[is_record].any(axis=0)
    ends = np.zeros_like(lefts)  # where each column's own name ends, or 0. A name above other names only spans them
    for row in header[::-1]:
        for column in np.flatnonzero(page.filled[row] & (page.roles[row] != GROUP_HEADER)).tolist():
            end = page.known.rights[page.cells[row, column]]
            ends[column] += 0 if ends[column : lefts.searchsorted(end)].any() else end
    joins, near = defaultdict[int, list[int]](list), {}
    for column in np.flatnonzero(has_values & (ends == 0)).tolist():
        end = np.median(page.known.rights[page.cells[is_record & page.filled[:, column], column]])
        overlaps = np.minimum(ends, end) - np.maximum(lefts, lefts[column])
        is_near = ~has_values & (ends > 0) & (overlaps > -_FARTHEST)
        if overlaps.max() > 0 and (overlaps == overlaps.max()).sum() == 1:
            joins[int(overlaps.argmax())].append(column)
        elif (has_values | (ends > 0))[:column].any():  # row labels often go without a name
            near[column] = {name for name in (column - 1, column + 1) if is_near[name : name + 1].any()}
    loose = [column for column, names in near.items() if names.difference(joins)]
    free = sorted(set().union(*near.values()).difference(joins))
    if len(free) == len(loose) and (len(free) > 1 or free < loose):  # one name after its values may be chance
        joins.update((name, [column]) for name, column in zip(free, loose, strict=True))
    cells = page.cells.copy() if joins else page.cells
    for columns in ([*values, name] for name, values in joins.items()):
        if page.filled[:, columns].sum(axis=1).max() == 1:
            fullest = columns[page.filled[:, columns][is_record].sum(axis=0).argmax()]
            cells[:, columns], cells[:, fullest] = NO_CELL, cells[:, columns].max(axis=1)
    return replace(page, cells=cells) if joins else page
