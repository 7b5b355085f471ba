import random

import pytest

from cellrole_converters.errors import CellroleError
from tests.converters.datasets.collecting import by_example


def staff(branch, month, first, second):
    return f"""
t:Staff of the {branch} branch
t:As at {month} 2026
o:Manager:|o:{branch[::-1].title()}
H Name|Grade|Pay
g:10 Front office
{first}|A-1|100
g:20 Yard
{second}|B-2|250
n:Checked by {branch[0]}. Moss"""


STAFF = {
    "north/staff_oslo.xlsx!Main hall": staff("Old Quay", "March", "Ann", "Bo"),
    "south/staff_rome.xlsx!Annex": staff("Hill", "April", "Cy", "Di"),
}


@pytest.mark.parametrize(
    ("shown", "source", "others"),
    [
        (("north", "north"), "folder -1", ("south", "south")),
        (("staff_oslo", "staff_oslo"), "file", ("staff_rome", "staff_rome")),
        (("OSLO", "oslo"), "file like 'staff_{}'", ("rome", "rome")),
        (("Main hall", "Main hall"), "sheet", ("Annex", "Annex")),
        (("Old Quay", "Old Quay"), None, ("Hill", "Hill")),
        (("2026-03", "2026-03"), None, ("2026-04", "2026-04")),
        (("March", "March"), None, ("April", "April")),
        (("Yauq Dlo", "Yauq Dlo"), "key 'manager'", ("Llih", "Llih")),
        (("O. Moss", "O. Moss"), "note like 'Checked by {}'", ("H. Moss", "H. Moss")),
        (("10 Front office", "20 Yard"), None, ("10 Front office", "20 Yard")),
        (("10", "20"), None, ("10", "20")),
        (("Front office", "Yard"), None, ("Front office", "Yard")),
        (("A", "B"), "column 'Grade' like '{}-*'", ("A", "B")),
    ],
)
def test_a_field_comes_from_any_place_or_a_part_of_it(shown, source, others):
    result = by_example(STAFF, "field,name,pay", f"{shown[0]},Ann,100", f"{shown[1]},Bo,250")
    assert result.rows[2:] == [f"{others[0]},Cy,100", f"{others[1]},Di,250"]
    assert source in (None, result.sources["field"])
    assert result.made.faults() == []


def race(title, *names):
    return f"t:{title}\nH |{'|'.join(names)}\nOslo|1|2\nRome|3|4\nPisa|5|6"


def test_one_field_is_a_title_here_and_a_level_of_the_header_there():
    both = "H |Judge|Judge|Levy|Levy\nH |Yes|No|Yes|No\nOslo|7|8|9|10\nRome|11|12|13|14\nPisa|1|1|1|1"
    beside = "|t:Clerk|t:Coroner\nH |Eve|Fay\nOslo|20|21\nRome|22|23\nPisa|24|25"
    sheets = {"a.xlsx": (f"{race('Mayor', 'Ann', 'Bo')}\n\n{both}", "A2:C5", "A7:E11"), "b.xlsx": beside}
    result = by_example(sheets, "town,office,choice,votes", "Rome,Mayor,Bo,4", "Oslo,Levy,Yes,9")
    assert result.sources["office"] == "header -2 or title -1"
    assert [row for row in result.rows if row.startswith("Oslo")] == [
        *("Oslo,Mayor,Ann,1", "Oslo,Mayor,Bo,2", "Oslo,Judge,Yes,7", "Oslo,Judge,No,8"),
        *("Oslo,Levy,Yes,9", "Oslo,Levy,No,10", "Oslo,Clerk,Eve,20", "Oslo,Coroner,Fay,21"),
    ]


@pytest.mark.parametrize(
    "header",
    [
        "H Firm|2023|2023|2024|2024|Change\nH |Staff|Sales|Staff|Sales|",
        "H Firm|staff_2023|sales_2023|staff_2024|sales_2024|change",
    ],
)
def test_two_measures_stand_side_by_side_under_each_year(header):
    sheets = {"a.csv": f"{header}\nAlder|3|40|5|60|20\nMoss|7|80||90|10"}
    result = by_example(sheets, "firm,year,staff,sales", "Alder,2023,3,40", "Alder,2024,5,60")
    assert result.rows == ["Alder,2023,3,40", "Alder,2024,5,60", "Moss,2023,7,80", "Moss,2024,,90"]


