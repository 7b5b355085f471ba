import pytest

from cellrole_converters.findings import rounded_down
from tests.converters.tables.drawing import tables_of

TOWNS = ["Oslo", "Rome", "Bern", "Riga", "Graz", "Kiel", "Lyon", "Bari", "Cork", "Linz"]


def warnings_of(picture):
    (table,) = tables_of(picture)
    return table.warnings


def records(labels):
    return "".join(f"\n{label}|{17 * number**3 + 5}" for number, label in enumerate(labels))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (records(TOWNS) + "\nRome|22", [("REPEATED_RECORD", "warning", "A12")]),
        (records([*TOWNS, "Rome"]), [("REPEATED_LABELS", "info", "A12")]),
        (records(TOWNS) + "\nPost|0\nPost|0", [("REPEATED_LABELS", "info", "A13")]),
        (records(TOWNS[:3]) + "\n" + records(TOWNS[:3]), [("LABELS_START_OVER", "warning", "A6")]),
        (records(TOWNS[:3] * 2), []),
        (records(["Oslo", "Rome", "Rome", "Oslo", "Bern", "Oslo"]), []),
        (f"\ng:Men{records(TOWNS[:3])}\ng:Women{records(TOWNS[:3])}", []),
    ],
    ids=["entered twice", "a namesake", "zeros", "after a gap", "a second round", "a log", "in other groups"],
)
def test_repeated_keys_are_a_warning_only_where_they_suggest_a_mistake(body, expected):
    (table,) = tables_of("H Town|Units" + body)
    assert [(each.code.name, each.severity, each.cells[0].a1) for each in table.findings] == expected


def test_values_without_a_name_are_named_by_their_cells_but_row_labels_are_not():
    assert warnings_of("H ||Units\nOslo|12|3\nRome|31|8") == ["range B2:B3: a column of values has no name"]


def test_a_mixed_column_names_its_odd_cells():
    (warning,) = warnings_of("H Town|Units\nOslo|12\nRome|ask Ann\nBern|7\nRiga|n/a\nGraz|3 or 4\nKiel|9")
    assert warning.startswith("column Units: left as text")
    assert warning.endswith("; see cells B3, B6")


def test_confidence_is_never_rounded_up():
    assert [rounded_down(each) for each in (0.8999, 0.29, 0.9999, 1.0)] == [0.89, 0.29, 0.99, 1.0]
