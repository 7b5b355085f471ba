import re

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st

from cellrole_converters.readers.xlsx import plain_cells
from cellrole_converters.sheet import Border, Flag, Kind, Style
from tests.converters.readers import files
from tests.converters.readers.files import only_sheet, texts, xlsx_parts, zipped

STYLESHEET = """
<numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/></numFmts>
<fonts><font/><font><b/><i val="0"/><u/><sz val="14"/><color indexed="10"/><name val="Arial"/></font></fonts>
<fills><fill/><fill><patternFill patternType="solid"><fgColor theme="0" tint="-0.5"/></patternFill></fill></fills>
<borders><border/><border><start style="thin"/><bottom style="double"/></border></borders>
<cellXfs><xf/><xf numFmtId="164"/><xf fontId="1" fillId="1" borderId="1">
<alignment horizontal="centerContinuous" indent="2" textRotation="135" wrapText="1"/></xf></cellXfs>"""


@pytest.fixture
def read(tmp_path):
    return lambda rows, **parts: only_sheet(zipped(tmp_path / "a.xlsx", xlsx_parts(rows, **parts)))


def test_each_type_of_value(read):
    sheet = read(
        '<row><c><v>1.5</v></c><c t="b"><v>1</v></c><c t="e"><v>#N/A</v></c><c t="s"><v>0</v></c>'
        '<c t="inlineStr"><is><t>a_x000D_b_x005F_x0041_</t></is></c><c t="d" s="1"><v>2019-03-04T00:00:00Z</v></c>'
        '<c t="s"><v>1</v></c><c><v>n/a</v></c></row>',
        strings="<si><r><t>CO</t></r><r><t>2</t></r><rPh><t>guide</t></rPh></si><si><t> \u00a0</t></si>",
        stylesheet=STYLESHEET,
    )
    assert list(sheet.texts) == ["1.5", "TRUE", "#N/A", "CO2", "a\rb_x0041_", "2019-03-04", "n/a"]
    assert list(sheet.kinds) == [Kind.NUMBER, Kind.BOOLEAN, Kind.ERROR, Kind.TEXT, Kind.TEXT, Kind.DATE, Kind.TEXT]
    np.testing.assert_array_equal(sheet.numbers, [1.5, 1, np.nan, np.nan, np.nan, 43528, np.nan])
    assert np.flatnonzero(sheet.flags & Flag.RICH_TEXT).tolist() == [3]


@pytest.mark.parametrize(("settings", "serial"), [("", 43528), ('<workbookPr date1904="true"/>', 42066)])
def test_both_date_systems_give_the_same_day(read, settings, serial):
    sheet = read(f'<row><c s="1"><v>{serial}</v></c></row>', stylesheet=STYLESHEET, settings=settings)
    assert (sheet.texts[0], sheet.numbers[0]) == ("2019-03-04", 43528)


def test_styles(read):
    sheet = read('<row><c s="2"><v>1</v></c><c s="2"/><c s="1"/><c s="99"><v>1</v></c></row>', stylesheet=STYLESHEET)
    assert files.styles(sheet) == {
        "A1": Style("Arial", 14, "FF0000", bold=True, underline=True, fill="808080", horizontal="across")._replace(
            indent=2, rotation=-45, wrap=True, border_left=Border.THIN, border_bottom=Border.DOUBLE
        ),
        "D1": Style(),
    }
    assert files.blanks(sheet) == ["B1"]


def test_colours_come_from_the_files_own_theme(tmp_path):
    parts = xlsx_parts('<row><c s="2"><v>1</v></c></row>', stylesheet=STYLESHEET.replace(' tint="-0.5"', ""))
    scheme = '<dk1><sysClr lastClr="111111"/></dk1><lt1><srgbClr val="ffeedd"/></lt1>'
    parts["xl/theme/theme1.xml"] = f"<theme><themeElements><clrScheme>{scheme}</clrScheme></themeElements></theme>"
    assert files.styles(only_sheet(zipped(tmp_path / "a", parts)))["A1"].fill == "FFEEDD"


def test_a_rows_style_fills_the_cells_that_it_does_not_list(read):
    sheet = read('<row s="2" customFormat="1"><c r="B1"/><c r="D1"><v>1</v></c></row>', stylesheet=STYLESHEET)
    assert files.blanks(sheet) == ["C1"]


