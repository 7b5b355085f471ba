import random

import pytest

from cellrole_converters.findings import Code
from cellrole_converters.ranges import cell_name
from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.footnotes import Footnotes
from cellrole_converters.tables.listing import list_captions, list_filled
from cellrole_converters.tables.long import long_table
from tests.converters.tables.drawing import draw, structure_of

AFTER_LABELS = [
    "value",
    "unit",
    "is_derived",
    "cell_marks",
    "source_cell",
    "source_row",
    "source_marks",
    "source_notes",
]


def shapes_of(picture, merges=(), keep=(), **options):
    sheet, roles = draw(picture, merges, **options)
    structure = structure_of(sheet, roles)
    (wide,) = extract_tables(sheet, structure).tables
    return wide, long_table(sheet, structure.tables[0], wide, keep)


def long_of(picture, merges=(), **options):
    return {column.name: column.texts() for column in shapes_of(picture, merges, **options)[1].columns}


def labels_of(picture, merges=()):
    columns = long_of(picture, merges)
    return {name: ",".join(texts) for name, texts in columns.items() if name not in AFTER_LABELS}


def test_a_cross_table_has_a_row_for_each_cell():
    _, table = shapes_of("H Town|2023|2024\ng:North\nOslo|1|2\nAlta||4\nS Total|1|6")
    assert [column.name for column in table.columns] == ["row_group", "Town", "year", *AFTER_LABELS]
    assert [column.type for column in table.columns[2:4]] == ["integer", "integer"]
    assert list(zip(*(column.texts() for column in table.columns[1:9]), strict=True)) == [
        ("Oslo", "2023", "1", "", "False", "", "B3", "3"),
        ("Oslo", "2024", "2", "", "False", "", "C3", "3"),
        ("Alta", "2024", "4", "", "False", "", "C4", "4"),
        ("Total", "2023", "1", "", "True", "", "B5", "5"),
        ("Total", "2024", "6", "", "True", "", "C5", "5"),
    ]


# The picture, its merges, and the labels of the long table.
LEVELS = {
    "a label merged down": (
        "H |2023||Total\nH |Men|Women\nOslo|1|2|3",
        ["B1:C1", "D1:D2"],
        {"row_label": "Oslo,Oslo,Oslo", "year": "2023,2023,", "column_label": "Men,Women,Total"},
    ),
    "a year beside its like": (
        "H Town|Census||2024\nH |2010|2020\nOslo|1|2|3",
        ["B1:C1", "D1:D2"],
        {"Town": "Oslo,Oslo,Oslo", "column_label": "Census,Census,", "year": "2010,2020,2024"},
    ),
    "a year over one column": (
        "H Town|2023||2024\nH |Men|Women|Men\nOslo|1|2|3",
        ["B1:C1"],
        {"Town": "Oslo,Oslo,Oslo", "year": "2023,2023,2024", "column_label": "Men,Women,Men"},
    ),
    "broken names": (
        "H Town|Goods|Goods sent\nH |received|out\nOslo|1|2",
        [],
        {"Town": "Oslo,Oslo", "column_label": "Goods received,Goods sent out"},
    ),
    "a label that names the level below": (
        "H |Age group\nH |0-17|18+\nMay|1|2",
        ["B1:C1"],
        {"month": "May,May", "column_label": "Age group,Age group", "Age group": "0-17,18+"},
    ),
    "a corner that names both": ("H Town \\ Sex|Men|Women\nOslo|1|2", [], {"Town": "Oslo,Oslo", "Sex": "Men,Women"}),
    "a corner that names the columns": ("H Year|2023|2024\nA|1|2", [], {"row_label": "A,A", "Year": "2023,2024"}),
    "attributes": (
        "H Town|Zip code|Q1|Q2|Remark\nOslo|150|1|2|new",
        [],
        {"Town": "Oslo,Oslo", "Zip code": "150,150", "Remark": "new,new", "quarter": "Q1,Q2"},
    ),
    "a rank": ("H Rank|Port|In|Out\n1|Oslo|5|2", [], {"Rank": "1,1", "Port": "Oslo,Oslo", "column_label": "In,Out"}),
    "codes": ("H Zip|Sum\n01234|1\n19901|2\nn:1 Note.", [], {"Zip": "01234,19901", "column_label": "Sum,Sum"}),
    "a reserved name": ("H Value|Jan|Feb\nLow|1|2", [], {"Value (2)": "Low,Low", "month": "Jan,Feb"}),
    "no header": (
        "Oslo|1|2\nRome||4",
        [],
        {"row_label": "Oslo,Oslo,Rome", "column_label": "column_2,column_3,column_3"},
    ),
    "a word among years": (
        "H Year|Sum\n2023|1\n2024|2\nS Total|3",
        [],
        {"Year": "2023,2024,Total", "column_label": "Sum,Sum,Sum"},
    ),
}


