"""Plain cases whose tables must come out right through `cellrole extract`.

`tables/expected.json` lists the tables of each file from the top. A table has its number of `rows`, and may have:

- `starts`: the first values of some columns, with null for a missing one
- `never`: a value that a column must not hold
- `names`: lists of texts, each of which makes up part of one column's name
- `derived`: the source rows that are derived; without it, none may be
- `groups`: true if it may have row groups
- `says`: texts that its records or its rows of columns.csv must hold
- `or_warns`: a word in its warnings that excuses `says`, because the file can be read in two ways
"""

import json
from pathlib import Path

import pytest

from tests.harness.processes import cellrole
from tests.harness.reading import rows_of

CASES = Path(__file__).with_name("tables")
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extracted")
    cellrole("extract", *(CASES / name for name in EXPECTED), "-o", folder)
    return folder


def read_like(text, example):
    """A field of a CSV file, as a number if the example is one."""
    try:
        return float(text) if isinstance(example, int | float) else text or None
    except ValueError:
        return text or None


def assert_right(output, entry, expected):
    records = rows_of(output / entry["path"])
    assert len(records) == expected["rows"]
    columns = {name: [record[name] for record in records] for name in records[0]}
    for name, values in expected.get("starts", {}).items():
        assert name in list(columns)
        assert list(map(read_like, columns[name], values)) == values, name
    for name, value in expected.get("never", {}).items():
        assert value not in [read_like(text, value) for text in columns[name]]
    for parts in expected.get("names", []):
        assert [name for name in columns if all(part in name for part in parts)], (parts, list(columns))
    derived = [int(record["source_row"]) for record in records if record["is_derived"] == "True"]
    assert derived == expected.get("derived", [])
    assert expected.get("groups") or "row_group" not in columns

    if "or_warns" not in expected or expected["or_warns"] not in entry["warnings"]:
        described = [row for row in rows_of(output / "columns.csv") if row["table"] == entry["table"]]
        written = "\n".join(text for row in (*records, *described) for field in row.items() for text in field)
        assert [text for text in expected.get("says", []) if text not in written] == []


@pytest.mark.parametrize("name", EXPECTED)
def test_a_plain_case_gives_the_right_values(output, name):
    entries = [entry for entry in rows_of(output / "index.csv") if Path(entry["file"]).name == name]
    assert len(entries) == len(EXPECTED[name]), [entry["range"] for entry in entries]
    for entry, expected in zip(entries, EXPECTED[name], strict=True):
        assert_right(output, entry, expected)
