"""Exporting a project that corrects an extraction, when files, labels and options come into it."""

from cellrole_backend.cli.doubted import DoubtedSheets
from cellrole_backend.studio.projects.project import get_project
from tests.harness.processes import cellrole
from tests.harness.reading import rows_of

SALES = "Town,Units,Cost\nOslo,12,310\nRome,31,170\nPisa,17,590\nBonn,41,730\nTest,1,1\n"
STAFF = "Name,Role,Age\nAnn Lee,Clerk,31\nBo Ek,Driver,45\nCy Roe,Cook,28\n"


def extract_with_a_fix(rig, folder):
    (folder / "sheets").mkdir()
    (folder / "sheets/sales.csv").write_text(SALES)
    (folder / "sheets/staff.csv").write_text(STAFF)
    (folder / "fix.csv").write_text("file,sheet,range,label\nsales.csv,,A6:C6,other\nsales.csv,,A1:C5,table\n")
    cellrole("extract", "sheets", "-o", "tables", "--labels", "fix.csv", "--format", "jsonl", cwd=folder)
    DoubtedSheets.find(folder / "tables", [], ["staff.1"]).add_to(rig.studio, get_project(rig.studio, rig.project))
    return folder / "tables"


def export(rig, *arguments, status=0):
    return cellrole("export", *arguments, "--home", rig.home.folder, status=status).stderr


def ranges(folder):
    return {row["path"]: row["range"] for row in rows_of(folder / "index.csv")}


def test_the_extractions_labels_and_options_hold_also_for_a_file_that_has_changed(empty_rig, tmp_path):
    tables = extract_with_a_fix(empty_rig, tmp_path)
    export(empty_rig)
    assert ranges(tables) == {"tables/sales.1.jsonl": "A1:C5", "tables/staff.1.jsonl": "A1:C4"}
    assert rows_of(tables / "changes.csv") == []
    assert "`export`" in cellrole("extract", tmp_path / "sheets", "-o", tables, status=1).stderr

    (tmp_path / "sheets/sales.csv").write_text(SALES.replace("Town,Units,Cost", "Place,Count,Price\nGraz,9,120"))
    assert "sales.csv: has changed" in export(empty_rig, "--format", "csv")
    assert ranges(tables) == {"tables/sales.1.csv": "A1:C6", "tables/staff.1.csv": "A1:C4"}
    (change,) = rows_of(tables / "changes.csv")
    assert (change["table"], change["why"]) == ("sales.1", "the file has changed; labels were carried from sales.csv")
    export(empty_rig)
    assert (rows_of(tables / "changes.csv"), rows_of(tables / "all-changes.csv")) == ([], [change])


def test_the_projects_other_sheets_stay_out_of_the_extractions_folder_and_copies_come_out(empty_rig, tmp_path):
    tables = extract_with_a_fix(empty_rig, tmp_path)
    (tmp_path / "more").mkdir()
    for name in ("a.csv", "b.csv"):
        (tmp_path / "more" / name).write_text(STAFF.replace("Ann", "Eve"))
    cellrole("add", tmp_path / "more", "--home", empty_rig.home.folder)
    (tmp_path / "sheets").rename(tmp_path / "moved")
    assert "Nothing is written" in export(empty_rig, status=1)
    export(empty_rig, tmp_path / "moved")
    assert [row["file"] for row in rows_of(tables / "index.csv")] == ["sales.csv", "staff.csv"]
    assert "missing" not in export(empty_rig, "-o", tmp_path / "all")
    assert [row["file"] for row in rows_of(tmp_path / "all/index.csv")] == ["sales.csv", "staff.csv", "a.csv", "b.csv"]
    assert [row["change"] for row in rows_of(tmp_path / "all/changes.csv")] == ["added", "added"]


def test_an_export_makes_the_data_set_of_an_example_and_later_ones_repeat_that(empty_rig, tmp_path):
    tables = extract_with_a_fix(empty_rig, tmp_path)
    (tmp_path / "towns.csv").write_text("town,units\nRome,31\n")
    for options in (["--like", tmp_path / "towns.csv", "--format", "csv"], []):
        assert "Wrote 4 rows from 1 table" in export(empty_rig, *options)
        assert [row["units"] for row in rows_of(tables / "tables/towns.csv")] == ["12", "31", "17", "41"]
    export(empty_rig, "--combine")
    assert not (tables / "schema.toml").exists()