@pytest.mark.parametrize(("picture", "merges", "labels"), LEVELS.values(), ids=LEVELS)
def test_levels_are_aligned_and_named(picture, merges, labels):
    assert labels_of(picture, merges) == labels


@pytest.mark.parametrize(
    "picture",
    [
        "H Name|Team|Age|Pay\nAda|Sales|36|900\nBo|Legal|41|800",
        "H Order|Buyer|Item|Count|Price\nA1|Ada|Ink|3|9.5\nA2|Bo|Pen|4|1.5",
        "H Town|Year|People\nOslo|2023|7\nOslo|2024|8",
        "H Name|Team\nAda|Sales\nBo|Legal",
    ],
)
def test_a_list_of_records_stays_as_it_is(picture):
    wide, long = shapes_of(picture)
    assert long is wide


def test_nested_labels_are_unpivoted_and_each_fill_is_listed_once():
    picture, merges = "H Town|Sex|Age|In|Out\nOslo|Men|Old|1|2\n|Women|Old|3|4", ["A2:A3"]
    assert labels_of(picture, merges)["Town"] == "Oslo,Oslo,Oslo,Oslo"
    assert list_filled(draw(picture, merges)[0], shapes_of(picture, merges)[1]) == [(3, "Town", "A2", "merge")]


def test_a_column_of_totals_is_derived():
    assert long_of("H Town|Men|Women|All\nOslo|1|2|=:3")["is_derived"] == ["False", "False", "True"]


def test_a_turned_table_keeps_its_cells():
    columns = long_of("h:Town|Oslo|Rome\nh:2023|1|2\nh:2024|3|4")
    assert (columns["Town"], columns["year"]) == (["Oslo", "Oslo", "Rome", "Rome"], ["2023", "2024"] * 2)
    assert (columns["value"], columns["source_cell"]) == (["1", "3", "2", "4"], ["B2", "B3", "C2", "C3"])


def test_a_missing_value_keeps_its_mark_and_a_record_without_values_its_label():
    columns = long_of("H Town|2023|2024\nOslo|..|2.5\nAlta\nRome|3|4¹")
    assert columns["Town"] == ["Oslo", "Oslo", "Alta", "Rome", "Rome"]
    assert columns["value"] == ["", "2.5", "", "3.0", "4.0"]
    assert columns["cell_marks"] == ["..", "", "", "", "4¹"]
    assert columns["source_cell"] == ["B2", "C2", "", "B4", "C4"]


@pytest.mark.parametrize("stored", [True, False])
def test_words_among_numbers_become_marks(stored):
    _, table = shapes_of("H Town|2023|2024\nOslo|1|2\nAlta|3|see above\nRome|5|6", stored=stored)
    columns = {column.name: column.texts() for column in table.columns}
    assert (columns["value"], columns["cell_marks"][3]) == (["1", "2", "3", "", "5", "6"], "see above")
    assert ["cell_marks" in warning and "C3" in warning for warning in table.warnings] == [True]


