"""After random gestures on hard shapes, the colour of every cell is the role that `export` gives it.

The tables beside the sheet are those that it writes, too.
"""

import csv
from random import Random

import pytest

from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.readers import read_workbook
from cellrole_converters.roles import TABLE
from tests.harness.browser import Screen, firefox, new_page, open_browser
from tests.harness.needs import need
from tests.harness.processes import cellrole
from tests.harness.reading import rows_of
from tests.studio.screen.shapes import by_cell, groups, records

GESTURES = 5
SHAPES = {
    "many-groups.csv": groups(130),  # more rectangles than the picture takes, and more rows
    "wide.csv": records(12, 366),
    "halved.csv": records(95, 60),
    "large.csv": records(220, 260),  # its task holds only a sample of the rows
}


def gesture(screen, random, rows, columns):
    first, last = ([random.randrange(rows), random.randrange(columns)] for _ in range(2))
    if random.random() < 0.6:  # most corrections are small
        last = [min(at + random.randrange(4), end - 1) for at, end in zip(first, (rows, columns), strict=True)]
    if (heading := random.randrange(5)) < 2:
        first[heading] = last[heading] = None
    screen.drag(first, last, slip=(random.randint(-9, 9), random.randint(-6, 6)))
    screen.press(random.choice([*"1234567tr", "Delete"]), "Escape" if random.random() < 0.7 else "Enter")
    screen.wait_for_advice()
    if random.random() < 0.15:
        screen.press("Control+z")
    screen.press("Escape")


@pytest.mark.parametrize(("browser_name", "files"), [("Chromium", [*SHAPES]), ("Firefox", ["many-groups.csv"])])
def test_every_cell_is_exported_with_the_role_that_it_showed(empty_rig, tmp_path, browser_name, files):
    rig, shown, tables, results = empty_rig, {}, {}, {}
    need(browser_name == "Chromium" or firefox(), "Firefox")
    (folder := tmp_path / "files").mkdir()
    for name in files:
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(SHAPES[name])
    cellrole("add", folder, "--home", rig.home.folder)
    rig.start()
    with open_browser(in_firefox=browser_name == "Firefox") as browser:
        screen = Screen(new_page(browser), rig.server.url)
        screen.log_in(rig.server.local.username, rig.server.local.password)
        for stamp in rig.tasks.stamps():
            name, random = stamp.meta["file"].rpartition("/")[2], Random(stamp.meta["sha256"])
            screen.open_link(rig.project, stamp.id)
            before = screen.shown_roles()
            if name == "many-groups.csv":
                assert [before[row, 1] for row in range(7, 782, 6)] == ["derived"] * 130
            for _ in range(GESTURES):
                gesture(screen, random, len(SHAPES[name]), len(SHAPES[name][1]))
            shown[name], tables[name] = screen.shown_roles(), screen.shown_tables()
            results[name] = screen.results()
            assert shown[name] != before
            assert set(shown[name].values()) <= set(rig.role_set.names)
            assert {column for _, column in shown[name]} == set(range(len(SHAPES[name][1])))
            screen.save()
    rig.stop()

    cellrole("export", "-o", tmp_path / "out", "--home", rig.home.folder)
    for name in files:
        rows = [row for row in rows_of(tmp_path / "out" / "labels.csv") if row["file"].endswith(name)]
        ranges = [LabelledRange(Box.from_a1(row["range"]), row["label"]) for row in rows if row["source"] != "model"]
        (sheet,) = read_workbook(folder / name).sheets
        exported = by_cell(sheet, Labels.of(ranges).roles(sheet, rig.role_set), rig.role_set)
        assert {cell: exported[cell] for cell in shown[name]} == shown[name]
        assert sorted(Box.from_a1(row["range"]) for row in rows if row["label"] == TABLE) == tables[name]
        index = {row["range"]: row for row in rows_of(tmp_path / "out" / "index.csv") if row["file"].endswith(name)}
        assert index.keys() == results[name].keys()
        for box, (count, (names, *rows)) in results[name].items() if name != "large.csv" else ():
            with (tmp_path / "out" / index[box]["path"]).open(newline="", encoding="utf-8-sig") as file:
                header, *written = csv.reader(file)
            marks = ["Σ" * (record[header.index("is_derived")].lower() == "true") for record in written]
            written = iter([mark, *record[: len(names) - 1]] for mark, record in zip(marks, written, strict=True))
            assert (names[1:], count) == (header[: len(names) - 1], len(marks))
            assert all(row in written for row in rows)  # in their order
    assert sum(map(len, results.values())) >= len(files)
