"""A type for each column: from stored values, and from text only where the whole column leaves no doubt."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellrole_converters.grammar.dates import DAY_FIRST, Dates, read_dates
from cellrole_converters.sheet import Indices, Kind
from cellrole_converters.tables.figures import is_mark
from cellrole_converters.tables.grid import Mask, Page
from cellrole_converters.tables.labels import without_leader
from cellrole_converters.tables.numerals import POINT, Numerals, is_numeral, read_numerals
from cellrole_converters.tables.table import LEFT_AS_TEXT, NO_CELL, Column, Spelling, Type

_BOUND = re.compile(r"[<>≤≥]=?\s*[\d.,]+%?")
_LETTERS = re.compile(r"[A-Za-z]{1,2}")
_FOOTNOTE = r"\*+|[†‡]|[¹²³⁴⁵⁶⁷⁸⁹]|\(\w{1,2}\)|\[\w{1,2}\]|\\\d+"
_FLAGGED = re.compile(rf"(?:(?:{_FOOTNOTE}|[pre]\s)\s*)?(?P<number>.*?\d%?)\s*(?:{_FOOTNOTE}|[pre]|\s[PRE])?")
_SHOWN_AS_CODE = re.compile(r"0\d+|\(?\d+\)?[- ]\d+-\d+|\d+-\d+")
_BOOLEANS = {"true": 1.0, "false": 0.0}
_TYPE_OF_KIND = {Kind.NUMBER: Type.NUMBER, Kind.DATE: Type.DATETIME, Kind.BOOLEAN: Type.BOOLEAN, Kind.TIME: Type.TIME}
_IS_STORED = np.array([kind in _TYPE_OF_KIND for kind in sorted(Kind)])
_LONG_COLUMN = 20  # values
_LARGEST_EXACT = 2.0**53
_OPEN_DECIMAL = f"{LEFT_AS_TEXT}: the decimal sign may be a point or a comma; settle it with --decimal"
_OPEN_ORDER = f"{LEFT_AS_TEXT}: the order of day and month, or the century, is open; settle it with --dates"


class Reading(NamedTuple):
    column: Column  # still without a name
    marked: list[int]  # the positions whose text says more than their value


@dataclass
class _Parts:
    """A column's positions, sorted by how their values are to be had."""

    cells: Indices
    stored: Indices
    kind: Kind | None
    written: dict[int, str] = field(default_factory=dict)
    marked: list[int] = field(default_factory=list)
    numerals: Numerals | None = None


def read_columns(page: Page, cells: Indices, is_label: Mask, totals: Mask, spelling: Spelling) -> list[Reading]:
    """`cells` has a row for each record, `totals` tells the derived ones, and `is_label` the columns of labels."""
    columns = [_sort(page, column, bool(label), totals) for column, label in zip(cells.T, is_label, strict=True)]
    proven = {parts.numerals.decimals for parts in columns if parts.numerals and len(parts.numerals.decimals) == 1}
    decimal = spelling.decimal or (min(proven.pop()) if len(proven) == 1 else None)
    return [_read(page, parts, decimal, spelling.dates) for parts in columns]


def _sort(page: Page, cells: Indices, is_label: bool, totals: Mask) -> _Parts:
    present = np.flatnonzero(cells != NO_CELL)
    kinds = page.sheet.kinds[cells[present]]
    is_stored = _IS_STORED[kinds]
    stored_kinds = set(kinds[is_stored].tolist())
    parts = _Parts(cells, present[is_stored], Kind(stored_kinds.pop()) if len(stored_kinds) == 1 else None)
    rest = present[~is_stored]
    parts.written = dict(zip(rest.tolist(), page.texts[cells[rest]].tolist(), strict=True))
    if not parts.written:
        return parts
    figures = page.figures[cells[rest]] & (kinds[~is_stored] != Kind.ERROR)
    value_count = len(parts.stored) + int(figures.sum())
    words = []
    for position in rest[~figures].tolist():
        text = parts.written[position]
        if is_mark(text) or (totals[position] and value_count > 1 and text[:1].isalpha()):
            parts.marked.append(position)
            del parts.written[position]
        elif not any(map(str.isdigit, text)):
            if not value_count and text.lower() not in _BOOLEANS:
                return parts
            words.append(position)
    if not is_label and _are_strays([parts.written[position] for position in words], len(parts.stored), value_count):
        for position in words:
            parts.marked.append(position)
            del parts.written[position]
    if parts.written and parts.kind in (None, Kind.NUMBER):
        parts.numerals = None if parts.kind and _has_brackets(parts) else read_numerals(list(parts.written.values()))
        if not parts.numerals and not is_label and 5 * value_count > len(parts.written):
            _set_flags_aside(parts)
    return parts


