"""Time `predict` on generated workbooks of awkward shapes, beside a plain table with as many cells.

python -m benchmarks.timing.shapes
"""

import random
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import openpyxl

from benchmarks.timing.commands import CELLROLE
from benchmarks.timing.rows import HEAD, Row, cost_of

Cell: TypeAlias = tuple[int, int, str | float]  # its row, its column and its value

_CELLS = 60_000  # in each workbook that is compared with the plain table
_STEPS = 16_000  # of the staircase; a sheet has not many more columns
_SMALL_SHEETS = 1_000
_SCATTER_SHAPE = 60_000, 200  # rows and columns
_SHARE_OF_LABELS = 0.3
_WORDS = ("Hill", "Quay", "Green", "Bridge", "River", "Station", "Park", "Lane")


def against_a_plain_table(scratch: Path) -> Iterator[Row]:
    """Give the CPU time of each shape, less that of a workbook with one cell, which is the cost of starting."""
    generator = random.Random(0)

    def cpu_time(sheets: Iterable[Iterable[Cell]], repeats: int = 1) -> float:
        _write(path := scratch / "shape.xlsx", sheets)
        return cost_of(CELLROLE, "predict", path, "-o", scratch / "shape.csv", repeats=repeats).cpu

    start_up = cpu_time([[(0, 0, "One")]], repeats=3)
    short, long = (cpu_time([_staircase(steps, generator)]) - start_up for steps in (_STEPS // 4, _STEPS))
    yield Row(f"`predict`, a staircase of {_STEPS:,} cells, CPU time", long, f"{_STEPS // 4:,} cells", short)

    plain = cpu_time([_table(_CELLS, generator)], repeats=3) - start_up
    shapes = {
        "scattered": [_scatter(generator)],
        f"in {_SMALL_SHEETS:,} sheets": [_table(_CELLS // _SMALL_SHEETS, generator) for _ in range(_SMALL_SHEETS)],
    }
    for name, sheets in shapes.items():
        yield Row(f"`predict`, {_CELLS:,} cells {name}, CPU time", cpu_time(sheets) - start_up, "One table", plain)


def _table(cell_count: int, generator: random.Random, width: int = 6) -> Iterator[Cell]:
    """Give a header, and records that each have a label and some amounts."""
    for row, column in product(range(cell_count // width), range(width)):
        if row == 0:
            yield row, column, f"{_WORDS[column]} sales" if column else "Shop"
        else:
            yield row, column, _amount(generator) if column else _label(generator)


def _staircase(steps: int, generator: random.Random) -> Iterator[Cell]:
    """Give cells that each have a row and a column to themselves, with a blank row between them."""
    return ((2 * step, step, _any_value(generator)) for step in range(steps))


def _scatter(generator: random.Random) -> Iterator[Cell]:
    height, width = _SCATTER_SHAPE
    for position in generator.sample(range(height * width), _CELLS):
        yield position // width, position % width, _any_value(generator)


def _any_value(generator: random.Random) -> str | float:
    return _label(generator) if generator.random() < _SHARE_OF_LABELS else _amount(generator)


def _label(generator: random.Random) -> str:
    return f"{generator.choice(_WORDS)} {generator.choice(_WORDS).lower()} {generator.randrange(10_000)}"


def _amount(generator: random.Random) -> float:
    return round(generator.uniform(0, 10_000), 2)


def _write(path: Path, sheets: Iterable[Iterable[Cell]]) -> None:
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.worksheets[0])
    for number, cells in enumerate(sheets):
        sheet = workbook.create_sheet(f"Sheet {number}")
        for row, column, value in cells:
            sheet.cell(row + 1, column + 1, value)
    workbook.save(path)


if __name__ == "__main__":
    print(HEAD)
    with TemporaryDirectory() as folder:
        for timing in against_a_plain_table(Path(folder)):
            print(timing, flush=True)
