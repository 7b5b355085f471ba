"""The generated files that a reader of the manual is supposed to have."""

import calendar
import shutil
import sys

from openpyxl import Workbook

from cellrole_backend.learning.starter import STARTER_PATH
from cellrole_converters.samples import write_samples
from tests.api.reports import write_examples

SALES = """\
Sales by town

Town,Net Sales (€),Share
Oslo,10,20%
Rome,25,50%
Bern,15,30%
Total,50,100%

Source: the tills.
"""


def write_files_for(page, folder):
    write_examples(folder)
    for name in ("spreadsheets", "more-sheets", "next-year", "prices", "results", "FOLDS", "CORPORA/office"):
        (folder / name).mkdir(parents=True)
    for name in ("report.xlsx", "spreadsheets/report.xlsx", "more-sheets/report.xlsx", "next-year/report.xlsx"):
        shutil.copy(folder / "january.xlsx", folder / name)
    (folder / "sales.csv").write_text(SALES, "utf-8")
    (folder / "prices/prices.csv").write_text(SALES, "cp1252")
    (folder / ".venv").symlink_to(sys.prefix)
    # What the commands that are not run would have written, or would read.
    for name in ("results/cellrole.model", "FOLDS/without-0.model", "MODEL"):
        shutil.copy(STARTER_PATH, folder / name)
    for name in ("labels.csv", "project.jsonl.gz"):
        (folder / name).touch()
    if page.name == "paper.md":
        write_samples(folder / "CORPORA/deco", 10, seed=1)
    if page.name == "fixing.md":
        _write_year_with_remarks(folder / "reports")


def _write_year_with_remarks(folder):
    for month, name in enumerate(calendar.month_name[1:], 1):
        book = Workbook()
        book.active.title = "Sales"
        records = [[f"Shop {row}", row * month % 17, row * 7 % 23 + month, row * 2.5] for row in range(3, 41)]
        for row in ([f"Sales in {name}"], ["Shop", "Units", "Visits", "Revenue"], *records, ["Counted by hand", 1, 2]):
            book.active.append(row)
        book.save(folder / f"{name.lower()}.xlsx")
