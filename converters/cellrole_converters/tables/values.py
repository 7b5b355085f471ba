"""Giving each column a type: from stored values, and from text only where the whole column leaves no doubt."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.findings import Code, Finding
from cellrole_converters.grammar.currencies import CURRENCY
from cellrole_converters.grammar.footnotes import MARK_SIGNS, split_marks, without_leader
from cellrole_converters.grammar.missing import is_error
from cellrole_converters.grammar.numerals import COMMA, POINT
from cellrole_converters.grammar.units import PERCENT
from cellrole_converters.sheet import Indices, Kind, Sheet
from cellrole_converters.tables.decimal_sign import DecimalVerdict, settle_decimal
from cellrole_converters.tables.entries import STORED, Entries, EntryKind, Mask, sort_entries, unsaved_formulas
from cellrole_converters.tables.footnotes import Footnotes
from cellrole_converters.tables.moments import read_durations, read_moments
from cellrole_converters.tables.numerals import WrittenNumbers
from cellrole_converters.tables.table import Column, Spelling, Type, empty_texts, text_column
from cellrole_converters.tables.units import read_formats

_NUMBERS = {EntryKind.NUMBER, EntryKind.WRITTEN_NUMBER}
_DATES = {EntryKind.DATE, EntryKind.WRITTEN_DATE}
_NO_VALUES = {EntryKind.MARK, EntryKind.ERROR}
_TICKS = "×•*＊"
_UNCLEAN_SIGNS = frozenset({"#", "Err:", "…", "..", ". .", *MARK_SIGNS})  # of an error, leading dots or a footnote mark
_LEAST_WITH_LEADERS = 0.2  # the share of a column's texts that end in dots, from which those are leaders
_NO_NOTES = Footnotes(())
_LARGEST_EXACT = 2.0**53


class TypedColumn(NamedTuple):
    """A typed column, with what its values cannot say."""

    column: Column  # still without a name; it has a `unit` if all its values share one
    marked: Sequence[int] = ()  # the records whose cell's text says more than their value, ascending
    units: Sequence[str] = ()  # for each record, but only if they vary; "" where there is none
    findings: tuple[Finding, ...] = ()  # one without cells is about the whole column


def read_columns(
    sheet: Sheet, cells: Indices, is_label: Mask, totals: Mask, spelling: Spelling, notes: Footnotes = _NO_NOTES
) -> list[TypedColumn]:
    """Type the columns of one table.

    `cells` is a records x columns matrix of the sheet's cells, with NO_CELL for a blank. It may lie on the sheet in any
    direction. `is_label` tells the columns of labels, and `totals` the derived records. `notes` are the sheet's.
    """
    labels = is_label.tolist()
    columns = sort_entries(sheet, cells, labels, totals, notes)
    numbers = {
        entries: WrittenNumbers.of(entries)
        for entries in columns
        if EntryKind.WRITTEN_NUMBER in entries.found and entries.found <= _NUMBERS | _NO_VALUES
    }
    witnesses = [written for written in numbers.values() if written.proven and not written.are_codes()]
    readings = []
    for entries, label in zip(columns, labels, strict=True):
        if entries in numbers:
            reading = _read_written_numbers(entries, numbers[entries], label, witnesses, spelling)
        else:
            reading = _read_other(entries, label, spelling)
        if reading.column.type == Type.TEXT:
            reading = _cleaned(reading, label, notes)
        elif entries.guessed:
            guess = Finding(Code.GUESSED_MARKS, sheet.boxes_of(entries.cells[sorted(entries.guessed)]))
            reading = reading._replace(findings=(*reading.findings, guess))
        if unsaved_formulas(entries):
            reading = reading._replace(findings=(*reading.findings, Finding(Code.UNSAVED_FORMULAS)))
        readings.append(reading)
    return readings


def _read_other(entries: Entries, is_label: bool, spelling: Spelling) -> TypedColumn:
    """Type a column that has no written numbers, or has them among other things."""
    found = entries.found - _NO_VALUES
    reading = None
    if not found:
        is_wordy = any(map(_is_word_or_tick, entries.texts[entries.at(EntryKind.MARK)].tolist()))
        reading = None if is_wordy or not len(entries.cells) else _typed(entries, Type.NUMBER, _stored_values(entries))
    elif found == {EntryKind.NUMBER}:
        return _numbers(entries, None, POINT) or _as_text(entries)
    elif found <= {EntryKind.BOOLEAN, EntryKind.WRITTEN_BOOLEAN}:
        values, written = _stored_values(entries), entries.at(EntryKind.WRITTEN_BOOLEAN)
        values[written] = [text.lower() == "true" for text in entries.texts[written].tolist()]
        reading = _typed(entries, Type.BOOLEAN, values)
    elif EntryKind.TIME in found and found <= {EntryKind.TIME, EntryKind.WRITTEN_DATE, EntryKind.NUMBER}:
        days = read_durations(entries)
        reading = None if days is None else _typed(entries, Type.TIME, days)
    elif found <= _DATES | _NUMBERS:
        reading = _read_dates(entries, spelling.dates)
    if reading is None and not is_label and _is_mostly_values(entries):
        return _as_text(entries, Code.MIXED_VALUES, _odd_records(entries))
    return reading or _as_text(entries)


def _odd_records(entries: Entries) -> list[int]:
    """Find the records whose values are not of the column's most common kind."""
    kinds = (_NUMBERS, _DATES, {EntryKind.BOOLEAN, EntryKind.WRITTEN_BOOLEAN}, {EntryKind.TIME})
    usual = max(kinds, key=lambda kind: len(entries.at(*kind)))
    odd: list[int] = entries.at(*sorted(set(EntryKind) - usual - _NO_VALUES - {EntryKind.EMPTY})).tolist()
    return odd


