from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.values import BOOLEANS, error_value
from cellrole_converters.sheet import Flag, Style
from cellrole_converters.structure import NO_CELL
from cellrole_converters.tables.footnotes import Footnotes
from cellrole_converters.tables.table import Spelling
from cellrole_converters.tables.values import read_columns
from tests.converters.tables.drawing import columns_of, tables_of


def sheet_and_cells(columns, from_1904=False):
    """A cell is a text, a stored value, a stored value with its format code or Style, or None."""
    styles = [Style()]
    draft = Draft(styles=styles, from_1904=from_1904)
    for column, values in enumerate(columns):
        for row, value in enumerate(values):
            value, style = value if type(value) is tuple else (value, "")
            styles.append(Style(number_format=style) if isinstance(style, str) else style)
            if value is not None:
                draft.add(row, column, float(value) if isinstance(value, int) else value, len(styles) - 1)
    sheet = draft.finish()
    cells = np.full((len(columns[0]), len(columns)), NO_CELL)
    cells[sheet.rows, sheet.columns] = np.arange(len(sheet))
    return sheet, cells


def first_of(sheet, cells, is_label=False, totals=(), notes=(), **spelling):
    is_total = np.isin(np.arange(len(cells)), totals)
    return read_columns(
        sheet, cells, np.full(cells.shape[1], is_label), is_total, Spelling(**spelling), Footnotes(notes)
    )[0]


def read(*columns, from_1904=False, **options):
    """The reading of the first column."""
    return first_of(*sheet_and_cells(columns, from_1904), **options)


def texts(*columns, **options):
    return read(*columns, **options).column.texts()


def day(text):
    return (date.fromisoformat(text) - date(1899, 12, 30)).days, "yyyy-mm-dd"


@pytest.mark.parametrize(
    ("written", "kind", "expected"),
    [
        (["1", "-20"], "integer", ["1", "-20"]),
        (["1,5", "1.234,25"], "number", ["1.5", "1234.25"]),
        (["1,234.5", "2,000"], "number", ["1234.5", "2000.0"]),
        (["1,234,567", "2,000"], "integer", ["1234567", "2000"]),
        (["1,234", "567"], "integer", ["1234", "567"]),
        (["$1,200", "$35"], "integer", ["1200", "35"]),
        (["0,125", "2,000"], "number", ["0.125", "2.0"]),
        (["1\u202f234", "−5"], "integer", ["1234", "-5"]),
        (["$1,200.50", "$(30.00)"], "number", ["1200.5", "-30.0"]),
        (["12,50-", "3,00", "7,-"], "number", ["-12.5", "3.0", "7.0"]),
        (["△12", "30"], "integer", ["-12", "30"]),
        (["１，２００．５", "－３"], "number", ["1200.5", "-3.0"]),
        (["١٢٫٥٪", "۷٪"], "number", ["0.125", "0.07"]),
        (["12.3%", "7%"], "number", ["0.123", "0.07"]),
        (["1.10", "1.90"], "number", ["1.1", "1.9"]),
        (["1.10", "1.9", "2.05"], "number", ["1.1", "1.9", "2.05"]),
        (["1", "(\\2)", "3"], "integer", ["1", "", "3"]),
        (["2e-05", "0.5"], "number", ["2e-05", "0.5"]),
        (["TRUE", "false"], "boolean", ["True", "False"]),
        (["13/02/2024", "01/03/2024"], "date", ["2024-02-13", "2024-03-01"]),
        (["02/13/2024", "01/03/2024"], "date", ["2024-02-13", "2024-01-03"]),
        (["01.02.2024", "03.04.2024"], "date", ["2024-02-01", "2024-04-03"]),
        (["Jan 5, 2024", "3 March 2024", "n/a"], "date", ["2024-01-05", "2024-03-03", ""]),
        (["2024年1月5日", "3 de marzo de 2024"], "date", ["2024-01-05", "2024-03-03"]),
        (["2024-01-05T13:30:00", "2024-01-06"], "datetime", ["2024-01-05 13:30:00", "2024-01-06 00:00:00"]),
    ],
)
def test_text_is_typed_where_the_whole_column_is_clear(written, kind, expected):
    reading = read(written)
    assert (reading.column.type, reading.column.texts(), reading.findings) == (kind, expected, ())


