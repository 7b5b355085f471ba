"""The rows of an export's `labels.csv`. People's rows need no model."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cellrole_backend.studio.export.settling import SettledLabels
from cellrole_converters.labels import COLUMNS
from cellrole_converters.ranges import Box
from cellrole_converters.roles import TABLE, RoleSet
from cellrole_converters.sheet import Sheet
from cellrole_converters.writers.csv import safe_lines

LABEL_COLUMNS = (*COLUMNS, "source", "confidence", "base", "sha256")
PERSON, FOLD = "person", "fold"


class LabelRow(NamedTuple):
    """One labelled range, with who labelled it and how surely."""

    box: Box
    label: str
    source: str
    confidence: str


def peoples_rows(sheet: Sheet, settled: SettledLabels, is_whole: bool) -> Iterator[LabelRow]:
    """Give people's ranges and tables. A range without a cell is left out, unless `sheet` is an excerpt."""
    for source, ranges in ((PERSON, settled.seen), (FOLD, settled.folded)):
        yield from (
            LabelRow(box, label, source, "1") for box, label in ranges if not is_whole or len(sheet.cells_in(box))
        )
    yield from (LabelRow(box, TABLE, PERSON, "1") for box in settled.tables)


def label_lines(file: str, sha256: str, sheet_name: str, rows: Iterable[LabelRow], role_set: RoleSet) -> bytes:
    """Write one sheet's rows as lines of CSV."""
    bases = dict(zip(role_set.names, role_set.bases, strict=True))
    return safe_lines(
        (file, sheet_name, box.a1, label, source, confidence, bases.get(label, ""), sha256)
        for box, label, source, confidence in rows
    )
