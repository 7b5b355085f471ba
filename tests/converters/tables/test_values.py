from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.sheet import Kind, Style
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.table import Spelling
from tests.converters.tables.drawing import columns_of, draw, structure_of, tables_of


def read(texts, stored=False, **spelling):
    picture = "H Name|Value\n" + "\n".join(f"Item {number}|{text}" for number, text in enumerate(texts))
    (table,) = tables_of(picture, stored=stored, spelling=Spelling(**spelling))
    return table.columns[1]


@pytest.mark.parametrize(
    ("texts", "kind", "expected"),
    [
        (["1", "-20"], "integer", ["1", "-20"]),
        (["1,5", "1.234,25"], "number", ["1.5", "1234.25"]),
        (["1,234.5", "2,000"], "number", ["1234.5", "2000.0"]),
        (["1,234,567", "2,000"], "integer", ["1234567", "2000"]),
        (["0,125", "2,000"], "number", ["0.125", "2.0"]),
        (["1\u202f234", "−5"], "integer", ["1234", "-5"]),
        (["$1,200.50", "$(30.00)"], "number", ["1200.5", "-30.0"]),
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
        (["01.02.2024", "3 March 2024"], "text", ["01.02.2024", "3 March 2024"]),
        (["01.02.2024", "03.04.2024"], "date", ["2024-02-01", "2024-04-03"]),
        (["Jan 5, 2024", "3 March 2024"], "date", ["2024-01-05", "2024-03-03"]),
        (["2024-01-05T13:30:00", "2024-01-06"], "datetime", ["2024-01-05 13:30:00", "2024-01-06 00:00:00"]),
    ],
)
def test_text_is_typed_where_the_whole_column_is_clear(texts, kind, expected):
    column = read(texts)
    assert (column.type, column.texts()) == (kind, expected)


@pytest.mark.parametrize(
    "texts",
    [
        ["007", "12"],
        ["００７", "１２"],
        ["1,234", "5,678"],
        ["1.234", "5.678"],
        ["1,5", "2.5"],
        ["12345678901234567890", "1"],
        ["+4712345678", "+4787654321"],
        ["2310009E13", "1"],
        ["5%", "7"],
        ["$5", "€7"],
        ["1.5", "(0.2)", "2.5", "(0.3)"],
        ["1", "2", "three"],
        ["01/02/2024", "03/04/2024"],
        ["13/02/2024", "02/13/2024"],
        ["13/02/24", "14/02/24"],
        ["NA", "DE"],
        ["x", "x"],
        ["10", "12", "XL", "M"],
        ["1.9", "1.10", "2"],
        ["1.1", "1.10"],
    ],
)
def test_doubtful_text_stays_as_typed(texts):
    column = read(texts)
    assert (column.type, column.texts()) == ("text", texts)


def test_the_user_or_another_column_settles_what_is_open():
    assert "--decimal" in read(["1,234"]).remark
    assert read(["1,234"], decimal="comma").texts() == ["1.234"]
    assert read(["1.5"], decimal="comma").texts() == ["1.5"]
    assert read(["01/02/24"], dates="month-first").texts() == ["2024-01-02"]
    assert columns_of("H A|B|C\nx|1,234|2.5", stored=False)["B"] == ["1234"]


@pytest.mark.parametrize("stored", [True, False])
def test_marks_do_not_spoil_a_column_and_are_kept(stored):
    columns = columns_of("H Town|Sum\nOslo|1\nRome|..\nPisa|(D)\nKobe|12 p\nLima|<5\nBonn|7", stored=stored)
    assert columns["Sum"] == ["1", "", "", "12", "", "7"]
    assert columns["cell_marks"] == ["", "Sum: ..", "Sum: (D)", "Sum: 12 p", "Sum: <5", ""]


def test_a_set_phrase_in_a_long_column_is_a_mark():
    assert read(["1.5"] * 20 + ["small N"]).texts() == ["1.5"] * 20 + [""]


def test_stored_numbers_settle_the_size_of_a_written_one():
    assert read(["4100", "3,010"], stored=True).texts() == ["4100", "3010"]
    assert read(["4.5", "3,010"], stored=True).texts() == ["4.5", "3.01"]


def test_a_footnote_number_is_not_negative():
    assert read(["5", "(1)", "7"], stored=True).texts() == ["5", "", "7"]


def stored_column(kind, numbers, texts, number_format=""):
    sheet, roles = draw(
        "H Value\n" + "\n".join(f"~{text}" for text in texts), styles=(Style(number_format=number_format),)
    )
    sheet = replace(sheet, kinds=np.array([0] + [kind] * len(texts), np.uint8), numbers=np.array([np.nan, *numbers]))
    column = extract_tables(sheet, structure_of(sheet, roles)).tables[0].columns[0]
    return column.type, column.texts()


def test_stored_values_win_over_their_display():
    assert stored_column(Kind.NUMBER, [0.1234], ["12%"]) == ("number", ["0.1234"])
    assert stored_column(Kind.DATE, [45293], ["1/2/24"]) == ("date", ["2024-01-02"])
    assert stored_column(Kind.TIME, [1.5], ["36:00"]) == ("time", ["36:00:00"])
    assert stored_column(Kind.BOOLEAN, [1], ["TRUE"]) == ("boolean", ["True"])
    assert stored_column(Kind.NUMBER, [501], ["00501"], "00000") == ("text", ["00501"])


@given(st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5), st.sampled_from([",.", ".,", " ,", "'."]))
def test_amounts_go_round_in_any_spelling(cents, signs):
    texts = [f"{each / 100:,.2f}".translate(str.maketrans(",.", signs)) for each in cents]
    assert read(texts).values.tolist() == [each / 100 for each in cents]
