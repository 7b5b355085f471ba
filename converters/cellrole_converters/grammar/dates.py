"""Recognising and reading dates and times that are written as text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.grammar.shapes import in_ascii, shapes_of
from cellrole_converters.grammar.words import folded

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
_EPOCH = datetime(1899, 12, 30)
_DAY = timedelta(days=1)
# The names after a bar are too rare, or too like other words, for the dates in cells. Labels and titles may have them.
_MONTH_NAMES = """
    january jan janvier janv januar enero ene gennaio janeiro | januari jänner styczeń stycznia ocak январь января
    february feb février févr februar febrero febbraio fevereiro | februari fev luty lutego şubat февраль февраля
    march mar mars märz marzo março | maart marts mrz mär mrt maerz marzec marca mart март марта
    april apr avril avr abril abr aprile | kwiecień kwietnia nisan апрель апреля
    may mai mayo maggio maio | mei maj maja mayıs май мая
    june jun juin juni junio giugno junho | czerwiec czerwca haziran июнь июня
    july jul juillet juil juli julio luglio julho | lipiec lipca temmuz июль июля
    august aug août agosto ago | augustus augusti sierpień sierpnia ağustos август августа
    september sep sept septembre septiembre settembre setembro | wrzesień września eylül сентябрь сентября
    october oct octobre oktober okt octubre ottobre outubro | październik października ekim октябрь октября
    november nov novembre noviembre novembro | listopada kasım ноябрь ноября
    december dec décembre déc dezember dez diciembre dic dicembre dezembro |\
    desember grudzień grudnia aralık декабрь декабря"""
_MONTH_LINES = list(enumerate(_MONTH_NAMES.split("\n")))
MONTHS = {name: month for month, line in _MONTH_LINES for name in line.partition("|")[0].split()}
MONTHS_IN_LABELS = {folded(name): month for month, line in _MONTH_LINES for name in re.findall(r"\w+", line)}
_MONTH = f"(?:{'|'.join(MONTHS)})"
_CLOCK = r"(?P<hour>\d{1,6}):(?P<minute>\d\d)(?::(?P<seconds>\d\d(?:[.,]\d+)?))?\ ?(?:(?P<half>[ap])\.?m\.?)?"
_DATE = re.compile(
    rf"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?
    (?P<first>\d{{4}}|\d\d?|{_MONTH})(?:st|nd|rd|th|er)?(?P<separator>[-/年]|\.\ ?|년\ ?|\ (?:de\ |of\ )?)
    (?P<second>\d\d?|{_MONTH})(?:st|nd|rd|th)?(?:[-/月]|\.,?\ ?|월\ ?|,?\ (?:de\ )?)(?P<third>\d{{4}}|\d\d?)[日일]?
    (?:(?:t|,?\ +){_CLOCK}(?P<zone>z|\ ?utc|\ ?[-+]\d\d(?::?\d\d)?)?)?""",
    re.VERBOSE,
)
_ISO_SHAPE = re.compile(rb"9999-99-99(?:[ T]99:99(?::99(?:\.9{1,3})?)?)?")
_TIME = re.compile(_CLOCK, re.VERBOSE)
# These name a stretch of time, or a day of no year, so they stay text in a table.
_PERIOD = re.compile(
    rf"""\d{{4}}\ ?[-/–]\ ?\d{{2,4}}|\d\d?[/.]\d{{4}}|{_MONTH}\.?[-/]\d\d(?:\d\d)?|\d\d?-{_MONTH}
    |\d{{4}}[- ]?[qmt]\d+|[qt]\d[- ]\d{{4}}""",
    re.VERBOSE,
)
_LONGEST = 48  # characters
_YEAR_DIGITS = 4
_FIRST_YEAR = "1500"
_LAST_SHORT_YEAR = 68  # as POSIX has it: 68 is 2068, and 69 is 1969


class Dates(NamedTuple):
    """What a list of texts means, if all of them are dates."""

    days: dict[str, NDArray[np.float64]]  # since the epoch, under each order of day and month that fits them all
    has_short_years: bool
    is_dotted: bool

    @property
    def is_order_open(self) -> bool:
        """Whether the texts leave the order in doubt. Nobody writes the month first with dots."""
        first, *others = self.days.values()
        return not self.is_dotted and any((other != first).any() for other in others)


