import pandas as pd
import pytest

import cellrole
from cellrole_backend.structure import grid

REPORT = """\
Sales by town

Town,Opened,Units,Price
Oslo,2024-01-31,10,1.5
Rome,2024-02-29,n/a,2.25
Pisa,2024-03-31,30,3.5
Bonn,2024-04-30,5,4.5

Source: shop records
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.csv").write_text(REPORT)
    (tmp_path / "b.csv").write_text(REPORT.replace(",", ";").replace(".", ","))
    return tmp_path


def test_from_a_path_to_a_typed_and_traceable_frame(folder):
    (table,) = cellrole.extract(str(folder / "a.csv"))
    assert table.frame["Units"].tolist() == [10, pd.NA, 30, 5]
    assert table.frame["Opened"][1] == pd.Timestamp("2024-02-29")
    assert (table.file, table.range, table.title) == ("a.csv", "A3:D7", "Sales by town")
    assert table.notes == table.frame.attrs["notes"] == ["Source: shop records"]
    assert table.cells["Price"].tolist() == ["D4", "D5", "D6", "D7"]
    assert table.columns.loc["Price", "type"] == "number"


def test_tables_combine_however_they_were_saved(folder):
    (frame,) = cellrole.combine(cellrole.extract(folder))
    assert frame.groupby("source_file")["Price"].sum().to_dict() == {"a.csv": 11.75, "b.csv": 11.75}


def test_sheets_come_with_the_cells_that_are_in_no_table(folder):
    (sheet,) = cellrole.extract_sheets([folder / "a.csv"])
    assert sheet.notes[["table", "cell", "role"]].to_numpy().tolist() == [[0, "A1", "title"], [0, "A9", "note"]]
    assert sheet.leftovers.empty


def test_a_bad_file_raises_or_is_reported(folder):
    (folder / "bad.xlsx").write_bytes(b"PK\x03\x04")
    with pytest.raises(cellrole.CellroleError, match=r"^bad\.xlsx: "):
        cellrole.extract(folder)
    errors = []
    assert len(cellrole.extract(folder, on_error=errors.append)) == 2
    assert len(errors) == 1


def test_a_wrong_setting_is_named(folder):
    with pytest.raises(cellrole.CellroleError, match="decimal must be point or comma"):
        cellrole.extract(folder, decimal=",")


def test_a_guessed_encoding_is_a_warning_until_one_is_given(tmp_path):
    (tmp_path / "a.csv").write_bytes(REPORT.replace("Oslo", "Ørje").encode("cp1252"))
    (guessed,), (given,) = cellrole.extract(tmp_path), cellrole.extract(tmp_path, encoding="cp1252")
    assert ["encoding" in warning for warning in guessed.warnings] == [True]
    assert (given.warnings, given.frame["Town"][0]) == ([], "Ørje")


def test_a_box_that_gives_no_table_is_named_in_a_warning(folder, monkeypatch):
    monkeypatch.setattr(grid, "_MOST_ENTRIES", 0)  # so that even this table is too scattered
    monkeypatch.setattr(grid, "_MOST_ENTRIES_A_CELL", 0)
    with pytest.warns(UserWarning, match=r"^a\.csv: range A3:D7: it gave no table") as caught:
        assert cellrole.extract(folder / "a.csv") == []
    assert [warning.filename for warning in caught if issubclass(warning.category, UserWarning)] == [__file__]

    (sheet,) = cellrole.extract_sheets(folder / "a.csv")
    assert [f"a.csv: {warning}" for warning in sheet.warnings] == [str(caught.pop(UserWarning).message)]
    assert len(sheet.leftovers) == 20


def test_a_sheet_whose_boxes_all_give_tables_raises_no_warning(folder, recwarn):
    assert len(cellrole.extract(folder)) == 2
    assert [str(warning.message) for warning in recwarn if warning.category is UserWarning] == []