def test_numbers_that_can_be_read_in_two_ways_leave_the_values_as_text():
    value = shapes_of("H Town|2023|2024\nOslo|1,234|7\nRome|2,345|8")[1].columns[2]
    assert (value.type, value.texts()) == ("text", ["1,234", "7", "2,345", "8"])
    assert "--decimal" in value.remark
    assert value.readings["comma"].values.tolist() == [1.234, 7, 2.345, 8]


def test_words_under_periods_are_values():
    assert long_of("H Pupil|2023|2024\nAda|good|fair\nBo|poor|good")["value"] == ["good", "fair", "poor", "good"]


@pytest.mark.parametrize(
    ("picture", "units"),
    [
        ("H Town|Cost|Share\nOslo|$5|12%", "$,%"),
        ("H Town|Catch (tonnes)|Share (%)|Boats\nOslo|5|12|3", "tonnes,per cent,"),
        ("H Town|Cost (millions)|Share (%)\nOslo|$5|12%", "millions ($),%"),
        ("H Item|Unit|2024|Percent change\nCoal|Tons|5|2", "Tons,"),
        ("H Item|2024 (1,000)\nPeople|5\nMedian age|38", "1,000,"),
        ("H Currency|2024\nEuro|5\nDollar|4", ","),
        ("H Plant|Unit|2023|2024\nWeir|North|5|4", ","),
        ("H Town|2023 (JPY)|2024 (en milliers)\nOslo|5|4", "JPY,en milliers"),
        ("H Town|2023 (USD thousands)|2024 (MXN)|2025 (SEK)\nOslo|$5|$4|3 kr", "USD thousands,MXN,SEK"),
        ("H Town|2023|2024\nDetroit (MI)|5|4\nMadrid (MAD)|5|4\nExports (g)|5|4", ",,,,,"),
        ("H Town|CM|GB|MW|ha\nOslo|5|4|3|2", ",,MW,ha"),
        ("H Item|2023 (US$)|2024 (EUR)\nSales (USD)|5|4", "US$,"),
        ("H Size|Area (mil. sq. ft.)|Shops\ng:Floor (square feet)\nSmall|5|4", ",square feet"),
    ],
)
def test_a_unit_is_given_only_where_nothing_speaks_against_it(picture, units):
    assert ",".join(long_of(picture)["unit"]) == units


@pytest.mark.parametrize(
    ("cell", "label"),
    [
        *(("250 g", "kg"), ("250 m", "km"), ("250 m", "square metres"), ("250 km", "km/h"), ("250 Ft", "ft")),
        *(("250 EUR", "USD thousands"), ("250 t", "USD per tonne"), ("250 $", "AED"), ("250 $", "tonnes")),
    ],
)
def test_a_cells_own_unit_overrules_its_labels_with_a_warning(cell, label):
    picture = f"H Town|2023 ({label})|2024 ({label})\nOslo|{cell}|4"
    columns, (finding,) = long_of(picture), shapes_of(picture)[1].findings
    assert (columns["value"], columns["unit"]) == (["250", "4"], [cell.split()[1], label])
    assert (finding.code.name, [box.a1 for box in finding.cells]) == ("SEVERAL_UNITS", ["B2"])


@pytest.mark.parametrize(("cell", "unit"), [("250 g", "g"), ("250 grams", "")])
def test_a_text_among_the_values_does_not_get_the_labels_unit(cell, unit):
    assert long_of(f"H Town|2023 (kg)|2024 (kg)\nOslo|{cell}|4\nRome|3|5\nPisa|6|7")["unit"][:2] == [unit, "kg"]


@pytest.mark.parametrize(
    ("labels", "name"), [("1. Quartal|2. Quartal", "quarter"), ("maart|mei", "month"), ("3月|4月", "month")]
)
def test_periods_name_their_level_in_any_known_language(labels, name):
    assert list(labels_of(f"H Town|{labels}\nOslo|1|2")) == ["Town", name]


NOTED = """
H Town|2023*|2024
g:North (a)
Oslo¹|1|2²
Alta|x|4
n:1|n:With its
n:suburbs.
n:² Estimate. * Revised.
n:(a) Mainland.
n:x = Withheld.
n:Source: Census."""


