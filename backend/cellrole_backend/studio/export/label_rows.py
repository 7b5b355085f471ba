"""The rows of an export's `labels.csv`. People's rows need no model."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_converters.labels import COLUMNS
from cellrole_converters.ranges import Box
from cellrole_converters.roles import TABLE, RoleSet
from cellrole_converters.tasks.geometry import without
from cellrole_converters.tasks.regions import folded_boxes
from cellrole_converters.writers.csv import safe_lines

LABEL_COLUMNS = (*COLUMNS, "source", "confidence", "base", "sha256")
PERSON, FOLD = "person", "fold"


class LabelRow(NamedTuple):
    """One labelled range, with who labelled it and how surely."""

    box: Box
    label: str
    source: str
    confidence: str


def peoples_rows(labelling: Labelling) -> Iterator[LabelRow]:
    """Give people's ranges and tables. A range without a cell is left out, unless the task holds an excerpt."""
    labels, votes, task = labelling.labels, labelling.deciding_votes, labelling.task
    were_drawn = any(vote.marking.shown.ranges or vote.annotation.lead_time for vote in votes)
    folds = folded_boxes(task) if were_drawn else []
    for box, label in labels.ranges:
        seen = without(box, folds)
        for source, parts in ((PERSON, seen), (FOLD, without(box, seen))):
            filled = (part for part in parts if not task.complete or len(task.sheet.cells_in(part)))
            yield from (LabelRow(part, label, source, "1") for part in filled)
    yield from (LabelRow(box, TABLE, PERSON, "1") for box in labels.boxes)


def label_lines(file: str, sha256: str, sheet_name: str, rows: Iterable[LabelRow], role_set: RoleSet) -> bytes:
    """Write one sheet's rows as lines of CSV."""
    bases = dict(zip(role_set.names, role_set.bases, strict=True))
    return safe_lines(
        (file, sheet_name, box.a1, label, source, confidence, bases.get(label, ""), sha256)
        for box, label, source, confidence in rows
    )
