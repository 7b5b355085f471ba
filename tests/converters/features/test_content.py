import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.features import words
from cellrole_converters.features.content import Content, Form
from tests.sheets import sheet_of


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("42", 42),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1.234.567", 1234567),
        ("1\xa0234,50", 1234.5),
        ("0.123", 0.123),
        ("12,5", 12.5),
        ("-3 %", -3),
        ("(1,200)", -1200),
        ("$ 9.84", 9.84),
        ("△56,870", -56870),
        ("415¹", 415),
        ("1,340ᵃ", 1340),
        ("12.5 (3)", 12.5),
        ("12.5 p", 12.5),
        ("0,125", 0.125),
        ("2.5e-3", 0.0025),
        ("  1 234,50 zł", 1234.5),
        ("１２", 12),
    ],
)
def test_numbers_are_read_from_text(text, value):
    content = Content.of(sheet_of([[text]]))
    assert content.forms[0] == Form.NUMBER
    assert content.values[0] == pytest.approx(value)


def test_the_column_or_else_the_sheet_tells_thousands_from_decimals():
    content = Content.of(sheet_of([["1.234", "1.234", "2.000"], ["2,5", "2.5"], ["3,5"]]))
    assert content.values.tolist() == [1234, 1.234, 2000, 2.5, 2.5, 3.5]
    assert content["decimals"].tolist() == [0, 3, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("form", "values"),
    [
        (Form.YEAR, ["1999", 2024]),
        (Form.DATE, ["2024-01-31", "31/1/2024", "2019-20", "Jan-02", "14:30", "2020Q1"]),
        (Form.MISSING, ["-", "n/a", "(X)", "...", "#REF!"]),
        (Form.CODE, ["A12", "MBM-6-BP"]),
        (Form.WORDS, ["Total", "Under 5 years", "合計"]),
    ],
)
def test_forms(form, values):
    assert Content.of(sheet_of([values])).forms.tolist() == [form] * len(values)


@pytest.mark.parametrize("text", ["Grand TOTAL", "Ensemble", "Insgesamt", "合\u3000計", "المجموع"])
def test_totals_in_several_languages(text):
    assert words.topics_of(text)[0] & words.TOTAL


def test_a_word_inside_another_does_not_count():
    assert words.topics_of("Totalitarian consumer") == (0, 0)


@given(st.lists(st.text("0123456789.,-e()%$ \n\x00\ud800a", min_size=1, max_size=12).filter(str.strip), min_size=1))
def test_any_text_has_a_value_only_if_it_is_a_number(texts):
    content = Content.of(sheet_of([texts]))
    assert (np.isfinite(content.values) == np.isin(content.forms, (Form.NUMBER, Form.YEAR))).all()
