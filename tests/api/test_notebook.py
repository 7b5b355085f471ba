import pandas as pd
import pytest
from lxml import html

import cellrole
from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.writers.tints import role_tints

MARKUP = '<img src=x alt="&amp;">'


def test_a_sheet_shows_its_roles_and_a_table_its_values(examples):
    (sheet,) = cellrole.extract_sheets("january.xlsx")
    page = html.fromstring(sheet._repr_html_())
    tints = dict(zip(DEFAULT_ROLES.names, role_tints(DEFAULT_ROLES), strict=True))
    cells = {cell.get("title").partition(":")[0]: cell for cell in page.xpath("//td[@title]")}
    assert {address: cell.text for address, cell in cells.items()} == sheet.cells.text.to_dict()
    for address, role in sheet.roles.items():
        assert f"background:#{tints[role]};color:#000" in cells[address].get("style")
    assert [name for name, cell in cells.items() if "border-top" in cell.get("style")] == ["A3", "B3", "C3"]

    page = html.fromstring(sheet.tables[0]._repr_html_())
    assert [cell.text for cell in page.xpath("//tbody/tr[1]/td")] == ["Oslo", "12", "126.0", "False", "4"]
    assert "Sales in January 2026" in page.text_content()


def test_users_text_stays_text():
    quoted = '"{}"'.format(MARKUP.replace('"', '""'))
    content = f'{quoted}\n\n{quoted},Units\n{quoted},1\nRome,2\n\n{quoted[:-1]} again"\n'.encode()
    labels = pd.DataFrame({"range": ["A1", "A3:B5", "A3:B3", "A7"], "label": ["title", "table", "header", MARKUP]})
    (sheet,) = cellrole.extract_sheets({MARKUP: content}, labels=labels.assign(base=["", "", "", "note"]))
    for shown, times in ((sheet, 6), (sheet.tables[0], 5)):
        page = html.fromstring(shown._repr_html_())
        assert {element.tag for element in page.iter()} <= {
            "div",
            "span",
            "style",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        }
        assert page.text_content().count(MARKUP) == times


@pytest.mark.parametrize(("n_rows", "n_columns"), [(600, 4), (4, 300)])
def test_a_large_sheet_is_shown_by_its_ends(n_rows, n_columns):
    rows = [[f"Item {row}", *(str(row * 7 + at * at) for at in range(n_columns)), "x" * 500] for row in range(n_rows)]
    header = ["Item", *(f"Size {at}" for at in range(n_columns)), "Remark"]
    (sheet,) = cellrole.extract_sheets("\n".join(map(",".join, [header, *rows])).encode())
    for shown in (sheet, sheet.tables[0]):
        text = shown._repr_html_()
        assert len(text) < 40_000
        assert "Item 0" in text and f"Item {n_rows - 1}" in text and "Remark" in text and "x" * 50 not in text
