import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.styles import Alignment, Font

from cellrole_backend.assistant.label_text import label_text, parse_labels
from cellrole_backend.assistant.sheet_text import MOST_CHARACTERS, sheet_text
from cellrole_converters.errors import CellroleError
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_NAMES, TABLE
from cellrole_converters.tasks.geometry import Band
from tests.harness.processes import cellrole
from tests.sheets import sheet_of


def test_show_prints_addresses_styles_merges_and_formulas(tmp_path):
    sheet = (book := Workbook()).active
    for row in (["Sales"], [], ["Town", "Units"], ["Oslo", 12], ["Rome", "=B4*2"], ["All", "=SUM(B4:B5)"]):
        sheet.append(row)
    sheet.merge_cells("A1:B1")
    sheet["A3"].font = sheet["B3"].font = Font(bold=True, size=11)
    sheet["A5"].alignment, sheet.row_dimensions[4].hidden = Alignment(indent=1), True
    book.create_sheet("Other")["C2"] = "Ω"
    book.save(tmp_path / "a.xlsx")
    assert cellrole("show", tmp_path / "a.xlsx").stdout.splitlines() == [
        'Sheet "Sheet", filled in A1:B6',
        '1: A="Sales"[to B1]',
        '3[b]: A="Town" B="Units"',
        '4[hidden]: A="Oslo" B=12',
        '5: A="Rome"[in1] B="=B4*2"[f]',
        '6: A="All" B="=SUM(B4:B5)"[agg(B4:B5)]',
        "",
        'Sheet "Other", filled in C2',
        '2: C="Ω"',
    ]
    part = cellrole("show", tmp_path / "a.xlsx", "--sheet", "Sheet", "--range", "B3:D3").stdout
    assert part == 'Sheet "Sheet", filled in B3\n3: B="Units"\n'


def test_like_rows_fold_and_a_total_among_them_stays():
    records = [[f"Item {number}", 100 + number % 7] for number in range(900)]
    text = sheet_text(sheet_of([["Item", "Count"], *records[:400], ["Total", 1], *records[400:]])).text
    assert '402: A="Total" B=1' in text
    assert re.findall(r"\(rows (\d+) to (\d+) are like", text) == [("7", "396"), ("408", "896")]


@pytest.mark.parametrize(
    ("rows", "columns", "length"), [(3, 3_000, 5), (3_000, 3, 900), (250, 250, 40), (1, 1, 30_000)]
)
def test_any_sheet_fits_the_size_and_just_the_shown_cells_are_written(rows, columns, length):
    random = np.random.default_rng(0)
    sheet = sheet_of(
        [["é" * length if random.random() < 0.6 or not c else "" for c in range(columns)] for _ in range(rows)]
    )
    text, bands = sheet_text(sheet)
    assert len(text) <= MOST_CHARACTERS
    assert text.count('="') == np.count_nonzero(bands == Band.SHOWN) > 0


@given(st.text(min_size=1).filter(str.strip))
def test_no_text_passes_for_another_cell_or_row(text):
    _, line = sheet_text(sheet_of([[f'{text}"\n9: A=1 B="x', 5]])).text.splitlines()
    assert re.fullmatch(r'1: A="(\\.|[^"\\])*" B=5', line)


boxes = st.builds(
    lambda top, left, height, width: Box(top, left, top + height, left + width), *[st.integers(1, 900)] * 4
)


@given(st.lists(st.builds(LabelledRange, boxes, st.sampled_from([TABLE, *DEFAULT_NAMES])), min_size=1))
def test_labels_survive_their_text(rows):
    assert parse_labels(label_text(Labels.of(rows))) == Labels.of(rows)


def test_talk_and_other_spellings_are_passed_over_but_an_unknown_label_is_not():
    talk = (
        "Here you are:\n```csv\na1:c9, Table\n- `A2 group header`\nA1:C1: header.\n```\nA1 holds the name of the table."
    )
    assert label_text(parse_labels(talk)) == "A2,group_header\nA1:C1,header\nA1:C9,table"
    with pytest.raises(CellroleError, match="line 2 is none of table, header") as error:
        parse_labels("A1,title\nA2,secret")
    assert "secret" not in str(error.value)
