import json
from contextlib import closing
from datetime import date, datetime, timedelta

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cellrole_converters.errors import CellroleError
from cellrole_converters.tables.table import Column, Type, text_column
from cellrole_converters.writers import arrow, database
from cellrole_converters.writers.markdown import to_markdown
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.parts import About, cut_into_parts
from cellrole_converters.writers.rendering import render_sheet
from tests.converters.tables.drawing import draw, structure_of, tables_of
from tests.converters.writers.test_folder import READERS, rows, write

SALES = "t:Sales\nH Town|2023|2024\nOslo|1|2\nRome|3|..\nBern|5|6.5\nS Total|9|8.5\nn:In tonnes."
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SYNTAX = [*"\\`*_[]()<>|~$&#!-+.:=\"' \n\t1aé", "<b>", "&amp;", "&#35;", "<br>", "1. ", "---", "```", "www.", "://"]
TEXTS = st.lists(st.sampled_from(SYNTAX), min_size=1, max_size=6).map("".join).map(str.strip).filter(bool)
ODD = "x'); DROP TABLE t; --\"\0\ud83d\u2028y"


def parsed(markdown):
    """Each piece of text with the tag around it. Any markup within a text but a line break fails."""
    tokens, found = PARSER.parse(markdown), []
    assert {each.tag for each in tokens} <= {"", "h1", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
    for before, token in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        if token.type == "inline":
            assert all(each.type == "text" or each.content == "<br>" for each in token.children)
            found.append(
                (before.tag, "".join(each.content if each.type == "text" else "\n" for each in token.children))
            )
    return found


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def query(folder, statement):
    with duckdb.connect(folder / "tables.duckdb", read_only=True) as connection:
        return connection.execute(statement).fetchall()


def read_back(folder, entry):
    """A table's names and its rows, in any format."""
    path = folder / entry["path"]
    if path.suffix == ".duckdb":
        names = [row[0] for row in query(folder, f"DESCRIBE {entry['database_table']}")]
        return names, query(folder, f"FROM {entry['database_table']}")
    if path.suffix == ".jsonl":
        records = [record for line in lines(path) for record in line["records"]]
        return list(records[0]), [list(record.values()) for record in records]
    if path.suffix == ".md":
        found = parsed(path.read_text("utf-8"))
        names = list(dict.fromkeys(text for tag, text in found if tag == "th"))
        values = [text for tag, text in found if tag == "td"]
        return names, [values[at : at + len(names)] for at in range(0, len(values), len(names))]
    frame = READERS[path.suffix[1:]](path)
    return list(frame), frame.to_numpy().tolist()


@given(TEXTS)
def test_text_stays_text_everywhere_in_markdown(text):
    markdown = to_markdown(
        [text_column(text, [text]), text_column("b", ["c"])], About(text, "", "", text, [text], [text])
    )
    assert parsed(markdown) == [
        ("h1", text),
        ("p", f"File: {text}"),
        *(("th", text), ("th", "b"), ("td", text), ("td", "c")),
        *(("p", "Notes:"), ("p", text), ("p", "Warnings:"), ("p", text)),
    ]


def test_each_part_of_markdown_can_be_read_alone(tmp_path):
    (entry,) = write(tmp_path, SALES, format="md", part_rows=3)
    first, second = (tmp_path / entry["path"]).read_text().split("\n# ")
    assert "- Cells of this part: A3:C5\n" in first
    assert second == (
        "Sales (part 2 of 2)\n\n"
        "- File: a.xlsx\n- Sheet: S\n- Range: A2:C6\n- Cells of this part: A6:C6\n"
        "- In the sheet: Town = column A; 2023 = column B; 2024 = column C\n"
        f"- Confidence: {entry['confidence']}\n\n"
        "| Town | 2023 | 2024 | is_derived | cell_marks | source_row |\n"
        "| --- | --: | --: | --- | --- | --: |\n"
        "| Total | 9 | 8.5 | True |  | 6 |\n\n"
        "Notes:\n\n- In tonnes.\n"
    )


def test_a_line_of_json_has_typed_records_with_units_and_warnings(tmp_path):
    (entry,) = write(tmp_path, "H Day|Share|Open\n2024-01-31|12%|1,234\n2024-02-01||2,345", format="jsonl")
    (line,) = lines(tmp_path / entry["path"])
    assert line["records"][0] == {
        "Day": "2024-01-31",
        "Share": 0.12,
        "Open": "1,234",
        "is_derived": False,
        "source_row": 2,
    }
    assert line["records"][1]["Share"] is None
    assert [(each["unit"], each["source_column"]) for each in line["columns"][:2]] == [("", "A"), ("%", "B")]
    assert "left as text" in entry["warnings"]
    assert line["warnings"] == entry["warnings"].splitlines()
    assert "Share = a fraction of 1" in line["text"]


@pytest.mark.parametrize(
    ("picture", "ranges"),
    [
        ("|h:Town|h:Sum\n|a|1\n|b|2\n|c|4", ["B2:C3", "B4:C4"]),
        ("h:Name|Ann|Bo|Cy\nh:Born|2001-01-02|2002-03-04|2003-05-06\nh:Size|1|2|4", ["B1:C3", "D1:D3"]),
        ("H Town|Sum", [""]),
    ],
)
def test_parts_give_their_own_cells(picture, ranges):
    assert [part.range for part in cut_into_parts(tables_of(picture)[0].columns, 2)] == ranges


def test_combined_parts_keep_their_own_titles_and_cells(tmp_path):
    sheets = SALES, ("b.xlsx", "T", SALES.replace("Sales", "More sales"))
    entry, _ = write(tmp_path, *sheets, format="jsonl", combine=True, shape="long", part_rows=5)
    assert [(each["file"], each["title"], each["part_range"]) for each in lines(tmp_path / entry["path"])] == [
        ("a.xlsx", "Sales", "B3:C5"),
        ("a.xlsx", "Sales", "B5:C6"),
        ("b.xlsx", "More sales", "B3:C5"),
        ("b.xlsx", "More sales", "B5:C6"),
    ]


@pytest.mark.parametrize("combine", [False, True])
@pytest.mark.parametrize("form", [*READERS, "md", "jsonl", "duckdb"])
def test_the_lists_tell_the_truth_of_a_long_table_with_sql_names(tmp_path, form, combine):
    (entry,) = write(tmp_path, SALES, format=form, combine=combine, shape="long", names="sql")
    names, records = read_back(tmp_path, entry)
    assert names[:3] == ["town", "year", "value"]
    assert [records[5][0], int(records[5][1]), float(records[5][2])] == ["Bern", 2024, 6.5]
    assert records[5][names.index("source_cell")] == "C5"
    assert (len(records), entry["rows"], entry["derived_rows"], entry["shape"]) == (8, "8", "2", "long")
    listed = rows(tmp_path / "columns.csv")
    assert (listed[0]["column"], listed[0]["original_name"], listed[0]["header"]) == ("town", "Town", "Town")
    assert {row["column"] for row in listed} <= set(names)
    assert f'"{entry["path"]}","{entry.get("database_table", "")}"' in (tmp_path / "review/index.js").read_text()


@pytest.mark.parametrize("combine", [False, True])
def test_filled_labels_and_derived_columns_have_their_sql_names(tmp_path, combine):
    picture = "H Sales Area|Town|Units|Grand Total\nN|a|1|=:1\n|b|2|=:2\nS|a|4|=:4\n|b|7|=:7\nW|a|8|=:8\n|b|20|=:20"
    (entry,) = write(tmp_path, picture, names="sql", combine=combine)
    assert entry["derived_columns"] == "grand_total"
    filled = [(row["column"], row["from_cell"]) for row in rows(tmp_path / "filled.csv")]
    assert filled == [("sales_area", "A2"), ("sales_area", "A4"), ("sales_area", "A6")]


def test_the_review_page_shows_a_table_as_its_file_has_it():
    sheet, roles = draw(SALES)
    rendered = render_sheet("a", "00", sheet, structure_of(sheet, roles), OutputOptions(shape="long", names="sql"))
    shown = json.loads(rendered.excerpt.json)["tables"]["0"]
    texts = {name: values for _, name, _, _, values in shown["columns"]}
    assert texts["town"][:3] == ["Oslo", "Oslo", "Rome"]
    assert texts["source_cell"][:3] == ["B3", "C3", "B4"]
    assert shown["derived"] == [False] * 6 + [True] * 2


@pytest.mark.parametrize("form", ["md", "jsonl", "duckdb", "parquet"])
def test_odd_characters_stay_text(tmp_path, form):
    picture = f"t:{ODD}\nH {ODD}|Sum\n{ODD}|1\nb|2".replace("\u2028", "")
    (entry,) = write(tmp_path, (ODD, ODD, picture), format=form)
    names, records = read_back(tmp_path, entry)
    held = "x'); DROP TABLE t; --\"\0\\ud83dy"
    spelled = held.replace("\0", r"\x00")
    assert records[0][0] == (spelled if form == "md" else held)
    assert names[0] == (spelled if form in ("md", "duckdb") else held)


def test_a_database_holds_typed_tables_and_the_lists(tmp_path, monkeypatch):
    monkeypatch.setattr(arrow, "_BATCH_TABLES", 0)
    monkeypatch.setattr(database, "_LIST_ROWS", 2)
    picture = "t:=Shifts\nH Day|Code\n2024-01-31|007\n2024-02-01|008\no:5"
    write(tmp_path, ("2024 a.xlsx", "S", picture), ("2024-a.xlsx", "S", picture), format="duckdb")
    assert [path.name for path in tmp_path.glob("tables*")] == ["tables.duckdb"]
    assert query(tmp_path, "SELECT database_table, title, rows, notes FROM cellrole_index") == [
        ("_2024_a_s_1", "=Shifts", 2, None),
        ("_2024_a_s_1_2", "=Shifts", 2, None),
    ]
    assert query(tmp_path, "FROM _2024_a_s_1")[0] == (date(2024, 1, 31), "007", False, 3)
    assert query(tmp_path, "SELECT count(*) FROM cellrole_columns WHERE NOT is_derived") == [(8,)]
    assert query(tmp_path, "SELECT sum(number) FROM cellrole_leftovers") == [(10,)]
    assert query(tmp_path, "SELECT from_cell FROM cellrole_filled") == []


def test_a_database_keeps_moments_durations_and_gaps(tmp_path):
    columns = [Column(kind, kind, np.array([45_000.5, np.nan])) for kind in (Type.DATETIME, Type.TIME, Type.NUMBER)]
    with closing(database.Database(tmp_path / "tables.duckdb", [])) as written:
        written.add("t", [columns])
        written.finish()
    assert query(tmp_path, "FROM t") == [(datetime(2023, 3, 15, 12), timedelta(45_000.5), 45_000.5), (None,) * 3]


def test_a_path_that_duckdb_cannot_take_is_refused(tmp_path):
    with pytest.raises(CellroleError, match="not UTF-8"):
        database.Database(tmp_path / "caf\udce9" / "tables.duckdb", [])


def test_a_database_holds_a_data_set_as_one_table(tmp_path, monkeypatch):
    monkeypatch.setattr(arrow, "_BATCH_TABLES", 0)
    index = write(tmp_path, SALES, ("b.xlsx", "T", SALES), format="duckdb", combine=True)
    assert [entry["database_table"] for entry in index] == ["sales_town"] * 2
    assert query(tmp_path, 'SELECT sum("2023") FROM sales_town WHERE NOT is_derived') == [(18,)]
    assert query(tmp_path, "SELECT count(DISTINCT file) FROM cellrole_combined_columns") == [(2,)]


@pytest.mark.parametrize(
    ("last_column", "expected"),
    [(("", ""), [None, None]), (("$3", "$4"), ["3", "4"])],
    ids=["empty", "widened to text"],
)
def test_a_combined_column_keeps_its_letter_and_unit(tmp_path, last_column, expected):
    report = "H Town|Sales|Bonus\nOslo|1|{}\nRome|2|{}"
    entry, _ = write(tmp_path, report.format(*last_column), report.format("high", "low"), format="jsonl", combine=True)
    part = lines(tmp_path / entry["path"])[0]
    (bonus,) = (column for column in part["columns"] if column["name"] == "Bonus")
    assert (bonus["type"], bonus["source_column"], bonus["unit"]) == ("text", "C", last_column[0][:1])
    assert part["part_range"] == "A2:C3"
    assert [record["Bonus"] for record in part["records"]] == expected
