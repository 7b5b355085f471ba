"""Time work on generated files, beside the same work on a tenth of them. Linear work has a ratio of 10.

    python -m benchmarks.timing.scaling

All runs in this process and after a first try, because the time to start would hide what grows too fast.
"""

import argparse
import csv
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, mkdtemp

import cellrole
from benchmarks.timing.rows import HEAD, Row
from cellrole.reading import FileReading
from cellrole_converters.datasets.schemas.examples import read_examples
from cellrole_converters.labels import LABELS_FILE
from cellrole_converters.readers.files import InMemory
from cellrole_converters.samples import write_samples
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.writers.folder import TableWriter
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.rendering import render_sheet
from cellrole_converters.writers.review.excerpt import make_excerpt
from cellrole_converters.writers.review.page import ReviewPage

Work = Callable[[], object]
_TOWNS = ("Oslo", "Rome", "Bern", "Graz", "Lyon", "Cork", "Brno", "Gent", "Riga", "Bath")
_LONG, _COMBINED = OutputOptions(shape="long"), OutputOptions(combine=True)
_LONG_COMBINED = OutputOptions(shape="long", combine=True)


def at_ten_times(scratch: Path, repeats: int = 2) -> Iterator[Row]:
    """Give a row for each kind of work, with the least CPU time of some runs."""
    cases: list[tuple[str, int, Callable[[Path, int], None], Callable[[Path], Work]]] = [
        ("`--shape long`, {} rows", 1000, partial(_cross_table, n_columns=12), partial(_extracting, _LONG)),
        ("`--shape long`, {} columns", 200, _wide_table, partial(_extracting, _LONG)),
        ("`--combine`, {} drifting reports", 15, _reports, partial(_extracting, _COMBINED)),
        ("`--combine --shape long`, {} drifting reports", 15, _reports, partial(_extracting, _LONG_COMBINED)),
        ("`--like`, {} drifting reports", 30, _reports, partial(_by_example, "period,town,revenue")),
        ("`--like`, {} tables in one sheet", 100, _stacked_tables, partial(_by_example, "product,town,year,sales")),
        ("`--like`, {} groups in one table", 500, _ledger, partial(_by_example, "account,town,cost")),
        ("`--like`, {} columns", 200, _wide_table, partial(_by_example, "town,week,visitors")),
        ("`--labels`, {} files of which half are labelled", 10, _half_labelled, _following_labels),
        ("The review page alone, {} sheets", 15, _reports, _reviewing),
        ("Python: `extract`, `long` and `combine`, {} reports", 15, _reports, _in_python),
        ("The same, {} tables in one sheet", 20, _stacked_tables, _in_python),
    ]
    for name, size, generate, prepare in cases:
        works = []
        for count in (size, 10 * size):
            folder = Path(mkdtemp(dir=scratch)) / "input"
            folder.mkdir()
            generate(folder, count)
            works.append(prepare(folder))
        small, large = works
        small()
        yield Row(name.format(f"{10 * size:,}"), _cpu_time(large, repeats), f"{size:,}", _cpu_time(small, repeats))


def _cpu_time(work: Work, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def _read(folder: Path, labels: Path | None = None) -> FileReading:
    return FileReading(folder, None, None, labels, False, None, None)


def _extracting(options: OutputOptions, folder: Path, labels: Path | None = None) -> Work:
    def work() -> None:
        with TableWriter(Path(mkdtemp(dir=folder.parent)), options) as writer:
            for sheet in _read(folder, labels):
                writer.add(render_sheet(*sheet, options))

    return work


def _by_example(names: str, folder: Path) -> Work:
    """The example is the second figure of the first table's first record."""
    titles = {"period": "Sales, 2000-01", "product": "Sales of product 0", "account": "6000", "town": "Visitors"}
    figure = _table(titles[names.partition(",")[0]], ["", ""], _TOWNS)[3][2]
    labels = {"period": "2000-01,Oslo", "product": "0,Oslo,2024", "account": "Costs 6000,Oslo", "town": "Oslo 0,2"}
    example = InMemory("example.csv", f"{names}\n{labels[names.partition(',')[0]]},{figure}".encode())
    return _extracting(OutputOptions(combine=True, plan=read_examples(example)), folder)


def _following_labels(folder: Path) -> Work:
    return _extracting(OutputOptions(), folder, folder / LABELS_FILE)


def _reviewing(folder: Path) -> Work:
    sheets = [(each, extract_tables(each.sheet, each.structure).tables) for each in _read(folder)]

    def work() -> None:
        with closing(ReviewPage(Path(mkdtemp(dir=folder.parent)))) as page:
            for (file, _, sheet, structure), tables in sheets:
                page.add_sheet(file, sheet.name, [], 0, make_excerpt(sheet, structure, tables))

    return work


def _in_python(folder: Path) -> Work:
    def work() -> object:
        with warnings.catch_warnings(action="ignore", category=cellrole.CellroleWarning):
            tables = cellrole.extract(folder)
            return [(table.frame, table.cells, table.long()) for table in tables], cellrole.combine(tables)

    return work


def _write(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def _table(title: str, names: Sequence[object], labels: Iterable[str]) -> list[list[object]]:
    random = Random(title)
    return [[title], [], ["Town", *names], *([label, *(random.randint(100, 9999) for _ in names)] for label in labels)]


def _cross_table(folder: Path, n_rows: int, n_columns: int) -> None:
    labels = (f"{_TOWNS[row % len(_TOWNS)]} {row}" for row in range(n_rows))
    _write(folder / "visitors.csv", _table("Visitors", [f"Week {week + 1}" for week in range(n_columns)], labels))


def _wide_table(folder: Path, n_columns: int) -> None:
    _cross_table(folder, 30, n_columns)


def _reports(folder: Path, count: int) -> None:
    """Write monthly reports, in which one column is renamed and another one comes and goes."""
    for number in range(count):
        period = f"{2000 + number // 12}-{number % 12 + 1:02}"
        names = ["Qty" if number < count // 2 else "Quantity", "Revenue", "Cost", *["Returns"] * (number % 3 == 0)]
        _write(folder / f"sales_{period}.csv", _table(f"Sales, {period}", names, _TOWNS))


def _stacked_tables(folder: Path, count: int) -> None:
    tables = (_table(f"Sales of product {number}", [2023, 2024, 2025], _TOWNS) for number in range(count))
    _write(folder / "products.csv", (row for table in tables for row in (*table, [], [])))


def _ledger(folder: Path, count: int) -> None:
    rows: list[list[object]] = [["Town", "Units", "Cost"]]
    for account in range(6000, 6000 + count):
        records = _table(str(account), ["", ""], _TOWNS)[3:]
        rows += [[f"Costs {account}"], *records, ["Subtotal", *map(sum, list(zip(*records, strict=True))[1:])]]
    _write(folder / "ledger.csv", rows)


def _half_labelled(folder: Path, count: int) -> None:
    write_samples(folder, count, seed=73)
    with (folder / LABELS_FILE).open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    labelled = set(sorted({row[0] for row in rows})[::2])
    _write(folder / LABELS_FILE, [header, *(row for row in rows if row[0] in labelled)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=2)
    with TemporaryDirectory() as temporary:
        measured = at_ten_times(Path(temporary), parser.parse_args().repeats)
        print(HEAD)
        for result in measured:
            print(result, flush=True)
