"""`extract --like` and `--schema`, and runs that come one after another."""

import json
import shutil
from zipfile import ZipFile

import duckdb
import pandas as pd
import pytest
from playwright.sync_api import expect

from cellrole_converters.kept_results import KEPT_RESULTS
from cellrole_converters.manifest import read_manifest, write_manifest
from cellrole_converters.sources import file_hash
from tests.api.reports import write_examples, write_report
from tests.cli.test_extract import extract
from tests.harness.browser import chromium, open_page
from tests.harness.needs import need

LIKE = ("reports", "--like", "example.csv")
UNITS = {"2026-01": 101, "2026-02": 103, "2026-03": 111}


@pytest.fixture
def folder(tmp_path):
    write_examples(tmp_path)
    (tmp_path / "example.csv").write_text("Month,Town,Units Sold\n2026-01,Oslo,12\n2026-01,Pisa,17\n")
    return tmp_path


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def units(frame):
    return frame.groupby("Month")["Units Sold"].sum().to_dict()


def test_the_schema_of_a_run_gives_the_same_rows_and_an_edited_one_stays(folder):
    shutil.copy(folder / "example.csv", folder / "reports")
    first = extract(folder, "reports", "--like", "reports/example.csv", "-o", "out", "--strict")
    assert (first.returncode, "3 of 3" in first.stderr) == (0, True)
    rows = pd.read_csv(folder / "out/tables/example.csv")
    assert units(rows) == UNITS
    assert rows.iloc[0].tolist() == ["2026-02", "Oslo", 14, "february.xlsx", "Sales", "A3:C8", 4]

    schema = folder / "out/schema.toml"
    schema.write_text(edited := schema.read_text() + "source = { from = \"note like 'Source: {}'\" }\n")
    (folder / "reports/example.csv").unlink()
    second = extract(folder, "reports", "--schema", "out/schema.toml", "-o", "out")
    assert "not read again: 3 files" in second.stderr
    assert pd.read_csv(folder / "out/tables/example.csv").drop(columns="source").equals(rows)
    assert schema.read_text() == edited


@pytest.mark.parametrize("form", ["parquet", "xlsx", "jsonl", "md", "duckdb"])
def test_every_format_holds_the_data_set(folder, form):
    assert extract(folder, *LIKE, "-o", "out", "--format", form, "--names", "sql").returncode == 0
    path = folder / f"out/tables/example.{form}"
    if form == "md":
        assert "| 2026-03 | Bonn | 44 | march.xlsx |" in path.read_text()
        return
    if form == "duckdb":
        with duckdb.connect(folder / "out/tables.duckdb") as database:
            rows = database.sql("FROM example").df()
            assert database.sql("SELECT sum(stated) FROM cellrole_checks").fetchall() == [(315,)]
    elif form == "jsonl":
        rows = pd.DataFrame(row for line in path.read_text().splitlines() for row in json.loads(line)["records"])
    else:
        rows = pd.read_parquet(path) if form == "parquet" else pd.read_excel(path, engine="openpyxl")
    assert rows.groupby("month").units_sold.sum().to_dict() == UNITS


def test_what_is_missing_or_does_not_add_up_is_said_and_shown_and_labels_mend_it(folder):
    need(chromium(), "Chromium")
    april = "Sales in April 2026\n\nTown,Units,Revenue\nOslo,10,105\nRome,20,245\nPisa,35,292\nTotal,60,642\n"
    (folder / "reports/april.csv").write_text(april)
    shutil.copy(folder / "visitors.xlsx", folder / "reports/<b>visitors.xlsx")
    shutil.copy(folder / "reports/march.xlsx", folder / "reports/march (1).xlsx")
    run = extract(folder, *LIKE, "-o", "out", "--strict", "--json")
    summary = json.loads(run.stdout)["data_set"]
    assert (run.returncode, summary["rows"]) == (1, {"tables/example.csv": 15})
    assert summary["totals"] == {"agrees": 3, "rounded": 0, "differs": 1}
    assert (list(summary["missing_files"]), summary["copies"]) == (
        ["<b>visitors.xlsx"],
        {"march (1).xlsx": "march.xlsx"},
    )
    (misfit,) = pd.read_csv(folder / "out/misfits.csv").table
    assert pd.read_csv(folder / f"out/tables/{misfit}.csv").Region[0] == "North"
    assert "To correct the 1 sheet in doubt" in run.stderr

    with open_page() as page:
        page.goto((folder / "out/review.html").as_uri())
        card = page.locator("aside")
        expect(card.locator("li")).to_contain_text(["<b>visitors.xlsx: it has no", "april.csv: total B7", "march (1)"])
        expect(card.locator("summary").last).to_have_text("tables/example.csv has 15 rows from 4 tables")
        card.get_by_role("link", name="april.csv").click()
        expect(page.locator("article h2")).to_have_text(["april.csv"])

    (folder / "labels.csv").write_text("file,sheet,range,label\napril.csv,,A7:C7,data\n")
    assert "not read again" not in extract(folder, *LIKE, "-o", "out", "--labels", "labels.csv").stderr
    assert units(pd.read_csv(folder / "out/tables/example.csv"))["2026-04"] == 125


def test_an_example_that_is_not_found_fails_and_other_ways_to_shape_are_refused(folder):
    (folder / "example.csv").write_text("town,units\nOslo,12\nPisa,170\n")
    run = extract(folder, *LIKE, "-o", "out")
    assert (run.returncode, "row 3 was not found" in run.stderr, (folder / "out/schema.toml").exists()) == (
        1,
        True,
        True,
    )
    assert "--like and --combine both say" in extract(folder, *LIKE, "-o", "new", "--combine").stderr


@pytest.mark.parametrize("options", [LIKE, ("reports", "--combine", "--format", "parquet")], ids=["like", "combine"])
def test_a_later_run_reads_only_what_has_changed_and_equals_a_fresh_one(folder, options):
    assert extract(folder, *options, "-o", "out").returncode == 0
    header = ["Town", "Units", "Revenue"]
    write_report(
        folder / "reports/february.xlsx", "Sales in February 2026", header, [["Oslo", 1, 2], ["Rome", 5, 9]], ""
    )
    write_report(folder / "reports/a.xlsx", "Rain", ["Day", "Litres"], [["Mon", 3], ["Tue", 4]], "")
    assert "not read again: 2 files" in extract(folder, *options, "-o", "out").stderr
    extract(folder, *options, "-o", "fresh")
    later, fresh = files_in(folder / "out"), files_in(folder / "fresh")
    assert [name for name in later.keys() | fresh.keys() if later.get(name) != fresh.get(name)] == []


def test_kept_results_of_other_options_or_with_a_wrong_signature_are_not_used(folder):
    extract(folder, "reports", "-o", "out")
    assert "not read again" not in extract(folder, "reports", "-o", "out", "--names", "sql").stderr
    shutil.copytree(folder / "out", folder / "before")
    with ZipFile(folder / "before" / KEPT_RESULTS) as old, ZipFile(folder / "out" / KEPT_RESULTS, "w") as new:
        for position, name in enumerate(old.namelist()):
            new.writestr(name, old.read(name).replace(b"Oslo", b"Nice") if position else old.read(name))
    command, hashes = read_manifest(folder / "out")
    write_manifest(folder / "out", command, hashes | {KEPT_RESULTS: file_hash(folder / "out" / KEPT_RESULTS)})
    run = extract(folder, "reports", "-o", "out", "--names", "sql")
    assert (run.returncode, "not read again: 1 file" in run.stderr) == (0, True)
    assert files_in(folder / "out/tables") == files_in(folder / "before/tables")
