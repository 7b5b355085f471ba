"""A table's parts as Markdown texts, which can be held to a size."""

from collections.abc import Iterator
from dataclasses import replace

from cellrole_converters.tables.table import GROUPS, IS_DERIVED, SOURCE_CELL, SOURCE_ROW, UNIT, Column
from cellrole_converters.writers.markdown import as_line, body_of, heading_of, part_to_markdown, table_lines
from cellrole_converters.writers.parts import About, Part, cut_into_parts, records_of

_MOST_PARTS = 9_999_999  # a heading has room for this number, since the true one is known only at the end
_MOST_REPEATED = 0.25  # the share of a part that the title, the notes or a row's labels may each take
_NOTES_APART = "The title, notes and warnings are given in full in the last parts of this table."
_TRACING = (UNIT, IS_DERIVED, SOURCE_CELL, SOURCE_ROW)


def chunks_of(columns: list[Column], about: About, rows: int | None, size: int | None) -> Iterator[tuple[Part, str]]:
    """Give each part with its text, which has at most `rows` records and `size` characters."""
    parts = cut_into_parts(columns, rows)
    if size is None or all(len(part_to_markdown(part, about)) <= size for part in cut_into_parts(columns, rows)):
        yield from ((part, part_to_markdown(part, about)) for part in parts)
        return
    most, whole, none = int(size * _MOST_REPEATED), about, Part.of(records_of(columns, slice(0)), 0, _MOST_PARTS)
    if len(heading_of(none, about, most)) < len(heading_of(none, about)) or (
        sum(map(len, (*about.notes, *about.warnings))) > max(most, len(_NOTES_APART))
    ):
        about = replace(about, notes=[_NOTES_APART], warnings=[])
    room = size - len(heading_of(none._replace(number=_MOST_PARTS), about, most))
    bodies = [each for part in parts for each in _fitted(part.columns, about, room)]
    if about is not whole:
        notes = replace(whole, notes=[*filter(None, [whole.title]), *whole.notes])
        bodies += ((none.columns, text) for text in _slices(body_of(none._replace(columns=[]), notes), room))
    for number, (own, body) in enumerate(bodies, 1):
        part = Part.of(own, number, len(bodies))
        yield part, heading_of(part, about, most) + body


def _fitted(columns: list[Column], about: About, room: int) -> Iterator[tuple[list[Column], str]]:
    """Cut between the records, or else between the columns, or else within the text."""
    body = body_of(Part.of(columns, 0, _MOST_PARTS), about)
    if len(body) <= room:
        yield columns, body
        return
    lengths = [len(line) + 1 for line in table_lines(columns)[2:]]
    left = room - len(body) + sum(lengths)  # for the records
    repeated = _repeated(columns, room)
    others = [column for column in columns if column not in repeated]
    if len(lengths) > 1 and (min(lengths) <= left or len(others) < 2):
        pieces = [records_of(columns, run) for run in _runs(lengths, left)]
    elif len(others) > 1:
        halves = others[: len(others) // 2], others[len(others) // 2 :]
        pieces = [[each for each in columns if each in kept] for kept in ({*repeated, *half} for half in halves)]
    else:
        for position, text in enumerate(_slices(body, room)):
            yield records_of(columns, slice(0)) if position else columns, text
        return
    for piece in pieces:
        yield from _fitted(piece, about, room)


def _repeated(columns: list[Column], room: int) -> set[Column]:
    """Find the columns that tell which record a piece of a row is from. A long label would leave no room."""
    labels = [each for each in columns if each.name in GROUPS] + [each for each in columns if each.letter][:1]
    are_short = max(map(len, table_lines(labels))) <= room * _MOST_REPEATED
    return {*labels * are_short, *(each for each in columns if each.name in _TRACING and not each.letter)}


def _runs(lengths: list[int], most: int) -> Iterator[slice]:
    """Gather consecutive records while they fit. One that does not fit alone is a run of its own."""
    start = taken = 0
    for record, length in enumerate(lengths):
        if taken and taken + length > most:
            yield slice(start, record)
            start, taken = record, 0
        taken += length
    yield slice(start, None)


def _slices(text: str, room: int) -> Iterator[str]:
    """Cut a text at a line's end, else before a word, else anywhere but within an escape."""
    start, most = 0, room - len("\\\n")
    while start < len(text):
        piece = text[start : start + most]
        if start + most < len(text):
            piece = piece[: next((at for sign in "\n " if (at := piece.rfind(sign, most // 2)) > 0), most)]
            piece = piece[: len(piece) - (len(piece) - len(piece.rstrip("\\"))) % 2]
        is_new_line = not start or "\n" in text[start - 1 : start + 1]
        start += len(piece)
        if piece := piece.strip():
            yield (piece if is_new_line else as_line(piece)) + "\n"
