import random

import numpy as np
import pytest

from cellrole_backend.structure import totals
from cellrole_converters.findings import Code
from cellrole_converters.roles import DATA, PAPER_ROLES
from tests.converters.tables.drawing import columns_of, draw, structure_of, tables_of
from tests.sheets import sheet_of

ADDING_UP = "H Town|Men|Women\nOslo|1172|2451\nRome|3319|4087\nPisa|861|95\nTotal|5352|6633"


def test_a_data_row_is_never_derived_whatever_it_says_or_sums():
    assert columns_of(ADDING_UP)["is_derived"] == ["False"] * 4


@pytest.mark.parametrize("given", [False, True])
def test_without_a_derived_role_strong_sums_count_but_not_against_a_person(given):
    (table,) = structure_of(*draw(ADDING_UP), given=given, role_set=PAPER_ROLES).tables
    assert table.derived_rows.tolist() == [False, False, False, not given]


def test_a_column_of_totals_marks_no_row_and_each_total_knows_its_parts():
    picture = "H Town|Men|Women|Both\nOslo|117|245|=:362\nRome|331|408|=:739\nS All|448|653|1101"
    (table,) = structure_of(*draw(picture)).tables
    assert (table.derived_rows.tolist(), table.derived_columns.tolist()) == ([0, 0, 1], [0, 0, 0, 1])
    assert (table.row_parts, table.column_parts) == ({2: [0, 1]}, {3: [1, 2]})


def test_a_tables_only_column_of_values_may_be_derived():
    (table,) = structure_of(*draw("H Town|Both\nOslo|=:3\nRome|=:7\nS All|10")).tables
    assert (table.derived_rows.tolist(), table.derived_columns.tolist()) == ([0, 0, 1], [0, 1])


@pytest.mark.parametrize(("total", "is_warned"), [("448|0.3", False), ("449|0.3", False), ("548|0.3", True)])
def test_a_total_that_does_not_add_up_is_warned_of(total, is_warned):
    (table,) = tables_of(f"H Town|Sum|Rate\nOslo|117|0.2\nRome|331|0.4\nS Total|{total}")
    assert table.warnings == ["cell B4: a total differs from the sum of its parts"] * is_warned


def test_the_labels_at_an_invoices_foot_do_not_spoil_a_column():
    columns = columns_of("H Item|Price|Sum\nPen|2|6\nInk|1|4\nS |Subtotal|10\n|VAT 20%|2\nS |Total|12", stored=False)
    assert columns["Price"] == ["2", "1", "", "", ""]
    assert columns["cell_marks"][3] == "Price: VAT 20%"


def test_a_count_in_a_total_row_does_not_spoil_a_column_of_dates():
    columns = columns_of("H Deal|Day|Sum\nA|2024-03-04|5\nB|2024-03-11|7\nS Total|2|12")
    assert (columns["Day"], columns["cell_marks"]) == (["2024-03-04", "2024-03-11", ""], ["", "", "Day: 2"])


def test_a_table_whose_only_record_is_a_total_sums_nothing():
    assert columns_of("H Town|Men|Women\nS Total|5|7")["is_derived"] == ["True"]


def long_log(subtotal_every, has_grand_total):
    chance, rows, amounts = random.Random(0), [], []
    for number in range(1, 400):
        amounts.append((chance.randrange(100, 9999), chance.randrange(100, 9999)))
        rows.append(["Sale", *amounts[-1]])
        if number % subtotal_every == 0:
            rows.append(["Shop", *map(sum, zip(*amounts[-subtotal_every:], strict=True))])
    return rows + [["Shops", *map(sum, zip(*amounts, strict=True))]] * has_grand_total


@pytest.mark.parametrize(
    ("subtotal_every", "has_grand_total", "first_sum"),
    [(10**6, False, None), (10**6, True, "A400:C400"), (9, False, "A10:C10")],
)
def test_unmarked_sums_are_found_in_a_very_long_table(subtotal_every, has_grand_total, first_sum, monkeypatch):
    monkeypatch.setattr(totals, "MOST_SEARCHED_RECORDS", 300)
    monkeypatch.setattr(totals, "PROBED_RECORDS", 50)
    sheet = sheet_of(long_log(subtotal_every, has_grand_total))
    (table,) = structure_of(sheet, np.full(len(sheet), DATA, np.int8)).tables
    sums = [finding.cells[0].a1 for finding in table.findings if finding.code == Code.UNMARKED_SUM]
    assert sums == ([first_sum] if first_sum else [])


def test_derived_columns_have_their_parts_even_if_those_are_single_or_zeros():
    picture = "H Town|Voters|Ann|Total|Bo|Cy|Total|Di|Total\nOslo|9|4|=:4|0|2|=:2|0|=:0\nRome|7|0|=:0|0|0|=:0|0|=:0"
    (table,) = structure_of(*draw(picture)).tables
    assert table.column_parts == {3: [2], 6: [4, 5], 8: [7]}
