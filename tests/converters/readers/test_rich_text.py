"""In each format: a plain cell whose text is mostly bold, and one where the bold is only a raised mark."""

import xlwt

from tests.converters.readers.files import ods_parts, only_sheet, styles, xlsx_parts, zipped


def check(path):
    sheet = only_sheet(path)
    assert list(sheet.texts) == ["Canada*", "5note"]
    assert [(style.bold, style.script) for style in styles(sheet).values()] == [(True, 0), (False, 0)]


def test_xlsx(tmp_path):
    shared = "<si><r><rPr><b/></rPr><t>Canada</t></r><r><t>*</t></r></si>"
    inline = '<is><r><t>5</t></r><r><rPr><b/><vertAlign val="superscript"/></rPr><t>note</t></r></is>'
    rows = f'<row><c t="s"><v>0</v></c><c t="inlineStr">{inline}</c></row>'
    check(zipped(tmp_path / "a.xlsx", xlsx_parts(rows, strings=shared)))


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Costs")
    sheet.write_rich_text(0, 0, [("Canada", xlwt.easyfont("bold on")), "*"])
    sheet.write_rich_text(0, 1, ["5", ("note", xlwt.easyfont("bold on, escapement superscript"))])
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
        for before, name, text, after in (("", "bold", "Canada", "*"), ("5", "mark", "note", ""))
    )
    table = f"<table:table><table:table-row>{cells}</table:table-row></table:table>"
    check(zipped(tmp_path / "a.ods", ods_parts(table, looks)))