@pytest.mark.parametrize(
    "written",
    [
        ["007", "12"],
        ["００７", "１２"],
        ["12345678901234567890", "1"],
        ["+4712345678", "+4787654321"],
        ["2310009E13", "1"],
        ["13/02/2024", "02/13/2024"],
        ["2024-01-05T13:30:00+01:00", "2024-01-05T13:30:00Z"],
        ["NA", "DE"],
        ["x", "x"],
        ["***", "**"],
        ["1980s", "1990s"],
        ["2019-20", "2020-21"],
        ["10", "12", "XL", "M"],
        ["1.9", "1.10", "2"],
        ["1.1", "1.10"],
    ],
)
def test_codes_and_words_stay_as_typed(written):
    reading = read(written)
    assert (reading.column.type, reading.column.texts(), reading.findings) == ("text", written, ())


@pytest.mark.parametrize(
    ("written", "said"),
    [
        (["1,234", "5,678"], "--decimal"),
        (["1.234", "567"], "--decimal"),
        (["1,5", "2.5"], "both decimal points and decimal commas"),
        (["5%", "7"], "same unit"),
        (["500 g", "1.2 kg"], "same unit"),
        (["1.20", "75¢"], "same unit"),
        (["4000000", "5 m"], "same unit"),
        (["1.5", "(0.2)", "2.5", "(0.3)"], "brackets"),
        (["1.20", "75p", "2.10"], "beside a number"),
        (["60", "75p", "80"], "beside a number"),
        (["£1", "8 p", "£2"], "beside a number"),
        (["1.20", "30 p", "3.50"], "beside a number"),
        (["900", "5 k", "800"], "beside a number"),
        (["10", "10²", "10³"], "beside a number"),
        (["1", "2", "three"], "not all of its values"),
        (["01/02/2024", "03/04/2024"], "--dates"),
        (["01.02.2024", "3 March 2024"], "--dates"),
        (["13/02/24", "14/02/24"], "--dates"),
    ],
)
def test_doubtful_text_stays_as_typed_and_says_why(written, said):
    reading = read(written)
    assert (reading.column.type, reading.column.texts()) == ("text", written)
    assert said in reading.findings[0].words


def test_the_user_settles_what_is_open():
    assert texts(["1,234"], decimal="comma") == ["1.234"]
    assert texts(["1,234", "567"], decimal="comma") == ["1.234", "567.0"]
    assert texts(["1.5"], decimal="comma") == ["1.5"]
    assert texts(["01/02/24"], dates="month-first") == ["2024-01-02"]


@pytest.mark.parametrize(("open_text", "other"), [("1.234", "1.5"), ("1,234", "1,5")])
def test_another_columns_fraction_makes_no_fraction(open_text, other):
    reading = read([open_text], [other])
    assert (reading.column.type, reading.column.texts()) == ("text", [open_text])
    assert "--decimal" in reading.findings[0].words


def test_another_columns_thousands_settle_the_sign():
    assert texts(["1.234"], ["9.876,5"]) == ["1234"]
    assert texts(["1.234"], ["9,876.5"]) == ["1.234"]
    assert read(["1.234"], ["9.876,5"], ["2.5"]).column.type == "text"


def test_thousands_beside_the_other_decimal_sign_are_assumed_aloud():
    reading = read(["1,234"], ["2.5"])
    assert reading.column.texts() == ["1234"]
    assert "--decimal" in reading.findings[0].words


def test_stored_numbers_settle_the_size_of_a_written_one():
    assert texts([4100, "3,010"]) == ["4100", "3010"]
    assert texts([4.5, "3,010"]) == ["4.5", "3.01"]


@pytest.mark.parametrize("written", ["12,000", "12.000"])
def test_small_whole_numbers_that_are_stored_make_no_fraction(written):
    reading = read([5, 340, written])
    assert reading.column.texts() == ["5", "340", "12000"]
    assert "--decimal" in reading.findings[0].words


