"""A sheet as compact text, for a language model to read."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cellrole_converters.ranges import Box, cell_name, column_letters
from cellrole_converters.sheet import DeclarationKind, Flag, Indices, Sheet
from cellrole_converters.tasks.folding import fold_columns, fold_rows
from cellrole_converters.tasks.geometry import Band, Bands
from cellrole_converters.tasks.likeness import CellSigns, row_differences

MOST_CHARACTERS = 24_000
LEGEND = """\
Each line is a row: its number, then each filled cell as COLUMN=value. Rows that are not listed are empty, unless a \
line in () says that they are folded, as like those around them, or left out. Text is in quotes, and ends in … where \
it was cut. Marks in [] are for the cell before them, or for the whole row if they follow its number: b bold, i \
italic, u underlined, big a larger font, fill a background colour, top and bottom a border, in2 indented by 2, \
hidden, f a formula, agg(B2:B9) a formula that sums, averages or counts that range or takes its extreme, to D2 merged \
up to D2."""

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 400, 200, 120
_FEWEST_BANDS, _SHORTEST_TEXT = 8, 30
_SHRINKING = 0.8  # of each limit, each time that the text is too long
_ROWS_A_COLUMN = 0.5  # with fewer rows in view than this, columns give way and not rows
_MOST_MARKED = 0.8  # the share of the cells that may have a style, for it to tell them from the others
_MOST_DECLARATIONS = 10
_FIGURE = re.compile(r"[-+$€£(]?\d[\d.,/:-]*[%)]?")  # it needs no quotes, since it can pass for nothing else


class SheetText(NamedTuple):
    """The text of a sheet, and which of its cells that shows."""

    text: str
    cell_bands: Indices  # for each cell: whether it is shown, is among like rows that are folded, or is left out


def sheet_text(sheet: Sheet) -> SheetText:
    """Write a sheet that is not empty in at most MOST_CHARACTERS. Its rows fold as on the labelling screen."""
    differences = row_differences(sheet, CellSigns.of(sheet))
    filled_rows, filled_columns = sheet.filled_rows(), np.unique(sheet.columns)
    most_rows, most_columns, longest = _MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT
    while True:
        rows, columns = fold_rows(filled_rows, differences, most_rows), fold_columns(filled_columns, most_columns)
        bands = np.maximum(rows.kinds[rows.containing(sheet.rows)], columns.kinds[columns.containing(sheet.columns)])
        shown = np.flatnonzero(bands == Band.SHOWN)
        if len(shown) < MOST_CHARACTERS / len("A=1 "):
            text = "\n".join([*_heading(sheet, columns), *_rows(sheet, shown, rows, longest)])
            if len(text) <= MOST_CHARACTERS:
                return SheetText(text, bands)
        longest = max(int(longest * _SHRINKING), _SHORTEST_TEXT)
        if len(rows.kinds) > max(_ROWS_A_COLUMN * len(columns.kinds), _FEWEST_BANDS):
            most_rows = int(len(rows.kinds) * _SHRINKING)
        else:
            most_columns = int(len(columns.kinds) * _SHRINKING)


def text_of_range(sheet: Sheet, box: Box | None) -> str:
    """Write the cells in a range, or all cells if there is none."""
    part = sheet.only(sheet.cells_in(box)) if box else sheet
    if box and not len(part):
        return f"Sheet {quoted(sheet.name)} has no filled cell in {box.a1}"
    return sheet_text(part).text


def _heading(sheet: Sheet, columns: Bands) -> Iterator[str]:
    name = f" {quoted(sheet.name)}" * bool(sheet.name)
    yield f"Sheet{name}, filled in {sheet.box_around(np.arange(len(sheet))).a1}"
    declared = [each for each in sheet.declarations if each.kind in (DeclarationKind.TABLE, DeclarationKind.PIVOT)]
    for kind, box, _ in declared[:_MOST_DECLARATIONS]:
        yield f"(the workbook declares {box.a1} as {'a pivot table' if kind == DeclarationKind.PIVOT else 'a table'})"
    for start, stop in columns.spans(Band.UNSEEN):
        yield f"(columns {column_letters(start)} to {column_letters(stop - 1)} are left out)"


def _rows(sheet: Sheet, shown: Indices, rows: Bands, longest: int) -> list[str]:
    lines = {
        start: f"(rows {start + 1} to {stop} are like those around them)" for start, stop in rows.spans(Band.ALIKE)
    }
    lines |= {start: f"(rows {start + 1} to {stop} are left out)" for start, stop in rows.spans(Band.UNSEEN)}
    by_row = defaultdict(list)
    for cell, marks in zip(shown.tolist(), _marks(sheet, shown), strict=True):
        text = sheet.texts[cell]
        value = text.strip() if len(text) <= longest and _FIGURE.fullmatch(text.strip()) else quoted(text, longest)
        by_row[int(sheet.rows[cell])].append((f"{column_letters(int(sheet.columns[cell]))}={value}", marks))
    for row, cells in by_row.items():
        shared = [mark for mark in cells[0][1] if len(cells) > 1 and all(mark in marks for _, marks in cells)]
        written = (text + _listed([mark for mark in marks if mark not in shared]) for text, marks in cells)
        lines[row] = f"{row + 1}{_listed(shared)}: {' '.join(written)}"
    return [lines[row] for row in sorted(lines)]


def _marks(sheet: Sheet, shown: Indices) -> Iterator[list[str]]:
    """A style that most cells have tells nothing, and is not marked."""
    part = sheet.only(shown)
    styles = [sheet.styles[style_id] for style_id in part.style_ids.tolist()]
    usual_size = np.median([style.size for style in styles]) if styles else 0
    of_styles = {
        "b": [style.bold for style in styles],
        "i": [style.italic for style in styles],
        "u": [style.underline for style in styles],
        "big": [style.size > usual_size for style in styles],
        "fill": [style.fill not in ("", "FFFFFF") for style in styles],
        "top": [style.border_top for style in styles],
        "bottom": [style.border_bottom for style in styles],
    }
    telling = {mark: has for mark, has in of_styles.items() if np.count_nonzero(has) <= _MOST_MARKED * len(has)}
    is_hidden = np.isin(part.rows, sheet.hidden_rows) | np.isin(part.columns, sheet.hidden_columns)
    ends = {(top, left): cell_name(bottom - 1, right - 1) for top, left, bottom, right in sheet.spans().tolist()}
    references = defaultdict(list)
    for cell, *box in part.references.tolist():
        references[cell].append(box)
    for cell, style in enumerate(styles):
        marks = [mark for mark, has in telling.items() if has[cell]]
        marks += [f"in{style.indent}"] * bool(style.indent) + ["hidden"] * bool(is_hidden[cell])
        ranges = [Box(*box).a1 for box in references[cell]]
        if part.flags[cell] & Flag.AGGREGATE and len(ranges) == 1 and ":" in ranges[0]:
            marks.append(f"agg({ranges[0]})")
        elif part.flags[cell] & Flag.FORMULA:
            marks.append("f")
        if end := ends.get((int(part.rows[cell]), int(part.columns[cell]))):
            marks.append(f"to {end}")
        yield marks


def _listed(marks: list[str]) -> str:
    return f"[{' '.join(marks)}]" if marks else ""


def quoted(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Quote a text, so that nothing in it can pass for another cell or another line."""
    text = text.rstrip()
    cut = text if len(text) <= longest else text[:longest] + "…"
    return json.dumps("".join(each if each.isprintable() else " " for each in cut), ensure_ascii=False)
