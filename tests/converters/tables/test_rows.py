import pytest

from tests.converters.tables.drawing import columns_of, tables_of


def test_group_headers_become_a_column():
    columns = columns_of("H Town|Sum\ng:North\nOslo|1\nBergen|2\ng:South:\nRome|3\nS Total|6")
    assert columns["row_group"] == ["North", "North", "South", ""]
    assert columns["is_derived"] == ["False", "False", "False", "True"]
    assert columns["source_row"] == ["3", "4", "6", "7"]


def test_a_record_with_only_its_name_is_not_made_a_group():
    columns = columns_of("H Name|Office\nAnn|Oslo\nCy|Rome\ng:Di\nEd|Bern")
    assert (columns["Name"], columns["Office"]) == (["Ann", "Cy", "Di", "Ed"], ["Oslo", "Rome", "", "Bern"])
    assert "row_group" not in columns
    assert columns_of("H Name|Office\nAnn|Oslo\nCy|Rome\ng:Retired:\nEd|Bern")["row_group"] == ["", "", "Retired"]


def test_a_subtotal_stays_in_its_group_and_ends_it():
    columns = columns_of("H Town|Sum\ng:North\n~~Oslo|1\nS Total North|1\nAbroad|2")
    assert columns["row_group"] == ["North", "North", ""]


def test_groups_nest():
    columns = columns_of("H Town|Sum\ng:Europe\ng:North\nOslo|1\ng:South\nRome|2\ng:Asia\ng:East\nKobe|3")
    assert columns["row_group"] == ["Europe", "Europe", "Asia"]
    assert columns["row_group_2"] == ["North", "South", "East"]


def test_a_group_without_members_stays_a_row():
    assert columns_of("H Town|Sum\nOslo|1\ng:South")["Town"] == ["Oslo", "South"]


def test_a_repeated_header_may_name_the_group():
    assert columns_of("H Men|2023|2024\nOslo|1|2\nH Women|2023|2024\nOslo|3|4")["row_group"] == ["Men", "Women"]


@pytest.mark.parametrize(
    "picture",
    [
        "H Trade|Sum\nMining|5\n~~Oil|2\n~~Other|3\nRetail|4",
        "H Trade||Sum\nMining||5\n|Oil|2\n|Other|3\nRetail||4",
    ],
)
def test_indented_labels_keep_their_parent_which_is_derived_if_it_adds_them_up(picture):
    columns = columns_of(picture)
    assert columns["Trade"] == ["Mining", "Oil", "Other", "Retail"]
    assert columns["row_group"] == ["", "Mining", "Mining", ""]
    assert columns["is_derived"] == ["True", "False", "False", "False"]


def test_a_record_taken_for_a_group_header_heads_nothing():
    assert "row_group" not in columns_of("H Town|Sum\ng:Oslo|1\nRome|2")


def test_rows_under_an_outer_total_are_derived():
    columns = columns_of("H Sex|Job|Sum\nTotal|Paid|3\n|Unpaid|5\nMen|Paid|1\n|Unpaid|2")
    assert columns["is_derived"] == ["True", "True", "False", "False"]


def test_a_record_of_withheld_values_taken_for_a_header_starts_no_table():
    assert columns_of("H Town|A|B\nOslo|1|2\nH Rome|S|S\nPisa|3|4")["A"] == ["1", "", "3"]


def test_a_stray_space_is_no_indent():
    assert "row_group" not in columns_of("H Town|Sum\nOslo|1\n~Rome|2")


@pytest.mark.parametrize("merges", [["A2:A3", "A4:A5"], []])
def test_outer_labels_are_filled(merges):
    columns = columns_of("H Land|Town|Sum\nNorway|Oslo|1\n|Bergen|2\nItaly|Rome|3\n|Pisa|4\nS |Total|10", merges)
    assert columns["Land"] == ["Norway", "Norway", "Italy", "Italy", ""]


