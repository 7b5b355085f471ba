import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellrole_converters.ranges import Box
from cellrole_converters.readers.formulas import parse_formula
from cellrole_converters.sheet import Flag


@pytest.mark.parametrize(
    ("text", "ranges", "aggregates"),
    [
        ("SUM(B5:B6)", ["B5:B6"], True),
        ("round(average($b$6:a5),2)", ["A5:B6"], True),
        ("+A1+(A2+A3)", ["A1", "A2", "A3"], True),
        ("A1+1", ["A1"], False),
        ("A1-A2", ["A1", "A2"], False),
        ('LOG10(A1)&"SUM(B2)"', ["A1"], False),
        ("Other!A1+'Jo''s'!B2+[1]Other!C3+'A1 B2'!D4", ["B2"], True),
        ("<<external>>!C5:C5*#REF!A1", [], False),
        ("Table1[Q1]*rate_A1*1E5", [], False),
        ("SUBTOTAL(9,C:C)", ["C1:C16777216"], True),
    ],
)
def test_ranges_on_the_own_sheet_and_aggregation(text, ranges, aggregates):
    formula = parse_formula(text, 9, 9, "Jo's")
    assert [Box(*box).a1 for box in formula.boxes_at(9, 9)] == ranges
    assert bool(formula.flags & Flag.AGGREGATE) == aggregates


def test_a_copy_moves_all_but_locked_references():
    formula = parse_formula('SUM($A1:B$2)&"A1"&Other!C3', 0, 0, "")
    assert formula.text_at(3, 1) == '=SUM($A4:C$2)&"A1"&Other!D6'
    assert formula.boxes_at(3, 1) == [Box.from_a1("A2:C4")]


@settings(max_examples=400)
@given(st.text("AB$019:!'\"[]()+,. SUM٣ſ", max_size=20))
def test_any_text_parses(text):
    formula = parse_formula(text, 2, 2, "A")
    assert formula.text_at(3, 3).startswith("=")
    assert all(top < bottom and left < right for top, left, bottom, right in formula.boxes_at(3, 3))
