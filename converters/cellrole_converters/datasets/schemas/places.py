"""Reading what stands at one place, for each record of a table or for each of its columns."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.datasets.schemas.patterns import has_words, part_of
from cellrole_converters.datasets.schemas.schema import FieldSource, Place
from cellrole_converters.datasets.sheets import NO_ROW, Line, LineKind, Mask, SheetView, TableView, key_of
from cellrole_converters.grammar.periods import source_period
from cellrole_converters.sheet import Coordinates
from cellrole_converters.tables.table import Column, Type

T = TypeVar("T")


class Found(NamedTuple):
    """What a source gives in one table."""

    column: Column  # with a value for each record
    is_across: bool = False  # or else, if this is so, for each of the table's columns
    position: int | None = None  # of the table's column that it is
    rows: Coordinates | None = None  # if it is a heading: the row that each record has it from, or NO_ROW
    unmatched: Sequence[int] = ()  # the values that are missing since their texts do not match the pattern


def read_source(source: FieldSource, sheet: SheetView, table: TableView) -> Found | None:
    """Read a source of any place but `value`. Give None if the table has no such place, or no text there matches."""
    if source.place == Place.HEADING:
        return read_headings(sheet, table, lambda line: part_of(line.text, source.pattern), source)
    if source.place == Place.NOTE and not source.number:
        parts = (part_of(note, source.pattern) for note in table.source.notes)
        return _for_all(table, next(filter(None, parts), None))
    found = _whole(source, sheet, table)
    if found is None or not source.pattern:
        return found
    texts = found.column.texts()
    parts_of = {text: part_of(text, source.pattern) for text in set(texts) - {""}}
    if parts_of and not any(parts_of.values()):
        return None
    unmatched = [at for at, text in enumerate(texts) if text and not parts_of[text]]
    column, rows = _texts(map(parts_of.get, texts)), found.rows
    if rows is not None:
        rows = np.where(column.missing & ~_end_groups(source, sheet, table, found, column), NO_ROW, rows)
    return found._replace(column=column, rows=rows, unmatched=unmatched)


def _end_groups(source: FieldSource, sheet: SheetView, table: TableView, groups: Found, parts: Column) -> Mask:
    """Tell the records whose heading, if it does not match, is yet of the same kind, and so ends the group before."""
    rows = np.asarray(groups.rows)
    starts = np.array([sheet.first_columns.get(row, -1) for row in rows.tolist()], int)
    has_key = np.array([":" in text for text in groups.column.texts()], bool)
    is_alike: Mask = np.isin(starts, starts[~parts.missing]) & ~np.isin(rows, table.tops) & ~has_key
    return is_alike & (not has_words(source.pattern))


def read_headings(sheet: SheetView, table: TableView, read: Callable[[Line], str | None], key: object) -> Found | None:
    """Give each record what `read` makes of the nearest line above it that it accepts.

    The lines are gone through once for each `key`, however many tables the sheet has.
    """
    if key not in sheet.headings:
        lines = (line for line in sheet.lines if line.kind != LineKind.RECORD)
        sheet.headings[key] = {line.row: text for line in lines if (text := read(line))}
    return _nearest_above(table, sheet.headings[key])


def _whole(source: FieldSource, sheet: SheetView, table: TableView) -> Found | None:
    number = source.number or -1
    match source.place:
        case Place.COLUMN:
            named = table.positions.get(key_of(source.name))
            position = named if source.name else _at(range(len(table.columns)), number)
            return None if position is None else Found(table.columns[position], position=position)
        case Place.HEADER:
            level = _at(table.levels, number)
            return None if level is None else Found(_texts(level), is_across=True)
        case Place.GROUP:
            return _groups(sheet, table, number)
        case Place.TITLE:
            return _titles(sheet, table, number)
        case Place.KEY | Place.BELOW:
            return _keyed(sheet, table, source)
    return _for_all(table, _single_text(source, sheet, table))


def _single_text(source: FieldSource, sheet: SheetView, table: TableView) -> str | None:
    match source.place:
        case Place.FILE:
            return PurePosixPath(sheet.file).stem
        case Place.FOLDER:
            return _at(sheet.folders, source.number or -1)
        case Place.SHEET:
            return sheet.name
        case Place.NOTE:
            return _at(table.source.notes, source.number)
        case Place.PERIOD:
            return source_period(
                "/".join((*sheet.folders, PurePosixPath(sheet.file).name)), sheet.name, table.source.title
            )
        case Place.CELL:
            return sheet.cells.get(source.name.upper())
    return source.name


def _at(items: Sequence[T], number: int) -> T | None:
    return items[number - (number > 0)] if abs(number) <= len(items) else None


def _texts(texts: Iterable[str | None]) -> Column:
    return Column("", Type.TEXT, np.array([text or None for text in texts], object))


def _for_all(table: TableView, text: str | None) -> Found | None:
    return Found(Column("", Type.TEXT, np.full(len(table), text, object))) if text else None


def _nearest_above(table: TableView, texts: dict[int, str]) -> Found | None:
    """`texts` are by row, from the top."""
    rows = np.fromiter(texts, np.int32, len(texts))
    nearest = rows.searchsorted(table.tops, "right") - 1
    if not (nearest >= 0).any():
        return None
    origins = np.where(nearest >= 0, rows[nearest], NO_ROW)
    return Found(_texts(map(texts.get, origins.tolist())), rows=origins)


def _groups(sheet: SheetView, table: TableView, number: int) -> Found | None:
    """A negative number counts outwards from each record's own innermost group."""
    if abs(number) > len(table.groups):
        return None
    rows = np.array(table.group_rows)
    is_group = (rows != NO_ROW) & ~np.isin(rows, sheet.page_heads)
    depths = is_group.cumsum(axis=0)
    is_wanted = is_group & (depths == (number if number > 0 else depths[-1] + 1 + number))
    levels = np.where(is_wanted.any(axis=0), is_wanted.argmax(axis=0), -1)
    chosen, texts = (levels, np.arange(len(table))), np.array([group.values for group in table.groups])
    return Found(_texts(np.where(levels >= 0, texts[chosen], "")), rows=np.where(levels >= 0, rows[chosen], NO_ROW))


