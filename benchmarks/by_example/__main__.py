"""Score `extract --like`, with five example rows from one file and no labels.

    python -m benchmarks.by_example --corpora CORPORA --seeds 0 40

`row_f1` is the F1 of whole rows, in any order. A generated kind is drawn once for each seed, and has the mean.
"""

import csv
import json
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean
from typing import NamedTuple

from benchmarks.by_example.generated import Row, write_invoices, write_ledgers, write_statistics
from benchmarks.by_example.real import COLLECTIONS, write_real

GENERATED = {"ledgers": write_ledgers, "invoices": write_invoices, "statistics": write_statistics}
_EXAMPLE_ROWS = 5
_GOOD = 0.95


class Score(NamedTuple):
    """How one collection came out."""

    row_f1: float
    rows: int  # that are wanted
    wrong_rows: int  # that came out, and are not wanted
    totals: int
    differing: int
    is_flagged: bool  # `--strict` fails


def spelled(value: object) -> str:
    """Give a value as a person would type it, and as the output is compared."""
    if isinstance(value, date):
        return value.isoformat()[:10]
    text = " ".join(str(value).split()).removeprefix("'")
    try:
        return text if text[0] == "0" and text.isdigit() else f"{float(text):.12g}"
    except (ValueError, IndexError):
        return text


def draw_examples(wanted: list[Row], seed: int) -> list[Row]:
    """Draw rows from all over the first file, which is taken to end where the first column changes."""
    first = next(iter(wanted[0].values()))
    count = next((at for at, row in enumerate(wanted) if next(iter(row.values())) != first), len(wanted))
    return Random(seed).sample(wanted[: max(count, _EXAMPLE_ROWS)], _EXAMPLE_ROWS)


def score(write: Callable[[Path], list[Row]], folder: Path, seed: int) -> Score:
    """Write a collection into a new folder, and run the command on it."""
    wanted = write(folder / "files")
    with (folder / "example.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([wanted[0], *(map(spelled, row.values()) for row in draw_examples(wanted, seed))])
    command = [sys.executable, "-m", "cellrole_backend", "extract", "files", "--like", "example.csv", "-o", "out"]
    run = subprocess.run([*command, "--strict", "--json"], cwd=folder, capture_output=True, text=True, check=False)
    (folder / "said.txt").write_text(run.stderr, "utf-8")
    if not run.stdout:
        return Score(0, len(wanted), 0, 0, 0, is_flagged=True)
    with (folder / "out/tables/example.csv").open(encoding="utf-8", newline="") as file:
        got = _counted(csv.DictReader(file), list(wanted[0]))
    right, totals = (_counted(wanted, list(wanted[0])) & got).total(), json.loads(run.stdout)["data_set"]["totals"]
    row_f1 = 2 * right / (len(wanted) + got.total())
    return Score(
        row_f1, len(wanted), got.total() - right, sum(totals.values()), totals["differs"], bool(run.returncode)
    )


def _counted(rows: Iterable[Row], names: list[str]) -> Counter[tuple[str, ...]]:
    return Counter(tuple(spelled(row[name]) for name in names) for row in rows)


def main() -> None:
    """Print a line for each collection."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, help="the folder with families, statsheets and forms")
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 10), metavar=("FIRST", "STOP"))
    parser.add_argument("--only", nargs="+", choices=[*GENERATED, *COLLECTIONS])
    parser.add_argument("--keep", type=Path, help="a new folder for the collections and their output")
    given = parser.parse_args()
    seeds = range(*given.seeds)
    kinds = {name: {seed: partial(write, seed=seed) for seed in seeds} for name, write in GENERATED.items()}
    for name in COLLECTIONS if given.corpora else ():
        kinds[name] = {seeds[0]: partial(write_real, corpora=given.corpora, name=name)}
    print("collection   row_f1     rows  wrong   totals differ  under .95 (* if --strict passes)")
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.only or kinds:
            folders = {seed: (given.keep or Path(scratch)) / f"{name}-{seed}" for seed in kinds[name]}
            scores = {seed: score(write, folders[seed], seed) for seed, write in kinds[name].items()}
            _, rows, wrong, totals, differing, _ = map(sum, zip(*scores.values(), strict=True))
            poor = (
                f"{seed}:{each.row_f1:.2f}{'*' * (not each.is_flagged)}"
                for seed, each in scores.items()
                if each.row_f1 < _GOOD
            )
            row_f1 = mean(each.row_f1 for each in scores.values())
            print(
                f"{name:<12} {row_f1:.4f} {rows:>8} {wrong:>6} {totals:>8} {differing:>6}  {' '.join(poor)}", flush=True
            )


if __name__ == "__main__":
    main()
