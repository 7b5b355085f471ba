"""Whether a table's records run down its columns."""

from collections import Counter

import numpy as np

from cellrole_backend.structure.contents import NOTHING, NUMBER, SAMPLE, WORDS, contents_of, usual_content
from cellrole_backend.structure.grid import Grid
from cellrole_converters.grammar.labelling_figures import YEAR
from cellrole_converters.roles import DATA, GROUP_HEADER, HEADER, CellRoles

_FEWEST_RECORDS = 2  # a single column of values is a list of keys and values
_PURE = 0.9  # the share of a row's values that must be of one kind
_MIXED = 0.2  # the share of the rows that must differ in kind from the commonest
_SURE = 0.75  # with fewer header cells than this share of the first column, it is no header


def is_transposed(grid: Grid) -> bool:
    """Whether the first column is the table's only header, and is not just the row labels of a table without one."""
    is_header = grid.roles == HEADER
    if len(grid.columns) <= _FEWEST_RECORDS or is_header[:, 0].sum() < _SURE * len(grid.rows):
        return False
    if len(grid.rows) < 2 or is_header[:, 1:].any() or not grid.filled[:, 1:].any(axis=1).all():
        return False
    values = grid.cells[:SAMPLE, 1:SAMPLE]
    are_numbers = np.isin(contents_of(grid.sheet, values), (NOTHING, NUMBER)).all()
    if are_numbers and not all(map(YEAR.fullmatch, grid.texts(values[0]))):
        return False
    by_rows, by_columns = (np.mean([usual_content(grid.sheet, each)[1] for each in way]) for way in (values, values.T))
    return bool(by_rows >= by_columns)


def roles_if_turned(grid: Grid) -> CellRoles | None:
    """The roles that make the first column the header, if the values call for that and no person says otherwise.

    They call for it when each row is of one kind and the rows differ. The rows of a cross table are all numbers.
    """
    is_header = grid.roles == HEADER
    if len(grid.columns) <= _FEWEST_RECORDS or is_header[1:2, 1:].any() or (grid.roles == GROUP_HEADER).any():
        return None
    if not grid.filled[1:, 0].all() or not grid.filled[:, 1:].any(axis=1).all() or not _has_rows_of_one_kind(grid):
        return None
    roles = np.where(is_header, np.int8(DATA), grid.roles)
    roles[grid.filled[:, 0], 0] = HEADER
    return None if grid.known.is_given[grid.cells[roles != grid.roles]].any() else roles


def _has_rows_of_one_kind(grid: Grid) -> bool:
    fullest = 1 + grid.filled[1:SAMPLE, 1:].sum(axis=0).argmax()
    if usual_content(grid.sheet, grid.cells[1:SAMPLE, fullest])[1] > 1 - _MIXED:
        return False
    kinds = Counter[int]()
    for row in grid.cells[1:SAMPLE, 1:]:
        kind, purity = usual_content(grid.sheet, row)
        if purity < _PURE:
            return False
        if (row[:SAMPLE] >= 0).sum() >= _FEWEST_RECORDS and kind != NOTHING:
            kinds[kind] += 1
    # Two mixed columns may be alike by chance, so they need one more kind.
    fewest_kinds = 3 if len(grid.columns) == _FEWEST_RECORDS + 1 else 2
    if len(kinds) < fewest_kinds or max(kinds.values()) > (1 - _MIXED) * kinds.total():
        return False
    names = grid.cells[1:, 0]
    return len(set(grid.texts(names))) == len(names) and bool((contents_of(grid.sheet, names) == WORDS).all())