def _keyed(sheet: SheetView, table: TableView, source: FieldSource) -> Found | None:
    """A record has the value of the nearest such key above it, or else of the first below."""
    box = table.box
    values = {
        line.row: value
        for line, value in sheet.keys.get((key_of(source.name), source.place == Place.BELOW), ())
        if line.kind not in (LineKind.RECORD, LineKind.HEADER) or not box.top <= line.row < box.bottom
    }
    found = _nearest_above(table, values)
    return found._replace(rows=None) if found else _for_all(table, next(iter(values.values()), None))


def _titles(sheet: SheetView, table: TableView, number: int) -> Found | None:
    """A positive number counts lines from the sheet's top, and a negative one up from the table or its page."""
    blocks = sheet.blocks
    count = bisect_right(blocks, table.tops[0] if len(table) else table.box.top, key=lambda block: block[0].row)
    if not count:
        return None
    if number > 0:
        line = _at(blocks[0], number)
        return _over_columns(table, line) if line else None
    own = next((blocks[at] for at in reversed(range(count)) if len(blocks[at]) >= -number), None)
    if own is None or (number == -1 and _is_of_other_table(sheet, table, own[-1])):
        return None
    last = bisect_left(blocks, table.box.bottom, key=lambda block: block[0].row)
    pages = [block for block in blocks[count:last] if len(block) >= len(own) and block[-1].row not in table.tops]
    if not pages:
        return _over_columns(table, own[number])
    found = _nearest_above(table, {block[number].row: block[number].text for block in (own, *pages)})
    return found and found._replace(rows=None)


def _is_of_other_table(sheet: SheetView, table: TableView, line: Line) -> bool:
    """Tell whether a title belongs to an earlier table with other columns, on a sheet whose tables have their own."""
    span = (bisect_right(sheet.tables, row, key=lambda each: each.box.bottom) for row in (line.row, table.box.top))
    between = sheet.tables[slice(*span)]
    return sum(block[0].row < sheet.tables[-1].box.top for block in sheet.blocks[:2]) > 1 and any(
        each.names != table.names for each in between
    )


def _over_columns(table: TableView, line: Line) -> Found | None:
    """Give a title to all records. Titles that stand side by side over the figures go to their own columns."""
    starts = [] if table.is_transposed else table.starts.tolist()
    within = {column: text for column, text in line.cells.items() if table.box.left <= column < table.box.right}
    named = {starts.index(column): text for column, text in within.items() if column in starts[table.first_measure :]}
    if len(named) < len(within) or len(set(named.values())) <= 1:
        return _for_all(table, line._replace(cells=within or line.cells).text)
    places = sorted(named)
    are_last = places[0] > table.first_measure and places[-1] == len(starts) - 1  # each ends its columns
    owners = [bisect_left(places, at) if are_last else bisect_right(places, at) - 1 for at in range(len(starts))]
    texts = (
        named[places[owner]] if owner >= 0 and at >= table.first_measure else None for at, owner in enumerate(owners)
    )
    return Found(_texts(texts), is_across=True)


def filled_down(values: NDArray[Any], is_blank: Mask) -> NDArray[Any]:
    """Give each blank the value above it."""
    filled: NDArray[Any] = values[np.maximum.accumulate(np.where(is_blank, 0, np.arange(len(values))))]
    return filled


def sources_in(
    sheet: SheetView, table: TableView, most_lines: int, keys: Iterable[tuple[str, bool]]
) -> list[FieldSource]:
    """List the places that a table has, but for headings and values, with up to `most_lines` titles from each end.

    `keys` are those of the sheet's that are wanted. One with a number is more likely a title, and is left out.
    """
    numbered = {
        Place.COLUMN: range(1, len(table.columns) + 1),
        Place.HEADER: [*range(1, len(table.levels)), *range(-len(table.levels), 0)],
        Place.GROUP: [*range(1, len(table.groups) + 1), *range(-len(table.groups), 0)],
        Place.FOLDER: range(-len(sheet.folders), 0),
        Place.TITLE: [*range(-most_lines, 0), *range(1, most_lines + 1)],
        Place.NOTE: range(1, min(len(table.source.notes), most_lines) + 1),
    }
    sources = [FieldSource(place, number) for place, numbers in numbered.items() for number in numbers]
    sources += (FieldSource(Place.COLUMN, name=column.name) for column in table.columns if column.header)
    sources += map(FieldSource, (Place.FILE, Place.SHEET, Place.PERIOD))
    keys = (each for each in keys if not any(map(str.isdigit, each[0])))
    return sources + [FieldSource(Place.BELOW if is_below else Place.KEY, name=key) for key, is_below in keys]
