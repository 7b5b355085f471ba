"""Rectangles of labelled cells, which are put together into a sheet."""

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from cellrole_converters.blocks import tiles_at
from cellrole_converters.labels import LabelledRange
from cellrole_converters.ranges import MAX_COLUMNS, Box
from cellrole_converters.readers.values import ShownValue, resolve
from cellrole_converters.roles import DEFAULT_NAMES, TABLE
from cellrole_converters.sheet import Declaration, Flag, Kind, Sheet, Style

_DECIMAL_COMMA = str.maketrans(",.", ".,")
_NARROWEST, _WIDEST, _MARGIN = 9, 40, 2  # of a column, in characters


class Figure(NamedTuple):
    """A stored number, date or time."""

    number: float
    number_format: str = ""
    decimals: int = 0


Value: TypeAlias = str | Figure | ShownValue | None


class FormulaFacts(NamedTuple):
    """What Cellrole knows of a formula: its flags, and the ranges that it refers to."""

    flags: int
    references: list[Box]  # counted from the formula's own cell


class Cell(NamedTuple):
    """A generated cell with its true role."""

    value: str | Figure | ShownValue
    role: int
    style: Style
    formula: FormulaFacts | None = None


def _moved(box: Box, rows: int, columns: int) -> Box:
    columns *= box.right != MAX_COLUMNS  # whole rows stay whole
    return Box(box.top + rows, box.left + columns, box.bottom + rows, box.right + columns)


@cache
def _formatted(style: Style, number_format: str) -> Style:
    return style._replace(number_format=number_format)


@dataclass
class Block:
    """A part of a sheet, such as a table or its titles. Its cells are kept by row and column."""

    cells: dict[tuple[int, int], Cell] = field(default_factory=dict)
    merges: list[Box] = field(default_factory=list)
    tables: list[Box] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)

    @property
    def bounds(self) -> Box:
        """The smallest box around the cells and the merges."""
        corners = [*self.cells, *((merge.bottom - 1, merge.right - 1) for merge in self.merges)]
        if not corners:
            return Box(0, 0, 0, 0)
        rows, columns = zip(*corners, strict=True)
        return Box(min(rows), min(columns), max(rows) + 1, max(columns) + 1)

    def put(
        self, row: int, column: int, value: Value, role: int, style: Style, formula: FormulaFacts | None = None
    ) -> None:
        """Write a cell, unless the value is empty."""
        if isinstance(value, Figure):
            style = _formatted(style, value.number_format)
        if value:
            self.cells[row, column] = Cell(value, role, style, formula)

    def paste(self, other: "Block", top: int, left: int) -> "Block":
        """Copy another block into this one, moved down by `top` and right by `left`, and return this one."""
        self.cells.update({(row + top, column + left): cell for (row, column), cell in other.cells.items()})
        self.merges += [_moved(box, top, left) for box in other.merges]
        self.tables += [_moved(box, top, left) for box in other.tables]
        self.declarations += [each._replace(box=_moved(each.box, top, left)) for each in other.declarations]
        return self

    def rows_between(self, top: int, bottom: int) -> "Block":
        """Copy the cells and merges that start in these rows to the top of a new block."""
        cells = {position: cell for position, cell in self.cells.items() if top <= position[0] < bottom}
        merges = [box._replace(bottom=min(box.bottom, bottom)) for box in self.merges if top <= box.top < bottom]
        return Block().paste(Block(cells, merges), -top, 0)

    def add_below(self, other: "Block", gap: int = 0, left: int = 0) -> "Block":
        """Paste another block below this one, after `gap` blank rows."""
        return self.paste(other, self.bounds.bottom + gap if self.cells else 0, left)

    def add_beside(self, other: "Block", gap: int = 1, top: int = 0) -> "Block":
        """Paste another block to the right of this one, after `gap` blank columns."""
        return self.paste(other, top, self.bounds.right + gap if self.cells else 0)

    def ranges(self) -> list[LabelledRange]:
        """Give the labels: a few ranges that each hold cells of one role, and one for each table."""
        positions = sorted(self.cells)
        rows, columns = np.array(positions, np.int32).T
        roles = np.array([self.cells[position].role for position in positions], np.int8)
        ranges = [LabelledRange(box, DEFAULT_NAMES[role]) for box, role in tiles_at(rows, columns, roles)]
        return ranges + [LabelledRange(box, TABLE) for box in self.tables]

    def as_sheet(self, fit_columns: bool = False) -> Sheet:
        """Give the block as a workbook would hold it. With `fit_columns`, columns are as wide as the tables need."""
        positions = sorted(self.cells)
        cells = [self.cells[position] for position in positions]
        rows, columns = np.array(positions, np.int32).T.copy()
        styles = {Style(): 0}
        style_ids = np.array([styles.setdefault(cell.style, len(styles)) for cell in cells], np.int32)
        stored = (float(cell.value.number) if isinstance(cell.value, Figure) else cell.value for cell in cells)
        values = resolve(np.fromiter(stored, object, len(cells)), style_ids, tuple(styles), from_1904=False)
        references = [
            (index, *_moved(box, *positions[index]))
            for index, cell in enumerate(cells)
            if cell.formula
            for box in cell.formula.references
        ]
        widths: dict[int, float] = {}
        for (row, column), text in zip(positions, values.texts, strict=True):
            if fit_columns and any(box.top <= row < box.bottom for box in self.tables):
                widths[column] = max(widths.get(column, _NARROWEST), min(len(text) + _MARGIN, _WIDEST))
        return Sheet(
            rows=rows,
            columns=columns,
            texts=values.texts,
            kinds=values.kinds,
            numbers=values.numbers,
            flags=np.array([Flag.FORMULA | cell.formula.flags if cell.formula else 0 for cell in cells], np.uint8),
            style_ids=style_ids,
            name="Sheet1",
            styles=tuple(styles),
            merges=np.array(sorted(self.merges), np.int32).reshape(-1, 4),
            references=np.array(references, np.int32).reshape(-1, 5),
            column_widths=widths,
        )

    def as_text(self, decimal_comma: bool) -> Sheet:
        """Give what is left of the sheet in a CSV file."""
        sheet = self.as_sheet()
        if decimal_comma:
            is_number = sheet.kinds == Kind.NUMBER
            sheet.texts[is_number] = [text.translate(_DECIMAL_COMMA) for text in sheet.texts[is_number]]
        kinds, flags = np.zeros((2, len(sheet)), np.uint8)
        numbers, style_ids = np.full(len(sheet), np.nan), np.zeros(len(sheet), np.int32)
        return Sheet(sheet.rows, sheet.columns, sheet.texts, kinds, numbers, flags, style_ids)
