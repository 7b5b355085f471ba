"""From a doubted table to a right one: `extract`, `up --from` and `export`."""

import openpyxl
import pandas as pd

from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.home import Home
from cellrole_backend.studio.local.process import LocalStudio
from cellrole_converters.doubted import read_doubted
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.tasks.regions import label_regions
from cellrole_converters.tasks.task import open_task
from tests.harness.migrated import prepare_database
from tests.harness.processes import CELLROLE, Running, cellrole, free_port

WRONG_TOTAL = [  # which puts the table in doubt, however sure the model is
    ["Town", "Units", "Cost", "Tax", "Fee"],
    ["Ørje", 110, 310, 21, 14],
    ["Rome", 230, 170, 33, 52],
    ["Pisa", 470, 590, 47, 18],
    ["Oslo", 350, 730, 12, 71],
    ["Total", 1160, 2900, 113, 155],
]
PLAIN = [["Town", "Country", "Units"], *([f"Town {n}", "Norway", n * n % 89] for n in range(30))]


def test_only_the_doubted_sheets_are_added_and_a_correction_comes_out(tmp_path):
    (sheets := tmp_path / "work/sheets").mkdir(parents=True)
    (sheets / "old.csv").write_bytes("\n".join(",".join(map(str, row)) for row in WRONG_TOTAL).encode("cp850"))
    book = openpyxl.Workbook(write_only=True)
    for name, rows in (("Plain", PLAIN), ("Odd", WRONG_TOTAL)):
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(sheets / "book.xlsx")
    said = cellrole("extract", "sheets", "-o", "tables", "--encoding", "cp850", cwd=sheets.parent).stderr
    assert "To correct the 2 sheets in doubt: cellrole up --from tables" in said
    doubted = [(origin.file, origin.sheet) for origin in read_doubted(tmp_path / "work/tables")]
    assert sorted(doubted) == [("book.xlsx", "Odd"), ("old.csv", "")]
    (sheets / "old.csv").rename(tmp_path / "moved.csv")

    home = Home(tmp_path / "home", use_environment=False)
    prepare_database(LocalStudio(home.folder / "label-studio", 0, "", ""))
    command = [*CELLROLE, "up", "--from", "work/tables", "moved.csv", "--home", home.folder, "--port", free_port()]
    with Running(command, tmp_path / "up.log", cwd=tmp_path) as up:
        assert "Added 2 sheets in doubt." in up.wait_for("Ready.").output
        tasks = ProjectTasks(Studio(home), home.project())
        stamps = list(tasks.stamps())
        assert [(stamp.meta["file"], stamp.meta["sheet"]) for stamp in stamps] == doubted

        (record,) = tasks.records([stamps[doubted.index(("old.csv", ""))].id])
        labels = {"A1:E1": "header", "A2:E5": "data", "A6:E6": "note"}
        ranges = [LabelledRange(Box.from_a1(a1), role) for a1, role in labels.items()]
        tasks.annotate(record.id, label_regions(open_task(record.data), Labels.of(ranges), DEFAULT_ROLES))
        said = cellrole("export", "-o", tmp_path / "right", "--home", home.folder).stderr
        assert ("review.html" in said, "copy in its tasks" in said) == (True, False)
        assert pd.read_csv(tmp_path / "right/tables/old.1.csv")["Town"].tolist() == ["Ørje", "Rome", "Pisa", "Oslo"]
        assert "Pisa" in (tmp_path / "right/review/0.js").read_text()

        # The workbook's other sheet can still be added.
        assert "Added 1 sheet; 1 already there." in cellrole("add", sheets, "--home", home.folder).stderr
