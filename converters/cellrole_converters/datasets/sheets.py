"""What a data set needs to know of a sheet: its tables, and the lines of text around their records."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.datasets.combining.layouts import fields_of
from cellrole_converters.datasets.dashes import are_dashes, with_zeros
from cellrole_converters.datasets.odd_records import are_like_parents, are_like_totals, are_sparse
from cellrole_converters.datasets.source import TableSource
from cellrole_converters.features.words import TOTAL, topics_of
from cellrole_converters.grammar.units import Unit
from cellrole_converters.grammar.words import folded, without_continued
from cellrole_converters.identity import sheet_hash
from cellrole_converters.ranges import Box, cell_name
from cellrole_converters.sheet import Coordinates, Indices, Kind, Sheet
from cellrole_converters.structure import KEY_END, NO_CELL, Structure, TableStructure
from cellrole_converters.tables.footnotes import Footnotes
from cellrole_converters.tables.headers import label_texts
from cellrole_converters.tables.long.column_levels import Label, Level, align, read_paths
from cellrole_converters.tables.table import GROUPS, NUMERIC, Column, ExtractedTable, Type

Mask = NDArray[np.bool_]

NO_ROW = -1
LONGEST_WHOLE, _NEAR_RECORDS = 2000, 100  # records; a schema is learned from an excerpt of a longer table
_MOST_FOLDERS = 4
_MOST_FORM_RECORDS = 12  # a table of no more may be the head of a form, whose keys speak of another table
_STORED_TYPES = {Kind.NUMBER: Type.NUMBER, Kind.DATE: Type.DATETIME}
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")


class LineKind(Enum):
    """What the cells of a line are to the sheet's tables."""

    LOOSE = auto()  # in no table: a title, a note, or left over
    GROUP = auto()
    HEADER = auto()
    SHORT_RECORD = auto()  # which may be a heading that passed for a record
    RECORD = auto()


class Line(NamedTuple):
    """The cells of one kind in one row of a sheet."""

    row: int
    kind: LineKind
    cells: dict[int, str]  # by column

    @property
    def text(self) -> str:
        """Its cells, each on a line of its own."""
        return "\n".join(dict.fromkeys(self.cells.values()))  # a merge saved as CSV may repeat its text