def is_temporal(text: str) -> bool:
    """Tell whether a text, or its shape, is written like a date, a time or a period."""
    if len(text) > _LONGEST:
        return False
    text = in_ascii(text).lower()
    return bool(_match_date(text) or _TIME.fullmatch(text) or _PERIOD.fullmatch(text))


def is_clock(text: str) -> bool:
    """Tell whether a text is written like a time of day or a duration."""
    return _TIME.fullmatch(in_ascii(text).lower()) is not None


def read_dates(texts: Sequence[str]) -> Dates | None:
    """Read the texts under each order of day and month that fits them all. Give None if no order does."""
    if (iso_days := _read_iso_dates(texts)) is not None:
        return Dates({DAY_FIRST: iso_days, MONTH_FIRST: iso_days}, has_short_years=False, is_dotted=False)
    matches = {}
    for text in dict.fromkeys(texts):
        if len(text) > _LONGEST or not (match := _match_date(in_ascii(text).lower())):
            return None
        matches[text] = match
    readings = {}
    for order in (DAY_FIRST, MONTH_FIRST):
        with suppress(ValueError, KeyError):
            days = {text: _days(match, order) for text, match in matches.items()}
            readings[order] = np.array([days[text] for text in texts])
    has_short_years = any(map(_has_short_year, matches.values()))
    is_dotted = all(match["separator"].startswith(".") for match in matches.values())
    return Dates(readings, has_short_years, is_dotted) if readings else None


def read_times(texts: Sequence[str]) -> list[float] | None:
    """Read times of day or durations, such as 8:30, in days. Give None if a text is neither."""
    matches = [_TIME.fullmatch(in_ascii(text).lower()) for text in texts]
    with suppress(ValueError):
        times = [_time_of(match) / _DAY for match in matches if match]
        return times if len(times) == len(texts) else None
    return None


def _read_iso_dates(texts: Sequence[str]) -> NDArray[np.float64] | None:
    """Give the days if all texts are plain ISO dates or timestamps, which NumPy reads many times faster."""
    if not texts or not all(map(_ISO_SHAPE.fullmatch, set(shapes_of(list(texts))))) or min(texts) < _FIRST_YEAR:
        return None
    try:
        moments = np.array(texts, "datetime64[ms]")
    except ValueError:
        return None
    days: NDArray[np.float64] = (moments - np.datetime64(_EPOCH, "ms")) / np.timedelta64(1, "D")
    return days


def _match_date(text: str) -> re.Match[str] | None:
    """Split a text into the parts of a date. Three numbers with only spaces between them are no date."""
    match = _DATE.fullmatch(text)
    is_spaced = match and match["separator"].startswith(" ") and (match["first"] + match["second"]).isdigit()
    return None if is_spaced else match


def _has_short_year(match: re.Match[str]) -> bool:
    return len(match["first"]) != _YEAR_DIGITS and len(match["third"]) < _YEAR_DIGITS


def _days(match: re.Match[str], order: str) -> float:
    """Count the days since the epoch. This raises ValueError or KeyError if there is no such date."""
    first, second, third = match["first"], match["second"], match["third"]
    if first.isdigit() and len(first) == _YEAR_DIGITS:
        year, month, day = first, second, third
    elif not first.isdigit() or (second.isdigit() and order == MONTH_FIRST):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    if len(year) == 1 or match["zone"] or (len(year) == _YEAR_DIGITS and year < _FIRST_YEAR):
        raise ValueError
    century = 0
    if len(year) != _YEAR_DIGITS:
        century = 2000 if int(year) <= _LAST_SHORT_YEAR else 1900
    month_number = int(month) if month.isdigit() else MONTHS[month]
    clock = _time_of(match) if match["hour"] else timedelta()
    if clock > _DAY:
        raise ValueError
    return (datetime(century + int(year), month_number, int(day)) + clock - _EPOCH) / _DAY


def _time_of(match: re.Match[str]) -> timedelta:
    hours, minutes = int(match["hour"]), int(match["minute"])
    seconds = float((match["seconds"] or "0").replace(",", "."))
    if max(minutes, seconds) >= 60 or seconds != round(seconds, 3):  # a table holds no less than milliseconds
        raise ValueError
    if match["half"]:
        hours = hours % 12 + 12 * (match["half"] == "p")
    return timedelta(hours=hours, minutes=minutes, seconds=seconds)
