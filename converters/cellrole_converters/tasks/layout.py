"""The size of each row and column of the picture, and where each text goes."""

from dataclasses import dataclass, field
from math import ceil, cos, radians, sin

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Coordinates, Indices, Kind, Sheet, Style
from cellrole_converters.tasks.geometry import Axis, Band, Bands, Geometry
from cellrole_converters.tasks.lettering import Font, is_right_to_left, showable

PADDING = 3
_ROW_HEIGHT = 22  # roomy, because Label Studio drops a drag that is 3 px thin
_FOLD_SIZE = 24
_DEFAULT_WIDTH, _NARROWEST, _WIDEST = 64, 20, 560
_INDENT, _MOST_INDENTS = 9, 15
_DIGIT_WIDTH, _CELL_MARGINS = 7, 5  # by which Excel turns characters into pixels
_WRAPPED_LINES = 6  # a column grows until a wrapped text takes about this many lines
# How far a column grows for text that would be cut: one that has a width in the file, and one that has none.
_GROWTH, _FREE_GROWTH = 130, 260
_OVERFLOW_WIDTH = 1300  # blank columns are added up to here for text that runs on
_MOST_LINES = 8
_LONGEST_FIGURE = 40  # characters


@dataclass(slots=True)
class Inscription:
    """A cell's text as the picture shows it. Its boxes count the picture's bands, not rows and columns."""

    text: str
    style: Style
    font: Font
    cell: Box
    align: str  # left, center or right
    is_figure: bool  # never cut, wrapped or run over its neighbours
    may_overflow: bool
    reach: Box  # the cell and the blank neighbours that the text runs over
    lines: list[str] = field(default_factory=list)

    @property
    def indent(self) -> int:
        """The indent in pixels."""
        return 0 if self.align == "center" else _INDENT * min(self.style.indent, _MOST_INDENTS)

    @property
    def inset(self) -> int:
        """The pixels of the cell's width that the text cannot use."""
        return 2 * PADDING + self.indent

    @property
    def angle(self) -> int:
        """The text's rotation in degrees anticlockwise."""
        return self.style.rotation if abs(self.style.rotation) <= 90 else 0