def test_marks_leave_the_labels_and_are_linked_to_their_notes():
    columns = long_of(NOTED)
    assert (columns["row_group"][0], columns["Town"][0], columns["year"][0]) == ("North", "Oslo", "2023")
    assert columns["source_marks"] == ["a 1 *", "a 1 2", "a * x", "a"]
    assert columns["source_notes"][1:3] == [
        "a: Mainland.\n1: With its suburbs.\n2: Estimate.",
        "a: Mainland.\n*: Revised.\nx: Withheld.",
    ]


def test_the_list_of_notes_has_the_same_marks():
    sheet, roles = draw(NOTED)
    captions = extract_tables(sheet, structure_of(sheet, roles)).captions
    marks = [row[-1] for row in list_captions(sheet, roles, DEFAULT_ROLES, captions)]
    assert marks == ["1", "1", "", "2 *", "a", "x", ""]


@pytest.mark.parametrize(
    ("label", "bare", "marks"),
    [
        ("Exports2", "Exports", ("2",)),
        ("Exports2 (tonnes)", "Exports (tonnes)", ("2",)),
        ("20242", "2024", ("2",)),
        ("GDP2", "GDP", ("2",)),
        ("Exports (2)", "Exports", ("2",)),
        ("Exports 7)", "Exports", ("7",)),
        *(
            (label, label, ())
            for label in ("Exports7", "Exports (7)", "CO2", "F.2", "Area, km2", "Zone 2", "Rate (zone 2)")
        ),
    ],
)
def test_a_plain_mark_needs_a_note_unless_it_is_unmistakable(label, bare, marks):
    assert Footnotes(["2. Goods only."]).split(label) == (bare, marks)


def test_a_figure_and_its_error_under_one_header_are_told_apart():
    picture = "H Town|2023||2024|\nOslo|41|0.3|45|0.4"
    assert labels_of(picture, ["B1:C1", "D1:E1"]) == {
        "Town": "Oslo,Oslo,Oslo,Oslo",
        "year": "2023,2023,2024,2024",
        "column_label": ",column 2,,column 2",
    }


@pytest.mark.parametrize(
    ("text", "note", "value"),
    [("927u", "u = unreliable", "927"), ("927u", "v = unreliable", ""), ("9k", "k = 1000", "")],
)
def test_a_letter_on_a_figure_is_a_mark_if_a_note_explains_it(text, note, value):
    columns = long_of(f"H Town|2023|2024\nOslo|410|455\nAlta|{text}|12\nRome|388|7\nn:{note}")
    assert (columns["value"][2], columns["cell_marks"][2]) == (value, text)


@pytest.mark.parametrize(
    ("label", "bare"),
    [("2009/101", "2009/10"), ("2009-20101", "2009-2010"), ("2000-2001", "2000-2001"), ("Heat TJ1)", "Heat TJ")],
)
def test_a_plain_mark_may_follow_a_span_of_years_or_a_unit(label, bare):
    assert Footnotes(["1 Preliminary."]).split(label).text == bare


def test_a_note_may_explain_a_capital_letter():
    assert Footnotes(["E : use with caution.", "A Table of prices."]).texts == {"E": "use with caution."}


def test_a_sheet_that_repeats_itself_is_warned_of():
    _, table = shapes_of("H Town|2023|2024\nOslo|1|2\nRome|3|4\nOslo|5|")
    assert table.warnings == ["cell B4: an observation has the same labels as an earlier one"]


def test_a_namesake_among_many_records_is_said_once_and_is_no_warning():
    records = [f"Town {name}|{n}|{2 * n}" for n, name in enumerate([*"ABCDEFGHIJKLMNOPQRSTUVWX", "C"], 1)]
    _, table = shapes_of("\n".join(["H Town|2023|2024", *records]))
    assert ([finding.code for finding in table.findings], table.warnings) == ([Code.REPEATED_LABELS], [])


