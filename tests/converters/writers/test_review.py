import json
import random
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from cellrole_converters.findings import Code, Finding
from cellrole_converters.ranges import Box
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.writers.folder import TableWriter
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.rendering import render_sheet
from cellrole_converters.writers.review import page as review_page
from cellrole_converters.writers.review.choosing import Mentions
from cellrole_converters.writers.review.excerpt import MOST_TABLES, make_excerpt
from tests.converters.tables.drawing import draw, structure_of
from tests.harness.browser import chromium, open_page
from tests.harness.needs import need

MARKUP = "</script><img src=x onerror=alert(1)><!-- ');é\U0001f600"


def read(picture, boxes=None, name="", **changes):
    """Give a sheet and its structure, with `changes` made to each table."""
    sheet, roles = draw(picture, name=name)
    structure = structure_of(sheet, roles, boxes)
    return sheet, replace(structure, tables=[replace(table, **changes) for table in structure.tables])


def odd(*ranges, text="odd"):
    return Finding(Code.RENAMED_COLUMN, tuple(map(Box.from_a1, ranges)), (text,))


def excerpt_of(sheet, structure):
    tables = extract_tables(sheet, structure).tables
    return json.loads(make_excerpt(sheet, structure, tables).json)


def long_and_wide():
    """The header is in row 2, a total in row 203 and a note in row 404. Column AE is derived."""
    lines = [
        "|".join([f"r{row}", *(f"{'=:' * (column == 30)}{row * 100 + column}" for column in range(1, 60))])
        for row in range(3, 404)
    ]
    lines[200] = f"S {lines[200]}"
    return "\n".join(["t:Sales", "H " + "|".join(f"Q{column}" for column in range(60)), *lines, "n:The end"])


def test_a_large_sheet_is_shown_by_its_edges_totals_and_what_warnings_name():
    excerpt = excerpt_of(*read(long_and_wide(), findings=[odd("A77:BH77", "A310:BH310", "AS3:AS403", "U150")]))
    rows, columns = ({place + 1 for place in excerpt[axis]["positions"]} for axis in ("rows", "columns"))
    assert {1, 2, 3, 77, 150, 203, 310, 403, 404} <= rows
    assert {1, 2, 21, 31, 45, 60} <= columns
    assert len(excerpt["cells"]["texts"]) < 400


@pytest.mark.parametrize(
    ("ranges", "rows", "columns"),
    [
        (["A2:D2", "A3:D3"], [1, 2], []),
        (["C1:C3"], [], [2]),
        (["B2:D3"], [1], [1]),
        (["B1", "D1"], [0, 0], [1, 3]),
        ([], [], []),
    ],
)
def test_the_places_that_a_warning_names(ranges, rows, columns):
    assert Mentions.of([odd(*ranges)]) == (rows, columns)


@pytest.mark.parametrize("seed", range(20))
def test_every_row_is_shown_or_counted_and_the_table_has_the_values_shown(seed):
    chance = random.Random(seed)
    width, height = chance.randint(2, 30), chance.randint(2, 90)
    lines = [
        "|".join(f"{row}.{column + 1}1" for column in range(width)) + "\n" * (chance.random() < 0.2)
        for row in range(height)
    ]
    sheet, structure = read("\n".join(["H " + "|".join(f"c{column}" for column in range(width)), *lines]))
    excerpt = excerpt_of(sheet, structure)
    for axis, count in (("rows", height + 1), ("columns", width)):
        assert len(excerpt[axis]["positions"]) + sum(excerpt[axis]["n_left_out"]) == count
        assert 1 not in excerpt[axis]["n_left_out"]
    own = [(name, *texts) for _, name, _, _, texts in excerpt["tables"]["0"]["columns"] if name.startswith("c")]
    assert [text for row in zip(*own, strict=True) for text in row] == excerpt["cells"]["texts"]


def test_of_many_tables_the_least_certain_are_drawn():
    sheet, structure = read("H Town|Sum\nOslo|1\n" * 100, [f"A{top}:B{top + 1}" for top in range(1, 200, 2)])
    structure.tables[70] = replace(structure.tables[70], confidence=0.2)
    tables = excerpt_of(sheet, structure)["tables"]
    assert (len(tables), tables["70"]["records"]) == (MOST_TABLES, [0])


def test_the_page_in_a_browser(tmp_path, monkeypatch):
    need(chromium(), "Chromium")
    monkeypatch.setattr(review_page, "PART_BYTES", 1000)
    sheets = [(f"sure-{number}.csv", *read("H Town|Sum\nOslo|1", confidence=0.95)) for number in range(100)]
    sheets += [
        ("prose.csv", *read("n:Only words")),
        ("long.csv", *read(long_and_wide(), confidence=0.6, findings=[odd("A77:BH77")])),
        (
            MARKUP,
            *read(f"t:{MARKUP}\nH {MARKUP}|Sum\n{MARKUP}|1", name=MARKUP, confidence=0.3, findings=[odd(text=MARKUP)]),
        ),
    ]
    sheets[99] = (*sheets[99][:2], replace(sheets[99][2], taught_by="a.xlsx / May"))
    options = OutputOptions(combine=True)
    with TableWriter(tmp_path, options) as writer:
        for file, sheet, structure in sheets:
            writer.add(render_sheet(file, "00", sheet, structure, options))

    with open_page() as page:
        loaded, errors = [], []
        page.on("request", lambda request: loaded.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.goto((tmp_path / "review.html").as_uri())
        cards = page.locator("article")
        expect(cards.locator("h2")).to_contain_text([f"{MARKUP} / {MARKUP}", "long.csv", "prose.csv", "sure-0.csv"])
        expect(page.locator("#summary")).to_have_text("102 tables from 103 sheets; 2 in doubt")
        assert cards.count() < 20
        assert len(loaded) < len(list((tmp_path / "review").iterdir())) / 2

        # Three cells, and the table's title, warning, column name and value.
        assert (cards.first.text_content().count(MARKUP), page.locator("img").count()) == (2 + 7, 0)

        long = cards.nth(1)
        expect(long.locator(".verdict")).to_have_text("in doubt, confidence 0.60")
        expect(long.locator(".edge.named")).to_have_text("77")
        expect(long.locator(".sheet")).to_contain_text("rows 78–201 not shown")
        expect(long.locator("tr.derived")).to_contain_text("r203")
        expect(long.get_by_title("A203, derived: r203")).to_have_attribute("data-mark", "D")
        box, first, last = (
            each.bounding_box()
            for each in (long.locator(".box"), long.get_by_title("A2, "), long.get_by_title("BH403, "))
        )
        assert [box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]] == pytest.approx(
            [first["x"], first["y"], last["x"] + last["width"], last["y"] + last["height"]], abs=2
        )
        assert (tmp_path / long.locator("a").get_attribute("href")).is_file()

        drawn = cards.count()
        page.locator("#end").scroll_into_view_if_needed()
        expect(cards.nth(drawn)).to_be_attached()
        page.select_option("#filter", "Gave no table")
        expect(cards.locator("h2")).to_have_text(["prose.csv"])
        page.select_option("#filter", "All sheets")
        page.fill("#search", "SURE-99")
        expect(cards.locator("h2")).to_have_text(["sure-99.csv (labels carried from a.xlsx / May)"])
        assert errors == []
        assert all(url.startswith(tmp_path.as_uri()) for url in loaded)

        shutil.rmtree(tmp_path / "review")
        page.reload()
        expect(page.locator("#advice")).to_contain_text("must stay beside this page")
