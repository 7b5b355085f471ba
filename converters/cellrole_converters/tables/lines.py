"""What each row of a box is for."""

import re
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER, NOTE, OTHER, TITLE, UNLABELLED
from cellrole_converters.sheet import Indices
from cellrole_converters.tables.figures import YEAR, is_mark, numbers_columns
from cellrole_converters.tables.grid import Grid, Mask

Lines: TypeAlias = NDArray[np.int8]
_RULE = re.compile(r"[-=_─═ ]{3,}")
_LONG_FOR_A_NAME = 40
_DEEPEST_HEADER = 16


class Line:
    """Plain integers, which NumPy compares several times faster than an enum's members."""

    RECORD = 0
    HEADER = 1
    REPEAT = 2  # the header once more
    REPEAT_WITH_GROUP = 3  # the same, with a group's name in its first cell
    GROUP = 4
    ASIDE = 5  # a title, a note or a drawn rule


def label_places(grid: Grid) -> Mask:
    """Columns of row labels, under the convention that calls those headers."""
    with_data = grid.has(DATA, DERIVED).any(axis=1)
    places: Mask = 2 * grid.has(HEADER)[with_data].sum(axis=0) > grid.filled[with_data].sum(axis=0)
    return places


def classify(grid: Grid) -> Lines:
    lines = _by_roles(grid)
    records = np.flatnonzero(lines == Line.RECORD)
    if not len(records):  # with nothing but names, the first row names the others
        records = np.flatnonzero(lines != Line.ASIDE)
        records = records[int(len(records) > 1 and lines[records[0]] == Line.HEADER) :]
        lines[records] = Line.RECORD
    if len(records):
        start = int(records[0])
        _settle_body(grid, lines, start)
        _settle_top(grid, lines, start)
        _keep_sparse_record(grid, lines, start)
        _mark_repeats(grid, lines, start)
    return lines


def split_at_new_headers(grid: Grid) -> list[tuple[Grid, int]]:
    """Values under another header are another table. Each part comes with how many rows it borrows from the first."""
    lines = _by_roles(grid)
    records = np.flatnonzero(lines == Line.RECORD)
    breaks = np.flatnonzero(np.diff(records) > 1)
    top = header = np.flatnonzero(lines[: records[0] if len(records) else 0] == Line.HEADER)
    starts = [(0, top[:0])]
    for above, below in zip(records[breaks].tolist(), records[breaks + 1].tolist(), strict=True):
        block = above + 1 + np.flatnonzero(lines[above + 1 : below] == Line.HEADER)
        known = {tuple(texts[1:]) for texts in grid.texts[header].tolist()}
        if any(tuple(grid.texts[line, 1:]) not in known and _names_columns(grid, line, below) for line in block):
            borrowed = top[: max(0, len(top) - len(block))]
            header = np.concatenate([borrowed, block])
            starts.append((above + 1, borrowed))
    if len(starts) == 1:
        return [(grid, 0)]
    spans = pairwise([*starts, (len(lines), top)])
    return [(grid.take(np.r_[borrowed, start:stop]), len(borrowed)) for (start, borrowed), (stop, _) in spans]


def _names_columns(grid: Grid, line: int, record: int) -> bool:
    """Whether a row in the body that is said to be a header can be believed."""
    filled = grid.filled[line]
    if filled.sum() < 2 or _says_one_thing(grid, line):
        return False
    names = filled & ~grid.figures[line]
    names[filled] |= [YEAR.fullmatch(text) is not None for text in grid.texts[line, filled]]
    over_figures = filled & grid.figures[record]
    if over_figures.any() and all(len(text) < 3 or is_mark(text) for text in set(grid.texts[line, over_figures])):
        return False  # a record whose values are all withheld
    if over_figures.any() and 2 * names[over_figures].sum() > over_figures.sum():
        return True
    return bool(grid.after_blank[line] and (grid.roles[line, filled] == HEADER).all())


def _says_one_thing(grid: Grid, line: int) -> bool:
    cells = grid.filled[line]
    return len(set(grid.texts[line, cells])) == 1 and (cells.sum() == 1 or not grid.figures[line].any())


