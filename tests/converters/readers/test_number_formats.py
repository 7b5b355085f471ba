import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellrole_converters.readers.number_formats import BUILTIN_CODES, parse_format
from cellrole_converters.sheet import Kind

CASES = {
    "": {
        1200: "1200",
        0.1 + 0.2: "0.3",
        1 / 3: "0.333333333",
        -1234.56789012: "-1234.56789",
        0.00001: "0.00001",
        1.234e-10: "1.234E-10",
        4_006_381_333_931: "4006381333931",
        1e20: "1E+20",
        float("inf"): "#NUM!",
    },
    "0.00": {2.675: "2.68", 1.005: "1.01", -0.004: "0.00", -1.5: "-1.50", 1e20: "100000000000000000000.00"},
    "#,##0": {2.5: "3", 1234567.5: "1,234,568"},
    "#.##": {0.5: ".5", 3: "3."},
    "0.0%": {0.075: "7.5%"},
    r"0.0\%": {7.5: "7.5%"},
    '0.0,,"M"': {1_250_000: "1.3M", -1234: "0.0M"},
    "00000": {7: "00007"},
    "0,000": {5: "0,005"},
    r"#\ ###\ ##0": {1234567: "1 234 567", 12: "12"},
    "[<=9999999]###-####;(###) ###-####": {5551234: "555-1234", 2125551234: "(212) 555-1234"},
    '[>=1000]0.0,"k";0': {1500: "1.5k", 12: "12", -12: "-12"},
    '0.0;[Red](0.0);"nil";@': {1: "1.0", -1: "(1.0)", 0: "nil"},
    BUILTIN_CODES[44]: {1234.5: "$1,234.50", -3: "$(3.00)", 0: "$-"},
    "#,##0.00 [$€-407]": {-1234.5: "-1,234.50 €"},
    'General" kg"': {2.5: "2.5 kg"},
    ";;;": {12: "12", -1: "-1"},
    "@": {12: "12"},
    "0.00E+00": {12345: "1.23E+04", 0.00012: "1.20E-04", 9.999: "1.00E+01", 0: "0.00E+00"},
    "##0.0E+0": {12345: "12.3E+3"},
    "# ?/?": {2.75: "2 3/4", 0.5: "1/2", 3: "3", -1.25: "-1 1/4"},
    "?/8": {1.5: "12/8"},
    "yyyy-mm-dd": {43528: "2019-03-04", 1: "1900-01-01", 60: "1900-02-29", 61: "1900-03-01", -1: "-1", 1e7: "10000000"},
    "dddd, mmmm d": {43528: "Monday, March 4"},
    "m/d/yy h:mm": {43528.5208333: "3/4/19 12:30", 43528.9999999: "3/5/19 0:00"},
    "h:mm AM/PM": {0: "12:00 AM", 0.75: "6:00 PM"},
    "mm:ss.00": {61.256 / 86400: "01:01.26"},
    "[h]:mm": {1.5: "36:00", -0.25: "-6:00"},
    "[$-40C]d mmmm yyyy": {43678: "1 août 2019"},
    "[$-de-DE]dddd": {43528: "Montag"},
    "[$-F800]yy": {43528: "Monday, March 4, 2019"},
    '[$-411]ggge"年"m"月"': {43528: "平成31年3月", 43678: "令和1年8月"},
    '0 "days"': {3: "3 days"},
}


@pytest.mark.parametrize("code", CASES)
def test_numbers_show_as_in_excel(code):
    assert parse_format(code).show_all(list(map(float, CASES[code]))) == list(CASES[code].values())


def test_the_1904_system_starts_later():
    assert parse_format("yyyy-mm-dd ddd", True).show(0.0) == "1904-01-01 Fri"


def test_the_section_in_force_decides_the_kind():
    assert [parse_format("[<1]h:mm;[<100]0;d-mmm").kind(number) for number in (0.5, 50.0, 43528.0)] == [
        Kind.TIME,
        Kind.NUMBER,
        Kind.DATE,
    ]


def test_text_takes_the_words_of_its_section_but_not_the_padding():
    assert parse_format('0;0;0;"No. "@*.').around_text == ("No. ", "")
    assert parse_format(BUILTIN_CODES[43]).around_text == ("", "")


PIECES = re.split(
    "[ \\n]",
    """0 0 # ? . , / % @ ; ; " \\ _ * [ ] - 1 9 E+ e- General y mmm m d h s ss.0 AM/PM [h] g e b aaa
[>5] [<=-1] [=0] [<>1] [$-411] [$€-40C] [$-xx] [Red] é""",
)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), st.floats(), st.booleans())
def test_any_code_shows_something_for_any_number(code, number, from_1904):
    number_format = parse_format(code, from_1904)
    assert number_format.show(number).strip()
    assert number_format.kind(number) in (Kind.NUMBER, Kind.DATE, Kind.TIME)


@given(st.integers(-(10**12), 10**12))
def test_cents_come_back_from_their_text(cents):
    for code in ("#,##0.00", "#,##0.0#"):
        assert round(float(parse_format(code).show(cents / 100).replace(",", "")) * 100) == cents