@pytest.mark.parametrize("seed", range(10))
def test_every_value_comes_once_with_its_own_labels(seed):
    chance = random.Random(seed)
    years, towns = range(2000, 2000 + chance.randint(2, 4)), chance.sample(["Oslo", "Rome", "Bonn", "Pisa"], 3)
    heads = [(str(year), sex) for year in years for sex in ("Men", "Women")]
    rows = [[str(chance.randint(1, 999)) * (chance.random() < 0.8) for _ in heads] for _ in towns]
    lines = ["H Town|" + "||".join(map(str, years)), "H |" + "|".join(sex for _, sex in heads)]
    lines += ["|".join((town, *row)) for town, row in zip(towns, rows, strict=True)]
    merges = [f"{cell_name(0, at)}:{cell_name(0, at + 1)}" for at in range(1, len(heads), 2)]
    columns = long_of("\n".join(lines), merges)
    found = zip(*(columns[name] for name in ("source_cell", "Town", "year", "column_label", "value")), strict=True)
    assert list(found) == [
        (cell_name(down + 2, across + 1), town, *heads[across], value)
        for down, town in enumerate(towns)
        for across, value in enumerate(rows[down])
        if value
    ]


@pytest.mark.parametrize("words", [["(P)", "(O)", "(P)", "(O)", "(P)"], ["Ashby", "Deal", "0", "0", "0"]])
def test_categories_are_no_missing_values(words):
    lines = (f"Race {number}|{word}|{7 + number}|{20 - number}" for number, word in enumerate(words))
    _, table = shapes_of("\n".join(["H Race|Going|2023|2024", *lines]))
    assert next(column for column in table.columns if column.name == "Going").texts()[::2] == words


def test_a_column_of_totals_is_not_derived_in_the_long_form_if_it_has_the_only_values():
    assert long_of("H Town|Ann|Total\nOslo||=:4\nRome||=:7")["is_derived"] == ["False", "False"]
    assert long_of("H Town|Ann|Total\nOslo|4|=:4")["is_derived"] == ["False", "True"]


def test_a_pivot_tables_captions_are_no_labels():
    labels = labels_of("H Sum of Sales|Column Labels\nH Row Labels|Ink|Pens\nOslo|1|2")
    assert labels == {"row_label": "Oslo,Oslo", "column_label": "Ink,Pens"}


def test_all_but_the_kept_columns_are_unpivoted_with_their_texts():
    picture = "H Name|Team|Age|Desk\nAda|Sales|36|North\nBo|Legal|41|South"
    columns = long_of(picture, keep=["name", "AGE"])
    assert list(columns)[:3] == ["Name", "Age", "column_label"]
    assert columns["value"] == ["Sales", "North", "Legal", "South"]
    _, mixed = shapes_of(picture, keep=["Name"])
    assert mixed.columns[2].texts()[:3] == ["Sales", "36", "North"]
    assert [finding.code for finding in mixed.findings] == [Code.UNLIKE_MEASURES]


@pytest.mark.parametrize(
    ("keep", "names"), [(["Site"], ["Town", "year"]), (["Town", "2023", "Site"], ["Town", "2023"])]
)
def test_a_column_to_keep_that_is_not_there_is_warned_of(keep, names):
    _, table = shapes_of("H Town|2023|2024\nOslo|1|2", keep=keep)
    assert [column.name for column in table.columns[:2]] == names
    assert table.warnings == ["the table has no column Site to keep"]


@pytest.mark.parametrize("header", ["Age|2023|2024", "Age|Mon|Tue", "Age|grade_2023|grade_2024"])
def test_words_under_periods_are_the_values_beside_a_number(header):
    columns = long_of(f"H Pupil|{header}\nAda|9|good|fair\nBo|8|poor|good")
    assert (columns["Age"], columns["value"]) == (["9", "9", "8", "8"], ["good", "fair", "poor", "good"])