@pytest.mark.parametrize(
    "stylesheet", ["<fonts><broken", '<cellXfs><xf/><xf fontId="7" fillId="x" numFmtId="300"/></cellXfs>', ""]
)
def test_broken_styles_do_not_cost_the_values(read, stylesheet):
    assert texts(read('<row><c s="1"><v>2</v></c></row>', stylesheet=stylesheet)) == {"A1": "2"}


def test_dates_outlive_a_stylesheet_that_is_not_well_formed(read):
    stylesheet = STYLESHEET.replace("<fonts>", '<fonts undeclared:knownFonts="1">') + "<dxfs><dxf"
    assert texts(read('<row><c s="1"><v>43528</v></c></row>', stylesheet=stylesheet)) == {"A1": "2019-03-04"}


def test_shared_and_array_formulas(read):
    sheet = read(
        '<row><c><v>1</v></c><c><v>2</v></c><c><f t="array" ref="C1:C2">A1:B1*2</f><v>2</v></c></row>'
        '<row><c><f t="shared" si="0">SUM(A:A)</f><v>1</v></c><c><f t="shared" si="0"/></c><c><v>4</v></c>'
        '<c t="str"><f>""</f><v></v></c></row>'
    )
    assert list(sheet.texts) == ["1", "2", "2", "1", "=SUM(B:B)", "4"]
    assert files.references(sheet) == [("C1", "A1:B1"), ("A2", "A1:A2"), ("B2", "B1:B2"), ("C2", "A1:B1")]
    assert sheet.flags.tolist() == [0, 0, 1, 3, 3, 1]


@pytest.mark.parametrize(("second", "shown"), [(0, ["=1+1", "=2+2"]), (4, ["0", "4"])])
def test_zeros_that_stand_in_for_results_are_not_shown(read, second, shown):
    row = f"<row><c><f>1+1</f><v>0</v></c><c><f>2+2</f><v>{second}</v></c></row>"
    assert list(read(row, settings='<calcPr calcId="124519" fullCalcOnLoad="1"/>').texts) == shown


@pytest.mark.parametrize(
    ("formulas", "writer", "are_real", "warns"),
    [
        (["A1-$B$1", "MAX(0,SUM(A1:B1)-21)*2"], "124519", False, False),
        (["A1-B1", "A1+B1"], "", False, False),
        (["A1-B1", "VLOOKUP(A1,Rates!A:B,2)"], "124519", False, False),
        (["A1-B1", "VLOOKUP(A1,Rates!A:B,2)"], "", True, True),
    ],
)
def test_zeros_stay_unless_the_writer_never_calculates_or_one_is_a_total(read, formulas, writer, are_real, warns):
    cells = "".join(f"<c><f>{formula}</f><v>0</v></c>" for formula in formulas)
    settings = f'<calcPr calcId="{writer}" fullCalcOnLoad="1"/>'
    sheet = read(f"<row><c><v>10</v></c><c><v>10</v></c>{cells}</row>", settings=settings)
    assert list(sheet.texts[2:]) == ["0" if are_real else f"={formula}" for formula in formulas]
    assert bool(sheet.findings) == warns


def test_layout(read):
    sheet = read(
        '<row r="2" hidden="1"><c r="A2"><v>1</v></c><c r="B2"><v>2</v></c><c r="C2"><v>3</v></c></row>'
        '<row r="1"><c r="C1"><v>0</v></c><c r="C1"><v>4</v></c></row><row r="900" hidden="1"/>',
        before='<cols><col min="2" max="2" width="20"/><col min="3" max="16384" hidden="1"/></cols>',
        after='<mergeCells><mergeCell ref="A2:B3"/><mergeCell ref="B2:C2"/><mergeCell ref="C1:XFD1"/>'
        '<mergeCell ref="#REF!"/></mergeCells><hyperlinks><hyperlink ref="C2"/></hyperlinks>',
    )
    assert list(texts(sheet).items()) == [("C1", "4"), ("A2", "1"), ("C2", "3")]
    assert files.merges(sheet) == ["A2:B3"]
    assert (sheet.hidden_rows.tolist(), sheet.hidden_columns.tolist(), sheet.column_widths) == ([1], [2], {1: 20})
    assert sheet.flags.tolist() == [0, 0, Flag.HYPERLINK]


