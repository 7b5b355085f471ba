"""What reports that were made for paper have in and around their tables."""

import pytest

from cellrole_converters.errors import CellroleError
from tests.converters.datasets.collecting import by_example, by_schema

FUNDS = """H Account|Spent
g:Fund 1 - General
g:~~Dept 11 - Police
Pay|10
g:Dept 12 - Fire
Pay|20
g:Fund 2 - Water
Pipes|30"""


def test_an_outer_heading_holds_however_the_groups_were_nested_and_ends_the_inner_one():
    result = by_schema(
        {"a.csv": FUNDS},
        """[fields]
        fund = { from = ["group 1 like 'Fund # - {}'", "heading like 'Fund # - {}'"] }
        dept = { from = "heading like 'Dept # - {}'" }
        spent = "integer"
        """,
    )
    assert result.rows == ["General,Police,10", "General,Fire,20", "Water,,30"]
    assert result.made.faults() == ["a.csv / A1:B8: cell B8: nothing was found for dept in these rows"]


def test_a_heading_without_a_code_leaves_a_gap_and_not_the_code_before_it():
    sheets = {"a.csv": "H Item|Cost\ng:6100 Rent\nYard|1\ng:6200 Fuel\nVan|2\ng:Sundry\nTea|3"}
    assert by_example(sheets, "code,item,cost", "6100,Yard,1", "6200,Van,2").rows[2] == ",Tea,3"


def test_the_rest_of_a_heading_may_change():
    lines = "g:Ann Lee|g:Staff no: 7|g:Status: Active\nPay|1|10\ng:Bo Ek|g:Staff no: 8|g:Status: Active\nPay|2|20"
    sheets = {
        "a.csv": f"H Kind|Hours|Amount\n{lines}",
        "b.csv": f"H Kind|Hours|Amount\n{lines.replace('Active', 'Left')}",
    }
    assert by_example(sheets, "name,amount", "Ann Lee,10", "Bo Ek,20").rows[2:] == ["Ann Lee,10", "Bo Ek,20"]


@pytest.mark.parametrize(("shown", "expected"), [("2025-01", "2025-05"), ("2025-Q1", "2025-Q2")])
def test_the_day_of_printing_is_not_the_period(shown, expected):
    page = "t:{}|t:Maple Falls\nt:For the period ending {} 2025\nH Item|Cost\nPay|{}"
    sheets = {"a.csv": page.format("06/07/2025", "January", 1), "b.csv": page.format("06/05/2025", "May", 2)}
    assert by_example(sheets, "period,item,cost", f"{shown},Pay,1").rows[1] == f"{expected},Pay,2"


def test_one_date_in_two_spellings_is_one_reading():
    page = "t:As at {}\nH Item|Cost\nPay|{}"
    result = by_example(
        {"a.csv": page.format("28/01/2025", 1), "b.csv": page.format("03/02/2025", 2)}, "day,cost", "2025-01-28,1"
    )
    assert (result.rows, result.made.faults()) == (["2025-01-28,1", "2025-02-03,2"], [])


LEDGER = """H Date|Ref|Memo|Debit|Balance
||Opening balance||100
2025-01-04|J1|Rope|10|110
2025-01-05|J2|Oars|25|135
S ||Activity|35
2025-01-06|J3|Tea|4|139
2025-01-07|J4|Cups|7|146
S ||Activity|11
S ||Activity|0
2025-01-08|J5|Fuel|60|206
||Sum of these|50
S ||Report total|106"""


def test_opening_balances_and_wrong_subtotals_give_no_rows_and_the_wrong_one_is_caught():
    result = by_example({"a.csv": LEDGER}, "memo,debit", "Rope,10")
    assert result.rows == ["Rope,10", "Oars,25", "Tea,4", "Cups,7", "Fuel,60"]
    assert [each for each in result.verdicts if each[2] != "agrees"] == [("D11", "60", "differs")]
    assert [code for _, code in result.findings] == ["row_left_out", "taken_for_total", "total_differs"]


