from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.tables import lost_cells
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, HEADER, NOTE, OTHER, TITLE
from cellrole_converters.tables.extraction import extract_tables
from tests.converters.tables.drawing import draw, structure_of
from tests.sheets import sheet_of

VALUES = [1, 2.5, 2020, "7", "1,234", "(1)", "..", "x", "Total", "  Oil", "Men", "Note:", "----", "1/2/2024", "5%"]


def random_box(random):
    top, left = random.integers(0, 8, 2).tolist()
    return Box(top, left, top + int(random.integers(1, 6)), left + int(random.integers(1, 4)))


def random_sheet(random):
    """Rows tend to have one role, as real ones do. Half of the words are unique, so that a lost one shows."""
    height, width = random.integers(1, 16), random.integers(1, 8)
    rows = [[None] * 12 for _ in range(16)]
    filled = random.random((height, width)) < random.choice([0, 0.3, 0.9, 1, 1], (height, 1))
    for row, column in np.argwhere(filled).tolist():
        rows[row][column] = VALUES[random.integers(len(VALUES))] if random.random() < 0.5 else f"W{row}w{column}w"
    merges = [random_box(random)] if random.random() < 0.6 else []
    for top, left, bottom, right in merges:
        for row, column in list(np.ndindex(bottom - top, right - left))[1:]:
            rows[top + row][left + column] = None
    sheet = sheet_of(rows, merges=np.array(merges, np.int32).reshape(-1, 4))
    usual = random.choice([HEADER, HEADER, DATA, DATA, DATA, DATA, 2, 3, 4, 5], 16)[sheet.rows]
    return sheet, np.where(random.random(len(sheet)) < 0.2, random.integers(-1, 7, len(sheet)), usual).astype(np.int8)


def random_structure(seed):
    random = np.random.default_rng(seed)
    sheet, roles = random_sheet(random)
    return sheet, structure_of(sheet, roles, [random_box(random)] if seed % 3 == 0 else None)


def contents(found):
    return [[(column.name, column.texts()) for column in table.columns] for table in found.tables]


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.integers(0, 2**32))
def test_nothing_vanishes(seed):
    sheet, structure = random_structure(seed)
    found = extract_tables(sheet, structure)
    assert lost_cells(sheet, found) == []
    assert [table.box for table in found.tables] == structure.boxes
    for table in found.tables:
        assert len({column.name.casefold() for column in table.columns}) == len(table.columns)
        assert {len(column.values) for column in table.columns} == {len(table)}
        assert not np.isin(structure.roles[table.cells], (TITLE, NOTE, OTHER)).any()


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(0, 2**32))
def test_accepting_the_roles_changes_no_table(seed):
    sheet, structure = random_structure(seed)
    accepted = structure_of(sheet, structure.roles, structure.boxes, given=True)
    assert accepted.roles.tolist() == structure.roles.tolist()
    assert contents(extract_tables(sheet, accepted)) == contents(extract_tables(sheet, structure))


@pytest.mark.parametrize("dropped", [0, 1])
def test_the_check_notices_a_lost_column(dropped):
    sheet, roles = draw("H Town|Sum\nOslo|1")
    found = extract_tables(sheet, structure_of(sheet, roles))
    (table,) = found.tables
    broken = replace(table, columns=table.columns[:dropped] + table.columns[dropped + 1 :])
    assert lost_cells(sheet, found._replace(tables=[broken])) == [dropped, 2 + dropped]
