"""Taking off a table's first and last rows where a model took too many."""

import re

import numpy as np

from cellrole_backend.structure.old_boxes.region import Region
from cellrole_converters.features import words
from cellrole_converters.features.words import topics_of
from cellrole_converters.roles import GROUP_HEADER, NOTE
from cellrole_converters.tables.figures import are_figures

_PHRASE, _SENTENCE = 20, 50  # characters
_SAMPLE, _FORM_LINES = 20, 3
_NUMBERED_TITLE = re.compile(r"(?:tab\w*|fig\w*|cuadro|جدول)\.? \(?\w?[-.]?\d", re.IGNORECASE)


def trim(region: Region) -> Region:
    """Without the titles above and the notes below that were taken for part of the table."""
    start, stop = _first_line(region), len(region.rows)
    while start + 1 < stop and _is_banner(region, start):
        start += 1
    while stop - 1 > start and (_is_banner(region, stop - 1) or _is_note(region, stop - 1)):
        stop -= 1
    return region.lines(start, stop)


def _first_line(region: Region) -> int:
    headings = [line for line in range(region.is_record.argmax()) if region.names_columns(line)]
    if not headings:
        return 0
    widest = max(headings, key=lambda line: region.widths[line])
    preambles = (line for line in range(widest - 1, -1, -1) if _is_preamble(region, line, widest, line > headings[0]))
    return next(preambles, -1) + 1


def _is_preamble(region: Region, line: int, heading: int, is_amid_names: bool) -> bool:
    """Whether a line above the main row of the header is no level of that header."""
    texts = [text.strip() for text in dict.fromkeys(region.line_texts(line))]
    left = min(region.line_columns(line))
    is_apart = region.rows[line + 1] > region.rows[line] + 1
    if len(texts) > 2 or 2 * len(texts) > region.widths[heading]:
        return False
    if region.has_title_before(line + 1) or _is_banner(region, line) or _NUMBERED_TITLE.match(texts[0]):
        return True
    if texts[0].endswith(":") and (left == region.box.left or line > _FORM_LINES):
        return True
    if len(texts) > 1 or is_amid_names:
        return left == region.box.left and len(texts[0]) > _SENTENCE and is_apart
    if region.roles[region.line_cells(line)[0]] == GROUP_HEADER:
        return True
    if left == region.box.left:
        return len(texts[0]) > _SENTENCE or (is_apart and left in region.line_columns(heading))
    return left == region.box.right - 1 and ("%" in texts[0] or bool(topics_of(texts[0])[0] & words.UNIT))


def _is_banner(region: Region, line: int) -> bool:
    """One phrase in every cell from the first: a merged title or note, as some programs save it."""
    texts = region.line_texts(line)
    is_one_phrase = len(texts) > 1 and len(set(texts)) == 1 and len(texts[0]) > _PHRASE
    return is_one_phrase and region.box.left in region.line_columns(line)


def _is_note(region: Region, line: int) -> bool:
    """A last line with one cell, in a table whose others have more."""
    cells = region.line_cells(line)
    if len(cells) > 1 or np.median(region.widths[-_SAMPLE:]) <= 1:
        return False
    row, text = int(region.rows[line]), region.sheet.texts[cells[0]]
    beside = region.sheet.cells_in(region.box._replace(top=row, bottom=row + 1))
    if topics_of(text)[1] & words.NOTE or (region.roles[beside] == NOTE).any():
        return True
    return bool(row > region.rows[line - 1] + 1 and not are_figures(region.sheet, cells).any())
