"""Dates written as text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
_EPOCH = datetime(1899, 12, 30)
_MONTH_NAMES = """
    january jan janvier janv januar enero ene gennaio janeiro
    february feb février févr februar febrero febbraio fevereiro
    march mar mars märz marzo março
    april apr avril avr abril abr aprile
    may mai mayo maggio maio
    june jun juin juni junio giugno junho
    july jul juillet juil juli julio luglio julho
    august aug août agosto ago
    september sep sept septembre septiembre settembre setembro
    october oct octobre oktober okt octubre ottobre outubro
    november nov novembre noviembre novembro
    december dec décembre déc dezember dez diciembre dic dicembre dezembro"""
_MONTHS = {name: month for month, line in enumerate(_MONTH_NAMES.split("\n")) for name in line.split()}
_DATE = re.compile(
    r"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?
    (?P<first>\d{4}|\d\d?|[^\W\d]{3,10})(?:st|nd|rd|th|er)?(?P<separator>[-/]|\.\ ?|\ )
    (?P<second>\d\d?|[^\W\d]{3,10})(?:st|nd|rd|th)?(?:[-/]|\.\ ?|,?\ )(?P<third>\d{4}|\d\d?)
    (?:(?:t|,?\ +)(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?\ ?(?P<half>[ap]m)?)?""",
    re.VERBOSE,
)
_LAST_SHORT_YEAR = 68  # as POSIX has it: 68 is 2068, and 69 is 1969


class Dates(NamedTuple):
    """Texts that are all dates."""

    days: dict[str, NDArray[np.float64]]  # since the epoch, under each order of day and month that fits them all
    has_short_years: bool
    is_dotted: bool

    @property
    def is_open(self) -> bool:
        """Whether the texts leave the century or the order in doubt. Nobody writes the month first with dots."""
        first, *others = self.days.values()
        return self.has_short_years or (not self.is_dotted and any((other != first).any() for other in others))


def read_dates(texts: Sequence[str]) -> Dates | None:
    """None unless all are dates."""
    matches = {}
    for text in dict.fromkeys(texts):
        if len(text) > 48 or not (match := _DATE.fullmatch(text.lower())):
            return None
        matches[text] = match
    readings = {}
    for order in (DAY_FIRST, MONTH_FIRST):
        with suppress(ValueError, KeyError):
            days = {text: _days(match, order) for text, match in matches.items()}
            readings[order] = np.array([days[text] for text in texts])
    has_short_years = any(len(match["first"]) != 4 and len(match["third"]) < 4 for match in matches.values())
    is_dotted = all(match["separator"].startswith(".") for match in matches.values())
    return Dates(readings, has_short_years, is_dotted) if readings else None


def _days(match: re.Match[str], order: str) -> float:
    first, second, third = match["first"], match["second"], match["third"]
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif not first.isdigit() or (second.isdigit() and order == MONTH_FIRST):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    if len(year) == 1 or (match["separator"] == " " and month.isdigit()) or (len(year) == 4 and year < "1500"):
        raise ValueError
    century = 0 if len(year) == 4 else 2000 if int(year) <= _LAST_SHORT_YEAR else 1900
    hour = int(match["hour"] or 0)
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "pm")
    month_number = int(month) if month.isdigit() else _MONTHS[month]
    moment = datetime(century + int(year), month_number, int(day), hour, int(match["minute"] or 0))
    return (moment + timedelta(seconds=float(match["seconds"] or 0)) - _EPOCH) / timedelta(days=1)
