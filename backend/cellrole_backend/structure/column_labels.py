"""The tree of column labels: which columns each header cell speaks for."""

import re
from collections import Counter
from collections.abc import Container
from itertools import groupby, pairwise

import numpy as np

from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_converters.features.words import TOTAL, topics_of
from cellrole_converters.grammar.labelling_figures import numbers_columns
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import NO_CELL, Span

_MOST_PLAIN_LEVELS = 4  # a header with more named rows than this lists each column's attributes
_PIVOT_MEASURE = re.compile(r"(?:Sum|Count|Average|Max|Min) of .+|(?:Summe|Anzahl) von .+|(?:Somme|Suma|Soma) de .+")
_PIVOT_ROWS = re.compile("Row Labels|Zeilenbeschriftungen|Étiquettes de lignes|Etiquetas de fila")
_PIVOT_COLUMNS = re.compile("Column Labels|Spaltenbeschriftungen|Étiquettes de colonnes|Etiquetas de columna")
_PIVOT_DATA = ("Data", "Values")  # above the names of several measures
_BROKEN_WORD = re.compile(r"(?:\S-|/)$")  # at the end of a name's first line
_KIND_OF_TOTAL = re.compile(r"(?:sub|grand|net|gross|running)\W*", re.IGNORECASE)
_LONGEST_FIRST_LINE = 2  # words; more above a lone total are no part of its own name


def labels_above(
    grid: TableGrid, header: Indices, is_label: Mask, sums: dict[int, list[int]], headings: Container[int]
) -> tuple[Indices, list[int]]:
    """Find the header cells above each column, and list those whose span is a guess.

    The array has the shape (n_header_rows, n_columns), with NO_CELL where nothing stands above a column. A cell is in
    every column that it spans. `sums` has the parts of derived columns, and `headings` the rows that name a group.
    """
    n_label_columns = int(np.append(is_label, False).argmin())  # those before the first column of values
    own = grid.cells[header]
    own[[row in headings for row in header.tolist()], 0] = NO_CELL  # that corner names a group
    above = own.copy()
    levels, columns = np.nonzero(own != NO_CELL)
    n_in_order = len(grid.columns) - grid.n_added  # later pages' columns come with their spans
    stops = grid.columns[:n_in_order].searchsorted(grid.known.rights[own[levels, columns]])
    is_wide = stops > columns + 1
    for level, column, stop in zip(levels[is_wide], columns[is_wide], stops[is_wide], strict=True):
        covered = above[level, column:stop]
        covered[covered == NO_CELL] = own[level, column]
    guessed, is_plain = [], ~np.isin(own, list(pivot_captions(grid, own)))[:, 1:].any(axis=1)
    names = above[is_plain, :n_in_order]
    for level in range(len(names) - 1):
        # Whoever merges some header cells has merged all that span, or centred them across their neighbours.
        guessed += _spread(grid, names, level, n_label_columns, sums, by_style_alone=bool(is_wide.any()))
    above[is_plain, :n_in_order] = names
    return above, guessed


def pivot_captions(grid: TableGrid, header: Indices) -> set[int]:
    """Find the cells of a header that a pivot table adds: `Row Labels`, and the row that says what it sums by what."""
    captions = {cell for cell in header[:, 0].tolist() if _PIVOT_ROWS.fullmatch(grid.known.texts[cell])}
    for level, cells in enumerate(header[:-1]):
        corner, *others = grid.texts(cells)
        names = 1 + np.flatnonzero(cells[1:] != NO_CELL)
        fields = names[names - np.arange(len(names)) == names[:1]]  # side by side, one for each row of names below
        are_fields = len(fields) == len(names) < len(header) - level
        has_measures = any(map(_PIVOT_MEASURE.fullmatch, grid.texts(header[-1, 1:])))
        is_said = any(_PIVOT_COLUMNS.fullmatch(text) or (has_measures and text in _PIVOT_DATA) for text in others)
        if is_said or (are_fields and _PIVOT_MEASURE.fullmatch(corner)):
            captions.update(cells[[0, *fields]].tolist())
    return captions - {NO_CELL}


