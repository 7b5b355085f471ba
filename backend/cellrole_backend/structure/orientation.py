"""Whether a table's records run down its columns."""

from collections import Counter

import numpy as np

from cellrole_backend.structure.contents import NOTHING, NUMBER, SAMPLE, WORDS, contents_of, usual_content
from cellrole_backend.structure.grid import TableGrid
from cellrole_converters.grammar.labelling_figures import YEAR
from cellrole_converters.roles import DATA, GROUP_HEADER, HEADER, CellRoles

_FEWEST_RECORDS = 2  # a single column of values is a list of keys and values
_LEAST_PURITY = 0.9  # the share of a row's values that must be of one kind
_LEAST_MIXED_SHARE = 0.2  # the share of the rows that must differ in kind from the commonest
_LEAST_HEADER_SHARE = 0.75  # a first column with fewer header cells is no header


def is_transposed(grid: TableGrid) -> bool:
    """Tell whether the first column is the table's only header, and not the row labels of a table without one."""
    is_header = grid.roles == HEADER
    if len(grid.columns) <= _FEWEST_RECORDS or is_header[:, 0].sum() < _LEAST_HEADER_SHARE * len(grid.rows):
        return False
    if len(grid.rows) < 2 or is_header[:, 1:].any() or not grid.filled[:, 1:].any(axis=1).all():
        return False
    values = grid.cells[:SAMPLE, 1:SAMPLE]
    are_numbers = np.isin(contents_of(grid.sheet, values), (NOTHING, NUMBER)).all()
    if are_numbers and not all(map(YEAR.fullmatch, grid.texts(values[0]))):
        return False
    purity_of_rows = np.mean([usual_content(grid.sheet, row)[1] for row in values])
    purity_of_columns = np.mean([usual_content(grid.sheet, column)[1] for column in values.T])
    return bool(purity_of_rows >= purity_of_columns)


def roles_if_turned(grid: TableGrid) -> CellRoles | None:
    """Give the roles that make the first column the header, if the values call for that and no person objects.

    They call for it when each row is of one kind and the rows differ. The rows of a cross table are all numbers. The
    result has the shape of the grid, or is None if the table stays as it is.
    """
    is_header = grid.roles == HEADER
    if len(grid.columns) <= _FEWEST_RECORDS or is_header[1:2, 1:].any() or (grid.roles == GROUP_HEADER).any():
        return None
    if not grid.filled[1:, 0].all() or not grid.filled[:, 1:].any(axis=1).all() or not _has_rows_of_one_kind(grid):
        return None
    roles = np.where(is_header, np.int8(DATA), grid.roles)
    roles[grid.filled[:, 0], 0] = HEADER
    return None if grid.known.is_given[grid.cells[roles != grid.roles]].any() else roles


def _has_rows_of_one_kind(grid: TableGrid) -> bool:
    fullest = 1 + grid.filled[1:SAMPLE, 1:].sum(axis=0).argmax()
    if usual_content(grid.sheet, grid.cells[1:SAMPLE, fullest])[1] > 1 - _LEAST_MIXED_SHARE:
        return False
    kinds = Counter[int]()
    for row in grid.cells[1:SAMPLE, 1:]:
        kind, purity = usual_content(grid.sheet, row)
        if purity < _LEAST_PURITY:
            return False
        if (row[:SAMPLE] >= 0).sum() >= _FEWEST_RECORDS and kind != NOTHING:
            kinds[kind] += 1
    # Two mixed columns may be alike by chance, so they need one more kind.
    fewest_kinds = 3 if len(grid.columns) == _FEWEST_RECORDS + 1 else 2
    if len(kinds) < fewest_kinds or max(kinds.values()) > (1 - _LEAST_MIXED_SHARE) * kinds.total():
        return False
    are_distinct = len(set(grid.texts(grid.cells[:, 0]))) == len(grid.rows)  # not even the corner comes again
    return are_distinct and bool((contents_of(grid.sheet, grid.cells[1:, 0]) == WORDS).all())
