"""What `extract` says of each table and each file, in findings.csv, in files.csv and with --json."""

import json
import re
from pathlib import Path

import pytest

import cellrole as api
from cellrole_converters.findings import Code
from cellrole_converters.samples import write_samples
from tests.harness.processes import cellrole
from tests.harness.reading import rows_of

PLAIN = "Town,Units,Price\nOslo,12,3.5\nRome,30,4.25\nBern,7,2.75\nRiga,21,6.5\nGraz,16,1.5\n"
UNBALANCED = "Town,A,B,C\nOslo,121,353,817\nRome,307,425,263\nBern,72,275,140\nTotal,500,1053,1920\n"
LETTER = "Dear all\n\nThe figures will follow next week.\n"


@pytest.fixture
def files(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name, text in {"plain.csv": PLAIN, "wrong.csv": UNBALANCED, "letter.csv": LETTER}.items():
        (folder / name).write_text(text)
    (folder / "bad.xlsx").write_bytes(b"PK\x03\x04")
    return folder


def test_each_file_has_its_outcome_and_each_finding_its_cells(files, tmp_path):
    summary = json.loads(cellrole("extract", files, "-o", tmp_path / "out", "--json", status=1).stdout)
    listed = rows_of(tmp_path / "out/files.csv")
    assert [list(row.values())[:5] for row in listed] == [
        ["bad.xlsx", "failed", "0", "0", "0"],
        ["letter.csv", "no_table", "1", "0", "0"],
        ["plain.csv", "tables", "1", "1", "0"],
        ["wrong.csv", "tables", "1", "1", "1"],
    ]
    assert summary["failed"] == {"bad.xlsx": listed[0]["reason"]} != {"bad.xlsx": ""}
    assert (summary["tables"], summary["tables_in_doubt"], summary["no_table"]) == (2, 1, ["letter.csv"])
    assert summary["findings"] == {"no_table": 1, "unbalanced_total": 1}
    findings = [
        [row[name] for name in ("table", "code", "severity", "cells")] for row in rows_of(tmp_path / "out/findings.csv")
    ]
    assert findings == [["", "no_table", "info", ""], ["wrong.1", "unbalanced_total", "doubt", "D5"]]

    (table,) = api.extract(files / "wrong.csv")
    assert table.findings.iloc[:, :3].values.tolist() == [findings[1][1:]]
    assert (table.warnings, table.is_in_doubt) == ([f"cell D5: {table.findings.message[0]}"], True)


def test_strict_fails_on_a_file_without_a_table_unless_a_person_said_so(files, tmp_path):
    command = ("extract", files / "letter.csv", files / "plain.csv", "-o", tmp_path / "out", "--strict")
    assert "No table was found in the file letter.csv" in cellrole(*command, status=1).stderr
    (tmp_path / "fix.csv").write_text("file,sheet,range,label\nletter.csv,,A1:A3,note\n")
    cellrole(*command, "--labels", tmp_path / "fix.csv")
    assert rows_of(tmp_path / "out/files.csv")[0]["outcome"] == "labelled_no_table"


def test_the_summary_is_printed_even_if_no_file_can_be_read(files, tmp_path):
    summary = json.loads(cellrole("extract", files / "bad.xlsx", "-o", tmp_path / "out", "--json", status=1).stdout)
    assert (summary["output"], list(summary["failed"])) == (None, ["bad.xlsx"])


def test_a_total_that_a_person_labelled_is_a_warning_but_no_doubt(files, tmp_path):
    (tmp_path / "fix.csv").write_text("file,sheet,range,label\nwrong.csv,,A5:D5,derived\n")
    (table,) = api.extract(files / "wrong.csv", labels=tmp_path / "fix.csv")
    assert (table.findings.severity.tolist(), table.is_in_doubt) == (["warning"], False)


def test_a_table_is_in_doubt_exactly_if_a_finding_says_why():
    sheets = Path(__file__).with_name("tables").glob("*.xlsx")
    tables = api.extract(sorted(sheets))
    assert [table.is_in_doubt for table in tables] == ["doubt" in set(table.findings.severity) for table in tables]


def test_each_generated_table_in_doubt_names_cells(tmp_path):
    write_samples(tmp_path, 30, seed=5)
    doubted = [table for table in api.extract(tmp_path) if table.is_in_doubt]
    assert doubted
    assert all(table.findings.query("severity == 'doubt'").cells.str.len().max() > 0 for table in doubted)


def test_the_manual_lists_every_code_with_its_severity():
    manual = (Path(__file__).parents[2] / "docs/findings.md").read_text("utf-8")
    listed = re.findall(r"^\| `(\w+)` \| (info|warning|doubt) \|", manual, re.MULTILINE)
    assert sorted(listed) == sorted((code.name.lower(), code.severity.value) for code in Code)
