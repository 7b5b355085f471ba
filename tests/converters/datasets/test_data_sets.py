import random
from dataclasses import replace

import pytest

from cellrole_converters.datasets.combining import combiner, matching, templates
from cellrole_converters.datasets.combining.combiner import combine_tables
from tests.converters.datasets.reports import TOWNS, combined, report, sourced, values

FIRST, SECOND, GAP = ["11", "14", "17", "20"], ["18", "21", "24", "27"], [""] * 4
FRUIT = ("Fig", "Plum", "Pear", "Lime")


def test_added_missing_reordered_and_renamed_columns_make_one_data_set():
    (found,) = combined(
        report("Town|Qty|Revenue", "Sales, January 2026"),
        report("Town|Revenue|Quantity", "Sales, February 2026"),
        report("City|Quantity|Turnover|Returns", "Sales, March 2026"),
        report("Town|Revenue", "Sales, April 2026"),
    )
    assert values(found) == {
        "Town": [*TOWNS] * 4,
        "Quantity": FIRST + SECOND + FIRST + GAP,
        "Revenue": SECOND + FIRST + SECOND + FIRST,
        "Returns": GAP + GAP + ["25", "28", "31", "34"] + GAP,
    }
    by_name = {column.name: column.texts()[::4] for column in found.columns}
    assert by_name["source_period"] == ["2026-01", "2026-02", "2026-03", "2026-04"]
    assert by_name["source_title"][0] == "Sales, January 2026"
    assert found.warnings[0] == "a.xlsx / S / A2:C6: column Qty: taken to be Quantity under another name"


@pytest.mark.parametrize(
    "pair",
    [
        *("Units|Units sold", "Unit price|unit_price", "Order count|OrderCount"),
        *("Recieved|Received", "Cost (EUR)|Cost in €", "Weight (kg)|Wt [kilograms]", "Cost (kEUR)|Cost (€ thousands)"),
    ],
)
def test_other_words_for_one_column_are_joined(pair):
    (found,) = combined(*(report(f"Town|Staff|{name}") for name in pair.split("|")))
    assert list(values(found).values())[2:] == [SECOND * 2]


@pytest.mark.parametrize(
    "pair",
    [
        *("Budget|Actual", "2023|2024", "Sales 2023|Sales 2024", "YTD (2023)|YTD (2024)", "Net pay|Gross pay"),
        *("Revenue|Net revenue", "Sales|Sales tax", "Imports|Exports", "Male|Female", "Jan|Feb", "Q1|Q2"),
        *("Weight (kg)|Weight (t)", "Cost EUR|Cost USD", "Cost ($000)|Cost ($m)", "Cost|Cost (USD)", "Margin|Margin %"),
        *("Age <5|Age >5", "Under 5 kg|Under 10 kg", "Cost per unit|Units per cost", "EUR/USD|USD/EUR", "Min|Max"),
        *("Employer|Employee", "Sales amount|Sales count", "Hours|Days", "Tons|Tonnes", "Level 1.5|Level 15"),
    ],
)
def test_columns_that_differ_in_meaning_or_unit_stay_apart(pair):
    first, second = pair.split("|")
    (found,) = combined(report(f"Town|Stock|{first}"), report(f"Town|Stock|{second}"))
    assert values(found) == {"Town": [*TOWNS] * 2, "Stock": FIRST * 2, first: SECOND + GAP, second: GAP + SECOND}
    assert f"kept apart from {first}" in found.warnings[0]


@pytest.mark.parametrize("place", ["title", "note"])
@pytest.mark.parametrize(
    ("texts", "names"),
    [
        (("Costs in EUR", "Costs in USD"), ["Cost (EUR)", "Cost (USD)"]),
        (("Costs in RON", "Costs in TRY"), ["Cost (RON)", "Cost (TRY)"]),
        (("Costs in Mexican pesos", "Costs in Chilean pesos"), ["Cost (MXN)", "Cost (CLP)"]),
        (("Costs, try again", "Costs (all)"), ["Cost"]),
        (("Costs in EUR 11/2026", "Costs in USD 12/2026"), ["Cost (EUR)", "Cost (USD)"]),
        (("Costs (thousands)", "Costs (millions)"), ["Cost (thousand)", "Cost (million)"]),
        (("Kosten in TEUR", "Kosten in Mio. €"), ["Cost (thousand EUR)", "Cost (million EUR)"]),
        (("Costs", "All of the amounts above are in thousands of dollars."), ["Cost", "Cost (thousand $)"]),
        (("Harvest in kg", "Harvest in t"), ["Cost (kg)", "Cost (tonnes)"]),
        (("Harvest in 1,000 t", "Harvest, tonnes"), ["Cost (thousand tonnes)", "Cost (tonnes)"]),
        (("Unit: crates", "Unit: pallets"), ["Cost (crates)", "Cost (pallets)"]),
        (("Costs", "Includes a fine of $5 million"), ["Cost"]),
        (("Three months to March", "Costs"), ["Cost"]),
        (("Costs in € million", "Costs, EUR m"), ["Cost"]),
    ],
)
def test_a_unit_in_the_title_or_a_note_counts(place, texts, names):
    (found,) = combined(*(report("Town|Year|Cost", **{place: text}) for text in texts))
    assert list(values(found)) == ["Town", "Year", *names]
    assert ["the units differ" in warning for warning in found.warnings] == [True] * (len(names) - 1)