def test_a_loss_typed_among_stored_numbers_is_negative():
    assert texts([5, "(20.25)", 7, 8]) == texts([5, "20.25-", 7, 8]) == ["5.0", "-20.25", "7.0", "8.0"]
    assert read([1.5, "(0.2)", 2.5, "(0.3)"]).column.type == read([-5, "(20.25)", 7]).column.type == "text"


@pytest.mark.parametrize("plain", [int, str])
def test_marks_do_not_spoil_a_column_and_are_kept(plain):
    reading = read([plain(1), "..", "(D)", "12 p", "<5", plain(7), "415¹", "²", "ᵃ 9", "8*", "#DIV/0!", None])
    assert reading.column.texts() == ["1", "", "", "12", "", "7", "415", "", "9", "8", "", ""]
    assert reading.marked == [1, 2, 3, 4, 6, 7, 8, 9, 10]


def test_a_footnote_is_no_digit_in_labels():
    assert texts(["2019¹", "2020²"], is_label=True) == ["2019", "2020"]
    reading = read(["Norway¹", "Area in km²", "Spain*", "1st"], is_label=True, notes=["* estimated"])
    assert (reading.column.texts(), reading.marked) == (["Norway", "Area in km²", "Spain", "1st"], [0, 2])


def test_a_footnote_number_is_no_value():
    assert texts([5, "(1)", 7]) == ["5", "", "7"]
    assert texts([5, (1, Style(script=1)), 7]) == ["5", "", "7"]


@pytest.mark.parametrize(
    ("labels", "notes"),
    [
        (["KX 40** LP", "AB-7*", "Smith†"], []),
        (["KX 40** LP", "AB-7"], ["* discontinued"]),
        (["Alien³", "see [note 1]"], []),
        (["Well.....", "Yes", "#HELP!", "Err:404"], []),
    ],
)
def test_a_text_is_not_shortened_without_evidence(labels, notes):
    reading = read(labels, is_label=True, notes=notes)
    assert (reading.column.texts(), reading.marked) == (labels, [])


def test_the_names_and_groups_of_a_table_lose_only_the_stars_that_a_note_explains():
    found = columns_of("H Part|Price*|Size**\ng:Bolts**\nM4|5|1\nM5|6|2\nn:* net of tax")
    assert (list(found)[:4], found["row_group"]) == (["row_group", "Part", "Price", "Size**"], ["Bolts**"] * 2)


FIGURES, CODES = [12.5, 340, 7, 96.1, 55, 18], [1, 2, 1, 2, 2, 1]


@pytest.mark.parametrize(
    ("values", "sign", "note"),
    [
        *((FIGURES, sign, "") for sign in ("x", "F", "(D)", "..", "<5", "Not reported")),
        *((FIGURES, "z", note) for note in ("z not applicable", "Symbols: z = none", "Ranges: z - 1 to 9", 'See "z".')),
        (FIGURES, "small N", '"small N" means under 30 cases'),
        *((CODES, sign, "") for sign in ("-", "NA", "?", "*")),
    ],
)
def test_a_sign_that_is_known_or_explained_is_a_mark(values, sign, note):
    reading = read([*values, sign], notes=[note])
    assert (reading.column.texts()[-1], reading.marked, reading.findings) == ("", [6], ())


@pytest.mark.parametrize(
    ("values", "word"),
    [(FIGURES * 5, "rotary"), (FIGURES * 5, "z"), (CODES, "f"), (CODES, "X"), (CODES, ">2"), ([0] * 58, "Ashby")],
)
def test_any_other_word_leaves_its_column_as_text_and_is_pointed_out(values, word):
    reading = read([word, *values])
    assert (reading.column.type, reading.column.texts()[0]) == ("text", word)
    assert [(each.code.name, each.cells[0].a1) for each in reading.findings] == [("MIXED_VALUES", "A1")]


def test_a_column_without_numbers_is_emptied_only_of_signs_that_stand_among_figures():
    assert texts(["(P)", "(O)", "(P)"], [1, 2, 3], notes=["(P) polytrack"]) == ["(P)", "(O)", "(P)"]
    assert texts(["(D)", "(D)", ".."], [15, "(D)", 31]) == ["", "", ""]


