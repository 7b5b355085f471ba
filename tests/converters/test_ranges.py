import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, Box


@pytest.mark.parametrize(
    ("text", "box"),
    [("A1", (0, 0, 1, 1)), ("$b$2:aa10", (1, 1, 10, 27)), ("C9:A1", (0, 0, 9, 3)), ("XFD1", (0, 16383, 1, 16384))],
)
def test_a1_ranges_count_from_zero_and_exclude_their_ends(text, box):
    assert Box.from_a1(text) == box


@pytest.mark.parametrize("text", ["", "A0", "1A", "A1:", "A:A"])
def test_other_text_is_refused(text):
    with pytest.raises(CellroleError, match="not a range"):
        Box.from_a1(text)


@given(st.integers(0, MAX_ROWS), st.integers(0, MAX_COLUMNS), st.integers(1, 99), st.integers(1, 99))
def test_a1_round_trip(top, left, height, width):
    box = Box(top, left, top + height, left + width)
    assert Box.from_a1(box.a1) == box