def test_texts_are_unpivoted_too():
    sheets = {"a.csv": "H Name|Mon|Tue\nAnn|early|late\nBo||night"}
    assert by_example(sheets, "name,day,shift", "Ann,Tue,late").rows == [
        "Ann,Mon,early",
        "Ann,Tue,late",
        "Bo,Tue,night",
    ]


def test_a_group_runs_on_over_pages_that_are_tables_of_their_own():
    page = "t:Heron Ltd\nH Supplier|Amount\n"
    picture = f"{page}g:6100 Rent\nAlder|1\ng:6200 Fuel and oil\nMoss|2\n\n"
    picture += f"{page}Quay|3\ng:6200 Fuel and oil (continued)\nTern|4"
    result = by_example({"a.csv": (picture, "A2:B6", "A9:B12")}, "account,supplier,amount", "Rent,Alder,1")
    assert result.rows == ["Rent,Alder,1", "Fuel and oil,Moss,2", "Fuel and oil,Quay,3", "Fuel and oil,Tern,4"]


def test_a_heading_that_was_read_as_a_title_or_a_record_is_known_by_its_value():
    sheets = {
        "a.csv": "H Item|Bin|Count\ng:Ropes\nHemp|A|1\ng:Paints\nRed|B|2",
        "b.csv": "t:Paints\nH Item|Bin|Count\nBlue|C|3\nRopes\nSisal|D|4",
    }
    result = by_example(sheets, "kind,item,count", "Ropes,Hemp,1", "Paints,Red,2")
    assert result.rows[2:] == ["Paints,Blue,3", "Ropes,Sisal,4"]


def test_a_label_that_is_written_once_is_filled_in_if_an_example_shows_that():
    sheets = {"a.csv": "H Region|Town|Units\nNorth|Oslo|1\n|Bodo|2\nSouth|Rome|3"}
    assert by_example(sheets, "region,town,units", "North,Bodo,2").rows == [
        "North,Oslo,1",
        "North,Bodo,2",
        "South,Rome,3",
    ]


def test_values_are_found_in_another_spelling_and_come_out_in_the_examples():
    sheets = {
        "a.csv": "H Day|Share|Price\n01/03/2026|12.5%|7.504\n02/03/2026|50%|3",
        "b.csv": "H Day|Share|Price\n04/05/2026|1%|2.5",
    }
    result = by_example(sheets, "day;share;price", "2026-03-01;12.5%;7.50")
    assert result.rows == ["2026-03-01,0.125,7.504", "2026-03-02,0.5,3.00", "2026-05-04,0.01,2.50"]


def test_dates_that_no_file_settles_stay_text_and_that_is_said():
    result = by_example({"a.csv": "H Day|Units\n01/03/2026|1\n02/03/2026|2"}, "day,units", "01/03/2026,1")
    assert result.rows == ["01/03/2026,1", "02/03/2026,2"]
    assert "--dates" in result.made.open_questions[0]


def test_whole_examples_do_not_cost_the_fractions_of_other_files():
    sheets = {"a.csv": "H Town|Cost\nOslo|10\nRome|20", "b.csv": "H Town|Cost\nPisa|2.5"}
    assert by_example(sheets, "town,cost", "Oslo,10").rows == ["Oslo,10.0", "Rome,20.0", "Pisa,2.5"]


SALES = "t:Sales\nH Town|Quantity|Price\nOslo|1|5\nRome|2|6\nPisa|3|7"


def test_other_layouts_are_matched_by_names_and_values_and_the_names_are_kept():
    sheets = {"a.csv": SALES, "b.csv": "H Qty|Site\n4|Rome\n5|Oslo", "c.csv": "H Site|Qty\nGraz|6"}
    result = by_example(sheets, "town,count", "Rome,2")
    assert result.rows[3:] == ["Rome,4", "Oslo,5", "Graz,6"]
    assert result.sources == {"town": "column 'Town' or column 'Site'", "count": "column 'Quantity' or column 'Qty'"}
    assert set(result.findings) == {("b.csv", "other_source"), ("c.csv", "other_source")}


