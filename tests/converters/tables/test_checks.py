import pytest

from tests.converters.tables.drawing import tables_of

TOWNS = ["Oslo", "Rome", "Bern", "Riga", "Graz", "Kiel", "Lyon", "Bari", "Cork", "Linz"]


def warnings_of(picture):
    (table,) = tables_of(picture)
    return table.warnings


def records(labels):
    return "".join(f"\n{label}|{17 * number**3 + 5}" for number, label in enumerate(labels))


@pytest.mark.parametrize(
    ("body", "cells"),
    [
        (records([*TOWNS, "Rome"]), "cell A12"),
        (records(TOWNS[:3] * 2), "cells A5, A6, A7"),
        (records(["Oslo", "Rome", "Rome", "Oslo", "Bern", "Oslo"]), None),
        (f"\ng:Men{records(TOWNS[:3])}\ng:Women{records(TOWNS[:3])}", None),
    ],
    ids=["once", "starting over", "a log", "in other groups"],
)
def test_repeated_keys_are_named_where_keys_were_meant_to_differ(body, cells):
    expected = [f"{cells}: a record has the same labels as an earlier one"] if cells else []
    assert warnings_of("H Town|Units" + body) == expected


def test_values_without_a_name_are_named_by_their_cells_but_row_labels_are_not():
    assert warnings_of("H ||Units\nOslo|12|3\nRome|31|8") == ["range B2:B3: a column of values has no name"]


def test_a_mixed_column_names_its_odd_cells():
    (warning,) = warnings_of("H Town|Units\nOslo|12\nRome|ask Ann\nBern|7\nRiga|n/a\nGraz|3 or 4\nKiel|9")
    assert warning.startswith("column Units: left as text")
    assert warning.endswith("; see cells B3, B6")