def _by_roles(grid: Grid) -> Lines:
    labels = label_places(grid)
    is_header, is_value = grid.has(HEADER), grid.has(DATA, DERIVED, UNLABELLED)
    names, values = is_header[:, ~labels].sum(axis=1), is_value[:, ~labels].sum(axis=1)
    widths = grid.filled.sum(axis=1)
    lines = np.full(len(widths), Line.ASIDE, np.int8)
    lines[(is_header | grid.has(GROUP_HEADER)).any(axis=1)] = Line.GROUP
    lines[is_value.any(axis=1) | ((widths > 1) & grid.figures[:, 1:].any(axis=1))] = Line.RECORD
    lines[(lines == Line.ASIDE) & (widths > 2)] = Line.RECORD
    lines[names > values] = Line.HEADER
    if names[0] and names[0] == values[0]:
        lines[0] = Line.HEADER
    for line, text in enumerate(grid.page.texts[grid.first_cells].tolist()):
        if _RULE.fullmatch(text) and all(map(_RULE.fullmatch, grid.texts[line, grid.filled[line]])):
            lines[line] = Line.ASIDE
    leading = np.flatnonzero(lines[: np.append(lines == Line.RECORD, True).argmax()] == Line.HEADER)
    if len(leading) > 2 * _DEEPEST_HEADER:  # a list of words, taken for names
        lines[leading[1:]] = Line.RECORD
    _complete_header(grid, lines)
    return lines


def _complete_header(grid: Grid, lines: Lines) -> None:
    """A model may take for data the only header row, a row of figures amid the header, or the columns' numbers."""
    top = lines[:_DEEPEST_HEADER]
    header = np.flatnonzero(top == Line.HEADER)
    if not len(header) and len(lines) > 1 and (_is_words_over_figures(grid) or _is_set_apart(grid)):
        lines[0] = Line.HEADER
    if not len(header) or (top[: header[0]] == Line.RECORD).any():
        return
    for last in header[:0:-1].tolist():
        names = {tuple(texts[1:]) for texts in grid.texts[header[header <= last]].tolist()}
        strays = top[:last] == Line.RECORD
        is_one_block = not grid.after_blank[header[0] + 1 : last + 1].any() and len(names) == (header <= last).sum()
        if is_one_block and len(names) > 2 * strays.sum() and (lines[last:] == Line.RECORD).sum() > last:
            top[:last][strays] = Line.HEADER
            break
    first = int((lines == Line.RECORD).argmax())
    texts = grid.texts[first].tolist()
    if texts[-1].startswith(("(", "[")) and numbers_columns(texts):
        lines[first] = Line.HEADER


def _is_set_apart(grid: Grid) -> bool:
    """A full first row, none of which was taken for data."""
    widths = grid.filled.sum(axis=1)
    return bool(
        widths[0] > 1 and 4 * widths[0] >= 3 * widths.max() and grid.has(TITLE, NOTE, OTHER)[0].sum() == widths[0]
    )


def _is_words_over_figures(grid: Grid) -> bool:
    amounts = grid.figures[1:_DEEPEST_HEADER].all(axis=0)
    names = grid.texts[0, amounts].tolist()
    are_words = all(sum(map(str.isalpha, name)) > 2 for name in names) and not grid.figures[0].any()
    return bool(len(grid.rows) > 2 and names and are_words and len(set(names)) == len(names))


def _settle_body(grid: Grid, lines: Lines, start: int) -> None:
    """Below the header, a row that says one thing may name a group; all other rows are records."""
    alone = grid.filled.sum(axis=1) == 1
    roles = grid.page.roles[grid.first_cells]
    top_texts = set(grid.page.texts[grid.first_cells[:start]])
    is_banner = _banners(grid)
    for line in (start + np.flatnonzero((alone | is_banner | (lines != Line.RECORD))[start:])).tolist():
        if is_banner[line] and lines[line] == Line.RECORD:
            lines[line] = Line.GROUP
        elif lines[line] == Line.ASIDE:
            if roles[line] == TITLE and grid.page.texts[grid.first_cells[line]] not in top_texts:
                lines[line] = Line.GROUP
            elif roles[line] == NOTE and _fills_text_columns(grid, line):
                lines[line] = Line.RECORD
        elif lines[line] == Line.HEADER:
            lines[line] = Line.GROUP if _says_one_thing(grid, line) else Line.RECORD
        elif roles[line] != GROUP_HEADER:
            lines[line] = Line.GROUP if _heads_what_follows(grid, line, roles[line] == HEADER) else Line.RECORD


def _keep_sparse_record(grid: Grid, lines: Lines, start: int) -> None:
    """A table's only group, amid its records and looking like them, is a record with nothing but its name."""
    groups = np.flatnonzero(lines == Line.GROUP).tolist()
    if len(groups) == 1 and start + 1 < (line := groups[0]) < len(lines) - 1 and grid.filled[line].sum() == 1:
        above, own, below = grid.first_cells[line - 1 : line + 2].tolist()
        stands_out = grid.page.outranks(own, above) or grid.page.outranks(own, below)
        follows_records = (grid.page.roles[grid.first_cells[line - 2 : line]] == DATA).all()
        if follows_records and not (stands_out or grid.after_blank[line] or grid.page.texts[own].endswith(":")):
            lines[line] = Line.RECORD


