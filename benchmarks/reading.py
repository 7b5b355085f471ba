"""Compare the readers with a corpus's own record of its non-empty cells, and time them.

python benchmarks/reading.py CORPORA/deco CORPORA/saus
"""

import argparse
import time
from pathlib import Path

import numpy as np

from cellrole_converters.corpus import load_corpus
from cellrole_converters.sheet import Kind, Sheet


def differences(sheet: Sheet, filled: np.ndarray) -> tuple[int, int]:
    """How many cells only the record has, and how many only the reader. The record leaves error cells out."""
    counted = sheet.kinds != Kind.ERROR
    rows, columns = sheet.rows[counted], sheet.columns[counted]
    inside = (rows < filled.shape[0]) & (columns < filled.shape[1])
    shared = int(filled[rows[inside], columns[inside]].sum())
    return int(filled.sum()) - shared, len(rows) - shared


def report_agreement(folder: Path) -> None:
    start = time.process_time()
    corpus = load_corpus(folder)
    seconds = time.process_time() - start
    record = np.load(folder / "filled.npz")
    total = wrong = 0
    for labelled in corpus:
        filled = record[f"{labelled.file}|{labelled.sheet.name.strip()}"]
        missing, extra = differences(labelled.sheet, filled)
        cells = int(filled.sum()) + extra
        total, wrong = total + cells, wrong + missing + extra
        if missing + extra > 0.01 * cells:
            print(f"  {labelled.file} [{labelled.sheet.name}]: {missing} missing and {extra} extra of {cells} cells")
    print(
        f"{folder.name}: {len(corpus)} sheets, {total:,} cells, {wrong} differ, {1 - wrong / total:.4%} agree", end=""
    )
    print(f", {seconds:.1f} CPU s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    for corpus_folder in parser.parse_args().corpora:
        report_agreement(corpus_folder)
