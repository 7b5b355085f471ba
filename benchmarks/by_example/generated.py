"""Generated collections. A seed draws the habits of one office, and all its files keep to them."""

import calendar
import csv
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from openpyxl import Workbook
from openpyxl.styles import Font

Row = dict[str, Any]

_BRANCHES = ("Northfield", "East Harbour", "Milltown", "St Anne", "Lower Weald", "Kingsport", "Ashby", "Port Ellen")
_ACCOUNTS = (
    *("Rent", "Fuel and oil", "Tools", "Office supplies", "Travel", "Insurance"),
    *("Repairs to buildings", "Telephone", "Advertising", "Bank charges", "Cleaning", "Training"),
)
_DEPARTMENTS = ("Workshop", "Front office", "Sales", "Stores and yard")
_FIRMS = (
    *("Ridge Garage", "Lockup Co", "Spade House", "Top Fuels Ltd", "Hire Depot", "Alder & Finch"),
    *("Moss Brothers", "Quay Print", "Northern Cable", "J. Okafor", "Bell Freight", "Tern Supplies"),
)
_GOODS = ("Rope, 10 m", "Shackle", "Fender", "Cleat", "Anchor chain", "Oar", "Bailer", "Flare pack", "Deck paint")
_MONTHS = calendar.month_abbr[1:7]


class Line(NamedTuple):
    """One row of a sheet."""

    cells: list[Any]
    is_bold: bool = False


_BLANK = Line([])


def save(path: Path, sheets: dict[str, list[Line]]) -> None:
    """Write a workbook, or the first sheet as CSV."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(line.cells for line in next(iter(sheets.values())))
        return
    book = Workbook()
    book.remove(book.active)
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for row, line in enumerate(lines, 1):
            for column, value in enumerate(line.cells, 1):
                if value is not None:
                    cell = sheet.cell(row, column, value)
                    cell.font = Font(bold=line.is_bold)
                    if isinstance(value, float):
                        cell.number_format = "#,##0.00"
    book.save(path)


@dataclass
class Printer:
    """How one office's program prints a report with groups."""

    ending: str
    page_lines: int  # 0 for one long page
    has_bold: bool
    heading: str  # of a group; a bar parts cells
    subtotal: str | None  # its label, or None for no subtotals
    has_departments: bool
    has_gaps: bool
    repeats_header: bool  # under each group's heading
    repeats_heading: bool  # on the next page
    carries_forward: bool
    indent: int
    branch_line: str
    is_budget: bool  # months side by side, in place of entries

    @classmethod
    def drawn(cls, random: Random) -> "Printer":
        """Draw each habit at random."""
        headings = ("{0} {1}", "{0} - {1}", "Account: {0} {1}", "{1} ({0})", "{0}|{1}", "Account:|{0}|{1}", "{1}")
        return cls(
            ending=random.choice((".xlsx", ".xlsx", ".csv")),
            page_lines=random.choice((0, 18, 25, 40)),
            has_bold=random.random() < 0.7,
            heading=random.choice(headings),
            subtotal=random.choice(("Total for {0} {1}", "Total {1}", "Subtotal", "{1} total", "", None)),
            has_departments=random.random() < 0.35,
            has_gaps=random.random() < 0.5,
            repeats_header=random.random() < 0.2,
            repeats_heading=random.random() < 0.4,
            carries_forward=random.random() < 0.2,
            indent=random.choice((0, 0, 1)),
            branch_line=random.choice(("Branch: {}", "Branch:|{}", "{} branch", "Heron Group - {}")),
            is_budget=random.random() < 0.25,
        )

    @property
    def header(self) -> Line:
        """The names of the columns."""
        names = ["Supplier", *_MONTHS, "Total"] if self.is_budget else ["Date", "Ref", "Supplier", "Qty", "Amount"]
        return Line([None] * self.indent + names, self.has_bold)

    def total(self, label: str, records: list[list[Any]]) -> Line:
        """Add up the records' figures."""
        first = 1 if self.is_budget else 3
        sums = [round(sum(column), 2) for column in list(zip(*records, strict=True))[first:]]
        return Line([label or None, *[None] * (first - 1 + self.indent), *sums], self.has_bold)

    def pages(self, top: list[Line], body: list[tuple[Line, str, Any]]) -> Iterator[Line]:
        """Cut the lines into pages. Each comes with its group's heading, and with its cells if it is a record."""
        size = self.page_lines or len(body)
        starts = range(0, len(body), size)
        for number, start in enumerate(starts, 1):
            yield from top
            _, heading, record = body[start]
            if not self.repeats_header or record:
                yield self.header
            if record and self.repeats_heading:
                yield Line(f"{heading} (continued)".split("|"), self.has_bold)
            so_far = [[each for *_, each in body[:stop] if each] for stop in (start, start + size)]
            if self.carries_forward and so_far[0]:
                yield self.total("Brought forward", so_far[0])
            yield from (line for line, *_ in body[start : start + size])
            if self.carries_forward and number < len(starts):
                yield self.total("Carried forward", so_far[1])
            if self.page_lines:
                yield from (_BLANK, Line([None] * 4 + [f"Page {number} of {len(starts)}"]), _BLANK)