def test_a_titles_currency_speaks_of_amounts_alone():
    header = "Town|Shop ID|Units sold|Weight (kg)|Price per kg|Last year"
    (found,) = combined(report(header, "Sales in EUR"), report(header, "Sales in USD"))
    assert [name for name, texts in values(found).items() if all(texts)] == header.split("|")[:4]


def test_fractions_and_hundredths_stay_apart():
    (found,) = combined("H Town|Share (%)\nOslo|12\nRome|15", "H Town|Share (%)\nOslo|12%\nRome|15%")
    assert list(values(found).values())[1:] == [["12", "15", "", ""], ["", "", "0.12", "0.15"]]


def test_a_unit_that_some_tables_leave_out_is_assumed_only_if_there_is_one():
    euros, dollars, plain = (f"H Town|Cost\nOslo|{sign}12\nRome|{sign}15" for sign in ("€", "$", ""))
    (found,) = combined(euros, plain)
    assert values(found)["Cost"] == ["12", "15"] * 2
    assert "taken to be in EUR" in found.warnings[0]
    assert list(values(*combined(euros, dollars, plain))) == ["Town", "Cost (EUR)", "Cost ($)", "Cost"]
    assert list(values(*combined(euros, "H Town|Cost\nOslo|1200\nRome|1500"))) == ["Town", "Cost (EUR)", "Cost"]


def test_a_column_of_several_units_keeps_them_under_its_new_name():
    (found,) = combined(*(f"H Town|Qty|{name}\nOslo|1|€2\nRome|2|£3" for name in ("Amount", "Amt")))
    assert values(found)["Amount unit"] == ["€", "£"] * 2


def test_a_new_name_needs_figures_of_the_old_size_and_no_rival():
    assert len(values(*combined(report("Town|Qty"), report("Town|Quantity", scale=1000)))) == 3
    assert len(values(*combined(report("Town|Stock|Sales"), report("Town|Stock|Total sales|Sales amount")))) == 5


@pytest.mark.parametrize(
    ("first", "second", "labels", "count"),
    [
        ("Town", "Site", TOWNS, 3),
        ("Town", "", TOWNS, 3),
        ("Town", "Site", FRUIT, 4),
        ("Origin", "Destination", TOWNS, 4),
        ("Birth town", "Work town", TOWNS, 4),
    ],
)
def test_texts_are_joined_by_their_place_and_values(first, second, labels, count):
    (found,) = combined(report(f"{first}|Stock|Cost"), report(f"{second}|Stock|Cost", labels=labels))
    assert len(values(found)) == count


def test_a_repeated_name_is_known_by_the_column_before_it():
    (found,) = combined(report("Town|Men|%|Women|%"), report("Town|Women|%|Men|%"))
    assert values(found)["%"] == [*SECOND, "32", "35", "38", "41"]


@pytest.mark.parametrize(
    "pictures",
    [
        (report("Town|Revenue", ""), report("Town|Rainfall", "")),
        (report("Town|2023|2024", "Births"), report("Town|2024|2025", "Rainfall")),
        (report("Name|Cost|Total", "Trips"), report("Name|Cost|Total|Calories", "Menu", labels=FRUIT)),
        ("Oslo|1\nRome|2",) * 2,
    ],
)
def test_strangers_stay_apart(pictures):
    assert len(combined(*pictures)) == 2


def test_equal_headers_are_enough():
    assert len(combined(report("Name|UnitCost", "Trips"), report("unitcost|NAME", "Menu", labels=FRUIT))) == 1


def test_a_sheets_own_source_title_is_kept():
    (found,) = combined(report("Town|source_title"))
    by_name = {column.name: column.texts() for column in found.columns}
    assert (by_name["source_title (2)"], by_name["source_title"]) == (FIRST, ["Town report"] * 4)


def test_long_tables_are_matched_by_the_names_that_were_unpivoted():
    sales, stranger = combined(
        report("Town|Quantity|Revenue", "Sales in EUR"),
        report("Town|Qty|Net revenue", "Sales in EUR"),
        report("Town|Quantity|Revenue", "Sales in USD"),
        report("Town|Rain|Snow", "Weather"),
        long=True,
    )
    found = values(sales)
    assert list(found) == ["Town", "column_label", "value (EUR)", "value (USD)", "unit"]
    assert found["column_label"][8:10] == ["Quantity", "Net revenue"]
    assert [table.source.file for table in stranger.tables] == ["d.xlsx"]