def _is_word_or_tick(mark: str) -> bool:
    """Tell whether a mark is a value in a column that has no others. "NC" is then a state, and "x" says yes."""
    return mark.replace(" ", "").isalpha() or not mark.strip(_TICKS)


def _is_mostly_values(entries: Entries) -> bool:
    """Tell whether someone would expect the column to be typed. Periods such as 2019-20 are rightly text."""
    values = entries.at(*STORED, EntryKind.WRITTEN_NUMBER)
    return len(values) > len(
        entries.at(EntryKind.WORD, EntryKind.OTHER, EntryKind.WRITTEN_DATE, EntryKind.WRITTEN_BOOLEAN)
    )


def _read_written_numbers(
    entries: Entries, written: WrittenNumbers, is_label: bool, witnesses: list[WrittenNumbers], spelling: Spelling
) -> TypedColumn:
    """Type a column of numbers of which some are text. `witnesses` are columns that prove a decimal sign."""
    stored = entries.numbers(entries.at(EntryKind.NUMBER))
    if written.are_codes() or (is_label and any(numeral.is_measure for numeral in written.numerals)):
        return _as_text(entries)
    if doubt := _doubt_about(entries, written, stored, is_label):
        return _as_text(entries, None if is_label else doubt)
    settled: DecimalVerdict | None
    if written.proven or not written.is_separated:
        settled = DecimalVerdict(written.proven or POINT)
    elif spelling.decimal:
        settled = DecimalVerdict(spelling.decimal)
    else:
        settled = settle_decimal(written, stored, witnesses)
    if settled is None:
        readings = {sign: each.column for sign in (POINT, COMMA) if (each := _numbers(entries, written, sign))}
        return _left_open(entries, Code.OPEN_DECIMAL, readings)
    reading = _numbers(entries, written, settled.decimal)
    if reading is None:
        return _as_text(entries)
    findings = reading.findings + (Finding(Code.ASSUMED_THOUSANDS),) * settled.is_assumed
    return reading._replace(column=replace(reading.column, spelling=written.proven), findings=findings)


