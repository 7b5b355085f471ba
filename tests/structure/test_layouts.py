import pytest

from cellrole_backend.structure import grid
from cellrole_converters.roles import DATA, HEADER
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.listing import list_key_values
from tests.converters.tables.drawing import columns_of, draw, names_of, structure_of, tables_of

SAMPLES = "H Sample|S1|S2|S3\nTaken|2024-05-02|2024-05-06|2024-05-13\nSite|Weir|Ford|Weir\npH|7.1|6.8|7.4"


def test_records_that_run_down_the_columns_are_turned():
    (table,) = tables_of(SAMPLES)
    assert [(column.name, column.letter, column.type) for column in table.columns[:4]] == [
        ("Sample", "1", "text"),
        ("Taken", "2", "date"),
        ("Site", "3", "text"),
        ("pH", "4", "number"),
    ]
    assert (table.columns[3].texts(), table.columns[-1].texts()) == (["7.1", "6.8", "7.4"], ["2", "3", "4"])
    assert (table.orientation, table.warnings[0][:20]) == ("columns", "the table was turned")


def test_the_roles_of_a_turned_table_turn_it_when_a_person_accepts_them():
    sheet, roles = draw(SAMPLES)
    turned = structure_of(sheet, roles).roles
    assert turned.tolist() == [HEADER, DATA, DATA, DATA] * 4
    assert structure_of(sheet, turned, given=True).tables[0].is_transposed


def test_neither_a_persons_header_row_nor_a_cross_table_is_turned():
    assert tables_of(SAMPLES, given=True)[0].orientation == "rows"
    assert names_of("H Town|2023|2024\nOslo|1|2\nRome|..|..\nPisa|5|6") == ["Town", "2023", "2024"]


def test_a_record_of_two_rows_is_one_record():
    (table,) = tables_of("H Name|Town|Due\nH |Phone|Paid on\nAnn|Oslo|5\n|5551|2024-01-31\nBo|Rome|7\n|5552|2024-02-29")
    assert {column.name: (column.letter, column.texts()) for column in table.columns if column.letter} == {
        "Name": ("A", ["Ann", "Bo"]),
        "Town": ("B", ["Oslo", "Rome"]),
        "Due": ("C", ["5", "7"]),
        "Phone": ("B+1", ["5551", "5552"]),
        "Paid on": ("C+1", ["2024-01-31", "2024-02-29"]),
    }


def test_two_records_under_each_label_stay_two():
    assert len(tables_of("H Town|Sex|Sum\nH ||euros\nOslo|Men|1\n|Women|2\nRome|Men|3\n|Women|4")[0]) == 4


def test_a_boxed_list_of_settings_has_keys_and_values():
    columns = columns_of("Site|Weir\nDepth|1.5\nTaken|2024-05-02")
    assert (columns["key"], columns["value"]) == (["Site", "Depth", "Taken"], ["Weir", "1.5", "2024-05-02"])


@pytest.mark.parametrize(
    ("picture", "pairs"),
    [
        ("o:Keeper|o:Ann\no:Room|o:Cellar", [("Keeper", "Ann", "A1", "B1"), ("Room", "Cellar", "A2", "B2")]),
        ("n:Name:||n:Ann|n:Rate:|n:0.5", [("Name", "Ann", "A1", "C1"), ("Rate", "0.5", "D1", "E1")]),
        ("o:Site: Weir\no:Start: 10:30", [("Site", "Weir", "A1", "A1"), ("Start", "10:30", "A2", "A2")]),
        ("n:Source: us\n\nn:1|n:Rounded\nn:2|n:Revised\n\no:Sum|o:1|o:2|o:3\n\no:Dear|o:Sir", []),
    ],
)
def test_settings_outside_tables_are_keys_and_values(picture, pairs):
    sheet, roles = draw(picture)
    assert list_key_values(sheet, structure_of(sheet, roles).key_values) == pairs


def test_titles_notes_and_other_cells_leave_even_a_drawn_box():
    sheet, roles = draw("t:Sales\nH Town|Sum\nOslo|o:1\nn:Rome|n:2\nPisa|3")
    found = extract_tables(sheet, structure_of(sheet, roles, ["A1:B5"], given=True))
    (table,) = found.tables
    assert (table.box.a1, table.columns[0].texts(), table.columns[1].texts()) == ("A1:B5", ["Oslo", "Pisa"], ["", "3"])
    assert (table.title, table.notes, sheet.texts[found.leftovers].tolist()) == ("Sales", ["Rome 2"], ["1"])


def test_a_box_that_gives_no_table_is_named(monkeypatch):
    monkeypatch.setattr(grid, "_MOST_ENTRIES", 4)
    monkeypatch.setattr(grid, "_MOST_ENTRIES_A_CELL", 2)
    structure = structure_of(*draw("a\n|b\n||c\nn:Read me"), ["A1:C3", "A4"])
    assert structure.tables == []
    assert [(each.code.name, each.cells[0].a1) for each in structure.findings] == [
        ("SPARSE_BOX", "A1:C3"),
        ("EMPTY_BOX", "A4"),
    ]


def test_titles_and_notes_go_to_their_tables():
    picture = "t:Report\n\nt:Towns\nH Town|Sum\nOslo|1\nn:Rounded\n\nt:Fruit\nH Fruit|Price\nFig|2\nn:In euros"
    first, second = tables_of(picture, boxes=["A4:B5", "A9:B10"])
    assert (first.title, first.notes) == ("Report / Towns", ["Rounded"])
    assert (second.title, second.notes) == ("Report / Fruit", ["In euros"])


def test_row_labels_called_headers_do_not_turn_a_table_of_numbers():
    assert tables_of("h:Oslo|1|2\nh:Rome|3|4")[0].orientation == "rows"
    assert names_of("h:Year|2023|2024\nh:Sales|3|4") == ["Year", "Sales"]