PRODUCERS = {
    "prefixes": lambda name, xml: (
        name,
        re.sub("<(/?)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=") if "rels" not in name else xml,
    ),
    "no namespace": lambda name, xml: (name, xml.replace(files.MAIN, "")),
    "no positions": lambda name, xml: (name, re.sub(r' r="\w+"', "", xml)),
    "lower-case positions": lambda name, xml: (name, xml.replace('r="B', 'r="b')),
    "indented": lambda name, xml: (name, "\n" + xml.replace("><", ">\n  <")),
    "UTF-16": lambda name, xml: (name, f'<?xml version="1.0" encoding="UTF-16"?>{xml}'.encode("utf-16")),
    "odd paths": lambda name, xml: (name.upper().replace("/", "\\"), xml.replace('Target="', 'Target="/xl/')),
    "no relationships": lambda name, xml: (name.replace(".rels", ".unused"), xml),
}


@pytest.mark.parametrize("producer", PRODUCERS)
def test_other_producers(tmp_path, producer):
    rows = "".join(
        f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c><c r="B{n}"><v>{n}</v></c></row>' for n in range(1, 400)
    )
    parts = xlsx_parts(rows, strings="<si><t>Malmö</t></si>")
    sheet = only_sheet(zipped(tmp_path / "a", dict(PRODUCERS[producer](*part) for part in parts.items())))
    assert texts(sheet) == {
        f"{column}{n}": text for n in range(1, 400) for column, text in [("A", "Malmö"), ("B", str(n))]
    }


def test_a_bad_cell_does_not_lose_the_others(read):
    sheet = read(
        '<row r="x"><c t="s"><v>9</v></c><c r="?" t="s"><v>0</v></c><c t="s"><v>one</v></c></row>',
        strings="<si><t>Lund</t></si>",
    )
    assert texts(sheet) == {"A1": "#REF!", "B1": "Lund", "C1": "#REF!"}


def test_copies_of_a_long_formula_stay_small(read):
    formula = "_xlfn._xlws.SORT(" + "+".join(f"B{row}" for row in range(1, 200)) + ")"
    sheet = read(f'<row><c><f t="shared" si="0">{formula}</f></c></row><row><c><f t="shared" si="0"/></c></row>')
    assert sheet.texts[0] == "=" + formula.removeprefix("_xlfn._xlws.")
    assert re.fullmatch(r"=SORT\(B2\+B3.{200,260}…", sheet.texts[1])


CELL_SPELLINGS = [
    '<c r="{name}"{style}/>',
    '<c r="{name}"{style}><v>-1.5E-3</v></c>',
    '<c r="{name}"{style} t="n"><v>43528</v></c>',
    *(f'<c r="{{name}}"{{style}} t="s"><v>{index}</v></c>' for index in range(3)),
    '<c r="A1"{style}><v>7</v></c>',
    "<c{style}><v>8</v></c>",
    '<c r="{name}"{style}><f>SUM(A1:B2)</f><v>9</v></c>',
    '<c r="{name}"{style}><f t="array" ref="A1:D9">A1:B2</f><v>9</v></c>',
    '<!-- <c r="{name}"><v>10</v></c> -->',
    '<c r="{name}" t="inlineStr"><is><t><![CDATA[é <c r="A1"/>]]></t></is></c>',
]
CELLS = st.tuples(st.sampled_from(CELL_SPELLINGS), st.sampled_from(["", ' s="1"', ' s="2"']))


@hypothesis.settings(max_examples=60, derandomize=True, deadline=None)
@hypothesis.given(st.lists(st.tuples(st.booleans(), st.lists(CELLS, max_size=6)), max_size=5), st.integers(10, 400))
def test_the_short_cut_for_plain_cells_reads_what_the_parser_reads(tmp_path_factory, rows, block_bytes):
    markup = '<row r="1"><c r="H1"><v>1</v></c></row>'
    for row, (is_numbered, cells) in enumerate(rows, 1):
        spelled = (
            cell.format(name=f"{'ABCDEF'[column]}{2 * row}", style=style) for column, (cell, style) in enumerate(cells)
        )
        markup += (f'<row r="{2 * row}">' if is_numbered else "<row>") + "".join(spelled) + "</row>"
    strings = "<si><t>plain</t></si><si><r><rPr><b/></rPr><t>rich</t></r><r><t>!</t></r></si>"
    path = zipped(tmp_path_factory.getbasetemp() / "a.xlsx", xlsx_parts(markup, stylesheet=STYLESHEET, strings=strings))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plain_cells, "_BLOCK_BYTES", block_bytes)
        quick = only_sheet(path)
        patch.setattr(plain_cells, "_NEEDS_THE_PARSER", (b"<",))
        np.testing.assert_equal(vars(quick), vars(only_sheet(path)))