def _are_strays(words: list[str], stored_count: int, value_count: int) -> bool:
    """A rare word among stored values is a mark, such as "closed". So is a set phrase in a long column of figures."""
    is_rare = 9 * len(words) <= stored_count
    return is_rare or (len(words) <= value_count and len(set(words)) <= min(3, value_count // _LONG_COLUMN))


def _has_brackets(parts: _Parts) -> bool:
    return any(text.startswith("(") for text in parts.written.values())


def _set_flags_aside(parts: _Parts) -> None:
    """Among plain numbers, "12.5 p" is 12.5 with a mark, and "<5" only a mark. So is "(1)" among stored ones."""
    numbers, marked, letters = {}, [], set()
    for position, text in parts.written.items():
        is_footnote = parts.kind is not None and text.startswith("(")
        if is_numeral(text) and not is_footnote:
            numbers[position] = text
            continue
        marked.append(position)
        if len(text) < 40 and (flagged := _FLAGGED.fullmatch(text)) and is_numeral(flagged["number"]):
            numbers[position] = flagged["number"]
        elif _LETTERS.fullmatch(text):
            letters.add(text)
        elif not (_BOUND.fullmatch(text) or is_mark(text) or is_numeral(text) or re.fullmatch(_FOOTNOTE, text)):
            return
    # A letter may stand for a suppressed value. Several, among a few numbers, are sizes or grades.
    if len(letters) > 1 and len(parts.stored) + len(numbers) < _LONG_COLUMN:
        return
    numerals = read_numerals(list(numbers.values())) if numbers else None
    has_plain = len(parts.stored) or len(marked) < len(parts.written)
    if has_plain and (numerals or not numbers):
        parts.written, parts.numerals = numbers, numerals
        parts.marked += marked


def _read(page: Page, parts: _Parts, decimal: str | None, date_order: str | None) -> Reading:
    stored, texts = parts.cells[parts.stored], list(parts.written.values())
    column: Column | None
    if (len(stored) and parts.kind is None) or (parts.kind == Kind.NUMBER and _are_codes(page, stored)):
        column = None
    elif parts.numerals:
        column = _from_numerals(page, parts, parts.numerals, decimal)
    elif not texts:
        is_wordy = parts.kind is None and any(map(_is_word_or_tick, page.texts[parts.cells[parts.marked]]))
        column = None if is_wordy else _typed(page, parts, parts.kind or Kind.NUMBER, [])
    elif parts.kind in (None, Kind.BOOLEAN) and all(text.lower() in _BOOLEANS for text in texts):
        column = _typed(page, parts, Kind.BOOLEAN, [_BOOLEANS[text.lower()] for text in texts])
    elif parts.kind in (None, Kind.DATE) and (dates := read_dates(texts)):
        column = _from_dates(page, parts, dates, date_order)
    else:
        column = None
    if column is None or (column.type == Type.NUMBER and np.isinf(column.values).any()):
        return Reading(_as_text(page, parts.cells), [])
    return Reading(column, parts.marked)


def _from_numerals(page: Page, parts: _Parts, numerals: Numerals, decimal: str | None) -> Column:
    def reading(sign: str) -> Column:
        remark = {"": "", "%": "percentages, as fractions of 1"}.get(numerals.unit, f"in {numerals.unit}")
        return _typed(page, parts, Kind.NUMBER, numerals.values(sign), remark)

    if len(numerals.decimals) == 1:
        (proven,) = numerals.decimals
        return replace(reading(proven), spelling=proven)
    if not numerals.separated:
        return reading(POINT)
    if decimal := decimal or _decimal_by_size(numerals, page.sheet.numbers[parts.cells[parts.stored]]):
        return reading(decimal)
    readings = {sign: reading(sign) for sign in numerals.decimals}
    return replace(_as_text(page, parts.cells), remark=_OPEN_DECIMAL, readings=readings)


def _from_dates(page: Page, parts: _Parts, dates: Dates, order: str | None) -> Column:
    readings = {each: _typed(page, parts, Kind.DATE, days) for each, days in dates.days.items()}
    if dates.is_open and not order:
        readings = {} if dates.has_short_years else readings
        return replace(_as_text(page, parts.cells), remark=_OPEN_ORDER, readings=readings)
    if len(readings) == 1:
        ((proven, column),) = readings.items()
        return replace(column, spelling=proven)
    return readings[order or DAY_FIRST]


def _typed(page: Page, parts: _Parts, kind: Kind, written: ArrayLike, remark: str = "") -> Column:
    """The stored values together with those read from text."""
    values = np.full(len(parts.cells), np.nan)
    values[parts.stored] = page.sheet.numbers[parts.cells[parts.stored]]
    values[list(parts.written)] = written
    return Column("", _narrowest(kind, values), values, parts.cells, remark=remark)


def _decimal_by_size(numerals: Numerals, stored: NDArray[np.float64]) -> str | None:
    """The two readings of 1,234 lie a thousandfold apart, so stored numbers in the column may rule one out."""
    sizes = np.abs(stored[stored != 0])
    if not len(sizes):
        return None
    readings = {sign: np.abs(numerals.values(sign)).max() for sign in numerals.decimals}
    fitting = [sign for sign, size in readings.items() if sizes.min() / 30 < size < sizes.max() * 30]
    return fitting[0] if len(fitting) == 1 else None


def _is_word_or_tick(mark: str) -> bool:
    """In a column without a single value, "NC" is a state and "x" says yes."""
    return mark.isalpha() or mark in "×•*"


def _narrowest(kind: Kind, values: NDArray[np.float64]) -> Type:
    known = values[~np.isnan(values)]
    is_whole = len(known) and ((known == np.floor(known)) & (np.abs(known) < _LARGEST_EXACT)).all()
    if kind in (Kind.NUMBER, Kind.DATE) and is_whole:
        return Type.INTEGER if kind == Kind.NUMBER else Type.DATE
    return _TYPE_OF_KIND[kind]


def _are_codes(page: Page, cells: Indices) -> bool:
    """Stored numbers that a format shows as postal codes or telephone numbers."""
    formats = {page.sheet.styles[style].number_format for style in set(page.sheet.style_ids[cells].tolist())}
    return any("00" in code for code in formats) and any(map(_SHOWN_AS_CODE.fullmatch, page.texts[cells].tolist()))


def _as_text(page: Page, cells: Indices) -> Column:
    """Stored numbers and dates among text are written in full, since their display may be rounded."""
    texts = page.texts[cells]
    kinds = np.where(cells == NO_CELL, Kind.TEXT, page.sheet.kinds[cells])
    for position in np.flatnonzero(kinds == Kind.NUMBER).tolist():
        if not _SHOWN_AS_CODE.fullmatch(texts[position]):
            texts[position] = str(page.sheet.numbers[cells[position]]).removesuffix(".0")
    if (is_date := kinds == Kind.DATE).any():
        days = page.sheet.numbers[cells[is_date]]
        texts[is_date] = Column("", _narrowest(Kind.DATE, days), days).texts()
    values = np.array([without_leader(text) if text.endswith((".", "…")) else text or None for text in texts], object)
    return Column("", Type.TEXT, values, cells)
