import time
from struct import pack

import openpyxl
import pytest
import xlwt
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.table import Table

from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, column_letters
from cellrole_converters.readers import read_workbook
from cellrole_converters.readers.declared import MAX_OF_A_KIND
from tests.converters.readers import files
from tests.converters.readers.files import MAIN, ods_parts, only_sheet, relationships, xlsx_parts, zipped

ROW = '<row r="1"><c r="A1"><v>1</v></c></row>'
ODS_ROW = '<table:table-row><table:table-cell office:value-type="float" office:value="1"/></table:table-row>'


def declared(sheet):
    def spelled(box):
        if (box.left, box.right) == (0, MAX_COLUMNS):
            return f"{box.top + 1}:{box.bottom}"
        if (box.top, box.bottom) == (0, MAX_ROWS):
            return f"{column_letters(box.left)}:{column_letters(box.right - 1)}"
        return box.a1

    return [f"{kind} {spelled(box)} {name}".strip() for kind, box, name in sheet.declarations]


def in_xlsx(tmp_path, rows=ROW, *, names="", related=(), **fragments):
    """`related` has the kind and the content of each part that the worksheet links to; None is a missing part."""
    parts = xlsx_parts(rows, settings=f"<definedNames>{names}</definedNames>", **fragments)
    links = [(kind, f"../{number}.xml") for number, (kind, _) in enumerate(related)]
    parts["xl/worksheets/_rels/sheet1.xml.rels"] = relationships(*links)
    parts |= {f"xl/{number}.xml": content for number, (_, content) in enumerate(related) if content is not None}
    return declared(only_sheet(zipped(tmp_path / "a.xlsx", parts)))


def test_xlsx_as_a_library_writes_it(tmp_path):
    book = openpyxl.Workbook()
    other, sheet = book.active, book.create_sheet("Bo's, 1")
    other["A1"] = 1
    for row in (["Town", "Units"], ["Oslo", 1], ["Rome", 2], ["Total", 3]):
        sheet.append(row)
    sheet.add_table(Table(displayName="Sales", ref="A1:B4", totalsRowCount=1))
    sheet.auto_filter.ref, sheet.freeze_panes, sheet.print_area = "D1:E9", "B3", ["A1:B4", "D1:E9"]
    sheet.print_title_rows, sheet.print_title_cols = "1:2", "A:A"
    sheet.row_breaks.append(Break(3))
    sheet.col_breaks.append(Break(1))
    for row, level in {2: 1, 3: 2, 4: 1, 6: 1}.items():
        sheet.row_dimensions[row].outlineLevel = level
    sheet.column_dimensions.group("C", "D")
    book.defined_names["Units"] = DefinedName("Units", attr_text="'Bo''s, 1'!$B$2:$B$3")
    book.save(tmp_path / "a.xlsx")
    assert [*map(declared, read_workbook(tmp_path / "a.xlsx").sheets)] == [
        [],
        [
            *("table A1:B4 Sales", "header A1:B1", "totals A4:B4", "filter D1:E9", "name B2:B3 Units"),
            *("print_area A1:B4", "print_area D1:E9", "print_titles 1:2", "print_titles A:A", "page 4:4"),
            *("frozen 1:2", "frozen A:A", "outline C:D", "outline 2:4", "outline 3:3", "outline 6:6"),
        ],
    ]


@pytest.mark.parametrize(
    ("formula", "ranges"),
    [
        ("costs!$B$2", ["B2"]),
        ("('Costs'!$A$1:$B$2, 'Costs'!$D:$E)", ["A1:B2", "D:E"]),
        ("Costs!$A$2:$XFD$3", ["2:3"]),
        *((each, []) for each in ("", "5", "#REF!", "Costs!#REF!", "#REF!$A$1", "[1]Costs!$A$1", "Gone!$A$1", "$A$1")),
        *((each, []) for each in ("Costs!A1", "Costs!$A$1*2", "SUM(Costs!$A$1)", "Costs!$A:$A Costs!$1:$1")),
        *((each, []) for each in ("Costs!$A$1,Gone!$A$1", "Costs:Gone!$A$1", '"Costs!$A$1"', "Costs!$A$0")),
    ],
)
def test_a_name_counts_only_if_it_lists_fixed_ranges_of_the_sheet(tmp_path, formula, ranges):
    names = f'<definedName name="n">{formula}</definedName><definedName name="h" hidden="1">Costs!$A$1</definedName>'
    assert in_xlsx(tmp_path, names=names) == [f"name {each} n" for each in ranges]


