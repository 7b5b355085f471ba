"""Dates, times and durations, as each format stores them."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.readers.number_formats.calendars import hijri_day
from cellrole_converters.sheet import Kind
from tests.converters.readers.files import EXCEL_XML, ods_parts, only_sheet, xlsx_parts, zipped

DAY = 45306  # 15 January 2024


def value(path):
    sheet = only_sheet(path)
    return sheet.kinds[0], pytest.approx(sheet.numbers[0]), sheet.texts[0]


def xlsx(tmp_path, stored, number_format, kind="n", settings=""):
    own = f'<numFmts><numFmt numFmtId="164" formatCode="{number_format}"/></numFmts>'
    format_id = number_format if isinstance(number_format, int) else 164
    stylesheet = f'{own}<cellXfs><xf/><xf numFmtId="{format_id}"/></cellXfs>'
    row = f'<row><c t="{kind}" s="1"><v>{stored}</v></c></row>'
    return value(zipped(tmp_path / "a.xlsx", xlsx_parts(row, stylesheet=stylesheet, settings=settings)))


@pytest.mark.parametrize(
    ("stored", "code", "expected"),
    [
        ("1899-12-30T06:00:00", "h:mm", (Kind.TIME, 0.25, "6:00")),
        ("1899-12-31T06:00:00", "h:mm", (Kind.TIME, 0.25, "6:00")),
        ("06:00:00.000", "h:mm", (Kind.TIME, 0.25, "6:00")),
        ("06:00:00-05:00", "h:mm", (Kind.TIME, 0.25, "6:00")),
        ("PT30H0M0S", "[h]:mm", (Kind.TIME, 1.25, "30:00")),
        ("1900-01-01T06:00:00", "[h]:mm", (Kind.TIME, 2.25, "54:00")),
        ("2024-01-15T06:00:00Z", "h:mm", (Kind.DATE, DAY + 0.25, "6:00")),
        ("2024-01-14T24:00:00", "d-mmm", (Kind.DATE, DAY, "15-Jan")),
    ],
)
def test_iso_values_in_xlsx(tmp_path, stored, code, expected):
    assert xlsx(tmp_path, stored, code, "d") == expected


@pytest.mark.parametrize(
    ("serial", "number_format", "kind", "text"),
    [
        (DAY + 0.375, "h:mm", Kind.DATE, "9:00"),
        (DAY + 0.375, "[h]:mm", Kind.TIME, "1087353:00"),
        (0.375, 34, Kind.TIME, "9:00"),
        (DAY, 34, Kind.DATE, "2024-01-15"),
        (0.375, 56, Kind.TIME, "9:00:00"),
        (DAY + 0.375, 77, Kind.DATE, "2024-01-15 9:00"),
        (1.5, 79, Kind.TIME, "36:00:00"),
        (0.5, 67, Kind.NUMBER, "50%"),
        (DAY, "[$-FC19]dd mmmm yyyy", Kind.DATE, "15 января 2024"),
        (DAY, "[$-404]e/m/d", Kind.DATE, "113/1/15"),
        (DAY, "[$-107041E]d mmmm yyyy", Kind.DATE, "15 มกราคม 2567"),
        (DAY, "[$-th-TH,107]yyyy", Kind.DATE, "2567"),
        (DAY, "[$-1060401]dd/mm/yyyy", Kind.DATE, "04/07/1445"),
        (DAY, "B2dd/mm/yyyy", Kind.DATE, "04/07/1445"),
        (DAY, "[$-C07]mmmm", Kind.DATE, "Jänner"),
        (DAY, "d/m/20yy", Kind.DATE, "15/1/2024"),
        (3, "0 days", Kind.NUMBER, "3 days"),
        (12.5, "0.00 USD", Kind.NUMBER, "12.50 USD"),
    ],
)
def test_formats_tell_dates_from_times_and_numbers(tmp_path, serial, number_format, kind, text):
    assert xlsx(tmp_path, serial, number_format) == (kind, serial, text)


def test_a_timestamp_shown_as_a_clock_counts_from_1904_too(tmp_path):
    assert xlsx(tmp_path, DAY - 1461.5, "h:mm", settings='<workbookPr date1904="1"/>')[:2] == (Kind.DATE, DAY + 0.5)


@pytest.mark.parametrize(
    ("stored", "code", "expected"),
    [
        ("1899-12-31T06:00:00.000", "[h]:mm", (Kind.TIME, 0.25, "6:00")),
        ("1900-01-01T12:00:00.000", "[h]:mm", (Kind.TIME, 1.5, "36:00")),
        ("1900-02-29T00:00:00.000", "[h]:mm", (Kind.TIME, 60, "1440:00")),
        ("1900-03-01T00:00:00.000", "[h]:mm", (Kind.TIME, 61, "1464:00")),
        ("1899-12-31T06:00:00.000", "Short Time", (Kind.TIME, 0.25, "6:00")),
        ("2024-01-15T06:00:00.000", "Short Time", (Kind.DATE, DAY + 0.25, "6:00")),
    ],
)
def test_excel_xml(tmp_path, stored, code, expected):
    head = EXCEL_XML.partition("<Worksheet")[0].replace("Percent", code)
    cell = f'<Cell ss:StyleID="share"><Data ss:Type="DateTime">{stored}</Data></Cell>'
    (tmp_path / "a.xls").write_text(f"{head}<Worksheet><Table><Row>{cell}</Row></Table></Worksheet></Workbook>")
    assert value(tmp_path / "a.xls") == expected


@pytest.mark.parametrize(
    ("kind", "stored", "text", "expected"),
    [
        ("date", "2024-01-15Z", "15.01.24", (Kind.DATE, DAY)),
        ("date", "2024-01-15+01:00", "15.01.24", (Kind.DATE, DAY)),
        ("date", "2024-01-15T06:00:00-05:00", "06:00", (Kind.DATE, DAY + 0.25)),
        ("time", "P0Y0M1DT06H00M00S", "30:00", (Kind.TIME, 1.25)),
        ("time", "-PT6H", "-06:00", (Kind.TIME, -0.25)),
        ("time", "PT1087350H00M00S", "06:00", (Kind.DATE, DAY + 0.25)),
        ("time", "PT1087350H00M00S", "1087350:00", (Kind.TIME, DAY + 0.25)),
    ],
)
def test_ods(tmp_path, kind, stored, text, expected):
    attributes = f'office:value-type="{kind}" office:{kind}-value="{stored}"'
    cell = f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"
    table = f"<table:table><table:table-row>{cell}</table:table-row></table:table>"
    assert value(zipped(tmp_path / "a.ods", ods_parts(table))) == (*expected, text)


@given(st.dates(date(1900, 1, 1), date(2200, 1, 1)))
def test_hijri_days_follow_one_another(day):
    (year, month, number), following = hijri_day(day.toordinal()), hijri_day(day.toordinal() + 1)
    next_month = (year + month // 12, month % 12 + 1, 1)
    assert following == (year, month, number + 1) or (number in (29, 30) and following == next_month)