class Layout:
    """All that is needed to draw a sheet, given which of its rows and columns are shown."""

    def __init__(self, sheet: Sheet, numeric: NDArray[np.bool_], rows: Bands, columns: Bands) -> None:
        """`numeric` marks the cells that read as numbers or dates, however they are stored."""
        self.sheet, self.rows = sheet, rows
        self.columns = _with_blank_columns(columns, _OVERFLOW_WIDTH // _DEFAULT_WIDTH)
        self.merges = self._shown_merges()
        self.inscriptions = self._inscribe(numeric)
        self._taken = self._taken_cells()
        self._widths = self._column_widths()
        for inscription in self.inscriptions:
            self._fit_text(inscription)
        self.geometry = self._geometry(len(columns.kinds))

    def shown(self, rows: Coordinates, columns: Coordinates) -> tuple[Indices, Indices, Indices]:
        """Give the indices of those of these cells that are in view, and their row and column bands."""
        shown_rows = self.rows.edges[:-1][self.rows.kinds == Band.SHOWN]
        cells = np.flatnonzero(np.isin(rows, shown_rows))
        column_bands = self.columns.containing(columns[cells])
        in_view = np.append(self.columns.kinds == Band.SHOWN, False)[column_bands]
        return cells[in_view], self.rows.containing(rows[cells[in_view]]), column_bands[in_view]

    def _shown_merges(self) -> list[Box]:
        merges = self.sheet.merges
        chosen, tops, lefts = self.shown(merges[:, 0], merges[:, 1])
        bottoms = _stops(self.rows, tops, merges[chosen, 2])
        rights = _stops(self.columns, lefts, merges[chosen, 3])
        return [Box(*box) for box in np.column_stack((tops, lefts, bottoms, rights)).tolist()]

    def _inscribe(self, numeric: NDArray[np.bool_]) -> list[Inscription]:
        sheet = self.sheet
        cells, rows, columns = self.shown(sheet.rows, sheet.columns)
        fonts = {style_id: Font.of(sheet.styles[style_id]) for style_id in np.unique(sheet.style_ids[cells]).tolist()}
        merges = {merge[:2]: merge for merge in self.merges}
        kinds = sheet.kinds[cells]
        if not sheet.kinds.any():  # as a spreadsheet program would open a CSV file
            kinds = np.where(numeric[cells], Kind.NUMBER, Kind.TEXT)
        inscriptions = []
        for cell, row, column, kind in zip(*(array.tolist() for array in (cells, rows, columns, kinds)), strict=True):
            text, style_id = showable(sheet.texts[cell]), sheet.style_ids[cell]
            style, merge = sheet.styles[style_id], merges.get((row, column))
            box = merge or Box(row, column, row + 1, column + 1)
            is_figure = (kind != Kind.TEXT or bool(numeric[cell])) and len(text) <= _LONGEST_FIGURE
            if is_figure or not _wraps(style):
                text = text.replace("\n", " ")
            may_overflow = not (is_figure or merge or _wraps(style) or style.rotation)
            align = _alignment(style, kind, text)
            inscriptions.append(Inscription(text, style, fonts[style_id], box, align, is_figure, may_overflow, box))
        return inscriptions

    def _taken_cells(self) -> list[list[bool]]:
        """Mark where text from another cell cannot run. The last column stands for both edges."""
        taken = np.zeros((len(self.rows.kinds), len(self.columns.kinds) + 1), bool)
        taken[:, np.append(self.columns.kinds == Band.UNSEEN, True)] = True
        for box in (*self.merges, *(inscription.cell for inscription in self.inscriptions)):
            taken[box.top : box.bottom, box.left : box.right] = True
        as_lists: list[list[bool]] = taken.tolist()
        return as_lists

    def _column_widths(self) -> list[int]:
        """Give the file's widths, grown for text that would be cut. Hidden columns get only what they need."""
        starts, kinds = self.columns.edges[:-1], self.columns.kinds.tolist()
        hidden = np.isin(starts, self.sheet.hidden_columns).tolist()
        given = [self.sheet.column_widths.get(column) for column in starts.tolist()]
        widths = [_in_pixels(width) if width else _DEFAULT_WIDTH for width in given]
        for band, kind in enumerate(kinds):
            if kind != Band.SHOWN or hidden[band]:
                widths[band] = _FOLD_SIZE
        for inscription in sorted(self.inscriptions, key=lambda each: each.cell.right - each.cell.left):
            _, left, _, right = inscription.cell
            wanted = self._wanted_width(inscription, is_free=not given[left] or hidden[left])
            widths[left] += max(0, ceil(wanted) - sum(widths[left:right]))
            stop = right + inscription.may_overflow
            if Band.BLANK in kinds[left:stop]:  # folding must not take the room of a title
                wanted = min(inscription.font.width(inscription.text) + inscription.inset + 1, _WIDEST)
                widths[kinds.index(Band.BLANK, left)] += max(0, ceil(wanted) - sum(widths[left:stop]))
        return widths

    def _wanted_width(self, inscription: Inscription, is_free: bool) -> float:
        font, text, cell = inscription.font, inscription.text, inscription.cell
        whole, growth = font.width(text), _FREE_GROWTH if is_free else _GROWTH
        if inscription.angle:
            return min(whole, _GROWTH) * cos(radians(inscription.angle)) + font.line_height
        if inscription.is_figure:
            return whole + inscription.inset + 1
        if _wraps(inscription.style):
            return min(max(font.longest_word(text), whole / _WRAPPED_LINES) + inscription.inset + 1, growth)
        if inscription.style.shrink:
            return min(whole + inscription.inset + 1, _WIDEST)
        before, after = self._taken[cell.top][cell.left - 1], self._taken[cell.top][cell.right]
        hemmed_in = {"left": after, "right": before}.get(inscription.align, before or after)
        ends_a_record = is_free and before and cell.left > 0
        stays_inside = hemmed_in or ends_a_record or not inscription.may_overflow
        return min(whole + inscription.inset + 1, growth if stays_inside else _DEFAULT_WIDTH / 2)

    def _fit_text(self, inscription: Inscription) -> None:
        font, text, cell = inscription.font, inscription.text, inscription.cell
        room = sum(self._widths[cell.left : cell.right]) - inscription.inset
        if inscription.is_figure:
            inscription.lines = [text]
        elif inscription.angle:
            inscription.lines = [font.cut(text.replace("\n", " "), _GROWTH)]
        elif inscription.may_overflow:
            inscription.lines = [font.cut(text, self._overflow(inscription, room, font.width(text)))]
        elif _wraps(inscription.style):
            inscription.lines = font.wrap(text, room, _MOST_LINES)
        else:
            inscription.lines = [font.cut(text, room)]

    def _overflow(self, inscription: Inscription, room: float, wanted: float) -> float:
        """Let the text run over blank neighbours, and give the room that it then has."""
        if wanted <= room:
            return room
        top, left, bottom, right = inscription.cell
        taken, align = self._taken[top], inscription.align
        lacking = (wanted - room) / (2 if align == "center" else 1)
        before = after = 0
        while align != "left" and before < lacking and not taken[left - 1]:
            left -= 1
            before += self._widths[left]
        lacking = max(lacking, wanted - room - before)
        # In a sheet that reads from the right, such text runs on into the later columns.
        runs_on = align != "right" or is_right_to_left(inscription.text)
        while runs_on and after < lacking and not taken[right]:
            after += self._widths[right]
            right += 1
        if align == "center" and 2 * min(before, after) < wanted - room:
            inscription.align = "left"  # a spreadsheet would cut off its start
            inscription.style = inscription.style._replace(indent=0)
        inscription.reach = Box(top, left, bottom, right)
        for column in range(left, right):
            taken[column] = True
        return room + before + after

    def _row_heights(self) -> list[int]:
        heights = [_ROW_HEIGHT if kind == Band.SHOWN else _FOLD_SIZE for kind in self.rows.kinds.tolist()]
        for inscription in sorted(self.inscriptions, key=lambda each: each.cell.bottom - each.cell.top):
            top, _, bottom, _ = inscription.cell
            wanted = len(inscription.lines) * inscription.font.line_height + 2 * PADDING
            if inscription.angle:
                wanted += ceil(inscription.font.width(inscription.lines[0]) * abs(sin(radians(inscription.angle))))
            heights[top] += max(0, wanted - sum(heights[top:bottom]))
        return heights

    def _geometry(self, filled_columns: int) -> Geometry:
        """Drop the added columns that no text runs over, and fix each band's pixels."""
        needed = max(filled_columns, *(inscription.reach.right for inscription in self.inscriptions))
        self.columns = Bands(self.columns.edges[: needed + 1], self.columns.kinds[:needed])
        self.merges = [box._replace(right=min(box.right, needed)) for box in self.merges if box.left < needed]
        row_number_digits = max(2, len(str(self.rows.edges[-1])))
        gutter = _DIGIT_WIDTH * (row_number_digits + 2)  # with the room of a digit on each side
        running = [(*each.cell[:2], *each.reach) for each in self.inscriptions if each.reach != each.cell]
        overflows = np.array(running, np.int32).reshape(-1, 6)
        overflows[:, 0::2] = self.rows.edges[overflows[:, 0::2]]
        overflows[:, 1::2] = self.columns.edges[overflows[:, 1::2]]
        return Geometry(
            Axis(self.rows, np.cumsum([_ROW_HEIGHT, *self._row_heights()], dtype=np.int32)),
            Axis(self.columns, np.cumsum([gutter, *self._widths[:needed]], dtype=np.int32)),
            overflows,
        )


def _in_pixels(characters: float) -> int:
    return round(min(max(_DIGIT_WIDTH * characters + _CELL_MARGINS, _NARROWEST), _WIDEST))


def _with_blank_columns(columns: Bands, count: int) -> Bands:
    added = np.arange(1, max(2, count - len(columns.kinds)) + 1, dtype=np.int32)
    kinds = np.full(len(added), Band.SHOWN, np.uint8)
    return Bands(np.append(columns.edges, columns.edges[-1] + added), np.append(columns.kinds, kinds))


def _stops(bands: Bands, starts: Indices, ends: Coordinates) -> Indices:
    """Give the band after each merge's last, or the band that is left out if the merge crosses it."""
    barriers = np.append(np.flatnonzero(bands.kinds == Band.UNSEEN), len(bands.kinds))
    stops: Indices = np.minimum(bands.containing(ends - 1) + 1, barriers[barriers.searchsorted(starts)])
    return stops


def _wraps(style: Style) -> bool:
    return style.wrap or "justify" in (style.horizontal, style.vertical)


def _alignment(style: Style, kind: int, text: str) -> str:
    if style.horizontal in ("left", "center", "right"):
        return style.horizontal
    if style.horizontal == "across" or kind in (Kind.BOOLEAN, Kind.ERROR):
        return "center"
    return "right" if kind != Kind.TEXT or is_right_to_left(text) else "left"
