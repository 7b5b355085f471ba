"""Comments, links and struck-out text in each format, and texts that are centred across blank cells."""

from struct import pack

import openpyxl
import pytest
import xlwt
from openpyxl.comments import Comment

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import Box, cell_name
from cellrole_converters.readers.rich_text import flatten_runs
from cellrole_converters.sheet import Style
from cellrole_converters.tasks.task import make_task, open_task
from tests.converters.readers import files
from tests.converters.readers.files import ods_parts, only_sheet, record, wide, xlsb_parts, xlsx_parts, zipped

HTML_TAGS = 'xmlns="http://www.w3.org/TR/REC-html40"'


def attached(sheet):
    return [(cell_name(row, column), kind, text) for row, column, kind, text in sheet.attachments]


def excel_xml(path, cells, styles=""):
    start = files.EXCEL_XML.partition("<Styles>")[0]
    sheet = f'<Worksheet ss:Name="A"><Table><Row>{cells}</Row></Table></Worksheet>'
    path.write_text(f"{start}<Styles>{styles}</Styles>{sheet}</Workbook>")
    return only_sheet(path)


def ods(path, cells, styles=""):
    table = f'<table:table xmlns:xlink="http://www.w3.org/1999/xlink"><table:table-row>{cells}</table:table-row></table:table>'
    return only_sheet(zipped(path, ods_parts(table, styles)))


def html(path, rows, head=""):
    path.write_text(f"<html><head>{head}</head><table>{rows}</table>")
    return only_sheet(path)


def check_struck(sheet):
    assert list(sheet.texts) == ["195", "gone"]
    assert sheet.struck == {0: "~~240~~ 195", 1: "~~gone~~"}


def test_struck_text_in_xlsx(tmp_path):
    old = "<r><rPr><strike/></rPr><t>{}</t></r>"
    strings = f"<si>{old.format(240)}<r><t> 195</t></r></si><si>{old.format('gone')}</si>"
    rows = '<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>'
    check_struck(only_sheet(zipped(tmp_path / "a", xlsx_parts(rows, strings=strings))))


def test_struck_text_in_xls(tmp_path):
    book, struck = xlwt.Workbook(), xlwt.easyxf("font: struck_out on")
    sheet = book.add_sheet("A")
    sheet.write_rich_text(0, 0, ["240 ", ("195", xlwt.easyfont(""))], struck)
    sheet.write(0, 1, "gone", struck)
    book.save(tmp_path / "a")
    check_struck(only_sheet(tmp_path / "a"))


def test_struck_text_in_xlsb(tmp_path):
    fonts = b"".join(record(43, pack("<4H", 220, options, 400, 0)) for options in (0, 8))
    cells = record(7, pack("<3I", 0, 1, 0)) + record(6, pack("<2I", 1, 1) + wide("gone"))
    parts = xlsb_parts() | {
        "xl/styles.bin": fonts + b"".join(record(47, pack("<4xH10x", font)) for font in (0, 1)),
        "xl/sharedStrings.bin": record(19, b"\1" + wide("240 195") + pack("<I2H", 1, 4, 0)),
        "xl/worksheets/sheet1.bin": cells + record(146),
    }
    check_struck(only_sheet(zipped(tmp_path / "a", parts)))


def test_struck_text_in_ods(tmp_path):
    style = '<style:style style:name="s" style:family="text">'
    style += '<style:text-properties style:text-line-through-style="solid"/></style:style>'
    cell = '<table:table-cell><text:p><text:span text:style-name="s">{}</text:span>{}</text:p></table:table-cell>'
    check_struck(ods(tmp_path / "a", cell.format(240, " 195") + cell.format("gone", ""), style))


