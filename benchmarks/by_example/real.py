"""Collections of real files from the corpora. A short parser for each gives the rows that are wanted of it."""

import csv
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook

from benchmarks.by_example.generated import Row

Grid = list[list[Any]]
Parser = Callable[[str, Grid], Iterator[Row]]  # is called with a file's stem and one of its sheets


def _ballots(_: str, rows: Grid) -> Iterator[Row]:
    for row in rows[3:] if "/BALLOTS CAST" in rows[0][0] else ():
        for at in (1, 2, 4, 5) if row[0].strip() and not row[0].strip().lower().startswith("total") else ():
            if row[at].strip().isdigit():
                labels = {"county": rows[0][0].partition(" COUNTY")[0], "town": row[0], "party": rows[1][at]}
                yield labels | {"ballot": rows[2][at], "count": row[at]}


def _arrests(_: str, rows: Grid) -> Iterator[Row]:
    for row in (row for row in rows[3:] if rows[0][0] == "Larceny-theft" and row[1]):
        yield from ({"year": rows[1][1], "age": row[0], "sex": rows[2][at], "rate": float(row[at])} for at in (2, 3))


def _games(stem: str, rows: Grid) -> Iterator[Row]:
    for row in (row for row in rows[2:] if rows[1][1] == "Game Number" and row[1]):
        yield {"season": stem, "date": row[0][:10], "home": row[4], "away": row[2], "home_goals": row[5]}


def _indicators(_: str, rows: Grid) -> Iterator[Row]:
    top = next((at for at, row in enumerate(rows[:6]) if row[2:3] == ["Indicator Name"]), None)
    for row in () if top is None else rows[top + 1 :]:
        for year, value in ((year, value) for year, value in zip(rows[top][4:], row[4:], strict=False) if value):
            yield {"indicator": row[3], "country": row[1], "year": year[:4], "value": float(value)}


def _offences(stem: str, rows: Grid) -> Iterator[Row]:
    for row in rows[1:] if rows[0][:2] == ["Libellé indicateur", "Type données"] else ():
        for month, count in zip(rows[0][2:], row[2:], strict=True):
            if isinstance(count, float):
                labels = {"release": stem, "offence": row[0], "series": row[1]}
                yield labels | {"month": month.replace("_", "-"), "count": count}


def _growth(stem: str, rows: Grid) -> Iterator[Row]:
    for row in rows[1:] if rows[0][:4] == ["Month", "L", "M", "S"] else ():
        for name, value in zip(rows[0], row, strict=True):
            if re.fullmatch(r"P\d+", name):
                yield {"chart": stem, "month": row[0], "percentile": name[1:], "value": value}


def _income(_: str, rows: Grid) -> Iterator[Row]:
    for row in rows[3:] if len(rows) > 3 and rows[2][:4] == ["序号", "日期", "收入项目", "收入金额"] else ():
        if row[2]:
            yield {"month": rows[0][0].removesuffix("收入明细"), "date": row[1], "item": row[2], "amount": row[3]}


def _vouchers(_: str, rows: Grid) -> Iterator[Row]:
    for row in rows[2:] if len(rows) > 2 and rows[1][:3] == ["凭证号", "代码", "科目名称"] else ():
        if row[2]:
            yield {"account": row[2], "debit": row[5], "credit": row[6], "date": row[8]}


# Each has its corpus, the files to take, and its parser. The files hold other tables too, which must stay out.
COLLECTIONS: dict[str, tuple[str, str, Parser]] = {
    "ballots": ("families", "[bl]*", _ballots),
    "arrests": ("families", "[bl]*", _arrests),
    "games": ("families", "[sh]*", _games),
    "indicators": ("families", "[wc]*", _indicators),
    "offences": ("statsheets", "interieur-*.xlsx", _offences),
    "growth": ("statsheets", "who-*.xlsx", _growth),
    "income": ("forms", "*", _income),
    "vouchers": ("forms", "*", _vouchers),
}


def write_real(folder: Path, corpora: Path, name: str) -> list[Row]:
    """Copy a collection's files, and give its rows."""
    corpus, pattern, parse = COLLECTIONS[name]
    folder.mkdir(parents=True)
    wanted, met = list[Row](), []
    for path in sorted((corpora / corpus / "files").glob(pattern)):
        shutil.copy(path, folder)
        grids = _grids(path)
        met.append(grids)
        grids = grids * (met.count(grids) == 1)  # a copy counts once
        wanted += (row for grid in grids if len(grid) > 1 and len(grid[1]) > 1 for row in parse(path.stem, grid))
    return wanted


def _grids(path: Path) -> list[Grid]:
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            return [[row for row in csv.reader(file) if row]]
    book = CalamineWorkbook.from_path(path)
    return [book.get_sheet_by_name(name).to_python() for name in book.sheet_names]
