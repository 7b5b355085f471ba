"""Making one name for each column from the header cells above it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cellrole_converters.grammar.footnotes import split_marks
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Span, TableStructure
from cellrole_converters.tables.footnotes import Footnotes

_BROKEN_WORD = re.compile(r"(?<=[^\W\d])[-\xad] *\r?\n\s*(?=[a-zà-ÿ])(?!(?:and|or|und|oder)\b)")
_WHOLE_YEAR = re.compile(r"(?:19|20)\d\d\.0")
_RULE = "-–—_= "


class ColumnHeading(NamedTuple):
    """What a table's header says about one column."""

    name: str  # empty where the header gives none
    texts: tuple[str, ...]  # all that stands above the column
    marks: tuple[str, ...]  # the footnote marks that were taken out of the name


class _HeaderText(NamedTuple):
    text: str
    is_name: bool  # whether it becomes part of the column's name
    separator: str  # that follows it there


def one_line(text: str) -> str:
    """Put a text on one line with single spaces, and mend a word that was hyphenated at a line break."""
    joined = _BROKEN_WORD.sub("", text) if "\n" in text else text
    return " ".join(joined.split())


def label_texts(sheet: Sheet, spans: list[Span]) -> list[str]:
    """Give the text of each header cell on one line. A year that is shown as 2024.0 becomes 2024."""
    texts = (one_line(sheet.texts[span.cell]) for span in spans)
    return [text[:4] if _WHOLE_YEAR.fullmatch(text) else text for text in texts]


def are_shared(spans: list[Span], texts: list[str]) -> list[bool]:
    """Tell for each label whether it stands over several columns, by its span or by being written again."""
    starts = {(span.level, span.start, text) for span, text in zip(spans, texts, strict=True)}
    stops = {(span.level, span.stop, text) for span, text in zip(spans, texts, strict=True)}
    return [
        stop - start > 1 or (level, stop, text) in starts or (level, start, text) in stops
        for (_, level, start, stop, *_), text in zip(spans, texts, strict=True)
    ]


def is_rule(text: str) -> bool:
    """Tell whether a header's text only draws a line, as in `-----`."""
    return not text.strip(_RULE)


def read_headings(sheet: Sheet, table: TableStructure, notes: Footnotes) -> list[ColumnHeading]:
    """Join the labels above each column, with a slash after a label that it shares with a neighbour."""
    spans = table.column_labels
    texts = label_texts(sheet, spans)
    above: list[list[_HeaderText]] = [[] for _ in table.columns]
    for span, text, is_shared in zip(spans, texts, are_shared(spans, texts), strict=True):
        for labels in above[span.start : span.stop]:
            labels.append(_HeaderText(text, span.is_name, " / " if is_shared else " "))
    return [_heading(labels, notes) for labels in above]


def _heading(labels: list[_HeaderText], notes: Footnotes) -> ColumnHeading:
    name = separator = previous = ""
    marks: list[str] = []
    for label in labels:
        if label.is_name and label.text != previous and not (name and is_rule(label.text)):
            bare, own_marks = split_marks(label.text, notes.is_mark)
            name += separator + bare
            marks += own_marks
            separator, previous = label.separator, label.text
    return ColumnHeading(name, tuple(dict.fromkeys(label.text for label in labels)), tuple(dict.fromkeys(marks)))


def unique_names(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """Number the names that repeat, as in `Total (2)`. Case is ignored, since databases ignore it too."""
    names = list(names)
    taken = {name.casefold() for name in reserved}
    wanted = {name.casefold() for name in names}
    counts: dict[str, int] = {}
    unique = []
    for name in names:
        key, found = name.casefold(), name
        while found.casefold() in taken or (found != name and found.casefold() in wanted):
            counts[key] = counts.get(key, 1) + 1
            found = f"{name} ({counts[key]})"
        taken.add(found.casefold())
        unique.append(found)
    return unique
