"""Finding the doubted sheets of an extraction again. `tests/studio/test_up_from.py` adds them to a project."""

import json
import shutil

import openpyxl
import pytest

from cellrole_backend.cli.doubted import DoubtedSheets
from cellrole_converters.doubted import DOUBTED, SheetOrigin, read_doubted, write_doubted
from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import read_manifest
from cellrole_converters.sources import file_hash, find_sources
from tests.harness.processes import cellrole


def extraction(sheets, folder, **confidences):
    """Write a CSV file for each keyword, and the record of an extraction that doubts them all."""
    for each in (sheets, folder):
        each.mkdir(parents=True)
    origins = {}
    for name, confidence in confidences.items():
        (path := sheets / f"{name}.csv").write_text(f"Town,Sum\n{name},1\n")
        origins[SheetOrigin(path.name, "", file_hash(path), "")] = confidence
    write_doubted(folder, folder, origins, find_sources([sheets]))
    return folder


def names(found):
    return [origin.file for origin in found.sheets.values()]


def test_files_are_found_after_moving_with_the_output_and_from_another_folder(tmp_path, monkeypatch):
    extraction(tmp_path / "old/sheets", tmp_path / "old/tables", a=0.8, b=0.1, c=0.5)
    assert tmp_path.name not in (tmp_path / "old/tables" / DOUBTED).read_text()
    (tmp_path / "old").rename(tmp_path / "new")
    monkeypatch.chdir(tmp_path.parent)
    assert names(DoubtedSheets.find((tmp_path / "new/tables").relative_to(tmp_path.parent), [])) == [
        "b.csv",
        "c.csv",
        "a.csv",
    ]


def test_tasks_come_least_certain_first_across_files_and_with_hidden_sheets(tmp_path):
    for name in ("a", "b"):
        book = openpyxl.Workbook()
        for title in ("X", "Y", "Z"):
            book.create_sheet(title).append([name, title])
        book["Z"].sheet_state = "hidden"
        book.save(tmp_path / f"{name}.xlsx")
    doubts = {("a.xlsx", "X"): 0.7, ("a.xlsx", "Z"): 0.1, ("b.xlsx", "Y"): 0.4}
    origins = {SheetOrigin(*key, file_hash(tmp_path / key[0]), ""): confidence for key, confidence in doubts.items()}
    write_doubted(tmp_path, tmp_path, origins, find_sources([tmp_path]))
    found = DoubtedSheets.find(tmp_path, [])
    tasks = [(task["meta"]["file"], task["meta"]["sheet"]) for task in found.new_tasks(list(found.sheets))]
    assert tasks == [("a.xlsx", "Z"), ("b.xlsx", "Y"), ("a.xlsx", "X")]


def test_the_record_does_not_name_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "ann"))
    folder = extraction(tmp_path / "ann/sheets", tmp_path / "public", a=0.5)
    assert json.loads((folder / DOUBTED).read_text())["sheets"][0]["path"] == "~/sheets/a.csv"
    assert list(read_doubted(folder).values()) == [tmp_path / "ann/sheets/a.csv"]


def test_moved_changed_and_missing_files_are_named(tmp_path, capsys):
    sheets, elsewhere = tmp_path / "sheets", tmp_path / "elsewhere"
    folder = extraction(sheets, tmp_path / "tables", moved=0.1, changed=0.2, gone=0.3, kept=0.4)
    elsewhere.mkdir()
    (sheets / "moved.csv").rename(elsewhere / "renamed.csv")
    (sheets / "changed.csv").write_text("Town,Sum\nOslo,2\n")
    (sheets / "gone.csv").unlink()
    assert names(DoubtedSheets.find(folder, [elsewhere])) == ["moved.csv", "kept.csv"]
    assert capsys.readouterr().err.splitlines()[:3] == [
        f"moved.csv: has moved to {elsewhere / 'renamed.csv'}",
        "changed.csv: has changed since it was extracted",
        f"gone.csv: is no longer at {sheets / 'gone.csv'}",
    ]
    shutil.rmtree(sheets)
    with pytest.raises(CellroleError, match="found none of the files"):
        DoubtedSheets.find(folder, [])


@pytest.mark.parametrize(
    ("record", "message"),
    [(None, "no list"), ("[", "damaged"), ('{"version": 1, "sheets": [{}]}', "damaged"), ('{"version": 2}', "newer")],
)
def test_a_folder_without_a_usable_record_is_refused(tmp_path, record, message):
    if record:
        (tmp_path / DOUBTED).write_text(record)
    with pytest.raises(CellroleError, match=message):
        read_doubted(tmp_path)


def test_with_nothing_in_doubt_nothing_is_started(tmp_path):
    (tmp_path / "list.csv").write_text(
        "Town,Country,Units\n" + "".join(f"Town {n},Norway,{n * n % 89}\n" for n in range(30))
    )
    said = cellrole("extract", "list.csv", "-o", "out", cwd=tmp_path).stderr
    assert ("review.html" in said, "--from" in said) == (True, False)
    assert {"review.html", "review/index.js", "review/0.js", DOUBTED} <= read_manifest(tmp_path / "out")[1].keys()
    assert (
        "Nothing in out is in doubt"
        in cellrole("up", "--from", "out", "--home", "home", cwd=tmp_path, timeout=60).stderr
    )
    assert not (tmp_path / "home").exists()


def test_the_page_marks_the_total_that_a_warning_names(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Town,A,B,C\nOslo,121,353,817\nRome,307,425,263\nBern,72,275,140\nTotal,500,1053,1920\n"
    )
    assert "To correct the 1 sheet in doubt" in cellrole("extract", "a.csv", "-o", "out", cwd=tmp_path).stderr
    excerpt = json.loads((tmp_path / "out/review/0.js").read_text().removeprefix("setExcerpt(0,").removesuffix(");\n"))
    assert (set(excerpt["rows"]["named"]), set(excerpt["columns"]["named"])) == ({4}, {3})
