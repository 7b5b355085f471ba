"""Labels as ranges, and the `labels.csv` format that holds them."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import Box
from cellrole_converters.roles import TABLE, UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Sheet

COLUMNS = ("file", "sheet", "range", "label")


class LabelledRange(NamedTuple):
    box: Box
    label: str  # a role's name, or TABLE


def paint(sheet: Sheet, ranges: Iterable[LabelledRange], role_set: RoleSet) -> CellRoles:
    """Each cell's role. A later range wins."""
    roles = np.full(len(sheet), UNLABELLED, np.int8)
    for box, label in ranges:
        if label != TABLE:
            roles[sheet.cells_in(box)] = role_set.position(label)
    return roles


def read_labels(path: Path) -> dict[tuple[str, str], list[LabelledRange]]:
    """People's ranges by file and sheet. Rows that a model wrote are passed over."""
    ranges = defaultdict(list)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file)
        if not set(COLUMNS) <= set(rows.fieldnames or ()):
            raise CellroleError(f"{path}: needs the columns {','.join(COLUMNS)}")
        for row in rows:
            if row.get("source") != "model":
                ranges[row["file"], row["sheet"]].append(LabelledRange(Box.from_a1(row["range"]), row["label"]))
    return dict(ranges)