def test_pivot_tables_and_tables_without_a_header(tmp_path):
    pivot = f'<pivotTableDefinition {MAIN} name="By town"><location ref="A3:D9" firstDataRow="2"/>'
    table = f'<table {MAIN} name="Table1" displayName="Costs" ref="F1:G5" headerRowCount="0"/>'
    found = in_xlsx(tmp_path, related=[("pivotTable", pivot + "<item/>" * 100_000), ("table", table)])
    assert found == ["table F1:G5 Costs", "pivot A3:D9 By town", "header A3:D4"]


@pytest.mark.parametrize(
    ("view", "found"),
    [
        ('topLeftCell="C5"><pane ySplit="2" state="frozenSplit"/>', ["frozen 5:6"]),
        ('><pane xSplit="2400" ySplit="900"/>', []),
        ('topLeftCell="?"><pane xSplit="-1" ySplit="nan" state="frozen"/>', []),
    ],
)
def test_frozen_panes_begin_in_the_windows_corner(tmp_path, view, found):
    assert in_xlsx(tmp_path, before=f"<sheetViews><sheetView {view}</sheetView></sheetViews>") == found


def test_damaged_and_absurd_declarations_are_passed_over_or_cut(tmp_path):
    tables = [None, "", "<table", b"\xff\0", '<?xml version="1.0" encoding="x"?><table/>', '<table ref="#REF!"/>']
    tables.append('<table name="Big" ref="B2:ZZZZ99999999" headerRowCount="-4" totalsRowCount="x"/>')
    after = (
        '<autoFilter/><customSheetViews><customSheetView><autoFilter ref="A1:B2"/></customSheetView></customSheetViews>'
        '<rowBreaks><brk id="1e300" man="1"/><brk man="1"/><brk id="5"/></rowBreaks>'
    )
    rows = ROW.replace("<row", '<row outlineLevel="1e9"')
    found = in_xlsx(tmp_path, rows, related=[("table", each) for each in tables], after=after, before="<sheetViews/>")
    assert found == ["table B2:CRXP16777216 Big", *["outline 1:1"] * 7]


@pytest.mark.parametrize(
    ("formula", "count", "kept"),
    [("Costs!$A$1:$B$9", 100_000, MAX_OF_A_KIND), ("'" * 8000, 200, 0)],
    ids=["many", "long"],
)
def test_absurd_names_cost_little(tmp_path, formula, count, kept):
    names = "".join(f'<definedName name="n{at}">{formula}</definedName>' for at in range(count))
    start = time.process_time()
    assert len(in_xlsx(tmp_path, names=names)) == kept
    assert time.process_time() - start < 10


def test_xls(tmp_path):
    def name(code, top, last_row, left, last_column):
        """Make the record of a built-in name on the first sheet, whose formula is one area."""
        data = pack("<HxBH2xH5xBB5H", 0x20, 1, 11, 1, code, 0x3B, 1, top, last_row, left, last_column)
        return pack("<2H", 0x18, len(data)) + data

    book = xlwt.Workbook()
    sheet = book.add_sheet("Costs")
    sheet.write(0, 0, xlwt.Formula("Costs!B1&1"))  # gives the workbook the list of sheets that names point into
    sheet.write(1, 0, 1)
    sheet.panes_frozen, sheet.horz_split_pos, sheet.horz_page_breaks = True, 2, [(3, 0, 255)]
    sheet.row(2).level = sheet.row(1).level = sheet.col(3).level = 1
    links = book._Workbook__all_links_rec
    names = name(6, 0, 3, 0, 1) + name(7, 0, 0, 0, 255) + name(13, 1, 8, 0, 2)
    book._Workbook__all_links_rec = lambda: links() + names  # xlwt has no call that writes names
    book.save(tmp_path / "a.xls")
    assert declared(only_sheet(tmp_path / "a.xls")) == [
        *("filter A2:C9", "print_area A1:B4", "print_titles 1:1", "page 4:4", "frozen 1:2"),
        *("outline D:D", "outline 2:3"),
    ]