@pytest.mark.parametrize(
    "other",
    [
        "H Year|Oslo|Rome\n2023|7|8\n2024|9|10",
        "H Town|Year|Visitors\nOslo|2023|7\nRome|2023|8\nOslo|2024|9\nRome|2024|10",
    ],
)
def test_a_turned_or_a_long_table_gives_the_same_fields(other):
    sheets = {"a.csv": "H Town|2023|2024\nOslo|1|2\nRome|3|4\nPisa|5|6", "b.csv": other}
    result = by_example(sheets, "town,year,visitors", "Rome,2024,4", "Oslo,2023,1")
    assert result.rows[6:] == ["Oslo,2023,7", "Rome,2023,8", "Oslo,2024,9", "Rome,2024,10"]


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ("H Town|Budget\nOslo|4\nRome|5", "it has no count (column 'Quantity')"),
        ("H Town|Quantity\nOslo|many\nRome|few", "its count cannot be read as integer"),
        ("t:In thousands\nH Town|Quantity\nOslo|4\nRome|5", "its count is in thousand, and not in plain numbers"),
    ],
)
def test_a_table_that_does_not_fit_is_listed_and_never_forced_in(other, reason):
    result = by_example({"a.csv": SALES, "b.csv": other}, "town,count", "Rome,2")
    assert (len(result.rows), list(result.misfits.values())) == (3, [reason])
    assert result.made.faults() == [f"b.csv: is missing from the data set, since {reason}"]


def test_a_row_from_a_table_that_did_not_fit_takes_it_in():
    sheets = {"a.csv": SALES, "b.csv": "H Town|Sent\nOslo|4\nRome|5"}
    assert by_example(sheets, "town,count", "Rome,2", "Rome,5").rows[3:] == ["Oslo,4", "Rome,5"]


def test_a_cross_table_of_another_subject_stays_out():
    stranger = "t:Rainfall\nH |Yes|No\nApril|1|2\nMay|3|4"
    sheets = {"a.csv": race("Mayor", "Yes", "No"), "b.csv": race("Clerk", "Cy", "Di"), "c.csv": stranger}
    result = by_example(sheets, "town,office,choice,votes", "Rome,Mayor,No,4")
    assert (len(result.rows), list(result.misfits)) == (12, ["c.csv / A2:C4"])


def test_a_second_sheet_with_the_same_rows_stays_out_unless_a_field_tells_it_apart():
    plan = SALES.replace("|2|", "|9|")
    sheets = {
        "a.xlsx!Actual": SALES,
        "a.xlsx!Plan": plan,
        "b.xlsx!Actual": "H Town|Quantity\nGraz|4",
        "b.xlsx!Plan": plan,
    }
    assert by_example(sheets, "town,count", "Rome,2").rows == ["Oslo,1", "Rome,2", "Pisa,3", "Graz,4"]
    assert len(by_example(sheets, "kind,town,count", "Actual,Rome,2").rows) == 10


def test_tables_that_repeat_each_others_rows_are_reported():
    sheets = {"a.csv": "H Town|2023\nOslo|1\nRome|2", "b.csv": "H Town|2023\nOslo|3\nRome|4"}
    assert by_example(sheets, "town,year,units", "Rome,2023,2").findings == [("b.csv", "repeated_rows")]


def test_a_total_that_is_no_sum_is_skipped_unless_an_example_has_it():
    sheets = {"a.csv": "H Age|Total|Men|Women\nYoung|5|4|6\nOld|2|1|3"}
    assert by_example(sheets, "age,sex,rate", "Old,Men,1").rows == [
        "Young,Men,4",
        "Young,Women,6",
        "Old,Men,1",
        "Old,Women,3",
    ]
    assert len(by_example(sheets, "age,sex,rate", "Old,Men,1", "Young,Total,5").rows) == 6