def test_a_value_that_is_emptied_on_a_guess_puts_its_table_in_doubt():
    (table,) = tables_of("H Site|In|Out\nWeir|12|q\nMill|q|75\nFord|31|40")
    assert [column.texts() for column in table.columns[1:3]] == [["12", "", "31"], ["", "75", "40"]]
    assert [(each.code.name, each.cells[0].a1) for each in table.findings] == [
        ("GUESSED_MARKS", "B3"),
        ("GUESSED_MARKS", "C2"),
    ]
    assert table.confidence < 0.8


def test_a_column_with_a_quoted_field_stays_text():
    sheet, cells = sheet_and_cells([["12", "340", "n/a"]])
    reading = first_of(replace(sheet, flags=np.array([Flag.QUOTED, 0, 0], np.uint8)), cells)
    assert (reading.column.type, reading.column.texts(), reading.findings) == ("text", ["12", "340", "n/a"], ())


def test_a_totals_word_among_years_is_a_mark():
    assert texts([2019, 2020, "Total"], is_label=True, totals=[2]) == ["2019", "2020", ""]


@pytest.mark.parametrize("error", [error_value("#N/A"), "#N/A", "#WERT!"])
def test_an_error_among_texts_is_a_mark(error):
    reading = read(["North", error, "NA", "#1"])
    assert (reading.column.texts(), reading.marked) == (["North", "", "NA", "#1"], [1])


def test_a_formula_without_a_result_is_a_gap_and_is_said():
    sheet, cells = sheet_and_cells([[1, 2, "=A1+A2"]])
    reading = first_of(replace(sheet, flags=np.array([0, 0, Flag.FORMULA], np.uint8)), cells)
    assert (reading.column.texts(), reading.marked) == (["1", "2", ""], [2])
    assert "no results" in reading.findings[0].words


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        ((0.1234, "0%"), "number", "0.1234"),
        ((45293, "m/d/yy"), "date", "2024-01-02"),
        ((1.5, "[h]:mm"), "time", "36:00:00"),
        ((1.5, "h:mm"), "time", "36:00:00"),
        (BOOLEANS[1], "boolean", "True"),
        ((501, "00000"), "text", "00501"),
        ((17, '"INV-"0000'), "text", "INV-0017"),
        ((5551234, "###-####"), "text", "555-1234"),
    ],
)
def test_stored_values_win_over_their_display_unless_they_are_codes(value, kind, expected):
    column = read([value]).column
    assert (column.type, column.texts()) == (kind, [expected])


@pytest.mark.parametrize(
    ("value", "unit"),
    [
        ((5, '_("$"* #,##0.00_);_("$"* (#,##0.00);_("$"* "-"??_);_(@_)'), "$"),
        ((0, '"£"#,##0;-"£"#,##0;"-"'), "£"),
        ((-5, r"#,##0.00\ [$€-407]"), "€"),
        ((5, "[$CHF] 0"), "CHF"),
        ((5, '"R"#,##0'), "R"),
        ((5, '0.0" kg"'), "kg"),
        ((5, "0.0 km/h"), "km/h"),
        ((5, 'General" m²"'), "m²"),
        ((5, '[>=1000]0.0," t";0" kg"'), "kg"),
        ((5e6, '$0.0,,"M"'), "$"),
        ((5e6, '0.0,,"M"'), ""),
        ((0.5, "0%"), "%"),
        ((50, '0"%"'), "per cent"),
        ((5, "#,##0_);[Red](#,##0)"), ""),
        ((1.5, "# ?/?"), ""),
        ("5 kg", "kg"),
        ("EUR 5", "EUR"),
        ("5,50 zł", "zł"),
    ],
)
def test_a_columns_unit_is_kept(value, unit):
    reading = read([value, "n/a"])
    assert (reading.column.unit, reading.units, reading.marked) == (unit, (), [1])
    assert reading.column.values[0] == (value[0] if type(value) is tuple else 5.5 if "," in value else 5)


