"""The generated files that the manual's examples read."""

from openpyxl import Workbook
from openpyxl.styles import Font

TOWNS = ("Oslo", "Rome", "Pisa", "Bonn")
UNITS = {"January": (12, 31, 17, 41), "February": (14, 29, 22, 38), "March": (19, 35, 13, 44)}
PRICES = (10.5, 12.25, 9.75, 11.5)
RETURNS = (1, 3, 0, 2)
YEARS = (2023, 2024, 2025)
VISITORS = {"North": (120, 135, 161), "South": (98, 92, 110), "West": (45, 71, 83)}


def write_report(path, title, header, records, note, sheet="Sales"):
    """A title, a table from A3 with a row of totals, and a note."""
    book = Workbook()
    book.active.title = sheet
    totals = ["Total", *map(sum, list(zip(*records, strict=True))[1:])]
    for row in ([title], [], header, *records, totals, [], [note]):
        book.active.append(row)
    for row in (1, 3, len(records) + 4):
        for cell in book.active[row]:
            cell.font = Font(bold=True)
    path.parent.mkdir(exist_ok=True)
    book.save(path)


def write_month(path, month):
    """In March a column has another name, and there is one more."""
    header = ["Town", "Units", "Revenue"]
    records = [[town, units, units * price] for town, units, price in zip(TOWNS, UNITS[month], PRICES, strict=True)]
    if month == "March":
        header = ["Town", "Units sold", "Revenue", "Returns"]
        records = [[*record, returns] for record, returns in zip(records, RETURNS, strict=True)]
    write_report(path, f"Sales in {month} 2026", header, records, "Source: shop records")


def write_examples(folder):
    write_month(folder / "january.xlsx", "January")
    for month in UNITS:
        write_month(folder / "reports" / f"{month.lower()}.xlsx", month)
    records = [[region, *counts, sum(counts)] for region, counts in VISITORS.items()]
    header = ["Region", *YEARS, "Total"]
    write_report(folder / "visitors.xlsx", "Visitors by region", header, records, "Source: ticket sales", "Visitors")
