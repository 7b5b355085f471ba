import numpy as np
import pytest

from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.features import bands, uniform
from cellrole_converters.roles import DATA, DERIVED, HEADER
from cellrole_converters.sheet import Flag, Style
from tests.sheets import sheet_of

ROWS, ODD_ROW, BAND_CELLS = 2000, 1030, 1500


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(uniform, "_BLOCK_CELLS", 250)
    monkeypatch.setattr(bands, "BAND_CELLS", BAND_CELLS)
    monkeypatch.setattr(bands, "_MARGIN", 125)


def records():
    amounts = np.random.default_rng(0).integers(10_000, 99_999, (ROWS, 3)).tolist()
    return [["Shop", "Town", "Sales", "Costs", "Stock"], *(["Kiosk", "Leeds", *row] for row in amounts)]


def skipped_rows(sheet):
    stretches = uniform.uniform_stretches(sheet, BAND_CELLS)
    return {row for stretch in stretches for row in sheet.rows[stretch.start : stretch.stop].tolist()}


def test_the_middle_of_a_plain_table_is_one_stretch():
    assert skipped_rows(sheet_of(records())) == set(range(100, 1950))


def test_gaps_and_signs_for_missing_values_leave_records_uniform():
    rows = records()
    rows[ODD_ROW][1], rows[ODD_ROW + 1][3] = None, "n/a"
    assert {ODD_ROW, ODD_ROW + 1} <= skipped_rows(sheet_of(rows))


@pytest.mark.parametrize(
    "row",
    [
        pytest.param([], id="blank row"),
        pytest.param(["North"], id="heading"),
        pytest.param(["North", "-", "-", "-", "-"], id="heading with dashes"),
        pytest.param(["Shop", "Town", "Sales", "Costs", "Stock"], id="header"),
        pytest.param(["Shop", "Town", 2019, 2020, 2021], id="header of years"),
        pytest.param(["Kiosk", "Total", 12_345, 23_456, 34_567], id="total word"),
        pytest.param(["Average", "Leeds", 12_345, 23_456, 34_567], id="statistic"),
        pytest.param([None, "Leeds", 12_345, 23_456, 34_567], id="no label"),
        pytest.param(["Kiosk", "Leeds", 55_512_345, 23_456, 34_567], id="outsized number"),
        pytest.param(["  Kiosk", "Leeds", 12_345, 23_456, 34_567], id="indent"),
        pytest.param(["Kiosk", "Leeds", 12_345, 23_456, 34_567, "checked"], id="remark"),
    ],
)
def test_an_odd_row_and_its_neighbours_are_described_in_full(row):
    rows = records()
    rows[ODD_ROW] = row
    skipped = skipped_rows(sheet_of(rows))
    assert skipped.isdisjoint(range(ODD_ROW - 40, ODD_ROW + 40))
    assert {500, 1500} <= skipped


@pytest.mark.parametrize(("array", "value"), [("style_ids", 1), ("flags", Flag.FORMULA)])
def test_so_is_a_row_with_another_style_or_a_formula(array, value):
    sheet = sheet_of(records(), styles=(Style(), Style(bold=True)))
    getattr(sheet, array)[sheet.rows == ODD_ROW] = value
    assert ODD_ROW not in skipped_rows(sheet)


def test_so_is_a_row_with_a_merge():
    sheet = sheet_of(records(), merges=np.array([[ODD_ROW, 4, ODD_ROW + 1, 6]], np.int32))
    assert ODD_ROW not in skipped_rows(sheet)


def test_rows_that_add_up_are_never_skipped():
    rows = records()
    for row in range(4, ROWS, 4):
        rows[row][2:] = np.sum([part[2:] for part in rows[row - 3 : row]], axis=0).tolist()
    assert skipped_rows(sheet_of(rows)) == set()


def test_each_skipped_cell_is_answered_for_by_a_cell_of_its_column():
    sheet = sheet_of(records())
    answering = np.concatenate([cells[own] for cells, own in bands.band_cells(sheet)])
    assert np.array_equal(sheet.columns[answering], sheet.columns)
    assert len(set(answering.tolist())) < len(sheet) / 10


def test_two_long_tables_are_read_with_their_headers_and_totals():
    rows = records()
    total = ["Total", None, *np.sum([row[2:] for row in rows[1:]], axis=0).tolist()]
    sheet = sheet_of([*rows, total, [], *rows])
    assert len(skipped_rows(sheet)) > 1.8 * ROWS
    structure = read_structure(load_starter(), sheet)
    assert list(structure.boxes) == [(0, 0, ROWS + 2, 5), (ROWS + 3, 0, 2 * ROWS + 4, 5)]
    is_total = (sheet.rows == ROWS + 1) & (sheet.columns > 0)
    expected = np.select([np.isin(sheet.rows, [0, ROWS + 3]), is_total], [HEADER, DERIVED], DATA)
    is_total_label = (sheet.rows == ROWS + 1) & ~is_total
    assert np.array_equal(structure.roles[~is_total_label], expected[~is_total_label])
