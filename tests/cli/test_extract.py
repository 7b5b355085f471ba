import signal
import subprocess
import sys

import pandas as pd
import pytest

from tests.converters.output.runs import fill, litter
from tests.test_api import REPORT

MAIN = "from cellrole_backend.cli.main import main; main()"


def extract(folder, *arguments, before=""):
    command = [sys.executable, "-c", before + MAIN, "extract", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_running_again_inside_the_input_folder_reads_no_output_and_leaves_none_stale(tmp_path):
    (tmp_path / "sales.csv").write_text(REPORT)
    without_pandas = "import sys; sys.modules['pandas'] = sys.modules['openpyxl'] = None; "
    assert extract(tmp_path, ".", "-o", "out", before=without_pandas).returncode == 0
    assert pd.read_csv(tmp_path / "out/tables/sales.1.csv")["Units"].sum() == 45

    result = extract(tmp_path, ".", "-o", "out", "--format", "parquet", "--combine", "--coloured")
    assert "Wrote 1 table as 1 data set" in result.stderr
    assert [path.name for path in (tmp_path / "out/tables").iterdir()] == ["town_opened_units_price.parquet"]
    assert (tmp_path / "out/coloured/sales.xlsx").is_file()


def test_an_edited_list_of_columns_is_followed_from_the_output_folder_and_stays(tmp_path):
    (tmp_path / "sales.csv").write_text(REPORT)
    (tmp_path / "own.csv").write_text("column,combined_column\nUnits,Sold\nCost,Price\n")
    assert "Wrote 1 table as" in extract(tmp_path, ".", "-o", "out", "--columns", "own.csv").stderr
    listed = tmp_path / "out/combined-columns.csv"
    listed.write_text(edited := listed.read_text().replace("Sold,Units", "'Jan 2026,Units").replace(",", ";"))
    assert extract(tmp_path, "sales.csv", "-o", "out", "--columns", "out/combined-columns.csv").returncode == 0
    assert pd.read_csv(tmp_path / "out/tables/town_opened_units_price.csv")["Jan 2026"].sum() == 45
    assert listed.read_text() == edited
    assert "'Jan 2026,Units" in (tmp_path / "out/combined-columns.new.csv").read_text()


def test_a_bad_file_is_named_and_the_rest_go_on(tmp_path):
    (tmp_path / "sales.csv").write_text(REPORT)
    (tmp_path / "bad.xlsx").write_bytes(b"PK\x03\x04")
    for paths in (["."], ["bad.xlsx"]):  # a run that reads nothing keeps the earlier output
        result = extract(tmp_path, *paths, "-o", "out")
        assert (result.returncode, result.stderr[:10]) == (1, "bad.xlsx: ")
        assert pd.read_csv(tmp_path / "out/index.csv")["file"].tolist() == ["sales.csv"]


def test_an_input_is_never_overwritten(tmp_path):
    (tmp_path / "index.csv").write_text(REPORT)
    result = extract(tmp_path, "index.csv", "-o", ".")
    assert (result.returncode, (tmp_path / "index.csv").read_text()) == (1, REPORT)
    assert "will not be overwritten" in result.stderr


def test_warnings_are_counted_and_an_encoding_can_be_given(tmp_path):
    (tmp_path / "sales.csv").write_bytes(REPORT.replace("Oslo", "Ørje").encode("cp1252"))
    assert "With warnings: 1 table" in extract(tmp_path, "sales.csv", "-o", "out").stderr
    assert "warnings" not in extract(tmp_path, "sales.csv", "-o", "out", "--encoding", "cp1252").stderr
    assert pd.read_csv(tmp_path / "out/tables/sales.1.csv")["Town"][0] == "Ørje"


def test_strict_writes_everything_and_fails_only_on_a_table_in_doubt(tmp_path):
    records = "Town,Units,Price\nOslo,12,3.5\nRome,30,4.25\nBern,7,2.75\nRiga,21,6.5\nGraz,16,1.5\n"
    (tmp_path / "plain.csv").write_text(records)
    (tmp_path / "wrong.csv").write_text(
        "Town,A,B,C\nOslo,121,353,817\nRome,307,425,263\nBern,72,275,140\nTotal,500,1053,1920\n"
    )
    assert extract(tmp_path, "plain.csv", "-o", "out", "--strict").returncode == 0
    assert extract(tmp_path, "wrong.csv", "-o", "out").returncode == 0

    result = extract(tmp_path, ".", "-o", "out", "--strict")
    assert (result.returncode, "In doubt: 1 table" in result.stderr) == (1, True)
    index = pd.read_csv(tmp_path / "out/index.csv")
    assert index["file"].tolist() == ["plain.csv", "wrong.csv"]
    assert 0.9 <= index["confidence"][0] < 1


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM), (signal.SIGKILL, -signal.SIGKILL)]
)
def test_a_signal_while_the_tables_are_put_in_place_leaves_them_whole(tmp_path, number, status):
    (tmp_path / "sales.csv").write_text(REPORT)
    fill(tmp_path / "out", {"index.csv": "old", "tables/old.csv": "old"}, command="extract")
    (tmp_path / "out/mine.txt").write_text("mine")
    before = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); sys.addaudithook(lambda event, "
        f"names: event == 'os.rename' and str(names[0]).endswith('old.csv') and signal.raise_signal({number:d})); "
    )
    result = extract(tmp_path, "sales.csv", "-o", "out", before=before)
    assert (result.returncode, result.stderr) == (status, "")
    assert pd.read_csv(tmp_path / "out/index.csv")["path"].tolist() == ["tables/sales.1.csv"]
    assert [path.name for path in (tmp_path / "out/tables").iterdir()] == ["sales.1.csv"]
    if number == signal.SIGKILL:
        assert extract(tmp_path, "sales.csv", "-o", "out").returncode == 0
    assert ((tmp_path / "out/mine.txt").read_text(), litter(tmp_path)) == (
        "mine",
        [".cellrole-doubted.json", ".cellrole-kept.zip", ".cellrole-run.json"],
    )
