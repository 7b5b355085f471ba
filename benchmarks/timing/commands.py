"""Commands and the Python API, as whole processes."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import openpyxl

from benchmarks.timing.rows import Cost, Row, cost_of
from cellrole_converters.readers import read_workbook
from cellrole_converters.samples import write_samples

CELLROLE = Path(sys.executable).with_name("cellrole")
_API = "import cellrole, sys; [table.frame for table in cellrole.extract(sys.argv[1:])]"


def against_docling(name: str, workbooks: list[Path], docling: Path, scratch: Path, repeats: int) -> Iterator[Row]:
    """Time the extraction of one set of xlsx files by the command, by the Python API and by Docling."""

    def docling_cost(files: list[Path], repeats: int) -> Cost:
        sheets = {str(file): [sheet.name for sheet in read_workbook(file).sheets] for file in files}
        (scratch / "sheets.json").write_text(json.dumps(sheets))
        script = Path(__file__).with_name("docling_tables.py")
        return cost_of(docling, script, scratch / "sheets.json", scratch / "docling", repeats=repeats)

    theirs, work = docling_cost(workbooks, repeats), f"{len(workbooks)} workbooks of {name}, CPU time"
    ours = cost_of(CELLROLE, "extract", *workbooks, "-o", scratch / "tables", repeats=repeats)
    yield Row(f"`extract`, {work}", ours.cpu, "Docling", theirs.cpu)
    yield Row("The same, wall time", ours.wall, "Docling", theirs.wall)
    yield Row(
        f"`cellrole.extract` in Python, {work}",
        cost_of(sys.executable, "-c", _API, *workbooks).cpu,
        "Docling",
        theirs.cpu,
    )
    small = sorted(workbooks, key=lambda file: file.stat().st_size)[len(workbooks) // 2]
    ours = cost_of(CELLROLE, "predict", small, repeats=5)
    yield Row("`predict`, one small file, whole process", ours.wall, "Docling", docling_cost([small], 3).wall)


def start_up() -> Iterator[Row]:
    """Time a command that does nothing, beside a bare interpreter."""
    bare = cost_of(sys.executable, "-c", "pass", repeats=5)
    yield Row("`--help`", cost_of(CELLROLE, "--help", repeats=5).wall, "Python alone", bare.wall)


def at_ten_times(scratch: Path) -> Iterator[Row]:
    """Time each command on an input, and on one of ten times its size."""
    few, many, short, long = (scratch / name for name in ("few", "many", "short.xlsx", "long.xlsx"))
    write_samples(few, 100, seed=71)
    write_samples(many, 1000, seed=72)
    _write_long_sheet(short, 10_000)
    _write_long_sheet(long, 100_000)
    pairs = ((many / "files", few / "files", "1,000 files", "100"), (long, short, "a million cells", "100,000"))
    for command in ("convert", "predict", "extract"):
        for large, small, name, small_name in pairs:
            ten, one = (cost_of(CELLROLE, command, path, "-o", scratch / command) for path in (large, small))
            yield from compared(f"`{command}`, {name}", ten, small_name, one)
    ten, one = (cost_of(CELLROLE, "train", folder, "-o", scratch / "model") for folder in (many, few))
    yield Row("`train`, 1,000 sheets", ten.wall, "100", one.wall)


def compared(work: str, ours: Cost, baseline_name: str, baseline: Cost) -> Iterator[Row]:
    """Give a row for the wall time and one for the memory."""
    yield Row(work, ours.wall, baseline_name, baseline.wall)
    yield Row("The same, memory", ours.megabytes, baseline_name, baseline.megabytes, "MB")


def _write_long_sheet(path: Path, rows: int) -> None:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    sheet.append(["Order", "Customer", *(f"Amount {number}" for number in range(8))])
    for row in range(rows - 1):
        sheet.append(
            [row, f"Customer {row % 977}", *(row * prime % 10_007 / 4 for prime in (2, 3, 5, 7, 11, 13, 17, 19))]
        )
    workbook.save(path)