def test_two_readings_name_the_row_that_decides():
    sheets = {"a.csv": "H Item|Ordered|Sent\nRope|5|5\nOar|3|2"}
    assert by_example(sheets, "item,count", "Rope,5").made.open_questions == [
        "example.csv: count was taken from column 'Ordered', but may come from column 'Sent'. "
        "To decide, add a row for a.csv / A1:C3, row 3, whose count is '3' or else '2'"
    ]
    result = by_example(sheets, "item,count", "Rope,5", "Oar,2")
    assert (result.rows, result.made.open_questions) == (["Rope,5", "Oar,2"], [])


def test_a_row_that_is_not_found_or_is_a_total_is_named():
    result = by_example({"a.csv": f"{SALES}\nS Total|6|18"}, "town,count,price", "Oslo,1,5", "Rome,2,60", "Total,6,18")
    assert result.rows == ["Oslo,1,5", "Rome,2,6", "Pisa,3,7"]
    assert result.made.unused_examples == [
        "example.csv: row 3 was not found. The nearest is a.csv / A2:C6, row 4, which lacks the price '60'",
        "example.csv: row 4 is in a.csv / A2:C6, row 6, but does not come out, since it was read as a total; "
        "labels can correct that",
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["town,count"], "needs a row with the columns' names"),
        (["town,Town", "Oslo,1"], "the same name"),
        (["town,count,", "Oslo,1,5"], "row 2 has a value in a column without a name"),
        (["town,count", "Nice,77", "Lyon,78"], "row 2 was not found, nor .* No other row was found either"),
        (["town,count", *["Oslo,1"] * 201], "more than 200 rows"),
    ],
)
def test_examples_that_cannot_work_are_refused(lines, message):
    with pytest.raises(CellroleError, match=message):
        by_example({"a.csv": SALES}, *lines)


def test_a_title_above_the_example_and_empty_rows_change_nothing():
    assert by_example({"a.csv": SALES}, "Wanted", "", "town,count", "", "rome,2").rows == ["Oslo,1", "Rome,2", "Pisa,3"]


@pytest.mark.parametrize("seed", range(12))
def test_any_three_rows_of_a_cross_table_give_all_the_others(seed):
    generator = random.Random(seed)
    figures, sheets, wanted = iter(generator.sample(range(100, 1000), 200)), {}, []
    for site in ("Old Quay", "Thousand Oaks", "Mill Lane"):
        goods, lines = generator.sample(["Rope", "Oars", "Deck paint", "Flares"], generator.randint(2, 4)), []
        for group in generator.sample(["Retail", "Trade and export", "Online"], 2):
            lines.append(f"g:{group}")
            for town in generator.sample(["Oslo", "Rome", "Pisa", "St Gallen"], generator.randint(2, 3)):
                counts = [str(next(figures)) for _ in goods]
                lines.append("|".join([town, *counts]))
                wanted += (f"{site},{group},{town},{each},{count}" for each, count in zip(goods, counts, strict=True))
        sheets[f"{len(sheets)}.csv"] = "\n".join([f"t:Depot: {site}", f"H Town|{'|'.join(goods)}", *lines])
    examples = generator.sample([row for row in wanted if row.startswith("Old Quay")], 3)
    assert by_example(sheets, "site,channel,town,goods,count", *examples).rows == wanted


def test_an_example_is_found_anywhere_in_a_long_table():
    lines = [f"g:Aisle {number}\n" * (number % 50 == 0) + f"Item {number}|{number % 7}" for number in range(4000)]
    result = by_example({"a.csv": "\n".join(["H Item|Count", *lines])}, "aisle,item,count", "3750,ITEM 3777,4")
    assert result.rows == [f"{number // 50 * 50},Item {number},{number % 7}" for number in range(4000)]


def test_a_value_that_an_example_leaves_out_does_no_harm():
    result = by_example({"a.csv": SALES}, "town,count,price", "Oslo,1,", "Rome,2,")
    assert (result.rows[0], result.made.faults()) == ("Oslo,1,5", [])
    assert by_example({"a.csv": SALES}, "town,count,cost", "Oslo,1,5", "Rome,2,").rows[1] == "Rome,2,6"
