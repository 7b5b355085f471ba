"""The tree of column labels: which columns each header cell speaks for."""

from collections import Counter
from itertools import groupby, pairwise

import numpy as np

from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_backend.structure.rows import Rows
from cellrole_converters.grammar.labelling_figures import numbers_columns
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import NO_CELL, Span

_MOST_PLAIN_LEVELS = 4  # a header with more named rows than this lists each column's attributes


def labels_above(grid: TableGrid, rows: Rows, has_values: Mask, is_label: Mask) -> tuple[Indices, list[int]]:
    """Find the header cells above each column, and list those whose span is a guess.

    The array has the shape (n_header_rows, n_columns), with NO_CELL where nothing stands above a column. A cell is in
    every column that it spans. `has_values` and `is_label` have an entry for each column.
    """
    header = rows.header
    n_label_columns = int(np.append(is_label, False).argmin())  # those before the first column of values
    own = grid.cells[header]
    own[[row in rows.headings for row in header.tolist()], 0] = NO_CELL  # that corner names a group
    above = own.copy()
    levels, columns = np.nonzero(own != NO_CELL)
    stops = grid.columns.searchsorted(grid.known.rights[own[levels, columns]])
    is_wide = stops > columns + 1
    for level, column, stop in zip(levels[is_wide], columns[is_wide], stops[is_wide], strict=True):
        covered = above[level, column:stop]
        covered[covered == NO_CELL] = own[level, column]
    guessed = []
    for level in range(len(header) - 1):
        # Whoever merges some header cells has merged all that span, or centred them across their neighbours.
        guessed += _spread(grid, above, level, n_label_columns, by_style_alone=bool(is_wide.any()))
    _hand_over(above, has_values)
    return above, guessed


def spans_of(grid: TableGrid, above: Indices) -> list[Span]:
    """Turn the array that `labels_above` gives into one Span for each run of a cell."""
    naming = _naming_levels([grid.texts(cells) for cells in above])
    spans = []
    for level, cells in enumerate(above.tolist()):
        start = 0
        for cell, run in groupby(cells):
            stop = start + len(list(run))
            if cell != NO_CELL:
                spans.append(Span(cell, level, start, stop, level in naming))
            start = stop
    return spans


def _spread(grid: TableGrid, above: Indices, level: int, n_label_columns: int, by_style_alone: bool) -> list[int]:
    """Widen the unmerged cells of one header row that stand over several names, and give those that are guesses.

    Such a cell may also be the first line of one long name, which is likely if other names are broken like that.
    """
    below = above[level + 1 :]
    lower = grid.texts(below[(below != NO_CELL).argmax(axis=0), np.arange(below.shape[1])])
    texts = grid.texts(above[level])
    starts = [column for column, text in enumerate(texts) if text and not text.endswith(("-", "/"))]
    spanning = [column for column in starts if grid.known.style(above[level, column]).horizontal == "across"]
    spanning = [column for column in spanning if (above[level] == above[level, column]).sum() == 1]  # extent unknown
    guessed: list[int] = []
    starts = [column for column in starts if column >= min(n_label_columns, 1) and lower[column]]
    # Whoever writes a label again for each column has left no span unwritten.
    if starts and not by_style_alone and not any(a and a == b for a, b in pairwise(texts)):
        settled = _spread_over_cycles(above[level], lower, n_label_columns)
        starts = [column for column in starts if column not in settled and not any(texts[column + 1 : column + 2])]
        cycles = Counter(tuple(lower[column : column + 2]) for column in starts)
        is_hanging = _hangs_from_top(above, level)
        spanning += [column for column in starts if is_hanging or cycles[tuple(lower[column : column + 2])] > 1]
        if not _has_broken_names(above, texts, lower):
            guessed = [
                column
                for column in starts
                if column not in spanning and not (texts[column][0].islower() or lower[column][0].islower())
            ]
    for start in spanning + guessed:
        _spread_right(above[:, :n_label_columns] if start < n_label_columns - 1 else above, level, start, lower)
    return [int(above[level, column]) for column in guessed if (above[level] == above[level, column]).sum() > 1]


def _hangs_from_top(above: Indices, level: int) -> bool:
    """Tell whether short names stand in the upper rows, as merges leave them. Then a blank above a name is a span."""
    is_filled = above != NO_CELL
    is_upper = is_filled[: level + 1].any(axis=0)
    corner_is_lower = is_filled[level + 1, 0] or (is_filled[level + 1 :, 0].any() and not is_upper[0])
    return bool(not corner_is_lower and (is_upper & ~is_filled[level + 1]).any())


def _has_broken_names(above: Indices, texts: list[str], lower: list[str]) -> bool:
    """Tell whether the corner, or a name with no blank to span, runs over several rows.

    A unit in brackets does not count as the second line of a name.
    """
    has_no_room = [*map(bool, texts[1:]), True]
    stacked = zip(texts[1:], lower[1:], has_no_room[1:], strict=True)
    return bool((above[:, 0] != NO_CELL).sum() > 1) or any(
        text and below[:1].isalpha() and tight for text, below, tight in stacked
    )


def _spread_over_cycles(cells: Indices, lower: list[str], n_label_columns: int) -> range:
    """Where the lower names repeat (Men, Women, Men, Women), give each cycle the one name that stands over it.

    That name may be centred over its cycle. The result has the columns that this settled.
    """
    first = next((text for text, count in Counter(lower[n_label_columns:]).items() if text and count > 1), None)
    starts = [column for column, text in enumerate(lower) if text == first and column >= n_label_columns]
    if not starts:
        return range(0)
    end = 2 * starts[-1] - starts[-2]
    cycles = [cells[start:stop] for start, stop in pairwise([*starts, end])]
    are_alike = len({tuple(lower[start:stop]) for start, stop in pairwise([*starts, end])}) == 1
    if not are_alike or any((each != NO_CELL).sum() != 1 for each in cycles) or cycles[0][0] != NO_CELL:
        return range(0)
    for each in cycles:
        each[:] = each.max()
    return range(starts[0], end)


def _spread_right(above: Indices, level: int, start: int, lower: list[str]) -> None:
    """Widen a cell as far as the last name below it, before another cell of its level or a higher one begins."""
    end = start
    for column in range(start + 1, above.shape[1]):
        if above[level, column] != NO_CELL or (above[:level, column] != above[:level, start]).any():
            break
        end = column if lower[column] else end
    above[level, start : end + 1] = above[level, start]


def _hand_over(above: Indices, has_values: Mask) -> None:
    """Give the name of an empty column to the column of values beside it, if that has none."""
    depths = ((above != NO_CELL) * np.arange(1, len(above) + 1)[:, None]).max(axis=0, initial=0)
    for column in np.flatnonzero(~has_values[:-1] & has_values[1:] & (depths[:-1] > depths[1:])).tolist():
        depth = depths[column + 1]
        if (above[:depth, column] == above[:depth, column + 1]).all():
            above[:, column + 1] = above[:, column]


def _naming_levels(texts: list[list[str]]) -> list[int]:
    """List the header rows that make up the columns' names.

    A row that only numbers the columns is left out, and so is a long list of each column's attributes.
    """
    levels = [level for level, row in enumerate(texts) if level == 0 or not numbers_columns(row)]
    corners = {texts[level][0] for level in levels} - {""}
    if len(corners) > _MOST_PLAIN_LEVELS and len(texts[0]) > 1:
        for count in range(1, len(levels)):
            names = list(zip(*(texts[level][1:] for level in levels[:count]), strict=True))
            if len(set(names)) == len(names) and all(map(any, names)):
                return levels[:count]
        return [levels[0], levels[-1]]
    return levels
