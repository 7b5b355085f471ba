"""Reading a column of dates or times, of which some are stored, some typed as text and some bare serial numbers."""

import re
from operator import ne
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.content import number_distinct
from cellrole_converters.grammar.dates import DAY_FIRST, read_dates, read_times
from cellrole_converters.grammar.footnotes import MARK_SIGNS, split_marks
from cellrole_converters.readers.number_formats.dates import DAYS_TO_1904
from cellrole_converters.sheet import Indices
from cellrole_converters.tables.entries import Entries, EntryKind
from cellrole_converters.tables.table import EPOCH

_MARK_SIGN = re.compile(f"[{MARK_SIGNS}]")
_FIRST_DAYS = 2  # the serial 0, which a formula makes of an empty cell, falls within these
_YEAR, _MONTH = 366, 31  # days
_SAME_CENTURY = 20 * _YEAR
_SERIAL_DIGITS = 5
_FEWEST_DATES = 2  # for a number among them to be one too
_FEWEST_SWAPPED = 3
_LAST_MONTH = 12


class Moments(NamedTuple):
    """A column's dates in days since 1899-12-30, with what is still open about them."""

    days: dict[str, NDArray[np.float64]]  # for each record, under each order of day and month that fits
    order: str  # the one to take, or "" if that is open
    is_century_open: bool
    marked: list[int]  # the records whose date has a footnote, or is only a formatted zero
    may_be_swapped: bool


def read_moments(entries: Entries, given_order: str | None) -> Moments | None:
    """Read a column as dates, or give None if one of its values is no date."""
    stored, written = entries.at(EntryKind.DATE), entries.at(EntryKind.WRITTEN_DATE)
    days = np.full(len(entries.cells), np.nan)
    days[stored] = entries.numbers(stored)
    unset = stored[(days[stored] >= 0) & (days[stored] < _FIRST_DAYS) & (days[stored].max(initial=0) > _YEAR)]
    days[unset] = np.nan
    known = days[~np.isnan(days)]
    readings, order, is_century_open = {DAY_FIRST: days}, DAY_FIRST, False
    marked = unset.tolist()
    if len(written):
        positions, texts = number_distinct(entries.texts[written].tolist())
        bare = [split_marks(text).text for text in texts] if _MARK_SIGN.search("".join(texts)) else texts
        marked += written[np.array(list(map(ne, bare, texts)))[positions]].tolist()
        dates = read_dates(bare)
        if dates is None:
            return None
        readings = {each: days.copy() for each in dates.days}
        for each, own in dates.days.items():
            readings[each][written] = own[positions]
        first = next(iter(dates.days))
        if dates.has_short_years and not given_order:
            is_century_open = not _lie_near(dates.days[first], known, _SAME_CENTURY)
        if len(readings) == 1:
            order = first
        elif given_order:
            order = given_order
        elif dates.is_order_open:
            order = _order_by_neighbours(readings, written, known)
    if not _add_serials(entries, readings):
        return None
    return Moments(readings, order, is_century_open, marked, _may_be_swapped(entries, known, len(readings)))


def read_durations(entries: Entries) -> NDArray[np.float64] | None:
    """Read a column as times in days. Give None unless each value is a stored time, a typed one or zero."""
    stored, written = entries.at(EntryKind.TIME, EntryKind.NUMBER), entries.at(EntryKind.WRITTEN_DATE)
    times = read_times(entries.texts[written].tolist())
    if times is None or entries.numbers(entries.at(EntryKind.NUMBER)).any():
        return None
    sheet = entries.sheet
    codes = {sheet.styles[style_id].number_format.lower() for style_id in set(sheet.style_ids[entries.cells[stored]])}
    if len(written) and any("s" in code and "h" not in code for code in codes):  # then 8:30 may be minutes
        return None
    days = np.full(len(entries.cells), np.nan)
    days[stored], days[written] = entries.numbers(stored), times
    return days


def _lie_near(days: NDArray[np.float64], known: NDArray[np.float64], margin: float) -> bool:
    """Tell whether all the days lie within `margin` days of the range of the known ones."""
    return bool(len(known) and known.min() - margin <= days.min() and days.max() <= known.max() + margin)


def _order_by_neighbours(readings: dict[str, NDArray[np.float64]], written: Indices, known: NDArray[np.float64]) -> str:
    """Settle 3/4/2024 if only one reading keeps the column in order, or falls among its stored dates."""
    if len(known) < _FEWEST_DATES:
        return ""
    steps = {order: np.diff(days[~np.isnan(days)]) for order, days in readings.items()}
    fitting = [order for order, step in steps.items() if (step >= 0).all() or (step <= 0).all()]
    if len(fitting) != 1:
        fitting = [order for order, days in readings.items() if _lie_near(days[written], known, _MONTH)]
    return fitting[0] if len(fitting) == 1 else ""


def _add_serials(entries: Entries, readings: dict[str, NDArray[np.float64]]) -> bool:
    """Add the column's numbers to the readings as dates that lost their format. Give False if they are none."""
    stored, written = entries.at(EntryKind.NUMBER), entries.at(EntryKind.WRITTEN_NUMBER)
    if not len(stored) + len(written):
        return True
    sheet, texts = entries.sheet, entries.texts[written].tolist()
    wholes = [text.partition(".")[0] for text in texts]
    if not all(len(whole) == _SERIAL_DIGITS for whole in wholes) or not all(map(_is_plain, texts)):
        return False
    serials = np.append(entries.numbers(stored), list(map(float, texts))) + DAYS_TO_1904 * sheet.from_1904
    for days in readings.values():
        known = days[~np.isnan(days)]
        if len(known) < _FEWEST_DATES or not _lie_near(serials, known, _YEAR):
            return False
        days[np.append(stored, written)] = serials
    return True


def _is_plain(text: str) -> bool:
    return text.replace(".", "", 1).isdecimal()


def _may_be_swapped(entries: Entries, known: NDArray[np.float64], reading_count: int) -> bool:
    """Tell whether a program that expected the other order of day and month seems to have saved the column.

    It stores 1/2 to 12/2 wrongly, and leaves 13/2 and later days as text.
    """
    if reading_count > 1 or min(len(known), len(entries.at(EntryKind.WRITTEN_DATE))) < _FEWEST_SWAPPED:
        return False
    dates = EPOCH.astype("datetime64[D]") + known.astype("timedelta64[D]")
    return bool(((dates - dates.astype("datetime64[M]")).astype(int) < _LAST_MONTH).all())
