import pytest

from cellrole_converters.tables.headers import unique_names
from tests.converters.tables.drawing import columns_of, names_of, tables_of

BY_YEAR = ["Town", "2023 / Men", "2023 / Women", "2024 / Men", "2024 / Women"]
BELOW = "\nH |Men|Women|Men|Women\nOslo|1|2|3|4"


@pytest.mark.parametrize(
    ("top", "merges"),
    [
        ("H Town|2023||2024", ["A1:A2", "B1:C1", "D1:E1"]),
        ("H Town|2023||2024", []),
        ("H Town||2023||2024", []),
        ("H Town|2023|2023|2024|2024", []),
    ],
)
def test_spanning_headers_are_flattened_however_they_were_saved(top, merges):
    assert names_of(top + BELOW, merges) == BY_YEAR


def test_a_name_wrapped_over_two_rows_does_not_span():
    assert names_of("H |Gross\nH Town|volume|Price\nOslo|1|2") == ["Town", "Gross volume", "Price"]


def test_names_are_unique_and_never_empty():
    assert names_of("H |Sum|sum|source_row\nOslo|1|2|3") == ["column_1", "Sum", "sum (2)", "source_row (2)"]
    assert unique_names(["a", "a", "a (2)"]) == ["a", "a (3)", "a (2)"]


def test_a_row_that_numbers_the_columns_is_no_part_of_the_names():
    assert names_of("H Town|A|B|C\n|(1)|(2)|(3)\nOslo|7|8|9") == ["Town", "A", "B", "C"]


def test_a_long_list_of_attributes_gives_short_names_and_is_kept():
    attributes = "H Unit|t|t\nH Kind|flow|flow\nH Period|year|year\nH Month|6|6\nH Id|A1|A2\n"
    (table,) = tables_of("H |Coal|Oil\n" + attributes + "2020|1|2")
    assert [column.name for column in table.columns[:3]] == ["column_1", "Coal", "Oil"]
    assert table.columns[1].header == ("Coal", "t", "flow", "year", "6", "A1")


@pytest.mark.parametrize("again", ["H Town|Sum", "Town|Sum"])
def test_a_repeated_header_is_no_record(again):
    assert columns_of(f"H Town|Sum\nOslo|1\n{again}\nRome|2")["Sum"] == ["1", "2"]


def test_no_header():
    columns = columns_of("Oslo|1\nRome|2")
    assert (columns["column_1"], columns["column_2"]) == (["Oslo", "Rome"], ["1", "2"])


def test_row_labels_called_headers_are_values():
    columns = columns_of("H Land|Town|Sum\nh:Norway|h:Oslo|1\nh:Italy|h:Rome|2")
    assert (columns["Town"], columns["Sum"]) == (["Oslo", "Rome"], ["1", "2"])


def test_unmerged_spans_keep_every_level_and_the_units():
    names = names_of("H |Upper||Lower\nH Time|Flow|Level|Flow|Level\nH |m3/s|m|m3/s|m\n1|2|3|4|5")
    assert names == ["Time", "Upper / Flow m3/s", "Upper / Level m", "Lower / Flow m3/s", "Lower / Level m"]


def test_footnote_marks_leave_names_and_labels_and_are_kept():
    (table,) = tables_of("H Town|Area² (km²)\ng:North*\nOslo¹|1\nRome|2\nn:* with the islands")
    _, town, area, _, marks, _ = table.columns
    assert (area.name, area.marks, area.header) == ("Area (km²)", ("²",), ("Area² (km²)",))
    assert (table.columns[0].texts(), town.texts()) == (["North", "North"], ["Oslo", "Rome"])
    assert marks.texts() == ["row_group: North*; Town: Oslo¹", "row_group: North*"]


def test_a_header_that_a_person_called_data_is_a_record():
    assert columns_of("H Town|Sum\nOslo|1\nTown|Sum", given=True)["Town"] == ["Oslo", "Town"]


def test_an_unrelated_header_amid_the_records_is_kept_and_warned_of():
    (table,) = tables_of("H Town|2021|2022\nOslo|1|2\nH Port|2023|2024\nOslo|3|4")
    assert table.columns[0].texts() == ["", "Port 2023 2024"]
    assert table.warnings[0].startswith("range A3:")


def test_a_header_alone_is_a_table_without_records():
    (table,) = tables_of("H Town|Sum")
    assert ([column.name for column in table.columns[:2]], len(table)) == (["Town", "Sum"], 0)
    assert table.warnings == ["the table has no records"]