def spans_of(grid: TableGrid, above: Indices) -> list[Span]:
    """Turn the array that `labels_above` gives into one Span for each run of a cell."""
    naming = _naming_levels([grid.texts(cells) for cells in above])
    spans, captions = [], pivot_captions(grid, above)
    for level, cells in enumerate(above.tolist()):
        start = 0
        for cell, run in groupby(cells):
            stop = start + len(list(run))
            if cell != NO_CELL:
                spans.append(Span(cell, level, start, stop, level in naming and cell not in captions, cell in captions))
            start = stop
    return spans


def _spread(
    grid: TableGrid, above: Indices, level: int, n_label_columns: int, sums: dict[int, list[int]], by_style_alone: bool
) -> list[int]:
    """Widen the unmerged cells of one header row that stand over several names, and give those that are guesses.

    Such a cell may also be the first line of one long name, which is likely if other names are broken like that.
    """
    below = above[level + 1 :]
    lower = grid.texts(below[(below != NO_CELL).argmax(axis=0), np.arange(below.shape[1])])
    texts = grid.texts(above[level])
    starts = [column for column, text in enumerate(texts) if text and not _BROKEN_WORD.search(text)]
    spanning = [column for column in starts if grid.known.style(above[level, column]).horizontal == "across"]
    spanning = [column for column in spanning if (above[level] == above[level, column]).sum() == 1]  # extent unknown
    guessed: list[int] = []
    starts = [column for column in starts if column >= min(n_label_columns, 1) and lower[column]]
    # Whoever writes a label again for each column has left no span unwritten.
    if starts and not by_style_alone and not any(a and a == b for a, b in pairwise(texts)):
        settled = [*_spread_over_cycles(above[level], lower, n_label_columns)]
        settled = settled or _spread_over_parts(above[level], texts, lower, n_label_columns, sums)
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
    is_lone = len(above) == 2 and sum(map(bool, texts[n_label_columns:])) == 1
    if guessed and is_lone and 2 * guessed[0] == n_label_columns + len(texts) - 1:
        above[level, n_label_columns:] = above[level, guessed[0]]  # it is centred over all the values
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

    That name may stand anywhere over its cycle. The result has the columns that this settled.
    """
    first = next((text for text, count in Counter(lower[n_label_columns:]).items() if text and count > 1), None)
    starts = [column for column, text in enumerate(lower) if text == first and column >= n_label_columns]
    if not starts:
        return range(0)
    end = 2 * starts[-1] - starts[-2]
    cycles = [cells[start:stop] for start, stop in pairwise([*starts, end])]
    are_alike = len({tuple(lower[start:stop]) for start, stop in pairwise([*starts, end])}) == 1
    if not are_alike or any((each != NO_CELL).sum() != 1 for each in cycles):
        return range(0)
    for each in cycles:
        each[:] = each.max()
    return range(starts[0], end)


def _spread_over_parts(
    cells: Indices, texts: list[str], lower: list[str], n_label_columns: int, sums: dict[int, list[int]]
) -> list[int]:
    """Give a total and its parts the one name that stands over them, if that is not over the first of them.

    Where the parts are not known, they reach back to the total before. The result has the columns that this settled.
    """
    totals = [at for at in range(n_label_columns, len(lower)) if at in sums or topics_of(lower[at])[1] & TOTAL]
    spans = {}
    for before, total in pairwise([n_label_columns - 1, *totals]):
        start = min(sums.get(total, [before + 1]))
        named = [column for column in range(start, total + 1) if texts[column]]
        is_placed = len(named) == 1 and (named[0] in (start, total) or abs(2 * named[0] - start - total) <= 1)
        if start > before and is_placed and not _KIND_OF_TOTAL.fullmatch(texts[named[0]]):
            spans[named[0]] = range(start, total + 1)
    is_telling = len(spans) > 1 or any(at in totals and len(texts[at].split()) > _LONGEST_FIRST_LINE for at in spans)
    at_start = [len(span) for name, span in spans.items() if name == span[0]]
    if not is_telling or len(at_start) == len(spans) or max(at_start, default=0) > 2:  # names begin their spans
        return []
    for name, span in spans.items():
        cells[span] = cells[name]
    return [column for span in spans.values() for column in span]


def _spread_right(above: Indices, level: int, start: int, lower: list[str]) -> None:
    """Widen a cell as far as the last name below it, before another cell of its level or a higher one begins."""
    end = start
    for column in range(start + 1, above.shape[1]):
        if above[level, column] != NO_CELL or (above[:level, column] != above[:level, start]).any():
            break
        end = column if lower[column] else end
    above[level, start : end + 1] = above[level, start]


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