def test_ods(tmp_path):
    content = f"""
    <table:table table:name="Bo's 1.2" table:print-ranges="'Bo''s 1.2'.A1:'Bo''s 1.2'.B4 'Bo''s 1.2'.D1">
    <table:table-header-columns><table:table-column/></table:table-header-columns>
    <table:table-column-group><table:table-column table:number-columns-repeated="2"/></table:table-column-group>
    {ODS_ROW}<table:table-header-rows>{ODS_ROW}</table:table-header-rows>
    <table:table-row-group>{ODS_ROW * 500}<table:table-row-group>{ODS_ROW}</table:table-row-group>
    </table:table-row-group>{ODS_ROW}</table:table>
    <table:table table:name="Costs">{ODS_ROW}</table:table>
    <table:named-expressions>
    <table:named-range table:name="Units" table:cell-range-address="$'Bo''s 1.2'.$B$2:.$B$3"/>
    <table:named-range table:name="Moves" table:cell-range-address="$Costs.B2"/>
    <table:named-range table:name="Dead" table:cell-range-address="$Costs.$#REF!$2"/>
    <table:named-range table:name="Deep" table:cell-range-address="$Costs.$A$1:$Other.$B$2"/>
    <table:named-range/></table:named-expressions>
    <table:database-ranges><table:database-range table:name="Sales" table:target-range-address="Costs.A1:Costs.B4"/>
    <table:database-range table:name="__Anonymous_Sheet_DB__0" table:target-range-address="Costs.A1:Costs.A2"/>
    <table:database-range table:name="__Anonymous_Sheet_DB__1" table:target-range-address="Costs.D1:Costs.E9"
    table:display-filter-buttons="true"/></table:database-ranges>
    <table:data-pilot-tables><table:data-pilot-table table:name="P" table:target-range-address="Costs.G1:Costs.H9">
    <table:data-pilot-field table:orientation="page"/><table:data-pilot-field table:orientation="row"/>
    </table:data-pilot-table></table:data-pilot-tables>"""
    assert [*map(declared, read_workbook(zipped(tmp_path / "a.ods", ods_parts(content))).sheets)] == [
        [
            *("name B2:B3 Units", "print_area A1:B4", "print_area D1", "print_titles A:A", "print_titles 2:2"),
            *("outline B:C", "outline 3:503", "outline 503:503"),
        ],
        ["table A1:B4 Sales", "pivot G4:H9 P", "header A1:B1", "filter D1:E9"],
    ]


def test_xlsb_outlines(tmp_path):
    parts, part = files.xlsb_parts(), "xl/worksheets/sheet1.bin"
    parts[part] = (
        files.record(60, pack("<3I4xH", 2, 3, 9, 0x100)) + files.record(0, pack("<I7xB5x", 0, 1)) + parts[part]
    )
    assert declared(only_sheet(zipped(tmp_path / "a.xlsb", parts))) == ["outline 1:1", "outline C:D"]


@pytest.mark.parametrize(("option", "found"), [("<FreezePanes/>", ["frozen 1:2"]), ("", [])])
def test_excel_xml_frozen_panes(tmp_path, option, found):
    options = f"</Table><WorksheetOptions>{option}<SplitHorizontal>2</SplitHorizontal></WorksheetOptions>"
    (tmp_path / "a.xml").write_text(files.EXCEL_XML.replace("</Table>", options, 1), "utf-8")
    assert declared(only_sheet(tmp_path / "a.xml")) == found