def test_shares_of_the_total_and_totals_over_skipped_rows_are_no_checks():
    lines = "H Item|Cost\nRope|10\nOar|25\nS Subtotal|35\nNuts|7\nBolts|4\nS Subtotal|11\nS Percent of total|0.24"
    schema = '[fields]\nItem = { skip = "Nuts" }\nCost = "number"'
    assert by_schema({"a.csv": lines}, schema).verdicts == [("B4", "35", "agrees")]


def test_codes_keep_their_zeros_though_the_example_has_none():
    sheets = {"a.csv": "H State|Count\n55|1\n56|2", "b.csv": "H State|Count\n05|3\n06|4"}
    assert by_example(sheets, "state,count", "55,1").rows[2:] == ["05,3", "06,4"]
    assert by_example(sheets, "state,count", "5,3").rows[2:] == ["05,3", "06,4"]


def test_of_two_equal_columns_the_one_with_the_fields_name_is_taken():
    sheets = {"a.csv": "H Block|Current count|Original count\nA|5|5\nB|3|2"}
    assert by_example(sheets, "block,original", "A,5").rows == ["A,5", "B,2"]


def test_a_longer_name_stands_in_if_it_adds_only_the_fields_own_word():
    sheets = {"a.csv": "H Item|On hand\nRope|1", "b.csv": "H Item|Qty on hand\nOar|2"}
    assert by_example(sheets, "item,quantity", "Rope,1").rows == ["Rope,1", "Oar,2"]


def test_a_saved_schema_refuses_another_scale():
    schema = by_example({"a.csv": "H Item|Value\nRope|1"}, "item,value", "Rope,1").made.schema.to_toml()
    later = {"a.csv": "H Item|Value\nOar|2", "b.csv": "t:USD thousands\nH Item|Value\nRope|3"}
    assert by_schema(later, schema).rows == ["Oar,2"]


def test_two_levels_over_one_column_stay_two_and_unnamed_figures_at_the_side_stay_out():
    sheets = {
        "a.csv": "H Ward|Mayor|Mayor\nH |Ann|Bo\nEast|1|2|0.5\nWest|3|4|0.6",
        "b.csv": "H Ward|Clerk\nH |Cy\nEast|5\nWest|6",
    }
    result = by_example(sheets, "ward,office,name,votes", "East,Mayor,Bo,2", "West,Mayor,Ann,3")
    assert result.rows[3:] == ["West,Mayor,Bo,4", "East,Clerk,Cy,5", "West,Clerk,Cy,6"]
    assert result.findings == [("a.csv", "column_left_out")]


def test_marks_between_backslashes_leave_the_label():
    sheets = {"a.csv": "H Kind|2016-17 \\2,3\\|2017-18\\2\\\nAutism|1|2\nn:\\2\\Estimated.\nn:\\3\\Revised."}
    assert by_example(sheets, "kind,year,count", "Autism,2016-17,1").rows == ["Autism,2016-17,1", "Autism,2017-18,2"]


def test_an_example_without_names_is_refused():
    with pytest.raises(CellroleError, match="row 1 must hold the columns' names"):
        by_example({"a.csv": "H Item|Cost\nRope|1\nOar|2"}, "Rope,1", "Oar,2")


def test_an_empty_cell_in_an_example_does_not_let_tables_without_its_column_in():
    sheets = {"a.csv": "H Memo|Debit|Credit\nRope|1|\nOar||2", "b.csv": "H Memo|Credit\nTea|3"}
    result = by_example(sheets, "memo,debit,credit", "Rope,1,", "Oar,,2")
    assert (result.rows, list(result.misfits)) == (["Rope,1,", "Oar,,2"], ["b.csv / A1:B2"])


DASHES = {
    "a.csv": "H Item|Debit|Credit\nRope|10|-\nOar|-|25\nTea|3|4",
    "b.csv": "H Item|Debit|Credit\nVan|7|-\nCup|n/a|-",
}


