"""Time `extract` and `convert` on one large, generated CSV file, beside pandas' `read_csv`.

python -m benchmarks.timing.large_csv --megabytes 100
"""

import argparse
import random
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing.commands import CELLROLE
from benchmarks.timing.rows import HEAD, Row, cost_of

_READ_CSV = "import pandas, sys; pandas.read_csv(sys.argv[1])"
_HEADER = "Order,Date,Customer,Region,Product,Quantity,Amount,Remark\n"
_REGIONS = ("North West", "North East", "Central Highlands", "South Coast", "Islands and overseas")
_REMARKS = ("Delivered to the front desk", "Left with a neighbour", '"Returned, since the box was damaged"')


def write_orders(path: Path, megabytes: float) -> None:
    """Write a list of orders, in which half of the columns seldom repeat a value."""
    generator = random.Random(0)
    with path.open("w") as file:
        size, order = file.write(_HEADER), 0
        while size < megabytes * 1e6:
            order += 1
            fields = (
                f"ORD-{order:09}",
                date(2015, 1, 1) + timedelta(generator.randrange(3650)),
                f"Customer {generator.randrange(200_000)} Trading Company",
                generator.choice(_REGIONS),
                f"Stainless steel fitting type {generator.randrange(5000)}",
                generator.randrange(1, 500),
                f"{generator.uniform(1, 90_000):.2f}",
                generator.choice(_REMARKS) if order % 2 else f"Call before delivery on line {order}",
            )
            size += file.write(",".join(map(str, fields)) + "\n")


def against_pandas(megabytes: float, scratch: Path) -> Iterator[Row]:
    """Give each command's CPU time and peak memory, beside those of reading the file into a DataFrame."""
    path = scratch / "orders.csv"
    write_orders(path, megabytes)
    theirs = cost_of(sys.executable, "-c", _READ_CSV, path)
    for command in ("extract", "convert"):
        ours = cost_of(CELLROLE, command, path, "-o", scratch / f"orders-{command}")
        yield Row(f"`{command}`, a CSV file of {megabytes:g} MB, CPU time", ours.cpu, "`read_csv`", theirs.cpu)
        yield Row("The same, memory", ours.megabytes, "`read_csv`", theirs.megabytes, "MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=float, default=100)
    size_in_megabytes = parser.parse_args().megabytes
    print(HEAD)
    with TemporaryDirectory() as folder:
        for row in against_pandas(size_in_megabytes, Path(folder)):
            print(row, flush=True)