def test_years_that_move_on_make_one_long_table():
    (found,) = combined(report("Town|2023|2024"), report("Town|2025|2026"), long=True)
    assert list(values(found)) == ["Town", "year", "value", "unit"]
    assert values(found)["year"] == ["2023", "2024"] * 4 + ["2025", "2026"] * 4


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_no_value_is_lost_and_the_order_of_the_files_does_not_matter(seed, long):
    generator = random.Random(seed)
    names = ["Qty", "Quantity", "Units", "Sales", "Revenue", "Cost (EUR)", "Cost (USD)", "Cost", "2023", "%", "%", ""]
    titles = ["", "Sales", "Sales in EUR", "Stock (thousands)"]
    pictures = [report("|".join(["Town", *generator.sample(names, 4)]), generator.choice(titles)) for _ in range(12)]
    tables = list(sourced(pictures, long=long))

    def result(tables):
        fresh = [replace(table, findings=[]) for table in tables]
        return [(each.name, values(each), each.warnings, each.mapping) for each in combine_tables(fresh)]

    def figures(columns):
        return sorted(text for texts in columns for text in texts if text.isdigit())

    found = result(tables)
    assert result(generator.sample(tables, len(tables))) == found
    given = (column.texts() for table in tables for column in table.load() if column.letter)
    assert figures(texts for _, columns, *_ in found for texts in columns.values()) == figures(given)


def test_each_header_is_compared_with_only_a_few_others(monkeypatch):
    compared = []
    monkeypatch.setattr(templates, "_belong_together", lambda *pair: compared.append(pair))
    assert len(combined(*(report(f"Town|Item {number}") for number in range(60)))) == 60
    assert 60 < len(compared) <= 8 * 60


def test_a_template_whose_columns_never_come_again_is_not_made_one_huge_table(monkeypatch):
    monkeypatch.setattr(combiner, "_MOST_FURTHER_COLUMNS", 1)
    found = combined(*(report(f"Town|Sales {year}") for year in (2023, 2024, 2025)))
    assert ["--shape long" in each.warnings[0] for each in found] == [True] * 3


@pytest.mark.parametrize(
    ("corner", "titles", "labels", "count"),
    [
        ("", ("", ""), FRUIT, 2),
        ("Name", ("", ""), FRUIT, 2),
        ("", ("", ""), TOWNS, 1),
        ("", ("Election 2022", "Election 2026"), FRUIT, 1),
        ("Precinct", ("", ""), FRUIT, 1),
        ("Precinct", ("Mayor", "Sheriff"), TOWNS, 1),
        ("Precinct", ("Mayor", "Rainfall"), FRUIT, 2),
    ],
)
def test_long_tables_of_the_same_columns_need_a_sign_beyond_common_names(corner, titles, labels, count):
    pictures = report(f"{corner}|Ada|Bo", titles[0]), report(f"{corner}|Cy|Di|Ed", titles[1], labels=labels)
    found = combined(*pictures, long=True)
    assert (len(found), found[0].warnings) == (count, [])
    assert {label for each in found for label in values(each)["column_label"]} == {"Ada", "Bo", "Cy", "Di", "Ed"}


def test_the_same_months_are_no_sign():
    months = ("January", "February", "March", "April")
    assert len(combined(*(report(f"Month|{name}", "", labels=months) for name in ("Rain", "Rent")), long=True)) == 2


def test_long_tables_whose_labels_lie_at_other_levels_stay_apart():
    two_levels = "t:Town report\nH |Bill 7|Bill 7|Bill 7\nH Town|For|Against|Void\nOslo|1|2|9\nRome|3|4|1\nPisa|5|6|2"
    assert len(combined(report("Town|For|Against|Void"), two_levels, long=True)) == 2


@pytest.mark.parametrize("name", ["Visits (all)", "Visitors", "Footfall"])
@pytest.mark.parametrize("order", ["Staff|Cost|Stock|{}", "{}|Stock|Staff|Cost", "Cost|Staff|{}|Stock"])
def test_a_column_that_begins_as_another_ends_is_warned_of_in_any_order(order, name):
    (found,) = combined(report("Town|Staff|Cost|Stock|Visits"), report(f"Town|{order.format(name)}"))
    assert [each.partition(": ")[2] for each in found.warnings] == [
        f"column {name}: kept apart from Visits, since it may not mean the same"
    ]


@pytest.mark.parametrize("long", [False, True])
def test_nearly_the_same_name_is_warned_of_wherever_it_stands(long):
    (found,) = combined(report("Town|Visits|Staff|Cost"), report("Town|Rent|Staff|Cost|Visits (all)"), long=long)
    assert "Visits (all): kept apart from Visits," in "".join(found.warnings)


def test_nearly_the_same_name_is_warned_of_among_very_many(monkeypatch):
    monkeypatch.setattr(matching, "_MOST_COMPARED", 2)
    (found,) = combined(report("Town|Rent|Tax|Staff|Cost|Visits"), report("Town|Visits (all)|Staff|Cost"))
    assert "Visits (all): kept apart from Visits," in "".join(found.warnings)