@dataclass(frozen=True, eq=False)
class TableView:
    """A wide table, with its header in levels. Its columns are the sheet's own, without those that Cellrole adds."""

    source: TableSource
    box: Box
    columns: list[Column]
    units: list[Unit]  # of each column
    groups: list[Column]
    group_rows: list[Coordinates]  # for each of `groups`: the row of each record's heading, or NO_ROW
    levels: list[list[str]]  # of the header, from the top, with a label or "" for each column
    header_rows: list[list[str]]  # the same, but with the lines of a name that runs over several rows kept apart
    first_measure: int  # the columns before it hold row labels
    is_transposed: bool
    rows: Coordinates  # as in its TableStructure
    starts: Coordinates  # of the columns
    row_offsets: Indices
    is_total: Mask  # for each record; a line such as "VAT" amid the totals counts as one
    is_like_total: Mask  # it is among those only because its cells are filled as theirs are
    is_sparse: Mask  # it is no total, and has few cells
    is_short: Mask  # and none in the last column of figures
    is_labelled: Mask  # (n_records, n_columns): a person gave the cell its role
    is_dash: Mask  # (n_records, n_columns)
    total_labels: dict[int, str]  # by record
    row_parts: dict[int, list[int]]
    column_parts: dict[int, list[int]]

    @classmethod
    def of(cls, file: str, sheet: Sheet, structure: TableStructure, table: ExtractedTable, is_labelled: Mask) -> Self:
        """Keep what is needed of a table once its sheet is gone. `is_labelled` tells the cells that people labelled."""
        source = TableSource(file, sheet.name, table.box.a1, table.title, table.notes)
        own = [column for column in table.columns if column.letter]
        groups = [column for column in table.columns if column.name in GROUPS and not column.letter]
        # A table of nothing but texts has one column of labels.
        is_text = structure.is_label.all() or all(each.type == Type.TEXT and not each.is_figures for each in own)
        first = min(1, len(own)) if is_text else int(structure.is_label.argmin())
        paths = [] if structure.is_key_value else read_paths(sheet, structure, Footnotes(table.notes))[first:]
        as_written = _with_line_breaks(sheet, structure)
        units = {field.name: field.unit for field in fields_of(source, table.columns)}
        is_sparse = are_sparse(structure)
        figures = [at for at, column in enumerate(own) if column.type in NUMERIC or column.is_figures]
        is_given = is_labelled[structure.body] & (structure.body != NO_CELL)
        is_total = structure.derived_rows | (structure.is_footing & is_sparse)
        is_in_foot = is_total & np.append(False, is_total)[:-1]
        is_like_total = (are_like_totals(structure, figures) & ~is_in_foot) | are_like_parents(structure, figures)
        is_like_total &= ~is_given.any(axis=1)
        is_total |= is_like_total
        return cls(
            source,
            table.box,
            [replace(column, cells=None, marked=list(column.marked)) for column in own],
            [units[column.name] for column in own],
            [replace(column, cells=None) for column in groups],
            [np.where(each.missing, NO_ROW, sheet.rows[np.asarray(each.cells)]) for each in groups],
            _labels(align(paths), first, len(own), as_written),
            _labels(_by_header_row(paths), first, len(own), as_written),
            first,
            structure.is_transposed,
            structure.rows,
            structure.columns,
            structure.row_offsets,
            is_total,
            is_like_total,
            is_sparse & ~is_total,
            is_sparse & ~is_total & (structure.body[:, figures[-1:]] == NO_CELL).all(axis=1),
            is_given,
            are_dashes(sheet, structure, own),
            {record: _first_text(sheet, structure.body[record]) for record in np.flatnonzero(is_total).tolist()},
            structure.row_parts,
            structure.column_parts,
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def tops(self) -> Coordinates:
        """The row of the sheet in which each record begins."""
        return np.full(len(self), self.box.top, np.int32) if self.is_transposed else self.rows

    @property
    def names(self) -> list[str]:
        """The names of its columns."""
        return [column.name for column in self.columns]

    @cached_property
    def positions(self) -> dict[str, int]:
        """The position of each column, by the form in which its name is compared."""
        return {key_of(column.name): at for at, column in reversed(list(enumerate(self.columns)))}

    @cached_property
    def by_header_rows(self) -> "TableView":
        """The same table, with a level for each row of its header."""
        return replace(self, levels=self.header_rows)

    def with_dashes_as_zeros(self) -> "TableView":
        """Give the same table, with 0 for each dash among its figures."""
        return replace(self, columns=[with_zeros(*each) for each in zip(self.columns, self.is_dash.T, strict=True)])

    @property
    def group_starts(self) -> list[int]:
        """The records with which a group begins or ends."""
        starts: list[int] = (1 + np.flatnonzero(np.diff(self.group_rows).any(axis=0))).tolist() if self.groups else []
        return starts

    @property
    def is_unexplained_total(self) -> Mask:
        """Whether each record is a total only by its looks: no word, sum, group below it or person says so."""
        worded = [record for record, label in self.total_labels.items() if label and not topics_of(label)[0] & TOTAL]
        is_unexplained = np.zeros(len(self), bool)
        is_unexplained[[record for record in worded if record not in self.row_parts]] = True
        if is_unexplained.any():
            is_unexplained &= ~np.isin(self.rows, self.group_rows) & ~self.is_labelled.any(axis=1)
        return is_unexplained

    def excerpt(self, around: Iterable[int] = ()) -> "TableView":
        """Cut a long table down to its first records, those before some others, and a few from all over it."""
        if len(self) <= LONGEST_WHOLE:
            return self
        near = (np.arange(max(0, at - _NEAR_RECORDS), at + 1) for at in around)
        spread = np.linspace(0, len(self) - 1, LONGEST_WHOLE // 2).astype(int)
        records = np.unique(np.concatenate([np.arange(LONGEST_WHOLE // 2), spread, *near]))
        by_record = ("rows", "is_total", "is_like_total", "is_sparse", "is_short", "is_labelled", "is_dash")
        labels = {at: self.total_labels[each] for at, each in enumerate(records.tolist()) if each in self.total_labels}
        return replace(
            self,
            columns=[each.only(records) for each in self.columns],
            groups=[each.only(records) for each in self.groups],
            group_rows=[each[records] for each in self.group_rows],
            total_labels=labels,
            row_parts={},
            **{name: getattr(self, name)[records] for name in by_record},
        )

    def labels_of(self, position: int) -> list[str]:
        """List the labels above a column, from the top."""
        return [level[position] for level in self.levels if level[position]]

    def places_of(self, records: Indices, positions: Indices) -> Iterator[tuple[int, int]]:
        """Give the row and the column in the sheet of each pair of a record and a column."""
        along, across = (self.rows[records] + self.row_offsets[positions]).tolist(), self.starts[positions].tolist()
        return zip(across, along, strict=True) if self.is_transposed else zip(along, across, strict=True)

    def boxes_of(self, records: Indices, positions: Indices) -> tuple[Box, ...]:
        """Give the cell of each pair of a record and a column, once."""
        return tuple(Box(row, at, row + 1, at + 1) for row, at in dict.fromkeys(self.places_of(records, positions)))


@dataclass(frozen=True, eq=False)
class SheetView:
    """A sheet's tables, and the texts that may say what their records are about."""

    file: str
    sha256: str
    name: str
    content: str  # a hash of its cells
    tables: list[TableView]
    lines: list[Line]  # from the top
    stored: dict[str, tuple[Type, float]]  # the number or the date behind a text of a line, or of a column of text
    folders: tuple[str, ...] = ()  # that its file lies in, outermost first

    @classmethod
    def of(
        cls,
        file: str,
        sha256: str,
        sheet: Sheet,
        structure: Structure,
        tables: Iterable[tuple[TableStructure, ExtractedTable]],
    ) -> Self:
        """View these tables of a sheet, which need not be all that it has."""
        pairs = list(tables)
        views = [TableView.of(file, sheet, *pair, structure.is_labelled) for pair in pairs]
        short = [table.body[view.is_short] for (table, _), view in zip(pairs, views, strict=True)]
        kinds = _kinds_of_cells(sheet, structure, short)
        cells = np.flatnonzero(kinds[:-1])
        cells = cells[np.lexsort((kinds[cells], sheet.rows[cells]))].tolist()
        texts = {cell: without_continued(_tidied(sheet.texts[cell])) for cell in cells}
        lines = [
            Line(int(row), LineKind(kind), {int(sheet.columns[cell]): texts[cell] for cell in run})
            for (row, kind), run in groupby(cells, lambda cell: (sheet.rows[cell], kinds[cell]))
        ]
        mixed = (column for _, table in pairs for column in table.columns if column.is_figures)
        known = (pair for each in mixed for pair in zip(np.asarray(each.cells).tolist(), each.texts(), strict=True))
        stored = {
            text: (_STORED_TYPES[sheet.kinds[cell]], float(sheet.numbers[cell]))
            for cell, text in (*texts.items(), *known)
            if cell != NO_CELL and sheet.kinds[cell] in _STORED_TYPES
        }
        return cls(file, sha256, sheet.name, sheet_hash(sheet), views, lines, stored, tuple(file.split("/")[:-1]))

    @cached_property
    def with_dashes_as_zeros(self) -> "SheetView":
        """The same sheet, with 0 for each dash among the figures of its tables."""
        return replace(self, tables=[table.with_dashes_as_zeros() for table in self.tables])

    @cached_property
    def blocks(self) -> list[list[Line]]:
        """The runs of loose lines that no record parts, from the top."""
        tops = np.sort(np.concatenate([table.tops for table in self.tables] or [np.zeros(0, np.int32)]))
        loose = (line for line in self.lines if line.kind == LineKind.LOOSE)
        return [list(run) for _, run in groupby(loose, lambda line: tops.searchsorted(line.row, "right"))]

    @cached_property
    def page_heads(self) -> list[int]:
        """The rows of the groups that only say a line from the top of the sheet again, as each printed page does."""
        top = {line.text for block in self.blocks[:1] for line in block}
        return [line.row for line in self.lines if line.kind == LineKind.GROUP and line.text in top]

    @cached_property
    def first_columns(self) -> dict[int, int]:
        """The column in which each row's heading begins."""
        return {line.row: min(line.cells) for line in self.lines if line.kind == LineKind.GROUP}

    @cached_property
    def cells(self) -> dict[str, str]:
        """The texts of the lines, by their cells' addresses."""
        return {cell_name(line.row, column): text for line in self.lines for column, text in line.cells.items()}

    @cached_property
    def headings(self) -> dict[object, dict[int, str]]:
        """A store for the headings that have been looked up, by what was looked for and by row."""
        return {}

    @cached_property
    def keys(self) -> dict[tuple[str, bool], list[tuple[Line, str]]]:
        """For each text that may be a key, and for whether its value is the one below it: each line and its value."""
        found = defaultdict(list)
        for line, following in zip(self.lines, [*self.lines[1:], None], strict=True):
            for key, value in pairwise(line.cells.values()):
                found[key_of(key), False].append((line, value))
            for column, text in line.cells.items():
                for key, *rest in (KEY_END.split(piece, maxsplit=1) for piece in text.split("\n")):
                    found[key_of(key), False] += ((line, each) for each in rest if each)
                if following and following.row == line.row + 1 and column in following.cells:
                    found[key_of(text), True].append((line, following.cells[column]))
        return {key: values for key, values in found.items() if values and any(map(str.isalpha, key[0]))}


def folders_of(path: Path) -> tuple[str, ...]:
    """Give the names of the nearest folders that a file lies in, outermost first."""
    return Path(os.path.normpath(path.absolute())).parent.parts[1:][-_MOST_FOLDERS:]


def key_of(text: str) -> str:
    """Give a key or a name in the form in which it is compared."""
    return " ".join(folded(text).split()).rstrip(" :=.#")


def _tidied(text: str) -> str:
    """Give a text with single spaces, and keep its line breaks, at which it may be cut into fields."""
    return "\n".join(" ".join(line.split()) for line in _LINE_BREAK.split(text.strip()))


def _with_line_breaks(sheet: Sheet, structure: TableStructure) -> dict[str, str]:
    """Map each label of the header to its form with line breaks, unless those broke a word."""
    spans = structure.column_labels
    written = zip(label_texts(sheet, spans), (_tidied(sheet.texts[span.cell]) for span in spans), strict=True)
    return {label: text for label, text in written if text.replace("\n", " ") == label}


def _first_text(sheet: Sheet, cells: Indices) -> str:
    texts = (sheet.texts[cell] for cell in cells.tolist() if cell != NO_CELL and sheet.kinds[cell] == Kind.TEXT)
    return " ".join(next((text for text in texts if any(map(str.isalpha, text))), "").split())


def _by_header_row(paths: list[list[Label]]) -> list[Level]:
    rows = defaultdict[int, Level](dict)
    for position, path in enumerate(paths):
        for label in path:
            rows[label.header_row][position] = label
    return [rows[row] for row in sorted(rows)]


def _labels(levels: list[Level], first: int, count: int, as_written: dict[str, str]) -> list[list[str]]:
    texts = ([each[at - first].text if at - first in each else "" for at in range(count)] for each in levels)
    return [[as_written.get(text, text) for text in level] for level in texts]


def _kinds_of_cells(sheet: Sheet, structure: Structure, short: list[Indices]) -> NDArray[np.uint8]:
    """Give each cell's LineKind, or 0 if it is in no line. A last entry stands for NO_CELL."""
    kinds = np.full(len(sheet) + 1, LineKind.LOOSE.value, np.uint8)
    for table in structure.tables:
        is_form = table.is_key_value or len(table.rows) <= _MOST_FORM_RECORDS
        kinds[table.cells] = LineKind.HEADER.value
        kinds[table.body] = LineKind.RECORD.value * is_form
        kinds[[cell for lines in table.further_lines.values() for cell in lines]] = 0
        kinds[[cell for group in table.groups for cell in group.cells]] = LineKind.GROUP.value
    for cells in short:
        kinds[cells[kinds[cells] != LineKind.GROUP.value]] = LineKind.SHORT_RECORD.value
    return kinds
