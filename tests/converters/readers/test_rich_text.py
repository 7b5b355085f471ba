"""In each format: a plain cell whose text is mostly bold, and one where the bold is only a raised mark."""

from struct import pack

import xlwt

from tests.converters.readers.files import (
    EXCEL_XML,
    ods_parts,
    only_sheet,
    record,
    styles,
    wide,
    xlsb_parts,
    xlsx_parts,
    zipped,
)


def check(path):
    sheet = only_sheet(path)
    assert list(sheet.texts) == ["Canada*", "5¹²"]
    assert [(style.bold, style.script) for style in styles(sheet).values()] == [(True, 0), (False, 0)]


def test_xlsx(tmp_path):
    shared = "<si><r><rPr><b/></rPr><t>Canada</t></r><r><t>*</t></r></si>"
    inline = '<is><r><t>5</t></r><r><rPr><b/><vertAlign val="superscript"/></rPr><t>12</t></r></is>'
    rows = f'<row><c t="s"><v>0</v></c><c t="inlineStr">{inline}</c></row>'
    check(zipped(tmp_path / "a.xlsx", xlsx_parts(rows, strings=shared)))


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Costs")
    sheet.write_rich_text(0, 0, [("Canada", xlwt.easyfont("bold on")), "*"])
    sheet.write_rich_text(0, 1, ["5", ("12", xlwt.easyfont("bold on, escapement superscript"))])
    book.save(tmp_path / "a.xls")
    check(tmp_path / "a.xls")


def test_ods(tmp_path):
    looks = "".join(
        f'<style:style style:name="{name}" style:family="text">'
        f'<style:text-properties fo:font-weight="bold" style:text-position="{position}"/></style:style>'
        for name, position in (("bold", "0%"), ("mark", "super 58%"))
    )
    cells = "".join(
        f'<table:table-cell><text:p>{before}<text:span text:style-name="{name}">{text}</text:span>{after}</text:p>'
        "</table:table-cell>"
        for before, name, text, after in (("", "bold", "Canada", "*"), ("5", "mark", "12", ""))
    )
    table = f"<table:table><table:table-row>{cells}</table:table-row></table:table>"
    check(zipped(tmp_path / "a.ods", ods_parts(table, looks)))


def test_html(tmp_path):
    (tmp_path / "a.html").write_text("<html><table><tr><td><b>Canada</b>*<td>5<sup><b>1</b>2</sup></table>")
    check(tmp_path / "a.html")


def test_excel_xml_keeps_raised_text(tmp_path):
    text = '<Font xmlns="http://www.w3.org/TR/REC-html40">415<Sup><B>1</B></Sup></Font>'
    (tmp_path / "a.xls").write_text(EXCEL_XML.replace("Malmö", text))
    assert only_sheet(tmp_path / "a.xls").texts[0] == "415¹"


def test_xlsb_keeps_raised_text(tmp_path):
    parts = xlsb_parts()
    parts["xl/styles.bin"] += b"".join(record(43, pack("<4H", 220, 0, 400, script)) for script in (0, 1))
    parts["xl/sharedStrings.bin"] = record(19, b"\1" + wide("4151 t") + pack("<I4H", 2, 3, 1, 4, 0))
    assert only_sheet(zipped(tmp_path / "a.xlsb", parts)).texts[0] == "415¹ t"
