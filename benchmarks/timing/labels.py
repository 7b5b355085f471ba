"""`extract --labels` at ten times the input. It can be run alone:

python -m benchmarks.timing.labels
"""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from string import ascii_lowercase
from tempfile import TemporaryDirectory

from benchmarks.timing.commands import CELLROLE
from benchmarks.timing.rows import HEAD, Row, cost_of
from cellrole_converters.labels import COLUMNS
from cellrole_converters.samples import write_samples

_FEW, _MANY = 50, 500  # files, of which every other one is labelled
_RECORDS = 20


def at_ten_times(scratch: Path) -> Iterator[Row]:
    """Time files of many layouts, and files of one layout, for which every labelled sheet is a candidate."""
    for name, write in (("many layouts", _write_many_layouts), ("one layout", _write_one_layout)):
        few, many = (_cpu_seconds(write, count, scratch / f"{name} {count}") for count in (_FEW, _MANY))
        yield Row(f"`extract --labels`, {_MANY:,} files of {name}, half labelled, CPU time", many, f"{_FEW}", few)


def _cpu_seconds(write: Callable[[Path, int], None], count: int, folder: Path) -> float:
    write(folder, count)
    return cost_of(CELLROLE, "extract", folder / "files", "--labels", folder / "labels.csv", "-o", folder / "out").cpu


def _write_many_layouts(folder: Path, count: int) -> None:
    write_samples(folder, count, seed=73)
    labelled = set(sorted(file.name for file in (folder / "files").iterdir())[::2])
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as file:
        labels = [row for row in csv.reader(file) if row[0] in labelled]
    _write_labels(folder, labels)


def _write_one_layout(folder: Path, count: int) -> None:
    """Write one report for each of many branches, and label the table and the last row of every other one."""
    (folder / "files").mkdir(parents=True)
    random, labels = Random(0), []
    for number in range(count):
        name, branch = f"report-{number}.csv", "".join(random.choices(ascii_lowercase, k=8))
        records = [f"Item {row},{random.randrange(99)},{random.randrange(999)}" for row in range(_RECORDS)]
        rows = [f"Sales in {branch},,", "Product,Units,Revenue", *records, "Checked,1,2"]
        (folder / "files" / name).write_text("\n".join(rows), encoding="utf-8")
        if number % 2:
            last = len(rows)
            labels += [[name, "", f"A2:C{last - 1}", "table"], [name, "", f"A{last}:C{last}", "note"]]
    _write_labels(folder, labels)


def _write_labels(folder: Path, labels: list[list[str]]) -> None:
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *labels])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch_folder:
        print(HEAD, *at_ten_times(Path(scratch_folder)), sep="\n")
