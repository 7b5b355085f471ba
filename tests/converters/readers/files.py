"""Small files from fragments of their formats, and short ways to look at what was read."""

import zipfile
from struct import pack

from cellrole_converters.ranges import Box, cell_name
from cellrole_converters.readers import read_workbook

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
OPEN_DOCUMENT = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [
        *((name, name) for name in ("office", "table", "text", "style")),
        ("number", "datastyle"),
        ("fo", "xsl-fo-compatible"),
    ]
)


def zipped(path, parts):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def only_sheet(path):
    (sheet,) = read_workbook(path).sheets
    return sheet


def by_cell(sheet, values):
    return dict(zip(map(cell_name, sheet.rows.tolist(), sheet.columns.tolist()), list(values), strict=True))


def texts(sheet):
    return by_cell(sheet, sheet.texts)


def styles(sheet):
    return by_cell(sheet, (sheet.styles[style_id] for style_id in sheet.style_ids))


def merges(sheet):
    return [Box(*box).a1 for box in sheet.merges.tolist()]


def blanks(sheet):
    return [cell_name(row, column) for row, column, _ in sheet.blanks.tolist()]


def references(sheet):
    names = list(texts(sheet))
    return [(names[cell], Box(*box).a1) for cell, *box in sheet.references.tolist()]


def relationships(*targets):
    entries = (
        f'<Relationship Id="r{number}" Type="{RELATIONSHIP}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets)
    )
    return f"<Relationships>{''.join(entries)}</Relationships>"


def xlsx_parts(rows, *, before="", after="", stylesheet="", strings="", settings=""):
    return {
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATIONSHIP}">{settings}'
        '<sheets><sheet name="Costs" r:id="r0"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relationships(("worksheet", "worksheets/sheet1.xml")),
        "xl/worksheets/sheet1.xml": f"<worksheet {MAIN}>{before}<sheetData>{rows}</sheetData>{after}</worksheet>",
        "xl/styles.xml": f"<styleSheet {MAIN}>{stylesheet}</styleSheet>",
        "xl/sharedStrings.xml": f"<sst {MAIN}>{strings}</sst>",
    }


def ods_parts(tables, automatic_styles=""):
    return {
        "content.xml": f"<office:document-content {OPEN_DOCUMENT}>"
        f"<office:automatic-styles>{automatic_styles}</office:automatic-styles>"
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    }