def write_ledgers(folder: Path, seed: int, count: int = 12) -> list[Row]:
    """Write printed reports of costs by account, and give their rows."""
    random = Random(seed)
    printer, wanted = Printer.drawn(random), list[Row]()
    for number in range(count):
        branch, month = _BRANCHES[number % len(_BRANCHES)], 1 + number // len(_BRANCHES) % 12
        period = f"{calendar.month_name[month]} {2025 + number // len(_BRANCHES) // 12}"
        known: Row = {"branch": branch} | ({} if printer.is_budget else {"period": period})
        body: list[tuple[Line, str, Any]] = []
        for department in random.sample(_DEPARTMENTS, 3) if printer.has_departments else [None]:
            start = len(body)
            if department:
                body.append((Line([f"Department: {department}"], printer.has_bold), "", None))
                known["department"] = department
            for position in sorted(random.sample(range(len(_ACCOUNTS)), random.randint(2, 4 if department else 8))):
                account = known | {"code": 6100 + 50 * position, "account": _ACCOUNTS[position]}
                body += _group(printer, random, month, account, wanted)
            if department and printer.subtotal is not None:
                records = [each for *_, each in body[start:] if each]
                body.append((printer.total(f"Total {department}", records), "", None))
        body.append((printer.total("Grand total", [each for *_, each in body if each]), "", None))
        top = [
            Line(
                ["Heron Landscaping Ltd", None, None, None, f"Printed 2026-02-{1 + number % 28:02}"], printer.has_bold
            ),
            Line([f"Costs by account, {period}"], printer.has_bold),
            Line(printer.branch_line.format(branch).split("|")),
            _BLANK,
        ]
        save(folder / f"report-{number:04}{printer.ending}", {"Report": list(printer.pages(top, body))})
    return wanted


def _group(printer: Printer, random: Random, month: int, known: Row, wanted: list[Row]) -> list[tuple[Line, str, Any]]:
    heading = printer.heading.format(known["code"], known["account"])
    records: list[list[Any]] = []
    total = printer.subtotal and printer.subtotal.format(known["code"], known["account"])
    known = {name: value for name, value in known.items() if name != "code" or "{0}" in printer.heading}
    for firm in random.sample(_FIRMS, random.choice((1, 2, 3, 4, 5, 7, 11))):
        if printer.is_budget:
            amounts = [random.randint(0, 900) for _ in _MONTHS]
            records.append([firm, *amounts, sum(amounts)])
            wanted += (
                known | {"supplier": firm, "month": m, "amount": a} for m, a in zip(_MONTHS, amounts, strict=True)
            )
        else:
            day, amount = date(2025, month, random.randint(1, 28)), random.randint(500, 250_000) / 100
            records.append([day, f"PI-{random.randint(1000, 9999)}", firm, random.randint(1, 30), amount])
            wanted.append(known | {"date": day, "supplier": firm, "amount": amount})
    lines = [(Line(heading.split("|"), printer.has_bold), heading, None)]
    lines += [(printer.header, heading, None)] * printer.repeats_header
    lines += ((Line([None] * printer.indent + record), heading, record) for record in records)
    if total is not None:
        lines.append((printer.total(total, records), heading, None))
    return lines + [(_BLANK, "", None)] * printer.has_gaps


