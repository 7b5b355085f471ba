import csv
import subprocess
import sys

import pytest

import cellrole
from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import find_inputs
from cellrole_converters.sources import file_hash
from tests.cli.test_extract import MAIN
from tests.templates.test_carrying import report

COLUMNS = "file,sheet,range,label"
FIX = f"{COLUMNS}\njan.csv,,A7:D7,note\njan.csv,,A2:D6,table\n"


def run(folder, *arguments):
    command = [sys.executable, "-c", MAIN, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def write(path, rows):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def found(*arguments, **options):
    return {table.file: (table.range, table.taught_by) for table in cellrole.extract(*arguments, **options)}


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "in/jan.csv", report(4))
    write(tmp_path / "in/feb.csv", report(6, 1))
    write(tmp_path / "in/other.csv", report(4, header=["Town", "Births", "Deaths", "Moves"])[:-1])
    (tmp_path / "in/labels.csv").write_text(FIX)
    return tmp_path / "in"


def test_extract_follows_labels_and_says_which_sheet_taught_which(folder):
    result = run(folder, "extract", ".", "--labels", "labels.csv", "-o", "../out")
    assert (result.returncode, "Carried labels to 1 sheet " in result.stderr) == (0, True)
    index = csv.DictReader((folder / "../out/index.csv").read_text("utf-8-sig").splitlines())
    expected = {"jan.csv": ("A2:D6", ""), "feb.csv": ("A2:D8", "jan.csv"), "other.csv": ("A2:D6", "")}
    assert {row["file"]: (row["range"], row["taught_by"]) for row in index} == expected
    assert found(folder, labels=folder / "labels.csv") == expected
    assert found(folder)["feb.csv"] == ("A2:D9", "")


def test_a_fix_of_the_last_row_takes_no_record_from_a_sheet_that_lacks_that_row(folder):
    for seed in range(1, 7):
        write(folder / f"short-{seed}.csv", report(2 + seed, seed)[:-1])
    assert run(folder, "train", ".", "-o", "team.model").returncode == 0
    expected = {f"short-{seed}.csv": f"A2:D{4 + seed}" for seed in range(1, 7)}
    for tables in (found(folder, labels=folder / "labels.csv"), found(folder, folder / "team.model")):
        assert {file: tables[file][0] for file in expected} == expected


def test_a_fix_reaches_a_report_of_the_same_system_with_other_blocks_and_no_other_sheet(tmp_path):
    def results(widths, wards, office="Mayor"):
        rows = [["Official results"], []]
        for block, width in enumerate(widths):
            names = [f"{name} {block}" for name in ("Ash", "Elm", "Oak", "Fir", "Yew")[:width]]
            rows += [[f"{office} of the town"], ["Ward", "Enrolled voters", *names]]
            rows += [
                [f"Ward {at}", 900 + 77 * at, *((37 * at + 91 * each) % 200 for each in range(width))]
                for at in range(wards)
            ]
            rows += [["Counted by the clerk"], []]
        return rows

    write(tmp_path / "first.csv", results([2, 3], 4))
    write(tmp_path / "second.csv", results([5, 1, 4, 4, 5], 6))
    write(tmp_path / "other.csv", report(4))
    (tmp_path / "labels.csv").write_text(f"{COLUMNS}\nfirst.csv,,A3,note\nfirst.csv,,A11,note\n")
    alone, taught = (cellrole.predict(tmp_path, labels=labels) for labels in (None, tmp_path / "labels.csv"))
    second = taught[taught.file == "second.csv"]
    assert set(second.taught_by) == {"first.csv"}
    assert (alone[alone.file == "second.csv"].label == "title").sum() > (second.label == "title").sum() == 1
    assert taught[taught.file == "other.csv"][alone.columns].equals(
        alone[alone.file == "other.csv"].set_axis(taught.index[taught.file == "other.csv"])
    )