def record(kind, data=b""):
    def seven_bit_groups(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + seven_bit_groups(number >> 7)

    return seven_bit_groups(kind) + seven_bit_groups(len(data)) + data


def wide(text):
    return pack("<I", len(text)) + text.encode("utf-16-le")


def xlsb_parts():
    def row(number, options=0):
        return record(0, pack("<I7xB5x", number, options))

    def cell(kind, column, data, style=0):
        return record(kind, pack("<II", column, style) + data)

    def style(format_id):
        return record(47, pack("<2xH12x", format_id))

    sheet = [
        *(record(60, pack("<3I4xH", 1, 1, 20 * 256, 1)), record(145), row(0), cell(7, 0, pack("<I", 0))),
        *(row(1, 0x10), cell(2, 0, pack("<i", -5 << 2 | 2)), cell(2, 1, pack("<i", 1234 << 2 | 3))),
        *(cell(2, 2, pack("<d", 1.5)[4:]), cell(5, 3, pack("<d", 0.075), 1), cell(5, 4, pack("<d", 43528), 2)),
        *(
            row(2),
            cell(4, 0, b"\1"),
            cell(3, 1, b"\7"),
            cell(9, 2, pack("<d10x", 3)),
            record(17, bytes(4) + wide("on")),
        ),
        *(row(1_048_575), cell(6, 16_383, wide("far")), record(146), record(176, pack("<4I", 0, 0, 0, 2))),
    ]
    return {
        "xl/workbook.bin": record(153, bytes(12)) + record(156, pack("<II", 0, 1) + wide("r0") + wide("Costs")),
        "xl/_rels/workbook.bin.rels": relationships(("worksheet", "worksheets/sheet1.bin")),
        "xl/sharedStrings.bin": record(19, b"\0" + wide("Malmö " * 30)),
        "xl/styles.bin": b"".join(
            [record(44, pack("<H", 164) + wide("0.0%")), style(9), record(617), *map(style, (0, 164, 15))]
        ),
        "xl/worksheets/sheet1.bin": b"".join(sheet),
    }


ODS_STYLES = """
<number:percentage-style style:name="N1"><number:number number:decimal-places="1" number:min-integer-digits="1"/>
<number:text>%</number:text></number:percentage-style>
<style:style style:name="base" style:family="table-cell"><style:text-properties fo:font-weight="bold"/></style:style>
<style:style style:name="head" style:family="table-cell" style:parent-style-name="base">
<style:table-cell-properties fo:background-color="#ffff00" fo:border-bottom="2.5pt solid #000000"/></style:style>
<style:style style:name="share" style:family="table-cell" style:data-style-name="N1"/>
<style:style style:name="wide" style:family="table-column"><style:table-column-properties style:column-width="105pt"/>
</style:style>
<style:style style:name="gone" style:family="table"><style:table-properties table:display="false"/></style:style>"""
ODS_TABLES = """
<table:table table:name="Costs">
<table:table-column table:style-name="wide"/>
<table:table-column table:visibility="collapse" table:default-cell-style-name="share"/>
<table:table-header-rows><table:table-row>
<table:table-cell table:style-name="head" table:number-columns-spanned="2"><office:annotation><text:p>remark</text:p>
</office:annotation><text:p>a<text:s text:c="2"/><text:span>b</text:span></text:p><text:p>c</text:p></table:table-cell>
<table:covered-table-cell><text:p>covered</text:p></table:covered-table-cell>
<table:table-cell table:style-name="head" table:number-columns-repeated="16000"/>
</table:table-row></table:table-header-rows>
<table:table-row-group><table:table-row table:number-rows-repeated="2" table:visibility="filter">
<table:table-cell office:value-type="date" office:date-value="2019-03-04"><text:p>04.03.19</text:p></table:table-cell>
<table:table-cell office:value-type="percentage" office:value="0.075" table:number-columns-repeated="2"/>
</table:table-row></table:table-row-group>
<table:table-row>
<table:table-cell office:value-type="time" office:time-value="PT36H00M00S"><text:p>###</text:p></table:table-cell>
<table:table-cell table:formula="of:=SUM([.B2:.B3];[$Lookup.A1])"/>
<table:table-cell table:formula="of:=1/0" office:value-type="string"><text:p>#DIV/0!</text:p></table:table-cell>
</table:table-row>
<table:table-row table:number-rows-repeated="1048000">
<table:table-cell table:style-name="head" table:number-columns-repeated="16384"/></table:table-row>
</table:table>
<table:table table:name="Lookup" table:style-name="gone"><table:table-row>
<table:table-cell office:value-type="boolean" office:boolean-value="true"/></table:table-row></table:table>"""
EXCEL_XML = """<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles><Style ss:ID="head"><Font ss:Bold="1"/><Interior ss:Color="#FFFF00"/></Style>
<Style ss:ID="share"><NumberFormat ss:Format="Percent"/></Style></Styles>
<Worksheet ss:Name="Costs"><Table><Column ss:Index="2" ss:Hidden="1"/>
<Row><Cell ss:StyleID="head" ss:MergeAcross="1"><Data ss:Type="String">Malmö</Data>
<Comment><Data>remark</Data></Comment></Cell><Cell><Data ss:Type="Boolean">1</Data></Cell></Row>
<Row ss:Index="3"><Cell ss:Index="2" ss:StyleID="share"><Data ss:Type="Number">0.075</Data></Cell>
<Cell><Data ss:Type="DateTime">2019-03-04T00:00:00.000</Data></Cell></Row></Table></Worksheet>
<Worksheet ss:Name="Lookup"><Table><Row><Cell><Data ss:Type="Number">1</Data></Cell></Row></Table>
<WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet></Workbook>"""
HTML = """<html><head><title>Export</title><style>td {}</style></head><h1>Depots</h1>
<table><tr><th rowspan=2>Depot<th colspan=2>2025<tr><th>Tonnes<th>Share
<tr><td>Malmö &amp;\n <b>Lund</b><br>yards<td>007<td>&nbsp;<script>alert(1)</script></table>
<table><tr><td rowspan=9>x<td>y</table>Source: logs"""
