"""Each type of column goes from a workbook through `extract` into the programs that read Parquet and DuckDB."""

from datetime import date, datetime, time, timedelta

import duckdb
import pandas as pd
import pyarrow.parquet
import pytest
from openpyxl import Workbook
from typer.testing import CliRunner

from cellrole_backend.cli.main import app

HOUR = timedelta(hours=1)
COLUMNS = {
    "Name": ["Ann", "Bo", "Cy", "Di"],
    "Code": ["007", "010", None, "A12"],
    "Count": [3, -7, None, 5_000_000_000],
    "Weight": [1.5, 0.1, None, -2.25],
    "Paid": [True, False, None, True],
    "Born": [date(1969, 12, 31), date(2024, 2, 29), None, date(9999, 12, 31)],
    "Seen": [datetime(2024, 3, 31, 2, 30), datetime(1950, 1, 1, 23, 59, 59), None, datetime(2026, 1, 1, 8)],
    "Start": [time(8, 30), time(0, 0), None, time(23, 59, 59, 500_000)],
    "Worked": [30.25 * HOUR, 2 * HOUR, None, 100 * HOUR],
    "Balance": [-0.25 * HOUR, 2 * HOUR, None, 3 * HOUR],
    "Shift": [24 * HOUR, 8 * HOUR, None, 12 * HOUR],
}
SPELLED = {
    "Worked": ["30:15:00", "02:00:00", None, "100:00:00"],
    "Balance": ["-00:15:00", "02:00:00", None, "03:00:00"],
    "Shift": ["24:00:00", "08:00:00", None, "12:00:00"],
}


def since_midnight(times):
    return [None if each is None else datetime.combine(date.min, each) - datetime.min for each in times]


def extract(folder, files, *options):
    for name, columns in files.items():
        book = Workbook()
        for row in (list(columns), *zip(*columns.values(), strict=True)):
            book.active.append(row)
        book.save(folder / f"{name}.xlsx")
    result = CliRunner().invoke(app, ["extract", str(folder), "-o", str(folder / "out"), *options])
    assert result.exit_code == 0, result.output
    return folder / "out"


def columns_of(relation):
    return dict(zip(relation.columns, map(list, zip(*relation.fetchall(), strict=True)), strict=True))


def values_of(series):
    return [None if pd.isna(value) else value for value in series]


def read_by_each(path):
    yield columns_of(duckdb.read_parquet(str(path)))
    yield pyarrow.parquet.read_table(path).to_pydict()
    yield {name: values_of(series) for name, series in pd.read_parquet(path).items()}


def test_parquet_gives_every_reader_the_same_values(tmp_path):
    (path,) = extract(tmp_path, {"staff": COLUMNS}, "--format", "parquet").glob("tables/*")
    for found in read_by_each(path):
        assert {name: found[name] for name in COLUMNS} == COLUMNS | SPELLED
    for name, spans in {"Start": since_midnight(COLUMNS["Start"]), **{name: COLUMNS[name] for name in SPELLED}}.items():
        cast = duckdb.read_parquet(str(path)).select(f"{name}::VARCHAR::INTERVAL AS span")  # as the manual says
        assert columns_of(cast)["span"] == spans
        assert values_of(pd.to_timedelta(pd.read_parquet(path)[name].astype("string"))) == spans


def test_the_database_has_times_and_durations_as_intervals(tmp_path):
    with duckdb.connect(extract(tmp_path, {"staff": COLUMNS}, "--format", "duckdb") / "tables.duckdb") as database:
        found = columns_of(database.table("staff_sheet_1"))
    assert {name: found[name] for name in COLUMNS} == COLUMNS | {"Start": since_midnight(COLUMNS["Start"])}


@pytest.mark.parametrize("order", ["abc", "cba"])
def test_any_part_of_a_data_set_can_make_a_column_one_of_durations(tmp_path, order):
    names, starts = COLUMNS["Name"], COLUMNS["Start"]
    parts = [
        {"Name": names, "Start": starts, "Worked": COLUMNS["Worked"], "Count": [1, 5, 2, 4]},
        {"Name": names, "Start": starts, "Worked": [HOUR] * 4, "Count": [1.5, 5, 2, 4]},
        {"Name": names, "Start": starts, "Count": [1, 5, 2, 4]},
    ]
    files, step = dict(zip(order, parts, strict=True)), 1 if order == "abc" else -1
    (path,) = extract(tmp_path, files, "--format", "parquet", "--combine").glob("tables/*")
    spelled = [text for part in [SPELLED["Worked"], ["01:00:00"] * 4, [None] * 4][::step] for text in part]
    for found in read_by_each(path):
        assert (found["Start"], found["Worked"], found["Count"][4]) == (starts * 3, spelled, 1.5)
    with duckdb.connect(extract(tmp_path, files, "--format", "duckdb", "--combine") / "tables.duckdb") as database:
        worked = columns_of(database.table("name_start_worked_count"))["Worked"]
    assert worked == values_of(pd.to_timedelta(spelled))
