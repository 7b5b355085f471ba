import pytest

from cellrole_converters.grammar.periods import period_of, source_period

TITLES = {
    "2026": ["Sales 2026", "FY2026", "Prices 2026 (2015 = 100)", "Store 2041: 2026", "2026, printed 3 April 2026"],
    "2026-Q1": [
        *("Q1 2026", "2026-Q1", "2026Q1", "1Q 2026", "First quarter of 2026", "1. Quartal 2026", "T1 2026", "2026T1"),
        *("1er trimestre 2026", "Primer trimestre de 2026", "2026年第1四半期", "Quarter 1, 2026"),
    ],
    "2026-03": [
        *("March 2026", "Mar-2026", "Mar '26", "März 2026", "mars 2026", "marzo de 2026", "maart 2026", "март 2026"),
        *(
            "03/2026",
            "3/2026",
            "2026-03",
            "2026M03",
            "2026M3",
            "2026年3月",
            "Report 2026 / March",
            "Q1 2026: March 2026",
        ),
        *("March 2026, updated 2026-04-02", "Top 10 in March 2026"),
    ],
    "2026-03-04": ["2026-03-04 00:00:00", "4 March 2026", "March 4th, 2026", "04.03.2026", "2026年3月4日"],
    "": [
        *("Sales", "March", "2025 and 2026", "2025/26", "2024-2026", "March 2026 against March 2025", "03/04/2026"),
        *("January to March 2026", "May–June 2026", "1-15 March 2026", "2011-12", "Since April 1, 2001", "Mar-26"),
        *("Invoice 2019", "Jan Smith, 2026", "31 February 2026", "Q1 2025/26", "12026", "Rate 0.2026"),
    ],
}


@pytest.mark.parametrize(("period", "titles"), TITLES.items())
def test_a_title_tells_its_period_or_nothing(period, titles):
    assert {title: source_period("a.csv", "", title) for title in titles} == dict.fromkeys(titles, period)


@pytest.mark.parametrize(
    ("file", "sheet", "title", "period"),
    [
        ("sales_2026_03.xlsx", "Sheet1", "Sales", "2026-03"),
        ("sales202603.xlsx", "", "", "2026-03"),
        ("20260304.csv", "", "", "2026-03-04"),
        ("SalesMarch2026.csv", "", "", "2026-03"),
        ("sales 2026.xlsx", "Mar", "", "2026-03"),
        ("2026/q2.xlsx", "", "", "2026-Q2"),
        ("2011-12.xlsx", "", "December 2011", "2011-12"),
        ("03-04-2026.xlsx", "April", "", "2026-04-03"),
        ("2026-04.xlsx", "", "March 2026", ""),
        ("2025.xlsx", "2026", "", ""),
        ("2026-Q2.xlsx", "March", "", ""),
        ("2026/notes.xlsx", "", "", ""),
        ("c2019f3a.xlsx", "", "", ""),
    ],
)
def test_title_sheet_and_file_complete_or_contradict_each_other(file, sheet, title, period):
    assert source_period(file, sheet, title) == period


@pytest.mark.parametrize(
    ("kind", "period", "labels"),
    [
        (
            "quarter",
            "2026-Q1",
            ["Q1", "1Q", "Qtr 1", "1st quarter", "1. Quartal", "1er trimestre", "第1四半期", "I квартал"],
        ),
        ("month", "2026-03", ["Mar", "March", "März", "março", "maart", "marzec", "март", "3月"]),
        ("period", "2026-Q1", ["Q1 2026", "First quarter of 2026", "Primer trimestre de 2026", "2026T1"]),
        ("period", "2026-03-04", ["4 March 2026", "4 de marzo de 2026"]),
        (None, "2026", ["Quarter", "I", "Marching"]),
    ],
)
def test_a_label_and_a_sheets_name_tell_the_same_period(kind, period, labels):
    found = {label: (period_of(label), source_period("2026.xlsx", label)) for label in labels}
    assert found == dict.fromkeys(labels, (kind, period))
