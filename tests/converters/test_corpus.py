import openpyxl
import pytest

from cellrole_converters.corpus import load_corpus
from cellrole_converters.errors import CellroleError
from cellrole_converters.sources import file_hash

DECO_HEADER = ["Sheet.Name", "Sheet.Index", "Annotation.Label", "Annotation.Name", "Annotation.Range"]


def save_workbook(path, sheets):
    """All sheets but the first are hidden."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for position, (name, rows) in enumerate(sheets.items()):
        book.create_sheet(name).sheet_state = "hidden" if position else "visible"
        for row in rows:
            book[name].append(row)
    book.save(path)


def outline(folder):
    return [
        (one.file, one.sheet.name, [(box.a1, label) for box, label in one.labels.rows], one.fold)
        for one in load_corpus(folder)
    ]


def write_labels(folder, rows, header="file,sheet,range,label"):
    (folder / "labels.csv").write_text(f"{header}\n{rows}\n")


@pytest.mark.parametrize("subfolder", ["", "files"])
def test_labels_beside_the_files(tmp_path, subfolder):
    (folder := tmp_path / subfolder).mkdir(exist_ok=True)
    save_workbook(folder / "a.xlsx", {" Costs ": [["x"]], "Lookup": [[1]], "Unlabelled": [[2]]})
    (folder / "b.csv").write_text("x\n1\n")
    write_labels(tmp_path, "a.xlsx,Costs,A1,title\na.xlsx,Lookup,A1,data\nb.csv,,A1:A2,table")
    (tmp_path / "split.csv").write_text("file,fold\na.xlsx,3\n")
    assert outline(tmp_path) == [
        ("a.xlsx", " Costs ", [("A1", "title")], 3),
        ("a.xlsx", "Lookup", [("A1", "data")], 3),
        ("b.csv", "", [("A1:A2", "table")], None),
    ]


def test_deco_workbooks_hold_their_own_labels(tmp_path):
    labels = [DECO_HEADER, ["2001", 1, "Table", "T", "$A$1:$B$2"], ["2001", 1, "GroupHead", "G", "$A$2"]]
    save_workbook(tmp_path / "a.xlsx", {"2001": [["x", "y"], [1, 2]], "Range_Annotations_Data": labels})
    save_workbook(tmp_path / "unlabelled.xlsx", {"Sheet": [[1]]})
    assert outline(tmp_path) == [("a.xlsx", "2001", [("A2", "group_header"), ("A1:B2", "table")], None)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("gone.xlsx,Costs,A1,data", "gone.xlsx: has labels, but no file"),
        ("elsewhere/a.xlsx,Costs,A1,data", "elsewhere/a.xlsx: has labels, but no file"),
        ("a.xlsx,Gone,A1,data", "a.xlsx: has labels for the sheet 'Gone'"),
        ("", "found no people's labels"),
    ],
)
def test_labels_that_fit_nothing_are_an_error(tmp_path, row, message):
    save_workbook(tmp_path / "a.xlsx", {"Costs": [[1]]})
    write_labels(tmp_path, row)
    with pytest.raises(CellroleError, match=message):
        load_corpus(tmp_path)


def test_labels_follow_the_content_and_not_the_name(tmp_path):
    (tmp_path / "a.csv").write_text("old\n")
    write_labels(tmp_path, f"a.csv,,A1,title,{file_hash(tmp_path / 'a.csv')}", "file,sheet,range,label,sha256")
    (tmp_path / "a.csv").write_text("new\n")
    with pytest.raises(CellroleError, match="changed since it was labelled"):
        load_corpus(tmp_path)
    (tmp_path / "moved.csv").write_text("old\n")
    assert [list(one.sheet.texts) for one in load_corpus(tmp_path)] == [["old"]]