def write_invoices(folder: Path, seed: int, count: int = 20) -> list[Row]:
    """Write invoices into a folder for each branch, and give their items. Later ones have other columns."""
    random, wanted = Random(seed), list[Row]()
    key_line, ending = random.choice(("{}:|{}", "{}: {}", "{}|{}")), random.choice((".xlsx", ".xlsx", ".csv"))
    for number in range(count):
        branch, firm, day = random.choice(_BRANCHES[:3]), random.choice(_FIRMS), date(2025, 1 + number % 12, 14)
        facts = {"Invoice no": f"INV-{4100 + number}", "Date": day.isoformat(), "Bill to": firm}
        items = [
            {"Item": item, "Quantity": random.randint(1, 12), "Unit price": random.randint(200, 9000) / 100}
            for item in random.sample(_GOODS, random.randint(1, 7))
        ]
        items = [item | {"Amount": round(item["Quantity"] * item["Unit price"], 2)} for item in items]
        is_later = number > 0.7 * count
        order = ["Quantity", "Item", "Unit price", "Amount"] if is_later else list(items[0])
        names = {"Item": "Goods", "Quantity": "Qty"} if is_later else {}
        net = round(sum(item["Amount"] for item in items), 2)
        footing = {"Subtotal": net, "VAT 20%": round(net * 0.2, 2), "Total due": round(net * 1.2, 2)}
        lines = [Line(["Marsh Chandlers Ltd"], True), Line(["INVOICE"], True), _BLANK]
        lines += (Line(key_line.format(*fact).split("|")) for fact in facts.items())
        lines += (_BLANK, Line([names.get(name, name) for name in order], True))
        lines += (Line([item[name] for name in order]) for item in items)
        lines += (Line([None, None, *each], True) for each in footing.items())
        lines += (_BLANK, Line(["Payment is due within 30 days."]))
        save(folder / branch / f"{number:04}{ending}", {"Invoice": lines})
        known = {"branch": branch, "invoice": facts["Invoice no"], "date": day, "customer": firm}
        wanted += (known | {"item": it["Item"], "quantity": it["Quantity"], "amount": it["Amount"]} for it in items)
    return wanted


def write_statistics(folder: Path, seed: int, count: int = 10) -> list[Row]:
    """Write workbooks with two measures under each year, and a second sheet of the same layout that is not wanted."""
    random, wanted = Random(seed), list[Row]()
    is_flat = random.random() < 0.5
    for number in range(count):
        region, years, sheets = (
            f"Region {chr(65 + number % 26)}{number // 26 or ''}",
            range(2020, 2023 + number % 2),
            {},
        )
        firms = random.sample(_FIRMS, 6)
        for name in ("Actual", "Plan"):
            if is_flat:
                header = [["Firm", *(f"{measure}_{year}" for measure in ("staff", "sales") for year in years)]]
            else:
                header = [["Firm", *(cell for year in years for cell in (year, None))]]
                header += [[None, *("Staff", "Sales") * len(years)]]
            records = []
            for firm in firms:
                pairs = [(random.randint(3, 90), random.randint(1000, 90_000)) for _ in years]
                records.append(
                    [firm, *(cell for each in (zip(*pairs, strict=True) if is_flat else pairs) for cell in each)]
                )
                for year, (staff, sales) in zip(years, pairs, strict=True) if name == "Actual" else ():
                    wanted.append({"region": region, "firm": firm, "year": year, "staff": staff, "sales": sales})
            totals = ["Total", *map(sum, list(zip(*records, strict=True))[1:])]
            top = [Line([f"Firms in {region}"], True), _BLANK, *(Line(cells, True) for cells in header)]
            sheets[name] = [*top, *map(Line, records), Line(totals, True)]
        save(folder / f"firms_{number:03}.xlsx", sheets)
    return wanted
