"""The labels here leave a column out of the table, which the starter would never do."""

import io
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import cellrole
from cellrole import CellroleError
from cellrole_backend.cli.main import app
from tests.api.reports import write_report

pytestmark = pytest.mark.usefixtures("examples")
JANUARY, FEBRUARY = Path("reports/january.xlsx"), Path("reports/february.xlsx")
FIX = "file,sheet,range,label\njanuary.xlsx,Sales,A3:B8,table\n"


def fixed(source):
    labels = cellrole.predict(source)
    labels.loc[labels.label == "table", "range"] = "A3:B8"
    return labels


def first_ranges(paths, **options):
    return [(sheet.tables[0].range, sheet.taught_by) for sheet in cellrole.extract_sheets(paths, **options)]


def command(*arguments):
    assert CliRunner().invoke(app, arguments).exit_code == 0


@pytest.mark.parametrize("cells", [False, True])
def test_predict_gives_the_rows_of_the_command(cells):
    command("predict", "reports", "-o", "predicted.csv", *["--cells"] * cells)
    expected = pd.read_csv("predicted.csv", dtype={"text": str})
    assert cellrole.predict("reports", cells=cells).drop(columns="sha256").equals(expected)


def test_labels_hold_for_a_file_whether_it_comes_as_a_path_or_as_bytes():
    content = JANUARY.read_bytes()
    Path("fix.csv").write_text(FIX)
    without_file = pd.read_csv("fix.csv").drop(columns="file")
    for labels in (fixed(JANUARY), fixed(content), without_file):
        assert first_ranges(content, labels=labels) == first_ranges(JANUARY, labels=labels) == [("A3:B8", "")]
    assert first_ranges(Path("january.xlsx").read_bytes(), labels="fix.csv") == [("A3:B8", "")]
    named = {"january.xlsx": content, "february.xlsx": FEBRUARY.read_bytes()}
    assert first_ranges(named, labels=io.StringIO(FIX)) == [("A3:B8", ""), ("A3:B8", "january.xlsx / Sales")]


def test_the_labels_of_some_bytes_are_never_taken_for_those_of_others():
    labels = fixed(JANUARY.read_bytes())
    for given in (labels, labels.drop(columns="sha256"), FIX.encode()):
        with pytest.raises(CellroleError, match="has labels, but"):
            cellrole.extract(FEBRUARY.read_bytes(), labels=given)


def test_a_sheet_has_the_roles_that_a_person_gave_with_certainty():
    cells = cellrole.predict(JANUARY, cells=True)
    (sheet,) = cellrole.extract_sheets(JANUARY, labels=cells[cells.cell == "A10"].assign(label="other"))
    assert sheet.roles[["A1", "A3", "B4", "B8", "A10"]].tolist() == ["title", "header", "data", "derived", "other"]
    assert sheet.confidence["A10"] == 1 > sheet.confidence["A1"] > 0.5
    assert sheet.cells.loc["C3", ["row", "column", "text"]].tolist() == [3, 3, "Revenue"]


def test_labels_survive_what_pandas_makes_of_a_sheet_named_by_a_year():
    write_report(Path("a.xlsx"), "Sales", ["Town", "Units", "Kilos"], [["Oslo", 1, 7], ["Rome", 4, 9]], "", "2026")
    Path("b.csv").write_text("Town,Units,Kilos\nPisa,1,2\nBonn,3,5\n")
    labels = pd.read_csv(io.StringIO("file,sheet,range,label\na.xlsx,2026,A3:B6,table\nb.csv,,A1:B3,table\n"))
    assert first_ranges(["a.xlsx", "b.csv"], labels=labels) == [("A3:B6", ""), ("A1:B3", "")]


def test_train_makes_the_model_of_the_command():
    labels = fixed(JANUARY)
    labels.to_csv("reports/labels.csv", index=False)
    command("train", "reports", "-o", "command.model")
    from_folder = cellrole.train("reports", "folder.model")
    from_bytes = cellrole.train({"january.xlsx": JANUARY.read_bytes()}, "bytes.model", labels=labels)
    assert from_folder.read_bytes() == from_bytes.read_bytes() == Path("command.model").read_bytes()
    assert first_ranges(FEBRUARY, model=from_bytes) == [("A3:B8", "january.xlsx / Sales")]
    with pytest.raises(CellroleError, match="is an input"):
        cellrole.train(JANUARY, JANUARY, labels=labels)
