"""One name for each column, from the tree of column labels."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cellrole_converters.grammar.footnotes import split_marks
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Span, TableStructure

_BROKEN_WORD = re.compile(r"(?<=[^\W\d])[-\xad] *\r?\n\s*(?=[a-zà-ÿ])(?!(?:and|or|und|oder)\b)")
_WHOLE_YEAR = re.compile(r"(?:19|20)\d\d\.0")
_RULE = "-–—_= "


class Heading(NamedTuple):
    name: str  # empty where the header gives none
    texts: tuple[str, ...]  # all that stands above the column
    marks: tuple[str, ...]  # the footnote marks that were taken out of the name


def one_line(text: str) -> str:
    joined = _BROKEN_WORD.sub("", text) if "\n" in text else text
    return " ".join(joined.split())


def label_texts(sheet: Sheet, spans: list[Span]) -> list[str]:
    texts = (one_line(sheet.texts[span.cell]) for span in spans)
    return [text[:4] if _WHOLE_YEAR.fullmatch(text) else text for text in texts]


def are_shared(spans: list[Span], texts: list[str]) -> list[bool]:
    """Whether each label stands over several columns, by its span or by being written again for a neighbour."""
    starts = {(span.level, span.start, text) for span, text in zip(spans, texts, strict=True)}
    stops = {(span.level, span.stop, text) for span, text in zip(spans, texts, strict=True)}
    return [
        stop - start > 1 or (level, stop, text) in starts or (level, start, text) in stops
        for (_, level, start, stop, _), text in zip(spans, texts, strict=True)
    ]


def is_rule(text: str) -> bool:
    """Whether a header's text only draws a line."""
    return not text.strip(_RULE)


def read_headings(sheet: Sheet, table: TableStructure) -> list[Heading]:
    """The labels above a column are joined, with a slash after one that it shares with a neighbour."""
    spans = table.column_labels
    texts = label_texts(sheet, spans)
    above: list[list[tuple[str, str | None]]] = [[] for _ in table.columns]  # each text, and what follows it in a name
    for (_, _, start, stop, is_name), text, is_shared in zip(spans, texts, are_shared(spans, texts), strict=True):
        for labels in above[start:stop]:
            labels.append((text, (" / " if is_shared else " ") if is_name else None))
    return list(map(_heading, above))


def _heading(labels: list[tuple[str, str | None]]) -> Heading:
    name, separator, last, marks = "", "", "", list[str]()
    for text, following in labels:
        if following and text != last and not (is_rule(text) and name):
            bare, own_marks = split_marks(text)
            name, separator, last = name + separator + bare, following, text
            marks += own_marks
    return Heading(name, tuple(dict.fromkeys(text for text, _ in labels)), tuple(dict.fromkeys(marks)))


def unique_names(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """Different even to a database that ignores case. A name that is free keeps its spelling."""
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