@pytest.mark.parametrize(
    ("header", "names", "is_guess"),
    [
        ("H Town|Sales||Costs\nH |Pens|Ink|Rent", ["Town", "Sales / Pens", "Sales / Ink", "Costs Rent"], False),
        ("H |Sales\nH Town|Pens|Ink|Tape", ["Town", "Sales / Pens", "Sales / Ink", "Sales / Tape"], True),
        ("H |Unit||Due\nH Town|Price|Stock|Date", ["Town", "Unit Price", "Stock", "Due Date"], False),
        ("H Home|Unit\nH Town|Price|Stock|Sold", ["Home Town", "Unit Price", "Stock", "Sold"], False),
    ],
)
def test_an_unmerged_span_is_told_from_a_name_broken_over_two_rows(header, names, is_guess):
    (table,) = tables_of(header + "\nOslo|1|2|3")
    assert [column.name for column in table.columns if column.letter] == names
    assert [warning[:22] for warning in table.warnings] == ["cell B1: a header cell"] * is_guess


def test_a_header_that_comes_again_in_part_is_dropped():
    assert columns_of("H Town|Sum|Rate\nOslo|1|2\nH Town|Sum\nRome|3|4")["Sum"] == ["1", "3"]


def test_a_long_list_of_headers_is_a_column():
    assert columns_of("\n".join(f"H w{row}" for row in range(50)))["w0"] == [f"w{row}" for row in range(1, 50)]


@pytest.mark.parametrize("top", ["H |||Harbour||Mill", "H ||Harbour||Mill"])
@pytest.mark.parametrize("record", ["Oslo|1|2|=:3|4|=:4", "Oslo|1|2|3|4|4"])
def test_a_name_over_a_total_or_amid_its_parts_spans_them(top, record):
    names = names_of(f"{top}\nH Town|Ann|Bo|Total|Cy|Total\n{record}")
    assert names[1:] == ["Harbour / Ann", "Harbour / Bo", "Harbour / Total", "Mill / Cy", "Mill / Total"]


@pytest.mark.parametrize(
    ("picture", "names"),
    [
        (
            "H |||For the warden\nH Town|Voters|Ann|Total\nOslo|9|4|=:4",
            "Voters|For the warden / Ann|For the warden / Total",
        ),
        ("H ||For the warden -\nH Town|Ann|Total\nOslo|4|=:4", "For the warden - / Ann|For the warden - / Total"),
        ("H |||Grand\nH Town|Ann|Bo|Total\nOslo|1|2|=:3", "Ann|Bo|Grand Total"),
        ("H ||Sub||Grand\nH Town|Ink|Total|Tax|Total\nOslo|1|=:1|2|=:3", "Ink|Sub Total|Tax|Grand Total"),
        ("H ||Sales\nH Town|Pens|Ink|Tape\nOslo|1|2|4", "Sales / Pens|Sales / Ink|Sales / Tape"),
        ("H |Sun||Shade\nH Town|X|Y|X|Y|Depth\nOslo|1|2|3|4|5", "Sun / X|Sun / Y|Shade / X|Shade / Y|Depth"),
    ],
)
def test_an_unmerged_name_spans_no_more_than_its_own_columns(picture, names):
    assert names_of(picture)[1:] == names.split("|")


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("H Sum of Sales|Column Labels\nH Row Labels|Ink|Pens", ["column_1", "Ink", "Pens"]),
        ("H Count of Id|Product\nH Town|Ink|Pens", ["Town", "Ink", "Pens"]),
        ("H |Values\nH Town|Sum of Ink|Sum of Pens", ["Town", "Sum of Ink", "Sum of Pens"]),
        ("H Count of cases|Young|Old\nH Town|men|women", ["Count of cases Town", "Young men", "Old women"]),
    ],
)
def test_a_pivot_tables_captions_are_no_part_of_the_names(header, names):
    (table,) = tables_of(header + "\nOslo|1|2")
    assert ([column.name for column in table.columns if column.letter], table.warnings) == (names, [])


def test_what_a_pivot_table_sums_is_its_title():
    assert tables_of("H Sum of Sales|Column Labels\nH Row Labels|Ink|Pens\nOslo|1|2")[0].title == "Sum of Sales"
    assert tables_of("H Row Labels|Sum of Ink\nOslo|1\nRome|2")[0].title == ""


def test_a_pivot_tables_outer_labels_are_filled_down():
    columns = columns_of("H Sum of Sales\nH Land|Town|Total\nNorway|Oslo|1\n|Bergen|2\nItaly|Rome|4")
    assert columns["Land"] == ["Norway", "Norway", "Italy"]
