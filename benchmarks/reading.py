"""Compare the readers with each corpus's own record of its non-empty cells, and their speed with openpyxl's.

python benchmarks/reading.py CORPORA/deco CORPORA/saus
"""

import argparse
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openpyxl

from cellrole_converters.corpus import load_corpus
from cellrole_converters.readers import read_workbook
from cellrole_converters.sheet import Kind, Sheet

NAMED_SHARE = 0.01  # a sheet is named if more than this share of its cells differs


def differences(sheet: Sheet, filled: np.ndarray) -> tuple[int, int]:
    """Count the cells that only the record has, and those that only the reader has. The record omits errors."""
    counted = sheet.kinds != Kind.ERROR
    rows, columns = sheet.rows[counted], sheet.columns[counted]
    inside = (rows < filled.shape[0]) & (columns < filled.shape[1])
    shared = int(filled[rows[inside], columns[inside]].sum())
    return int(filled.sum()) - shared, len(rows) - shared


def report_agreement(folder: Path) -> None:
    """Print how many of a corpus's cells differ, and name the sheets in which many do."""
    corpus = load_corpus(folder)
    record = np.load(folder / "filled.npz")
    total = wrong = 0
    for labelled in corpus:
        filled = record[f"{labelled.file}|{labelled.sheet.name.strip()}"]
        missing, extra = differences(labelled.sheet, filled)
        cells = int(filled.sum()) + extra
        total, wrong = total + cells, wrong + missing + extra
        if missing + extra > NAMED_SHARE * cells:
            print(f"  {labelled.file} [{labelled.sheet.name}]: {missing} missing and {extra} extra of {cells} cells")
    print(f"{folder.name}: {len(corpus)} sheets, {total:,} cells, {wrong} differ, {1 - wrong / total:.3%} agree")


def read_values_with_openpyxl(path: Path) -> None:
    """Read in openpyxl's quickest way, which gives no displayed text, styles, merges or formulas."""
    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    for sheet in book.worksheets:
        for _ in sheet.iter_rows(values_only=True):
            pass
    book.close()


def cpu_seconds(read: Callable[[Path], object], path: Path) -> float:
    """Time one reader on one file."""
    start = time.process_time()
    read(path)
    return time.process_time() - start


def report_speed(folder: Path) -> None:
    """Print the CPU time for a corpus's xlsx files, beside that of openpyxl."""
    warnings.filterwarnings("ignore", module="openpyxl")
    readers = (read_workbook, read_values_with_openpyxl)
    seconds = [[cpu_seconds(read, path) for read in readers] for path in sorted(folder.glob("files/*.xlsx"))]
    if seconds:
        ours, theirs = np.sum(seconds, axis=0)
        print(f"  {len(seconds)} xlsx files: {ours:.1f} CPU s, {theirs / ours:.1f} times as fast as openpyxl read-only")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    for corpus_folder in parser.parse_args().corpora:
        report_agreement(corpus_folder)
        report_speed(corpus_folder)