def test_units_that_vary_are_kept_for_each_cell():
    reading = read([(310, "$0"), (420.5, '0.00" €"'), "£95", 7, None])
    assert reading.column.texts() == ["310.0", "420.5", "95.0", "7.0", ""]
    assert (reading.column.unit, reading.units) == ("", ["$", "€", "£", "", ""])
    assert "not all in one unit" in reading.findings[0].words
    assert "not all in one unit" in read([1.2, (75, '0"p"')]).findings[0].words
    assert read([(1.2, "$0.0"), 7]).findings == ()
    assert read(["Ann", "Bob", (5, "$0")]).units == ["", "", "$"]


def test_a_flag_in_a_format_is_a_mark_and_no_unit():
    reading = read([1, (2, '"*"0.0'), (3, '0"¹"'), (4, '0" (r)"'), (0, '"np"')])
    assert (reading.column.unit, reading.units, reading.marked) == ("", (), [1, 2, 3, 4])


@pytest.mark.parametrize("odd", ["3/11/2024", "11/3/2024", "11 March 24", "2024-03-11¹", "2024-03-11", 45362, "45362"])
def test_a_date_typed_otherwise_among_stored_ones_is_a_date(odd):
    assert texts([day("2024-03-04"), odd, day("2024-03-18")]) == ["2024-03-04", "2024-03-11", "2024-03-18"]


def test_a_serial_counts_from_the_workbooks_own_epoch():
    assert texts([(43893, "d-mmm"), 43900, (43907, "d-mmm")], from_1904=True)[1] == "2024-03-11"


@pytest.mark.parametrize("odd", [12, 52000, "3/4/2024"])
def test_what_may_be_no_date_or_two_leaves_the_column_as_text(odd):
    reading = read([day("2024-01-04"), odd, day("2024-06-18")])
    assert reading.column.texts() == ["2024-01-04", str(odd), "2024-06-18"]
    assert reading.findings[0].words.startswith("left as text")


def test_a_formatted_zero_is_no_date():
    reading = read([day("2024-01-04"), (0, "m/d/yyyy")])
    assert (reading.column.texts(), reading.marked) == (["2024-01-04", ""], [1])


def test_dates_that_an_import_may_have_swapped_are_said():
    stored = [day("2024-10-03"), day("2024-11-03"), day("2024-12-03")]
    assert "swapped" in read([*stored, "13/03/2024", "14/03/2024", "15/03/2024"]).findings[0].words


def test_a_time_typed_among_stored_ones_is_a_time():
    assert texts([(0.375, "h:mm"), "1:30 pm", 0]) == ["09:00:00", "13:30:00", "00:00:00"]
    assert read([(0.01, "mm:ss"), "8:30"]).column.type == "text"


def test_a_column_may_be_a_row_of_the_sheet():
    sheet, cells = sheet_and_cells([[(1, "$0"), "a"], ["$2¹", "b"]])
    reading = first_of(sheet, cells.T)
    assert (reading.column.texts(), reading.column.unit, reading.marked) == (["1", "2"], "$", [1])


@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "{} €", "USD {}", "{}¹", "{} *"]),
)
def test_amounts_go_round_in_any_spelling(cents, signs, around):
    written = [around.format(f"{each / 100:,.2f}".translate(str.maketrans(",.", signs))) for each in cents]
    assert read(written).column.values.tolist() == [each / 100 for each in cents]


PIECES = st.sampled_from([*"0159.,-()%$ p¹*/:e\n٣", "10", "2024", "kg", "Jan", "e+999"])
CELLS = st.lists(PIECES, min_size=1, max_size=6).map("".join).filter(str.strip)


@given(st.lists(CELLS | st.sampled_from([5, (45000, "d/m/yy"), (0.5, "h:mm")]), min_size=1, max_size=4), st.booleans())
def test_no_cell_is_lost_without_a_mark(values, is_label):
    reading = read(values, is_label=is_label)
    assert set(np.flatnonzero(reading.column.missing)) <= set(reading.marked)


def test_a_totals_figure_stays_in_a_column_that_has_dates_but_is_text():
    picture = "H Item|Due\nFig|13/2/2024\nPlum|soon\nPear|14/2/2024\nS Total|2.5"
    assert columns_of(picture)["Due"] == ["13/2/2024", "soon", "14/2/2024", "2.5"]