def test_a_period_with_only_words_among_those_with_figures_is_no_label():
    _, table = shapes_of("H Town|2023|2024|2025\nOslo|1|2|to come\nRome|3|4|ask us")
    columns = {column.name: column.texts() for column in table.columns}
    assert (columns["value"][:3], columns["cell_marks"][2]) == (["1", "2", ""], "to come")
    assert [finding.code for finding in table.findings] == [Code.WORDS_AS_MARKS]


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("gdp_1957|pop_1957", {"measure": "gdp,pop", "year": "1957,1957"}),
        ("POP2010|POP2020", {"measure": "POP,POP", "year": "2010,2020"}),
        ("2024 Plan|2024 Actual", {"measure": "Plan,Actual", "year": "2024,2024"}),
        ("Catch in 2023 (kg)|Catch in 2024 (kg)", {"measure": "Catch (kg),Catch (kg)", "year": "2023,2024"}),
        ("Sales Jan|Sales Feb", {"measure": "Sales,Sales", "month": "Jan,Feb"}),
        ("co2_2020_Q1|co2_2020_Q2", {"measure": "co2,co2", "period": "2020 Q1,2020 Q2"}),
        ("area|gdp_1952|gdp_1957", {"measure": "area,gdp,gdp", "year": ",1952,1957"}),
    ],
)
def test_a_name_is_split_into_its_measure_and_its_period(header, labels):
    found = labels_of(f"H Land|{header}\nPeru" + "|7" * len(header.split("|")))
    assert {name: texts for name, texts in found.items() if name != "Land"} == labels


@pytest.mark.parametrize(
    "header",
    [
        *("Jan 2023|Feb 2023", "FY 2023|FY 2024", "2023 (est.)|2024 (est.)", "Fall 2023|Fall 2024", "2023|2024 Plan"),
        *("Before 1950|After 1950", "1000 to 1999|2000 to 2999", "Theresa May|Brian May", "Shop 1901|Mill 1957"),
        *("Ward 1901|Ward 1902|Ward 2101", "Yes|Measure 2000", "Board - NR2004|Board - NR2005"),
    ],
)
def test_a_name_that_only_looks_like_that_stays_whole(header):
    assert header.replace("|", ",") in labels_of(f"H Land|{header}\nPeru" + "|7" * len(header.split("|"))).values()


# Tables of one template, and the columns that all of them have before `value`.
TEMPLATES = {
    "however many figures, and whatever adds up or repeats": (
        [
            "H Office|Candidate|Iona|Vivian|Total\nMayor|Ada|1|2|=:3\nMayor|Bo|4|7|=:11",
            "H Office|Candidate|Iona|Total\nMayor|Ada|0|0\nClerk|Bo|0|0",
            "H Office|Candidate|Iona\nMayor|Ada|5",
        ],
        ["Office", "Candidate", "column_label"],
    ),
    "codes that are numbers or text": (
        ["H State|County|GEOID|Old|New\n41|12|41012|5|7", "H State|County|GEOID|Old|New\n01|003|01003|5|7"],
        ["State", "County", "GEOID", "column_label"],
    ),
    "with or without records": (["H Town|2023|2024", "H Town|2023|2024\nOslo|1|2"], ["Town", "year"]),
}


@pytest.mark.parametrize(("pictures", "names"), TEMPLATES.values(), ids=TEMPLATES)
def test_the_tables_of_one_template_get_one_shape(pictures, names):
    assert [list(labels_of(picture)) for picture in pictures] == [names] * len(pictures)


@pytest.mark.parametrize("second", ["Ada", "Bo"])
def test_a_list_is_one_whether_or_not_its_labels_repeat(second):
    wide, long = shapes_of(f"H Buyer|Item|Count|Price\nAda|Ink|3|9.5\n{second}|Pen|4|1.5")
    assert long is wide


@pytest.mark.parametrize("remark", ["", "new"])
def test_a_remark_does_not_change_the_shape(remark):
    assert long_of(f"H Town|Count|Price|Remarks\nOslo|3|9|{remark}\nRome|4|2|")["value"] == ["3", "9", "4", "2"]
