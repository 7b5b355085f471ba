"""A sheet's labels, and the `labels.csv` format that holds them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from cellrole_converters.blocks import Block, merge_into_blocks
from cellrole_converters.defusing import undefuse
from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import Box
from cellrole_converters.readers import read_workbook
from cellrole_converters.readers.files import File, InMemory
from cellrole_converters.roles import DEFAULT_NAMES, DEFAULT_ROLES, PAPER_ROLES, TABLE, UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Sheet

COLUMNS = ("file", "sheet", "range", "label")
SPLIT_COLUMNS = ("file", "fold")
LABELS_FILE, SPLIT_FILE = "labels.csv", "split.csv"
ANSWERS_FILE = "assistant-labels.csv"
MODEL, ASSISTANT = UNCHECKED = "model", "assistant"  # the `source` of rows that no person has checked


class LabelledRange(NamedTuple):
    """A rectangle of cells with the label that a person or a model gave it."""

    box: Box
    label: str  # a role's name, or TABLE


@dataclass(frozen=True)
class Labels:
    """All that has been said of one sheet: the roles of ranges, the boxes of tables, or that it has no table.

    Any part may be missing, and the model then reads it.
    """

    ranges: Sequence[LabelledRange] = ()  # of roles; a later one is painted over an earlier one
    boxes: Sequence[Box] = ()  # in the order in which they were drawn
    no_table: bool = False
    by: Sequence[str] = ()  # the annotators who said so; none for labels from a list, or a model's

    @classmethod
    def of(cls, rows: Iterable[LabelledRange]) -> Self:
        """Take the rows of a list of labels, in which TABLE marks a box."""
        listed = list(rows)
        return cls([row for row in listed if row.label != TABLE], [box for box, label in listed if label == TABLE])

    @classmethod
    def of_cells(cls, sheet: Sheet, roles: CellRoles, role_set: RoleSet, boxes: Sequence[Box] = ()) -> Self:
        """Take a role, or UNLABELLED, for each of the sheet's cells."""
        return cls([LabelledRange(box, role_set.names[role]) for box, role in merge_into_blocks(sheet, roles)], boxes)

    def __bool__(self) -> bool:
        return bool(self.ranges or self.boxes or self.no_table)

    @property
    def rows(self) -> list[LabelledRange]:
        """The ranges and the boxes, as a list of labels has them."""
        return [*self.ranges, *(LabelledRange(box, TABLE) for box in self.boxes)]

    def blocks(self, role_set: RoleSet) -> list[Block]:
        """Give each range with its role's position. Where there is no table, a table's roles become `other`."""
        found = [(box, role_set.position(label)) for box, label in self.ranges]
        if not self.no_table:
            return found
        in_tables, other = [*role_set.in_tables, False], role_set.position("other")
        return [(box, other if in_tables[role] else role) for box, role in found]

    def roles(self, sheet: Sheet, role_set: RoleSet) -> CellRoles:
        """Give each cell the role of the last range that covers it, or UNLABELLED if none does."""
        roles = np.full(len(sheet), UNLABELLED, np.int8)
        for box, role in self.blocks(role_set):
            roles[sheet.cells_in(box)] = role
        return roles


NO_LABELS = Labels()


def name_of(path: File) -> str:
    """Give the name by which messages call a list of labels."""
    return path.name if isinstance(path, InMemory) else str(path)


def read_labels(path: File) -> dict[tuple[str, str], list[LabelledRange]]:
    """Read people's ranges from a list, by file and sheet. Rows that a model or an assistant wrote are passed over."""
    ranges = defaultdict(list)
    for row_number, row in enumerate(read_rows(path, COLUMNS), 2):
        if row["label"] and row.get("source") not in UNCHECKED:
            try:
                ranges[row["file"], row["sheet"]].append(LabelledRange(Box.from_a1(row["range"]), row["label"]))
            except CellroleError as error:
                raise CellroleError(f"{name_of(path)}, row {row_number}: {error}") from None
    return dict(ranges)


def read_hashes(path: File) -> dict[str, str]:
    """Read the hash of each labelled file, where the list states one."""
    rows = read_rows(path, COLUMNS)
    return {row["file"]: row["sha256"] for row in rows if row.get("sha256") and row.get("source") not in UNCHECKED}


def read_bases(path: File) -> dict[str, str]:
    """Read the base of each role, where the list states one."""
    return {row["label"]: row["base"] for row in read_rows(path, COLUMNS) if row.get("base") and row["label"] != TABLE}


def is_corpus_list(path: Path) -> bool:
    """Tell a folder's labels, and the folds beside them, from a user's tables that have the same names."""
    if path.name == SPLIT_FILE:
        return is_corpus_list(path.with_name(LABELS_FILE)) and _has_columns(path, SPLIT_COLUMNS)
    return path.name in (LABELS_FILE, ANSWERS_FILE) and _has_columns(path, COLUMNS)


def _has_columns(path: Path, columns: Collection[str]) -> bool:
    try:
        read_rows(path, columns)
    except CellroleError:
        return False
    return True


def read_rows(path: File, columns: Collection[str]) -> list[dict[str, str]]:
    """Read the rows below the first one that names all of `columns`, each as a dict by column name.

    The list is read like any spreadsheet, because users may have saved it again in any program.
    """
    try:
        sheets = read_workbook(path).sheets
    except CellroleError as error:
        raise CellroleError(f"{name_of(path)}: {error}") from None
    texts_by_row: dict[int, dict[int, str]] = defaultdict(dict)
    for sheet in sheets[:1]:
        for row, column, text in zip(sheet.rows.tolist(), sheet.columns.tolist(), sheet.texts, strict=True):
            texts_by_row[row][column] = text
    remaining = iter(texts_by_row.values())
    for header in remaining:
        names = {text.strip().lower(): column for column, text in header.items()}
        if names.keys() >= set(columns):
            return [{name: _field(name, row.get(column, "")) for name, column in names.items()} for row in remaining]
    raise CellroleError(f"{name_of(path)}: needs the columns {','.join(columns)}")


def _field(name: str, text: str) -> str:
    return undefuse(text if name in ("file", "sheet") else text.strip().lower() if name == "source" else text.strip())


def role_set_for(labels: Collection[str], lists: Iterable[File], chosen: RoleSet | None = None) -> RoleSet:
    """Give `chosen`, or else the role set that holds `labels`, and refuse a label that it lacks.

    A team's own roles have their bases in the `lists`.
    """
    if chosen is None:
        present = (path for path in lists if isinstance(path, InMemory) or path.exists())
        bases = {name: base for path in present for name, base in read_bases(path).items()}
        own = {name: base for name, base in bases.items() if name not in DEFAULT_NAMES}
        if "metadata" in labels and set(labels) <= {*PAPER_ROLES.names, TABLE}:
            return PAPER_ROLES
        used = {name: name for name in DEFAULT_NAMES if not own or name in labels}
        chosen = RoleSet(*zip(*(used | own).items(), strict=True)) if own else DEFAULT_ROLES
    for label in sorted(set(labels) - {TABLE, "other"}):
        if chosen.position(label) == UNLABELLED:
            raise CellroleError(
                f"the label {label!r} is none of the roles {','.join(chosen.names)}; "
                f"name your roles as in --roles header,data,{label}=data"
            )
    return chosen
