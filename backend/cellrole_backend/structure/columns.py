"""Which columns of a table hold row labels, and which are really one column or two."""

from dataclasses import replace
from operator import gt

import numpy as np

from cellrole_backend.structure.contents import MOMENT, NOTHING, NUMBER, WORDS, contents_of, sample, usual_content
from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_backend.structure.rows import Rows
from cellrole_backend.structure.wholes import figures_of
from cellrole_converters.grammar.labelling_figures import YEAR
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import NO_CELL

_CONSISTENT = 0.9  # the share of records that must agree on what one of their two rows holds
_COMPARED_KEYS = 200  # the first ones of a column
_MOST_TURNS = 0.25  # the share of the steps from key to key that go against their order, as where numbering starts over
_SHORTEST_CODE = 4  # digits


def label_columns(grid: TableGrid, rows: Rows, called_headers: Mask) -> Mask:
    """Tell which columns say what a record is about: the first, and the words, years and dates that follow it.

    If any columns are `called_headers` by the roles of their cells, then it is those.
    """
    is_label, records = called_headers.copy(), rows.records
    if is_label.any():
        return is_label
    for column in range(len(grid.columns) - 1):
        cells = sample(grid.cells[records, column])
        content = usual_content(grid.sheet, cells)[0]
        is_amount = content == NUMBER and not all(map(YEAR.fullmatch, grid.texts(cells)))
        if is_amount and (grid.filled[records, :column].any() or len(grid.columns) == 1):
            break
        is_label[column] = not (is_amount and _holds_measurements(grid, rows, column))
    return is_label


def _holds_measurements(grid: TableGrid, rows: Rows, column: int) -> bool:
    """Tell whether a first column of numbers holds values like the others, and not the records' keys.

    Keys are in order, or are whole numbers that differ from each other, are as long as codes, or go with a name.
    """
    names = grid.texts(grid.cells[rows.header[-1]]) if len(rows.header) > 1 else [""] * len(grid.columns)
    if names[column] and names[column] in names[column + 1 :]:  # as in X, Y, X, Y
        return True
    present = rows.records[grid.filled[rows.records, column]][:_COMPARED_KEYS]
    numbers = figures_of(grid, present.tolist(), [column])[0][:, 0]
    texts = grid.texts(grid.cells[present[np.isfinite(numbers)], column])
    numbers = numbers[np.isfinite(numbers)]
    steps = np.sign(np.diff(numbers))
    n_turns = min(np.count_nonzero(steps < 0), np.count_nonzero(steps > 0), sum(map(gt, texts, texts[1:])))
    if n_turns <= _MOST_TURNS * np.count_nonzero(steps):
        return False
    are_codes = len(set(texts)) == len(texts) or (len(set(map(len, texts))) == 1 and len(texts[0]) >= _SHORTEST_CODE)
    is_named = usual_content(grid.sheet, grid.cells[rows.records, column + 1])[0] == WORDS
    return bool((numbers % 1).any() or not (are_codes or is_named))


def place_merged_figures(grid: TableGrid, rows: Rows) -> TableGrid:
    """Move a figure that is merged from a column of words into the one column of figures that it covers."""
    if grid.is_transposed or grid.n_added or not len(grid.sheet.merges):
        return grid
    body = grid.cells[rows.records]
    records, columns = np.nonzero(grid.known.rights[body[:, :-1]] > grid.columns[1:])
    is_figure = contents_of(grid.sheet, body[records, columns]) == NUMBER
    if not is_figure.any():
        return grid
    usual, cells = [usual_content(grid.sheet, each)[0] for each in body.T], grid.cells.copy()
    for row, column in zip(rows.records[records[is_figure]].tolist(), columns[is_figure].tolist(), strict=True):
        covered = range(column + 1, int(grid.columns.searchsorted(grid.known.rights[cells[row, column]])))
        places = [each for each in covered if usual[each] == NUMBER and cells[row, each] == NO_CELL]
        if usual[column] == WORDS and len(places) == 1:
            cells[row, [column, *places]] = NO_CELL, cells[row, column]
    return replace(grid, cells=cells)


