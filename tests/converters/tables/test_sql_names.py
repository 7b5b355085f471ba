import random
import subprocess

import duckdb
import pytest

from cellrole_converters.tables.sql_names import sql_names
from tests.harness.needs import need
from tests.harness.processes import postgres, postgres_programs

PIECES = [*"aAß İıǅΣς𐐀売ाก٣²½_-.%'\"\0\ud83d\u0301\u200d1", "order", "x" * 60, "売" * 20]


def awkward_names(keywords):
    generator = random.Random(0)
    drawn = ["".join(generator.choices(PIECES, k=generator.randint(0, 4))) for _ in range(500)]
    return sql_names([*keywords, "xmin", "ctid", "rowid", *drawn])


def statements(names):
    """They give 0, 1, 2 and so on if each name means its column."""
    listed = ", ".join(names)
    return (
        f"CREATE TABLE t ({', '.join(f'{name} int' for name in names)});"
        f"INSERT INTO t ({listed}) VALUES ({', '.join(map(str, range(len(names))))});"
        f"SELECT {listed} FROM t;"
    )


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            ["Net Sales / Q1 (€)", "Größe %", "2024", "Order", "売上", "?"],
            "net_sales_q1_eur grosse_pct _2024 order_ 売上 unnamed",
        ),
        (["Value", "value", "value_2", "value"], "value_3 value value_2 value_4"),
        (["Source Row", "Cell marks", "source_row"], "source_row_2 cell_marks_2 source_row"),
        (["< 5", "> 5"], "lt_5 gt_5"),
    ],
)
def test_names(names, expected):
    assert sql_names(names) == expected.split()


def test_a_long_name_keeps_both_ends():
    men, women = sql_names([f"Persons {'very ' * 20}old / {sex}" for sex in ("Men", "Women")])
    assert (men[:8], men[-8:], women[-10:]) == ("persons_", "_old_men", "_old_women")


def test_duckdb_takes_the_names_unquoted():
    with duckdb.connect() as connection:
        names = awkward_names(word for word, _ in connection.execute("FROM duckdb_keywords()").fetchall())
        assert connection.execute(statements(names)).fetchall() == [tuple(range(len(names)))]
        assert [column[0] for column in connection.description] == names
    assert max(len(name.encode()) for name in names) == 63


def test_postgresql_takes_the_names_unquoted():
    psql = need(postgres_programs(), "PostgreSQL") / "psql"
    with postgres() as server:
        command = [psql, "-XAq", "-v", "ON_ERROR_STOP=1", server.new_database("names")]

        def run(script):
            return subprocess.run(command, input=script, capture_output=True, encoding="utf-8", check=True).stdout

        names = awkward_names(run("SELECT word FROM pg_get_keywords()").splitlines()[1:-1])
        header, row, _ = run(statements(names)).splitlines()
    assert (header.split("|"), row.split("|")) == (names, list(map(str, range(len(names)))))