def test_a_merged_value_is_not_counted_twice():
    assert columns_of("H Town|Sum\nOslo|5\nBergen\nRome|1", ["B2:B3"])["Sum"] == ["5", "", "1"]


def test_a_merely_missing_label_is_not_invented():
    assert columns_of("H Name|Town|Sum\nAnn|Oslo|1\n|Rome|2\nBo|Pisa|3\nCy|Kobe|4")["Name"] == ["Ann", "", "Bo", "Cy"]


def test_a_column_of_totals_marks_no_row():
    (table,) = tables_of("H Town|Men|Women|Both\nOslo|1|2|=:3\nRome|3|4|=:7\nS All|4|6|10")
    assert [column.name for column in table.columns if column.derived] == ["Both"]
    assert table.columns[4].texts() == ["False", "False", "True"]


def test_totals_are_found_without_the_derived_role_but_not_by_a_word_alone():
    columns = columns_of("H Firm|Sum\nShell|1\nEni|2\nTotal oil|3\nTotal Energies|9\nBP|5\nGrand total|17")
    assert columns["is_derived"] == ["False", "False", "True", "False", "False", "True"]


def test_titles_and_notes_go_to_their_tables():
    first, second = tables_of(
        "t:Report\n\nt:Towns\nH Town|Sum\nOslo|1\nn:Rounded\n\nt:Fruit\nH Fruit|Price\nFig|2\nn:In euros",
        boxes=["A4:B5", "A9:B10"],
    )
    assert (first.title, first.notes) == ("Report / Towns", ["Rounded"])
    assert (second.title, second.notes) == ("Report / Fruit", ["In euros"])


@pytest.mark.parametrize("flags", [["VIP", "", "", "", "", ""], ["Dr", "", "Prof", "", "Dr", ""]])
def test_a_remark_that_few_rows_have_is_not_filled(flags):
    rows = [f"{flag}|{name}|1" for flag, name in zip(flags, ["Ann", "Bo", "Cy", "Di", "Ed", "Fay"], strict=True)]
    assert columns_of("\n".join(["H Flag|Name|Sum", *rows]))["Flag"] == flags


def test_a_groups_name_that_is_repeated_in_every_cell_is_no_record():
    columns = columns_of("H Town|A|B\ng:North\nOslo|1|2\nSouth|South|South\nRome|3|4")
    assert (columns["row_group"], columns["A"]) == (["North", "South"], ["1", "3"])


@pytest.mark.parametrize(
    ("picture", "derived"),
    [
        ("H Policy|Cover|Fee\nP1|Partial|1\nP2|Total|5\nP3|Partial|2\nP4|Total|7", []),
        ("H Year|Sex|Rate\n2020|Men|1\n2020|Total|5\n2021|Men|2\n2021|Total|7", [1, 3]),
        ("H Name|Art\nAnn|80\nBo|60\nCy|10\nAverage|50\nMedian|60\nMax|80", [3, 4, 5]),
        ("H Name|Art\nAnn|80\nBo|60\nMax|75", []),
        ("H Name|Art\nAnn|1\nBo|1\nMax|1", []),
        ("H Item|Sum\nPay|1\nTax|2\nTotal staff|3\nRent|4\nTotal costs|7\nSales|9", [2, 4]),
    ],
)
def test_words_and_arithmetic_tell_derived_rows(picture, derived):
    assert [row for row, flag in enumerate(columns_of(picture)["is_derived"]) if flag == "True"] == derived


def test_the_labels_at_an_invoices_foot_do_not_spoil_a_column():
    columns = columns_of("H Item|Price|Sum\nPen|2|6\nInk|1|4\nS |Subtotal|10\n|VAT 20%|2\nS |Total|12", stored=False)
    assert columns["Price"] == ["2", "1", "", "", ""]
    assert columns["cell_marks"][3] == "Price: VAT 20%"