def test_an_edited_prediction_is_followed_and_a_trained_model_keeps_a_fix(folder):
    predicted = run(folder, "predict", "jan.csv").stdout
    assert predicted.startswith(COLUMNS + "\n")
    (folder / "edited.csv").write_text(predicted + FIX.partition("\n")[2])
    lines = run(folder, "predict", "feb.csv", "--labels", "edited.csv").stdout.splitlines()
    assert lines[:2] == [COLUMNS + ",taught_by", "feb.csv,,A2:D8,table,jan.csv"]

    assert run(folder, "train", ".", "-o", "team.model").returncode == 0
    assert found(folder / "feb.csv", folder / "team.model") == {"feb.csv": ("A2:D8", "jan.csv")}


def test_an_exports_labels_bring_their_roles_and_their_copies_but_not_the_models_rows(folder, caplog):
    export, sha256 = folder.parent / "export", file_hash(folder / "jan.csv")
    write(export / "files/jan.csv", report(4))
    rows = [("jan.csv", "", "A7:D7", "goal", "person", "note", sha256), ("feb.csv", "", "A1:D9", "note", "model")]
    write(export / "labels.csv", [(COLUMNS, "source,base,sha256"), *rows])
    write(folder / "jan.csv", report(5))
    sheets = {sheet.file: sheet for sheet in cellrole.extract_sheets(folder, labels=export / "labels.csv")}
    assert [sheets[file].tables[0].range for file in ("jan.csv", "feb.csv")] == ["A2:D7", "A2:D8"]
    assert "jan.csv: has changed since it was labelled" in caplog.text
    assert sheets["other.csv"].taught_by == ""


def test_copies_of_one_file_follow_their_own_labels(folder):
    write(folder / "copy.csv", report(4))
    (folder / "labels.csv").write_text(FIX + "copy.csv,,A2:C5,table\n")
    tables = found(folder, labels=folder / "labels.csv")
    assert (tables["jan.csv"][0], tables["copy.csv"][0]) == ("A2:D6", "A2:C5")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("may.csv,,A1,note", "may.csv: has labels, but no file has this name"),
        ("twin.csv,,A1,note", "twin.csv: has labels, but several files have this name"),
        ("jan.csv,,A1,note,0123", "jan.csv: has changed since it was labelled"),
        ("jan.csv,,A1,heder", "the label 'heder' is none of header, data"),
        ("jan.csv,,1A,note", "row 2: '1A' is not a range"),
    ],
)
def test_labels_that_cannot_be_used_are_named(folder, row, message):
    for name in ("a", "b"):
        write(folder / name / "twin.csv", report(2))
    (folder / "fix.csv").write_text(f"{COLUMNS},sha256\n{row}\n")
    with pytest.raises(CellroleError, match=message):
        cellrole.extract(folder, labels=folder / "fix.csv")


def test_a_box_that_gives_way_to_a_later_one_is_named(folder, caplog):
    (folder / "fix.csv").write_text(f"{COLUMNS}\njan.csv,,A1:D4,table\njan.csv,,A2:D5,table\n")
    listed = cellrole.predict(folder / "jan.csv", labels=folder / "fix.csv")
    assert "A2:D5" in listed[listed.label == "table"].range.tolist()
    assert "jan.csv: the table A1:D4 gives way to a later one" in caplog.text


def test_the_command_goes_on_without_labels_that_it_cannot_use_and_fails(folder):
    (folder / "labels.csv").write_text(FIX + "may.csv,,A1,note\n")
    result = run(folder, "predict", "feb.csv", "--labels", "labels.csv")
    assert (result.returncode, result.stderr[:9]) == (1, "may.csv: ")
    assert "feb.csv,,A2:D8,table,jan.csv" in result.stdout


def test_only_a_real_list_of_labels_or_folds_is_passed_over(folder):
    for place in (folder, folder / "shop"):
        write(place / "split.csv", [("file", "fold"), ("jan.csv", 0)])
    write(folder / "shop/labels.csv", [("label", "price"), ("Oslo", 3)])
    names = {source.name for source in find_inputs([folder])}
    assert names == {"jan.csv", "feb.csv", "other.csv", "shop/labels.csv", "shop/split.csv"}
    assert [source.name for source in find_inputs([folder / "labels.csv"])] == ["labels.csv"]
