from cellrole_backend.studio.export.changes import changed_tables
from cellrole_converters.doubted import SheetOrigin
from cellrole_converters.run_record import TableSummary

A, B, C = (SheetOrigin(name, "", "hash", "") for name in "abc")


def table(name, box, **parts):
    return TableSummary(name, box, 0, 0, 0, 0)._replace(**parts)


def test_each_table_that_differs_is_listed_with_its_cause():
    before = {A: [table("a.1", "A1:B4"), table("a.2", "A6:B9"), table("a.3", "A11:B14")], B: [table("b.1", "A1:B4")]}
    now = {A: [table("a.1", "A1:B9", values=1), table("a.2", "A11:B14")], B: [table("b.1", "A1:B4", totals=1)]}
    assert list(changed_tables(before | {C: [table("c.1", "A1:B2")]}, now, {A: "labelled by Ada"}, [])) == [
        ("a.1", "a", "", "A1:B9", "changed", "range; values", "labelled by Ada", "a.1", "A1:B4"),
        ("a.2", "a", "", "A11:B14", "changed", "name", "labelled by Ada", "a.3", "A11:B14"),
        ("", "a", "", "", "removed", "", "labelled by Ada", "a.2", "A6:B9"),
        ("b.1", "b", "", "A1:B4", "changed", "totals", "the model has learned from other sheets", "b.1", "A1:B4"),
        ("", "c", "", "", "removed", "", "the sheet is gone, or cannot be read", "c.1", "A1:B2"),
    ]
    assert list(changed_tables(now, now, {A: "labelled by Ada"}, [])) == []


def test_a_changed_file_and_other_options_are_causes():
    before, edited = {A: [table("a.1", "A1:B4")]}, [table("a.1", "A1:B4", values=1)]
    assert [each.why for each in changed_tables(before, {A._replace(sha256="new"): edited}, {}, [])] == [
        "the file has changed"
    ]
    assert [each.why for each in changed_tables(before, {A: edited}, {}, ["--dates"])] == ["other options: --dates"]