def _doubt_about(entries: Entries, written: WrittenNumbers, stored: NDArray[np.float64], is_label: bool) -> Code | None:
    """Say why the written numbers cannot be read, or give None if they can."""
    if not written.decimals:
        return Code.BOTH_DECIMALS
    if written.brackets_are_doubtful(entries):
        return Code.OPEN_BRACKETS
    if written.flags_are_doubtful(stored, is_label):
        return Code.OPEN_FLAGS
    units = {numeral.unit for numeral in written.numerals}
    if len(stored):
        units.update(read_formats(entries.sheet, entries.cells[entries.at(EntryKind.NUMBER)]).units.tolist())
    # Reports print the % only in the first row, and nobody means 500 g and 2 kg to be added up.
    is_implied = "" in units and written.numerals[written.shapes[0]].unit == PERCENT and not len(stored)
    mixes_measures = len(units) > 1 and any(numeral.is_measure for numeral in written.numerals)
    return Code.OPEN_UNITS if is_implied or mixes_measures else None


def _numbers(entries: Entries, written: WrittenNumbers | None, decimal: str) -> TypedColumn | None:
    """Read the stored numbers together with the written ones. Give None if they are codes, or too large."""
    values, units = _stored_values(entries), empty_texts(len(entries.cells))
    flagged: list[int] = []
    if len(stored := entries.at(EntryKind.NUMBER)):
        formats = read_formats(entries.sheet, entries.cells[stored])
        if formats.is_code.any():
            return None
        units[stored], flagged = formats.units, stored[formats.is_flagged].tolist()
    if written:
        values[written.records], units[written.records] = written.values(decimal), written.units
        flagged += written.records[written.flagged].tolist()
        if np.isinf(values).any():
            return None
    return _with_units(_typed(entries, Type.NUMBER, values, flagged), units)


def _with_units(reading: TypedColumn, units: NDArray[np.object_]) -> TypedColumn:
    """Give the column the unit that all its values share, or else keep the unit of each."""
    distinct = set(units[~np.isnan(reading.column.values)].tolist())
    if len(distinct) > 1:
        # Reports print a currency or % on a few numbers only, but 75 shown as 75p is not like the plain ones.
        named = sorted(distinct - {""})
        differ = len(named) > 1 or not re.fullmatch(f"{CURRENCY}|{PERCENT}", named[0])
        findings = (Finding(Code.SEVERAL_UNITS, details=(", ".join(named),)),) if differ else ()
        return reading._replace(units=units.tolist(), findings=reading.findings + findings)
    if not any(distinct):
        return reading
    (unit,) = distinct
    remark = "percentages, as fractions of 1" if unit == PERCENT else f"in {unit}"
    return reading._replace(column=replace(reading.column, unit=unit, remark=remark))


def _read_dates(entries: Entries, given_order: str | None) -> TypedColumn | None:
    moments = read_moments(entries, given_order)
    if moments is None:
        return None
    readings = {order: _typed(entries, Type.DATETIME, days, moments.marked) for order, days in moments.days.items()}
    if moments.is_century_open or not moments.order:
        columns = {order: reading.column for order, reading in readings.items() if not moments.is_century_open}
        return _left_open(entries, Code.OPEN_DATES, columns)
    reading = readings[moments.order]
    proven = moments.order if len(readings) == 1 and EntryKind.WRITTEN_DATE in entries.found else ""
    findings = (Finding(Code.SWAPPED_DATES),) * moments.may_be_swapped
    return reading._replace(column=replace(reading.column, spelling=proven), findings=findings)


def _stored_values(entries: Entries) -> NDArray[np.float64]:
    values, stored = np.full(len(entries.cells), np.nan), entries.at(*STORED)
    values[stored] = entries.numbers(stored)
    return values


def _typed(entries: Entries, widest: Type, values: NDArray[np.float64], flagged: Sequence[int] = ()) -> TypedColumn:
    marked = entries.at(EntryKind.MARK, EntryKind.ERROR).tolist()
    return TypedColumn(Column("", _narrowest(widest, values), values, entries.cells), sorted([*marked, *flagged]))