@pytest.mark.parametrize(
    "tag", ["s", "del", "strike", 'i style="text-decoration: red line-through"', 'i class="a was"']
)
def test_struck_text_in_html(tmp_path, tag):
    rows = f"<tr><td><{tag}>240</{tag.split()[0]}>\n 195<td><{tag}>gone</{tag.split()[0]}>"
    check_struck(html(tmp_path / "a", rows, "<style>.a {color: red} td .was { text-decoration:line-through }</style>"))


def test_struck_text_in_excel_xml(tmp_path):
    cells = f'<Cell ss:StyleID="s"><ss:Data ss:Type="String" {HTML_TAGS}><S>240</S><Font> 195</Font></ss:Data></Cell>'
    cells += '<Cell ss:StyleID="s"><Data ss:Type="String">gone</Data></Cell>'
    check_struck(excel_xml(tmp_path / "a", cells, '<Style ss:ID="s"><Font ss:StrikeThrough="1"/></Style>'))


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("~~240~~195", "195"),
        ("195 ~~240~~", "195"),
        ("Red ~~oak~~ desk", "Red desk"),
        ("Red~~ oak ~~desk", "Red desk"),
        ("10 ~~20~~ 300", "10 ~~20~~ 300"),
        ("1~~2~~.5", "1~~2~~.5"),
    ],
)
def test_what_stands_around_struck_text_makes_no_new_word_or_number(marked, text):
    runs = [(piece, Style(strike=bool(at % 2))) for at, piece in enumerate(marked.split("~~"))]
    assert flatten_runs([Style()], 0, runs)[:2] == (text, 0)


def test_comments_and_links_in_xlsx_also_reach_a_task(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["site", '=HYPERLINK("https://example.org/""b""","b")', "=HYPERLINK(A1&A1)"])
    book.active["A1"].hyperlink = "https://example.org/a?x=1&y=2"
    book.active["D9"].comment = Comment("=late\n<b>", "Ann")
    book.save(tmp_path / "a.xlsx")
    sheet = only_sheet(tmp_path / "a.xlsx")
    assert attached(sheet) == [
        ("A1", "link", "https://example.org/a?x=1&y=2"),
        ("B1", "link", 'https://example.org/"b"'),
        ("D9", "comment", "=late\n<b>"),
    ]
    assert open_task(make_task(sheet, "a.xlsx", "0")["data"]).sheet.attachments == sheet.attachments


def test_a_thread_replaces_its_plain_copy_and_a_link_covers_its_range(tmp_path):
    link = '<hyperlinks><hyperlink ref="A1:C1" location="Rates!A1"/></hyperlinks>'
    plain = '<comment ref="A1"><text><t>[Threaded comment] Why? Rain</t></text></comment><comment ref="?"/>'
    thread = '<threadedComment ref="A1"><text>{}</text></threadedComment>'
    parts = xlsx_parts("<row><c><v>1</v></c><c><v>2</v></c></row>", after=link) | {
        "xl/worksheets/_rels/sheet1.xml.rels": files.relationships(
            ("threadedComment", "../t.xml"),
            ("comments", "../c.xml"),
            ("comments", "../missing.xml"),
            ("threadedComment", "../T.xml"),
        ),
        "xl/c.xml": f"<comments {files.MAIN}><commentList>{plain}</commentList></comments>",
        "xl/t.xml": f"<ThreadedComments>{thread.format('Why?')}{thread.format('Rain')}</ThreadedComments>",
    }
    assert attached(only_sheet(zipped(tmp_path / "a", parts))) == [
        *(("A1", "comment", "Why?"), ("A1", "comment", "Rain")),
        *(("A1", "link", "#Rates!A1"), ("B1", "link", "#Rates!A1")),
    ]


