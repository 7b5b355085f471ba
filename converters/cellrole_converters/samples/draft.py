"""A sheet under construction, with the role of everything put on it."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import numpy as np

from cellrole_converters.labels import LabelledRange
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Flag, Kind, Sheet, Style

DATE_FORMAT = "yyyy-mm-dd"
NUMBER_FORMATS = {"": ".0f", "#,##0": ",.0f", "0.0": ".1f", "#,##0.00": ",.2f", "0.0%": ".1%"}
_EPOCH = date(1899, 12, 30)
DEFAULT_WIDTH, WIDTH_MARGIN = 9, 2  # of a column, in characters
_WIDEST = 32


@dataclass(frozen=True)
class Sample:
    """A generated sheet, with a name for its file and its true labels."""

    file: str
    sheet: Sheet
    ranges: list[LabelledRange]


class DraftCell(NamedTuple):
    """One cell of a draft."""

    value: str | float | date
    style: Style
    sums: Box | None = None  # the range that the cell's formula adds up

    @property
    def text(self) -> str:
        """The value as the cell shows it."""
        if isinstance(self.value, str | date):
            return str(self.value)
        return format(self.value, NUMBER_FORMATS[self.style.number_format])

    @property
    def kind_and_number(self) -> tuple[Kind, float]:
        """The value as a `Sheet` stores it. A date is its serial number, and a text has NaN."""
        if isinstance(self.value, str):
            return Kind.TEXT, np.nan
        if isinstance(self.value, date):
            return Kind.DATE, (self.value - _EPOCH).days
        return Kind.NUMBER, self.value


@dataclass
class SampleDraft:
    """The cells that have been written so far, by row and column, with their merges and labels."""

    entries: dict[tuple[int, int], DraftCell] = field(default_factory=dict)
    merges: list[Box] = field(default_factory=list)
    ranges: list[LabelledRange] = field(default_factory=list)
    widths: dict[int, float] = field(default_factory=dict)

    def put_row(self, row: int, left: int, entries: list[DraftCell | None], role: str) -> None:
        """Write cells of one role from column `left` on. A like range in the row above grows to take them in."""
        self.entries.update({(row, left + offset): entry for offset, entry in enumerate(entries) if entry})
        box = Box(row, left, row + 1, left + len(entries))
        last = self.ranges[-1] if self.ranges else None
        if last and last.label == role and (last.box.left, last.box.bottom, last.box.right) == (left, row, box.right):
            box = box._replace(top=self.ranges.pop().box.top)
        self.ranges.append(LabelledRange(box, role))

    def fit_columns(self, box: Box) -> None:
        """Widen the columns of `box` to its cells, as people do."""
        merged = {(merge.top, merge.left) for merge in self.merges}
        for (row, column), entry in self.entries.items():
            if box.top <= row < box.bottom and box.left <= column < box.right and (row, column) not in merged:
                needed = min(len(entry.text) + WIDTH_MARGIN, _WIDEST)
                self.widths[column] = max(self.widths.get(column, DEFAULT_WIDTH), needed)

    def as_text(self) -> Sheet:
        """Give what is left of the sheet in a CSV file."""
        return SampleDraft(
            {position: DraftCell(entry.text, Style()) for position, entry in self.entries.items()}
        ).as_sheet("")

    def as_sheet(self, name: str) -> Sheet:
        """Give the sheet as a workbook would hold it, with styles, merges and formulas."""
        positions = sorted(self.entries)
        entries = [self.entries[position] for position in positions]
        styles = {Style(): 0}
        style_ids = [styles.setdefault(entry.style, len(styles)) for entry in entries]
        kinds, numbers = zip(*(entry.kind_and_number for entry in entries), strict=True)
        references = [(cell, *entry.sums) for cell, entry in enumerate(entries) if entry.sums]
        return Sheet(
            rows=np.array([row for row, _ in positions], np.int32),
            columns=np.array([column for _, column in positions], np.int32),
            texts=np.array([entry.text for entry in entries], object),
            kinds=np.array(kinds, np.uint8),
            numbers=np.array(numbers, np.float64),
            flags=np.array([Flag.FORMULA | Flag.AGGREGATE if entry.sums else 0 for entry in entries], np.uint8),
            style_ids=np.array(style_ids, np.int32),
            name=name,
            styles=tuple(styles),
            merges=np.array(sorted(self.merges), np.int32).reshape(-1, 4),
            references=np.array(references, np.int32).reshape(-1, 5),
            column_widths=self.widths,
        )