def _narrowest(widest: Type, values: NDArray[np.float64]) -> Type:
    """Narrow numbers to integers, and timestamps to dates, if all values are whole."""
    known = values[~np.isnan(values)]
    is_whole = len(known) and ((known == np.floor(known)) & (np.abs(known) < _LARGEST_EXACT)).all()
    return {Type.NUMBER: Type.INTEGER, Type.DATETIME: Type.DATE}.get(widest, widest) if is_whole else widest


def _left_open(entries: Entries, code: Code, readings: dict[str, Column]) -> TypedColumn:
    """Leave a column as text that an option, or another table of its data set, may still settle."""
    reading = _as_text(entries, code)
    marked = sorted({*reading.marked, *entries.at(EntryKind.MARK).tolist()})
    return reading._replace(column=replace(reading.column, remark=code.words, readings=readings), marked=marked)


def _as_text(entries: Entries, why: Code | None = None, odd: Sequence[int] = ()) -> TypedColumn:
    """Give a column as text. Stored values come with all their digits.

    If a type was to be expected, `why` gives the reason, and `odd` the records that are to blame.
    """
    sheet, texts = entries.sheet, entries.texts.copy()
    stored = entries.at(*STORED)
    texts[stored] = sheet.texts[entries.cells[stored]]
    units, marked = empty_texts(len(texts)), set(entries.at(EntryKind.ERROR).tolist())
    numbers = entries.at(EntryKind.NUMBER, EntryKind.MARK)  # a stored number that passed for a mark has no text yet
    if len(numbers := numbers[sheet.kinds[entries.cells[numbers]] == Kind.NUMBER]):
        texts[numbers] = sheet.texts[entries.cells[numbers]]
        formats = read_formats(sheet, entries.cells[numbers])
        amounts = numbers[~formats.is_code]
        texts[amounts] = [str(number).removesuffix(".0") for number in entries.numbers(amounts).tolist()]
        units[numbers] = formats.units
        marked.update(numbers[formats.is_flagged].tolist())
    if len(dates := entries.at(EntryKind.DATE)):
        days = entries.numbers(dates)
        texts[dates] = Column("", _narrowest(Type.DATETIME, days), days).texts()
    texts[texts == ""] = None
    column = Column("", Type.TEXT, texts, entries.cells, left_as_text=why)
    findings = (Finding(why, sheet.boxes_of(entries.cells[list(odd)])),) if why else ()
    return TypedColumn(column, sorted(marked), units.tolist() if units.any() else (), findings)


def _may_be_unclean(texts: list[str]) -> list[int]:
    """Find the texts that may hold an error, leading dots or a mark. Most columns have no sign of one."""
    signs = list(filter("".join(texts).__contains__, _UNCLEAN_SIGNS))
    return sorted({record for sign in signs for record, text in enumerate(texts) if sign in text})


def _cleaned(reading: TypedColumn, is_label: bool, notes: Footnotes) -> TypedColumn:
    """Take errors, leaders and footnote marks out of a text column. Outside labels, an asterisk may be anything."""
    texts, marked = reading.column.texts(), set(reading.marked)
    if not (unclean := _may_be_unclean(texts)):
        return reading
    leader_count = sum(without_leader(texts[record]) != texts[record] for record in unclean)
    has_leaders = leader_count > 1 and leader_count >= _LEAST_WITH_LEADERS * sum(map(bool, texts))
    for record in unclean:
        text = without_leader(texts[record]) if has_leaders else texts[record]
        texts[record] = "" if is_error(text) else text
        if is_label or not text.isascii():
            texts[record] = split_marks(texts[record], notes.is_mark).text
        if texts[record] != text:
            marked.add(record)
    column = replace(reading.column, values=text_column("", texts).values)
    return reading._replace(column=column, marked=sorted(marked))