def test_comments_and_links_in_xls(tmp_path):
    def biff(kind, data):
        return pack("<2H", kind, len(data)) + data

    comment = biff(0x5D, pack("<5H12x4x", 0x15, 18, 0x19, 1, 0))  # its object, its text, and its cell
    comment += (
        biff(0x1B6, pack("<10x2H4x", 4, 0)) + biff(0x3C, b"\0late") + biff(0x1C, pack("<5HB1s", 3, 1, 0, 1, 1, 0, b"A"))
    )
    class_id = bytes.fromhex("D0C9EA79F9BACE118C8200AA004BA90B")
    link = biff(0x1B8, bytes(8) + class_id + pack("<2I", 2, 8) + wide("Rates!A1\0"))
    book = xlwt.Workbook()
    sheet = book.add_sheet("A")
    sheet.write(0, 0, "site")
    stream = sheet.get_biff_data()
    sheet.get_biff_data = lambda: stream[:-4] + comment + link + stream[-4:]
    book.save(tmp_path / "a")
    assert attached(only_sheet(tmp_path / "a")) == [("A1", "link", "#Rates!A1"), ("B4", "comment", "late")]


NOTED = [("A1", "link", "https://example.org/"), ("B1", "comment", "very\nlate")]
ODS_COMMENT = "<office:annotation><text:p>very</text:p><text:p>late</text:p></office:annotation>"


def test_comments_and_links_in_the_markup_formats(tmp_path):
    cells = '<table:table-cell><text:p><text:a xlink:href="https://example.org/">a</text:a></text:p></table:table-cell>'
    assert attached(ods(tmp_path / "a", f"{cells}<table:table-cell>{ODS_COMMENT}</table:table-cell>")) == NOTED
    rows = '<tr><td><a href="https://example.org/">a</a><td><a></a><comment>very<br>late</comment>'
    assert attached(html(tmp_path / "b", rows)) == NOTED
    cells = '<Cell ss:HRef="https://example.org/"><Data>a</Data></Cell><Cell><Comment><Data>very\nlate</Data></Comment></Cell>'
    assert attached(excel_xml(tmp_path / "c", cells)) == NOTED


def test_a_comment_that_is_repeated_without_end_is_refused(tmp_path):
    cell = f'<table:table-cell table:number-columns-repeated="9999999">{ODS_COMMENT}</table:table-cell>'
    with pytest.raises(CellroleError, match="limit"):
        ods(tmp_path / "a", cell)


def spans(sheet):
    return [Box(*box).a1 for box in sheet.spans().tolist()]


def test_a_text_spans_the_blank_cells_that_it_is_centred_across(tmp_path):
    values, is_across = ["a", None, None, "b", None, None, "c"], [1, 1, 1, 1, 1, 0, 1]
    cells = list(zip(values, is_across, strict=True))

    sheet = '<cellXfs><xf/><xf><alignment horizontal="centerContinuous"/></xf></cellXfs>'
    row = "".join(f'<c s="{style}" t="str"><v>{value or ""}</v></c>' for value, style in cells)
    found = [only_sheet(zipped(tmp_path / "a", xlsx_parts(f"<row>{row}</row>", stylesheet=sheet)))]

    book = xlwt.Workbook()
    sheet = book.add_sheet("A")
    for column, (value, style) in enumerate(cells):
        sheet.write(0, column, value, xlwt.easyxf("align: horiz centre_across_selection" * style))
    book.save(tmp_path / "b")
    found.append(only_sheet(tmp_path / "b"))

    row = b"".join(record(17, pack("<I", style) + wide(value or "")) for value, style in cells)
    parts = {"xl/styles.bin": record(47, bytes(16)) + record(47, pack("<12xB3x", 6))}
    found.append(
        only_sheet(zipped(tmp_path / "c", xlsb_parts() | parts | {"xl/worksheets/sheet1.bin": row + record(146)}))
    )

    row = "".join(f'<Cell ss:StyleID="{style}"><Data>{value or ""}</Data></Cell>' for value, style in cells)
    style = '<Style ss:ID="1"><Alignment ss:Horizontal="CenterAcrossSelection"/></Style>'
    found.append(excel_xml(tmp_path / "d", row, style))
    assert list(map(spans, found)) == [["A1:C1", "D1:E1"]] * 4
