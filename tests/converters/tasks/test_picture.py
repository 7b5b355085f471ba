from itertools import pairwise
from urllib.parse import unquote

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Border, Style
from cellrole_converters.tasks.lettering import Font
from cellrole_converters.tasks.task import open_task
from tests.converters.tasks.examples import data_of, irregular, merges, records, styled, task_of
from tests.sheets import sheet_of

FONT = Font.of(Style())


def picture(sheet):
    grid = data_of(sheet)["grid"]
    assert "#" not in grid
    return etree.fromstring(unquote(grid.partition(",")[2]).encode())


def texts(sheet):
    return [element.text for element in picture(sheet).iter("{*}text")]


@given(
    st.lists(
        st.lists(st.text(st.characters(), min_size=1).filter(str.strip), min_size=1, max_size=4), min_size=1, max_size=4
    ),
    st.booleans(),
)
def test_any_text_gives_well_formed_svg_with_no_other_elements(rows, wrap):
    svg = picture(styled(sheet_of(rows), "A1:D4", wrap=wrap))
    assert {etree.QName(element).localname for element in svg.iter()} == {"svg", "style", "path", "g", "text"}


@pytest.mark.parametrize(
    ("text", "shown"),
    [("<b>&amp; $file %41 #1", "<b>&amp; $file %41 #1"), ("a\x00b\ud800", "a␀b\ufffd"), ("שלום!", "\u202bשלום!\u202c")],
)
def test_text_stays_text(text, shown):
    assert shown in texts(sheet_of([[text]]))


@pytest.mark.parametrize("number", [123456789012.25, "1,234,567,890.25"])
def test_a_number_widens_its_column_rather_than_being_cut(number):
    sheet = sheet_of([["a", number, "b"]], column_widths={1: 2})
    _, left, _, right = task_of(sheet).geometry.rectangle(Box.from_a1("B1"))
    assert str(number) in texts(sheet)
    assert right - left > FONT.width(str(number))


def test_text_runs_over_blank_cells_and_stops_at_filled_ones():
    long = "a title that is far too long for the column that holds it"
    shown = texts(sheet_of([[long], [long, 1]], column_widths={0: 9}))
    assert shown.count(long) == 1
    assert sum(text.startswith("a title") and text.endswith("…") for text in shown) == 1


def test_right_to_left_text_in_the_first_column_runs_on():
    note = "المصدر: السجلات الداخلية للسنوات الخمس الماضية"
    assert f"\u202b{note}\u202c" in texts(sheet_of([[note]], column_widths={0: 9}))


def test_a_title_keeps_its_room_where_blank_columns_fold():
    title = "Development of house prices from 1996 to 2025"
    for spanned in (merges("A1:L1"), merges("A5:B5")):
        assert title in texts(sheet_of([[title], [*[None] * 20, 1]], merges=spanned))


@given(st.text("ab 語-", min_size=1, max_size=60).filter(str.strip), st.integers(30, 200))
def test_wrapped_lines_fit_and_lose_nothing(text, room):
    lines = FONT.wrap(text, room, most_lines=99)
    assert max(map(FONT.width, lines)) <= room
    assert "".join("".join(lines).split()) == "".join(text.split())


def test_a_merge_is_filled_whole_and_has_no_border_inside():
    sheet = styled(sheet_of([["a"], [1, 2]], merges=merges("A1:B1")), "A1", fill="FF0000", border_right=Border.THICK)
    top, left, bottom, right = map(int, task_of(sheet).geometry.rectangle(Box.from_a1("A1:B1")))
    svg = picture(sheet)
    assert svg.xpath("//*[@fill='#ff0000']/@d") == [f"M{left} {top}H{right}V{bottom}H{left}z"]
    assert svg.xpath("//*[@stroke-width='3']/@d") == [f"M{right} {top}V{bottom}"]


def test_white_text_on_white_can_be_read():
    (look,) = picture(styled(sheet_of([["a"]]), "A1", colour="FFFFFF", bold=True)).xpath("//@style")
    assert "fill:#888" in look
    assert "font-weight:bold" in look


def test_hidden_rows_are_shown_and_marked():
    sheet = sheet_of(records(3), hidden_rows=np.array([2], np.int32))
    assert {"item 1", "hidden", "hidden in the file"} <= set(texts(sheet))
    assert "hidden" not in texts(sheet_of(records(3)))


@pytest.mark.parametrize(
    ("rows", "notice"),
    [
        (records(1000), "989 more rows like these (7 to 995)"),
        ([["a"], *[[]] * 50, ["b"]], "50 blank rows (2 to 51)"),
        (irregular(1000), "702 rows not shown (225 to 926)"),
        ([list(range(3000, 4000))], "columns not shown"),
    ],
)
def test_the_picture_says_what_it_leaves_out(rows, notice):
    assert any(notice in text for text in texts(sheet_of(rows)))


def test_a_large_picture_states_half_its_size():
    for rows, scale in ((records(5), 1), ([[*row, *range(3000, 3040)] for row in records(90)], 2)):
        data, svg = data_of(sheet_of(rows)), picture(sheet_of(rows))
        geometry = open_task(data).geometry
        assert [int(svg.get(side)) * scale for side in ("width", "height")] == [
            geometry.columns.length,
            geometry.rows.length,
        ]
        assert bool(data["halved"]) == (scale == 2)
        assert min(bottom - top for top, bottom in pairwise(geometry.rows.pixels)) >= 22
