import pytest

from cellrole_converters.sheet import Attachment, AttachmentKind
from cellrole_converters.tables.attachments import list_attachments
from cellrole_converters.tables.extraction import extract_tables
from tests.converters.tables.drawing import columns_of, draw, structure_of, tables_of

BREAK = "\n\nn:Page 1\n\nt:Stock\n"
STOCK = {"Item": ["Rope", "Oar"], "Held": ["1", "3"], "Unit cost": ["2", "4"]}


def own_columns(table):
    return {column.name: column.texts() for column in table.columns if column.letter}


@pytest.mark.parametrize(
    ("second_page", "merges"),
    [
        ("H Item|Held|Unit cost\nOar|3|4", []),
        ("H Item||Held||Unit cost\nOar||3||4", []),
        ("H Item|Held||Unit cost\nOar||3||4", []),
        ("H Item||Held||Unit cost\nOar|3||4", []),
        ("H Item|Unit cost|Held\nOar|4|3", []),
        ("H ||Unit\nH Item|Held|cost\nOar|3|4", []),
        ("H Item|Held (continued)|Unit cost\nOar|3|4", []),
        ("H |Item|Held|Unit cost\n|Oar|3|4", []),
        ("H Item|Held||||Unit cost\nOar|||3|4", ["B9:D9", "E10:F10"]),
    ],
)
def test_each_figure_of_a_later_page_ends_under_its_own_name(second_page, merges):
    (table,) = tables_of("t:Stock\nH Item|Held|Unit cost\nRope|1|2\n" + BREAK + second_page, merges)
    assert own_columns(table) == STOCK
    assert (table.columns[0].name, table.title, table.warnings) == ("Item", "Stock", [])


def test_figures_that_are_merged_in_different_ways_make_one_column():
    (table,) = tables_of("H Item|Held|||Unit cost\nRope|1||2\nOar||3||4", ["B1:C1", "D2:E2"])
    assert own_columns(table) == STOCK


def test_two_figures_under_one_name_stay_apart():
    assert list(own_columns(tables_of("H Item|Held\nRope|1|2\nOar||3", ["B1:C1"])[0]).values())[1:] == [
        ["1", ""],
        ["2", "3"],
    ]


def test_a_figure_between_two_names_gets_neither():
    (table,) = tables_of("H Item|Held||Lent\nRope||1")
    assert own_columns(table) == {"Item": ["Rope"], "Held": [""], "column_3": ["1"], "Lent": [""]}
    assert "has no name" in table.warnings[0]


def test_a_page_with_other_names_gets_columns_of_its_own():
    (table,) = tables_of("H Town|Ann|Bo|Total\nOslo|1|2|=:3" + BREAK + "H Town|Cy|Total\nRome|4|=:4")
    assert own_columns(table) == {
        "Town": ["Oslo", "Rome"],
        "Ann": ["1", ""],
        "Bo": ["2", ""],
        "Total": ["3", "4"],
        "Cy": ["", "4"],
    }
    assert table.warnings == ["cell B7: a later header has other names, which became columns of their own"]


def test_the_same_lower_names_under_another_upper_one_are_other_columns():
    first = "H |2021||2022\nH Town|Men|Women|Men|Women\nOslo|1|2|3|4"
    columns = columns_of(first + BREAK + first.replace("2021", "2023").replace("1|2|3|4", "5|6|7|8"))
    assert [columns[f"{year} / Women"] for year in (2021, 2022, 2023)] == [["2", ""], ["4", "8"], ["", "6"]]


def test_groups_and_outer_labels_go_on_over_a_page_break():
    header = "H Land|Town|Sum\n"
    rest = "|Bergen|2\nS |Total|3\n\ng:South\nItaly|Rome|4\n|Pisa|5\nS |Total|9"
    columns = columns_of(f"{header}g:North\nNorway|Oslo|1{BREAK}{header}{rest}")
    assert columns["row_group"] == ["North"] * 3 + ["South"] * 3
    assert columns["Land"] == ["Norway"] * 3 + ["Italy"] * 3


def test_a_comment_on_a_shifted_figure_names_its_column():
    comment = Attachment(3, 1, AttachmentKind.COMMENT, "Ask")
    sheet, roles = draw("H Item|Held|Cost\nRope|1|2\nH Item|Cost|Held\nOar|4|3", attachments=(comment,))
    structure = structure_of(sheet, roles)
    assert list_attachments(sheet, structure.tables, extract_tables(sheet, structure).tables)[0][0][:2] == (4, "Cost")


def test_a_total_that_is_merged_from_a_column_of_words_ends_among_the_figures():
    (table,) = tables_of("H Item|Kind|Held\nRope|long|11\nOar|short|32\nSail|wide|4\nS Total|47", ["B5:C5"])
    assert own_columns(table)["Held"] == ["11", "32", "4", "47"]
    assert own_columns(table)["Kind"] == ["long", "short", "wide", ""]


def test_a_group_goes_on_over_totals_that_are_carried_forward_and_its_continued_heading():
    first = "g:Rent\nAlder|410\nMoss|330\nS Total|740\ng:Fuel\nQuay|185\nTern|605\nS Carried forward|1530"
    columns = columns_of(
        f"H Firm|Sum\n{first}\nH Firm|Sum\nS Brought forward|1530\nBell|77\ng:Fuel (continued)\nFinch|91"
    )
    groups = dict(zip(columns["Firm"], columns["row_group"], strict=True))
    assert [groups[firm] for firm in ("Moss", "Tern", "Bell", "Finch")] == ["Rent", "Fuel", "Fuel", "Fuel"]
