import openpyxl
import pytest

from cellrole_converters.run_record import RunRecord
from cellrole_converters.writers.options import OutputOptions
from tests.cli.test_extract import extract
from tests.converters.writers.test_destinations import query
from tests.converters.writers.test_folder import rows
from tests.harness.processes import cellrole


@pytest.fixture
def book(tmp_path):
    workbook = openpyxl.Workbook()
    for name in ("Sheet", "North", "South"):
        sheet = workbook.active if name == "Sheet" else workbook.create_sheet(name)
        for row in (("Town", "Net Sales"), ("Oslo", 10), ("Rome", 25), ("Bern", 7)):
            sheet.append(row)
    workbook["South"].sheet_state = "hidden"
    workbook.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_chosen_sheets_go_into_a_database_that_a_failed_run_leaves_alone(tmp_path, book):
    out = tmp_path / "md:out"  # to DuckDB, this begins the address of a service
    options = "book.xlsx", "-o", out.name, "--format", "duckdb", "--names", "sql", "--sheet", "South"
    assert extract(tmp_path, *options, "--sheet", "North").returncode == 0
    assert [row["database_table"] for row in rows(out / "index.csv")] == ["book_north_1", "book_south_1"]

    result = extract(tmp_path, *options, "--sheet", "West")
    assert result.returncode == 1
    assert "no sheet is named 'West'; the names are 'Sheet', 'North', 'South'" in result.stderr

    (out / "tables.duckdb.wal").write_text("unsaved changes")
    assert "tables.duckdb.wal" in extract(tmp_path, *options).stderr
    (out / "tables.duckdb.wal").unlink()
    assert query(out, "SELECT sum(net_sales) FROM book_north_1") == [(42,)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["book.xlsx", out.name]


def test_an_edited_list_of_columns_is_kept_and_traced_into_the_database(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.csv").write_text("Town,Jan 2024\nOslo,10\nRome,25\nBern,7\n")
    options, out = ("in", "-o", "in", "--format", "duckdb", "--names", "sql"), tmp_path / "in"
    (out / "combined-columns.csv").write_text(edited := "column,combined_column\nJan 2024,Net Sales\n")
    assert extract(tmp_path, *options, "--columns", "in/combined-columns.csv").returncode == 0
    assert (out / "combined-columns.csv").read_text() == edited
    assert [row["combined_column"] for row in rows(out / "combined-columns.new.csv")] == ["Town", "Net Sales"]
    assert query(out, "SELECT sum(net_sales) FROM town") == [(42,)]
    assert query(out, "SELECT original_name FROM cellrole_columns WHERE \"column\" = 'net_sales'") == [("Jan 2024",)]
    assert query(out, 'SELECT "column" FROM cellrole_combined_columns') == [("Town",), ("Jan 2024",)]


def test_predict_reads_only_the_chosen_sheet(book):
    listed = cellrole("predict", book, "--sheet", "South").stdout
    assert ("South" in listed, "North" in listed) == (True, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--format", "duckdb"], "cellrole[duckdb]"), (["--part-rows", "5"], "needs --format md or --format jsonl")],
)
def test_what_cannot_be_written_is_refused_before_any_work(tmp_path, options, message):
    result = extract(tmp_path, "absent.csv", "-o", "out", *options, before="import sys; sys.modules['duckdb'] = None; ")
    assert (result.returncode, message in result.stderr, list(tmp_path.iterdir())) == (1, True, [])


def test_the_shape_is_directed_and_recorded(tmp_path, book):
    (tmp_path / "other.csv").write_text("Site,In,Out\nWeir,10,4\nMill,25,9\nDock,7,1\n")
    options, out = ("book.xlsx", "other.csv", "-o", "out", "--orientation", "columns"), tmp_path / "out"
    result = extract(tmp_path, *options, "--keep", "Twon")
    assert (result.returncode, out.exists()) == (1, False)
    assert "no table has the column 'Twon' to keep; see the columns Town, Oslo" in result.stderr
    assert "--shape wide" in extract(tmp_path, *options, "--keep", "Town", "--shape", "wide").stderr

    assert extract(tmp_path, *options, "--keep", "Town", "--keep", "Oslo").returncode == 0
    first, _, other = rows(out / "index.csv")
    assert list(rows(out / first["path"])[0].values())[:4] == ["Net Sales", "10", "Rome", "25"]
    assert (first["shape"], first["orientation"], first["warnings"]) == ("long", "columns", "")
    assert "has no column Town to keep" in other["warnings"]
    recorded = RunRecord.read(out).options
    assert OutputOptions.of(recorded) == OutputOptions(shape="long", keep=("Town", "Oslo"), orientation="columns")
    assert OutputOptions.of(recorded | {"shape": "wide"}).keep == ()