def test_a_zero_for_a_dash_in_an_example_makes_all_dashes_zero_but_no_other_sign():
    result = by_example(DASHES, "item,debit,credit", "Rope,10,0", "Tea,3,4")
    assert result.rows == ["Rope,10,0", "Oar,0,25", "Tea,3,4", "Van,7,0", "Cup,,0"]


def test_a_dash_is_otherwise_a_missing_value():
    assert by_example(DASHES, "item,debit,credit", "Tea,3,4").rows[:2] == ["Rope,10,", "Oar,,25"]


def test_the_example_that_breaks_the_rule_of_the_others_is_named():
    sheets = {"a.csv": "H Item|Town|Port|Cost\nRope|Oslo|Bari|1\nOar|Rome|Kiel|2\nTea|Pisa|Riga|3\nCup|Bonn|Hull|4"}
    with pytest.raises(CellroleError, match=r"town of all rows\. Only row 4 in a\.csv / A1:D5, row 4 differs"):
        by_example(sheets, "item,town,cost", "Rope,Oslo,1", "Oar,Rome,2", "Tea,Riga,3")


def test_a_record_with_records_below_it_gives_no_row_where_such_are_totals():
    lines = "H Item|Cost\nS North|3\n~~Rope|1\n~~Oar|2\nS South|9\n~~Tea|4\n~~Cup|5\nWest|7\n~~Van|7"
    result = by_example({"a.csv": lines}, "item,cost", "Rope,1", "Tea,4")
    assert result.rows == ["Rope,1", "Oar,2", "Tea,4", "Cup,5", "Van,7"]
    assert ("B8", "7", "agrees") in result.verdicts


def test_a_summary_that_shares_only_the_titles_is_no_fault():
    page = "t:Bank: Nord\nt:Branch: Oslo\nH Cheque|Payee|Amount\n101|Ann|5\n102|Bo|7\n\nH Status|Amount\nIssued|12"
    result = by_example({"a.csv": (page, "A3:C5", "A7:B8")}, "bank,branch,cheque,payee,amount", "Nord,Oslo,101,Ann,5")
    assert (list(result.misfits), result.made.faults()) == (["a.csv / A7:B8"], [])


def test_a_name_that_is_only_a_unit_may_be_cut_short():
    sheets = {"a.csv": "H Task|Hours\nPlan|2\nDraw|3", "b.csv": "H Task|Hrs\nBuild|5\nTest|1"}
    assert by_example(sheets, "task,hours", "Plan,2").rows[2:] == ["Build,5", "Test,1"]


def test_shares_that_nearly_make_a_whole_are_rounded():
    result = by_example({"a.csv": "H Item|Share\nA|33.3\nB|33.3\nC|33.3\nS Total|100"}, "item,share", "A,33.3")
    assert result.verdicts == [("B5", "99.9", "rounded")]


def test_an_example_that_the_rest_of_the_collection_overrules_is_reported():
    sheets = {
        "a.csv": "H Item|Cost\ng:North\nRope|1\nn:South\nOar|2\ng:West\nCup|5",
        "b.csv": "H Item|Cost\ng:South\nTea|3\ng:West\nVan|4",
    }
    result = by_example(sheets, "region,item,cost", "North,Rope,1", "North,Oar,2", "West,Cup,5")
    assert "South,Oar,2" in result.rows
    assert result.made.faults() == [
        "example.csv: row 3 is in a.csv / A1:B7, row 5, but does not come out, since the other rows follow another rule"
    ]


def test_a_record_that_only_the_model_takes_for_a_total_is_not_left_out_in_silence():
    lines = "H Land|Sales\nS Canada|50\nFrance|11\nSpain|23\nS Total|84"
    result = by_example({"a.csv": lines}, "land,sales", "France,11")
    (taken,) = (each for each in result.made.tables[0].findings if each.code.name == "TAKEN_FOR_TOTAL")
    assert (result.rows, [box.a1 for box in taken.cells]) == (["France,11", "Spain,23"], ["A2"])
