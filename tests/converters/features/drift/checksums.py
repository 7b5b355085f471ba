"""Each feature's checksum over every cell of some frozen sheets.

Models know a feature by its name, so a change to its values changes the answers of every stored model. After a change
that is meant, or a new feature, renew the checksums:

    python -m tests.converters.features.drift.checksums [FILE...]

The sheets of any FILE join the frozen ones, for a feature that those leave constant. They are stored as tasks'
payloads, so a change to a reader or to the sample generator does not move them.
"""

import json
import sys
import zlib
from pathlib import Path

import numpy as np

from cellrole_converters.features.columns import column_features
from cellrole_converters.features.description import FEATURE_NAMES, feature_table
from cellrole_converters.features.koci import KOCI_NAMES, koci_features
from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.rows import row_features
from cellrole_converters.readers import read_workbook
from cellrole_converters.tasks.payload import decode
from cellrole_converters.tasks.task import make_task

SHEETS, CHECKSUMS = Path(__file__).with_name("sheets.txt"), Path(__file__).with_name("checksums.json")


def feature_values():
    """By name, each feature of both presets for all cells."""
    tables = []
    for payload in SHEETS.read_text().split():
        cells = MarkedCells.of(sheet := decode(payload).sheet)
        rows = row_features(cells)
        described = feature_table(cells, rows, column_features(cells, rows), np.arange(len(sheet)))
        tables.append(np.hstack([described.features, koci_features(sheet)]))
    names = [*FEATURE_NAMES, *(f"paper:{name}" for name in KOCI_NAMES)]
    return dict(zip(names, np.concatenate(tables).T, strict=True))


def checksums_of(values):
    return {name: f"{zlib.crc32(column.astype('<i2').tobytes()):08x}" for name, column in values.items()}


def drifted(checksums):
    """The features that are changed, new or gone."""
    return sorted({name for name, _ in checksums.items() ^ json.loads(CHECKSUMS.read_text()).items()})


def renew(files):
    print("Changed, new or gone:", ", ".join(drifted(checksums_of(feature_values()))) or "none")
    with SHEETS.open("a") as frozen:
        for sheet in (sheet for file in files for sheet in read_workbook(Path(file)).sheets):
            print(make_task(sheet, "", "")["data"]["payload"], file=frozen)
    CHECKSUMS.write_text(json.dumps(checksums_of(feature_values()), indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    renew(sys.argv[1:])
