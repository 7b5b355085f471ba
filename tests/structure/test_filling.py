import pytest

from tests.converters.tables.drawing import columns_of, tables_of

# The rows below the header, and what the first column becomes.
COLUMNS = {
    "inner labels go round": ("N|Men|1\n|Women|2\nS|Men|3\n|Women|4\nS |Total|10", "N,N,S,S,"),
    "rounds that are cut short": (
        "2019|Q3|1\n|Q4|2\n2020|Q1|3\n|Q2|4\n|Q3|5\n|Q4|6\n2021|Q1|7\n|Q2|8",
        "2019,2019,2020,2020,2020,2020,2021,2021",
    ),
    "subtotals": ("N|Oslo|1\n|Alta|2\nS |Total|3\nI|Rome|3\n|Pisa|4\nS |Total|7\nS |All|10", "N,N,N,I,I,I,"),
    "subtotals with a label": (
        "N|Oslo|1\n|Alta|2\nS N total||3\nI|Rome|3\n|Pisa|4\nS I total||7",
        "N,N,N total,I,I,I total",
    ),
    "blank rows between the runs": ("N|Oslo|1\n|Alta|2\n\nI|Rome|3\n|Pisa|4", "N,N,I,I"),
    "group headers beside data": ("g:N|Oslo|1\n|Alta|2\ng:I|Rome|3", "N,N,I"),
    "sorted like a pivot table": (
        "N|a|1\n|e|1\n|i|1\n|o|1\n|u|1\nI|b|1\n|c|1\n|d|1\n|f|1\n|g|1",
        "N,N,N,N,N,I,I,I,I,I",
    ),
    "contacts without a company": ("Alder|Voss|4\n|Okoro|1\nKestrel|Haze|6\n|Sand|2\n|Brace|1", "Alder,,Kestrel,,"),
    "a remark on one row": ("VIP|Ann|1\n|Bo|1\n|Cy|1", "VIP,,"),
    "titles": ("Dr|Ann|1\n|Bo|1\nProf|Cy|1\n|Di|1\nDr|Ed|1\n|Fay|1", "Dr,,Prof,,Dr,"),
    "a category is no round": ("a@b|Oslo|1\n|Oslo|1\n|Rome|1\nc@d|Rome|1\n|Oslo|1\n|Oslo|1", "a@b,,,c@d,,"),
    "one category throughout": ("a@b|Oslo|1\n|Oslo|1\nc@d|Oslo|1\n|Oslo|1\ne@f|Oslo|1", "a@b,,c@d,,e@f"),
}


@pytest.mark.parametrize(("body", "labels"), COLUMNS.values(), ids=COLUMNS)
def test_blanks_are_filled_only_in_a_hierarchy(body, labels):
    assert ",".join(columns_of("H Outer|Inner|Sum\n" + body)["Outer"]) == labels


@pytest.mark.parametrize("merges", [["A2:A5", "A6:A9", "B2:B3", "B4:B5", "B6:B7", "B8:B9"], []])
def test_labels_are_filled_in_any_column(merges):
    bands = "|15 - 24|Low|1\n||High|2\n|25 - 44|Low|3\n||High|4\n"
    (table,) = tables_of(f"H Sex|Band|Level|Count\nWomen{bands}Men{bands}", merges)
    assert table.columns[0].texts() == ["Women"] * 4 + ["Men"] * 4
    assert table.columns[1].texts() == ["15 - 24", "15 - 24", "25 - 44", "25 - 44"] * 2
    found = [(each.code.name, each.column or each.cells[0].a1) for each in table.findings]
    assert found == ([] if merges else [("GUESSED_FILL", "A2:A6"), ("FILLED_BLANKS", "Sex"), ("FILLED_BLANKS", "Band")])


@pytest.mark.parametrize(("count", "given", "is_in_doubt"), [(2, False, True), (2, True, False), (5, False, False)])
def test_a_fill_that_may_be_chance_puts_its_table_in_doubt_unless_people_labelled_it(count, given, is_in_doubt):
    body = "".join(f"\nLand {'ABCDE'[n]}|Men|{7 * n + 1}\n|Women|{11 * n + 3}" for n in range(count))
    (table,) = tables_of("H Land|Sex|Count" + body, given=given)
    assert table.columns[0].texts()[:2] == ["Land A", "Land A"]
    assert table.confidence == (0.79 if is_in_doubt else 1)


def test_a_blank_beside_merged_labels_stays_blank():
    columns = columns_of("H Land|Town|Sum\nNorway|Oslo|1\n|Alta|2\nItaly|Rome|3\n|Pisa|4", ["A2:A3"])
    assert columns["Land"] == ["Norway", "Norway", "Italy", ""]


def test_a_merged_amount_is_not_counted_twice():
    assert columns_of("H Town|Sum\nOslo|5\nBergen\nRome|1", ["B2:B3"])["Sum"] == ["5", "", "1"]


def test_likely_outer_labels_without_evidence_are_warned_of():
    (table,) = tables_of("H Land|Town|Sum\nNorway|Oslo|1\n|Alta|2\nItaly|Rome|3\n|Pisa|4")
    assert table.columns[0].texts() == ["Norway", "", "Italy", ""]
    assert "left empty" in table.warnings[0]