def _banners(grid: Grid) -> Mask:
    """Lines with one phrase in every cell, over figures: a merged group's name, as some programs save it."""
    found = np.zeros(len(grid.rows), bool)
    if len(grid.columns) > 2:
        wordy = np.flatnonzero(~grid.figures[:-1].any(axis=1) & grid.figures[1:].any(axis=1))
        for line in wordy[(grid.texts[wordy] == grid.texts[wordy, :1]).all(axis=1)].tolist():
            found[line] = not is_mark(grid.texts[line, 0])
    return found


def _fills_text_columns(grid: Grid, line: int) -> bool:
    """Whether words that were taken for a note go on from the words above them, beyond the first column."""
    filled, words_above = grid.filled[line], grid.filled[line - 1] & ~grid.figures[line - 1]
    return bool(filled[1:].any() and not grid.after_blank[line] and words_above[filled][-1])


def _heads_what_follows(grid: Grid, line: int, is_header: bool) -> bool:
    """Tells a group's name from the label of a row that merely has no values."""
    page, cell = grid.page, int(grid.first_cells[line])
    if line + 1 == len(grid.rows) or len(grid.columns) == 1:
        return False
    following = int(grid.first_cells[line + 1])
    if page.sheet.columns[cell] > page.sheet.columns[following] or page.bottoms[cell] > grid.rows[line + 1]:
        return False
    if page.texts[cell].endswith((":", "：")) or page.outranks(cell, following):
        return True
    return is_header and bool(grid.after_blank[line] or grid.roles[line - 1, -1] == HEADER)


def _settle_top(grid: Grid, lines: Lines, start: int) -> None:
    """Above the first record lie the header, perhaps a title before it, and perhaps the first group's name."""
    header = np.flatnonzero(lines[:start] == Line.HEADER)
    later_groups = start + np.flatnonzero(lines[start:] == Line.GROUP)
    group_places = set(grid.filled[later_groups].argmax(axis=1).tolist())
    for line in np.flatnonzero(lines[:start] == Line.GROUP).tolist():
        unnamed = not (grid.filled[line] & grid.filled[header].any(axis=0)).any()
        is_stub = (grid.roles[line] == HEADER).any() and (grid.filled[line].sum() > 1 or (unnamed and not group_places))
        is_amid = len(header) and line < header[-1] and (header[0] < line or grid.roles[line, 0] != GROUP_HEADER)
        if is_stub or is_amid:
            lines[line] = Line.HEADER
    header = np.flatnonzero(lines[:start] == Line.HEADER)
    if len(header) > 1 and _says_one_thing(grid, header[-1]) and grid.filled[header[-1]].argmax() in group_places:
        lines[header[-1]], header = Line.GROUP, header[:-1]
    for line in header[:-1].tolist():
        if grid.filled[line].sum() > 2:
            break
        if _is_title(grid, line):
            lines[header[header <= line]] = Line.ASIDE


def _is_title(grid: Grid, line: int) -> bool:
    if grid.filled[line].sum() > 1 or not grid.filled[line, 0] or len(grid.columns) == 1:
        return False
    is_long_and_first = len(grid.texts[line, 0]) > _LONG_FOR_A_NAME and not grid.filled[:line, 1:].any()
    return grid.end_of(grid.cells[line, 0]) == len(grid.columns) or is_long_and_first


def _mark_repeats(grid: Grid, lines: Lines, start: int) -> None:
    """By its text, so that a header which the model took for data the second time is still found."""
    for header in np.flatnonzero(lines == Line.HEADER).tolist():
        for line in _like(grid, header, start).tolist():
            stub, first_stub = grid.texts[line, 0], grid.texts[header, 0]
            is_called_header = (grid.roles[line, 1:] == HEADER).any()
            if stub == first_stub and (is_called_header or not grid.figures[line].all()):
                lines[line] = Line.REPEAT
            elif is_called_header and grid.filled[line, 1:].sum() > 1:
                lines[line] = Line.REPEAT_WITH_GROUP if stub else Line.REPEAT


def _like(grid: Grid, header: int, start: int) -> Indices:
    """The lines after `start` that are the same as `header` but for the first place."""
    if not grid.filled[header, 1:].any():
        return np.zeros(0, np.intp)
    place = 1 + int(grid.filled[header, 1:].argmax())
    lines = start + 1 + np.flatnonzero(grid.texts[start + 1 :, place] == grid.texts[header, place])
    same: Indices = lines[(grid.texts[lines, 1:] == grid.texts[header, 1:]).all(axis=1)]
    return same