def join_staggered(grid: TableGrid, rows: Rows) -> TableGrid:
    """Join into one column the labels that are indented by starting in another column, under one name at most."""
    if not len(rows.records) or grid.is_transposed:
        return grid
    joined, is_named = grid.cells[:, 0].copy(), grid.filled[rows.header, 0].any()
    count = 1
    for column in range(1, len(grid.columns) - 1):
        cells = grid.cells[:, column]
        has_name = grid.filled[rows.header, column].any()
        if ((joined != NO_CELL) & (cells != NO_CELL)).any() or (is_named and has_name):
            break
        contents = {usual_content(grid.sheet, each[rows.records])[0] for each in (joined, cells)}
        if (joined[rows.records] != NO_CELL).any() and not contents <= {WORDS, NOTHING}:
            break
        joined, is_named, count = np.maximum(joined, cells), is_named or has_name, column + 1
    if count == 1:
        return grid
    first = int(grid.filled[rows.records, :count].any(axis=0).argmax())
    columns = np.append(grid.columns[first], grid.columns[count:])
    return replace(grid, columns=columns, cells=np.column_stack([joined, grid.cells[:, count:]]))


def second_rows(grid: TableGrid, header: Indices, plain: Indices) -> Indices:
    """Find the rows that go on with the record above them, if every record takes two rows.

    `plain` has the rows with values that are not derived. The two rows of a record must hold different things, and
    either the header has a row for each, or the second lacks the key.
    """
    firsts, seconds, none = plain[0::2], plain[1::2], plain[:0]
    if len(seconds) < 2 or len(firsts) != len(seconds) or (grid.rows[seconds] != grid.rows[firsts] + 1).any():
        return none
    lacks_key = grid.filled[firsts, 0].all() and not grid.filled[seconds, 0].any()
    has_two_headers = len(header) == 2 and (grid.filled[header[0]] & grid.filled[header[1]]).any()
    if not (lacks_key or has_two_headers):
        return none
    upper, lower = (_steady_contents(grid, each) for each in (firsts, seconds))
    clashes = (upper != lower) & (upper != NOTHING) & (lower != NOTHING)
    if has_two_headers and grid.filled[header].all():
        clashes |= _are_codes(grid, firsts) * _are_codes(grid, seconds) < 0
    is_named_twice = has_two_headers and (clashes & grid.filled[header].all(axis=0)).any()
    figures = contents_of(grid.sheet, grid.cells[sample(seconds)])
    is_description = NUMBER in upper and WORDS in lower and not np.isin(figures, (NUMBER, MOMENT)).any()
    return seconds if is_named_twice or (lacks_key and (clashes.any() or is_description)) else none


def _are_codes(grid: TableGrid, rows: Indices) -> Indices:
    """Give each column 1 if its texts in those rows all hold a digit, -1 if none does, and 0 if that varies."""
    signs = [
        {1 if any(map(str.isdigit, text)) else -1 for text in grid.texts(column) if text}
        for column in grid.cells[sample(rows)].T
    ]
    return np.array([sum(each) for each in signs], np.intp)


def _steady_contents(grid: TableGrid, rows: Indices) -> Indices:
    """Give what each column holds in those rows, or NOTHING if that varies."""
    contents = contents_of(grid.sheet, grid.cells[sample(rows)])
    counts = np.stack([(contents == content).sum(axis=0) for content in range(contents.max() + 1)])
    counts[NOTHING] = 0
    is_steady = (counts.max(axis=0) > 1) & (counts.max(axis=0) >= _CONSISTENT * counts.sum(axis=0))
    return np.where(is_steady, counts.argmax(axis=0), NOTHING)


def is_key_value_list(grid: TableGrid, body: Indices) -> bool:
    """Tell whether the records are distinct labels with one value each, and the values differ in kind."""
    if body.shape[1] != 2 or len(body) < 2:
        return False
    keys = grid.texts(body[:, 0])
    are_keys = usual_content(grid.sheet, body[:, 0]) == (WORDS, 1.0) and len(set(keys)) == len(keys)
    return are_keys and usual_content(grid.sheet, body[:, 1])[1] < _CONSISTENT
