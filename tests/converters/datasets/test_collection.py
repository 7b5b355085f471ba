import pytest

from cellrole_converters.datasets.combining.combiner import combine_tables
from tests.converters.datasets.collecting import by_example, result_of
from tests.converters.datasets.reports import combined, report, sourced

SALES = "H Town|Units\nOslo|1\nRome|2"


@pytest.mark.parametrize("copy", ["Copy of north.csv", "north (1).csv", "backup/north.csv"])
def test_a_copy_counts_once_and_the_plainer_name_stays(copy):
    result = by_example({copy: SALES, "north.csv": SALES}, "site,town,units", "north,Oslo,1")
    assert (result.rows, result.made.copied_files) == (["north,Oslo,1", "north,Rome,2"], {copy: "north.csv"})
    assert result.findings == [(copy, "copy")]


def test_equal_reports_of_different_months_both_count():
    result = result_of({"2026-01.csv": SALES, "2026-02.csv": SALES, "latest.csv": SALES}, None)
    assert result.made.copied_files == {"latest.csv": "2026-01.csv"}


def test_files_that_share_only_one_sheet_are_no_copies():
    sheets = {"a.xlsx!S": SALES, "b.xlsx!S": SALES, "b.xlsx!T": SALES.replace("2", "3")}
    assert result_of(sheets, None).made.copied_files == {}


def test_a_name_says_what_a_data_set_holds_and_further_tables_leave_it():
    long = "Account|Opening balance|Money paid in|Money paid out|Closing balance"
    first = [report("Town|Qty|Cost"), report("Town|2023|2024", "Visitors in March"), report(long)]
    names = ["town_qty_cost", "visitors_town", "account_opening_balance_money_paid_out_"]
    before = [each.name for each in combined(*first)]
    assert [name[: len(start)] for name, start in zip(before, names, strict=True)] == names
    after = combined(report("Day|Rain", "Weather"), report("Town|Qty|Cost|Tax"), *first)
    assert [each.name for each in after] == ["day_rain", *before]


def test_a_name_of_the_last_run_stays_with_its_tables_and_goes_to_no_others():
    tables = list(sourced([report("Town|Qty"), report("Day|Rain", "Weather")]))
    found = combine_tables(tables, earlier={tables[1].name: "town_qty"})
    assert [each.name for each in found] == ["town_qty_2", "town_qty"]
