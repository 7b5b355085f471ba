"""Names of months, weekdays and eras in the language that a format code asks for."""

import re
from functools import cache, lru_cache
from locale import windows_locale
from typing import NamedTuple


class CalendarNames(NamedTuple):
    months: list[str]
    short_months: list[str]
    days: list[str]  # from Monday
    short_days: list[str]


_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_JAPANESE_ERAS = {
    (2019, 5, 1): "R令和",
    (1989, 1, 8): "H平成",
    (1926, 12, 25): "S昭和",
    (1912, 7, 30): "T大正",
    (1868, 10, 23): "M明治",
}


def japanese_era(year: int, month: int, day: int) -> tuple[tuple[str, str, str], int]:
    """The era's names from short to long, and the year within it."""
    start, name = next(era for era in _JAPANESE_ERAS.items() if era[0] <= (year, month, day))
    return (name[0], name[1], name[1:]), year - start[0] + 1


@cache
def english_names() -> CalendarNames:
    months, days = _MONTHS.split(), _DAYS.split()
    return CalendarNames(months, [month[:3] for month in months], days, [day[:3] for day in days])


@lru_cache(maxsize=64)
def names_for(tag: str) -> CalendarNames:
    """The tag is what follows the dash in `[$-40C]` or `[$-fr-FR]`."""
    if re.fullmatch("[0-9a-f]{3,8}|[0-9][0-9a-f]?", tag):
        tag = windows_locale.get(int(tag[-4:], 16), "")
    language = re.split("[-_,]", tag)[0]
    if language == "en" or not re.fullmatch("[a-z]{2,3}", language):
        return english_names()

    from babel import Locale, UnknownLocaleError  # slow to import, and seldom needed

    try:
        locale = Locale(language)
    except UnknownLocaleError:
        return english_names()
    months, days = locale.months["stand-alone"], locale.days["format"]
    return CalendarNames(
        *([months[width][month] for month in range(1, 13)] for width in ("wide", "abbreviated")),
        *([days[width][day] for day in range(7)] for width in ("wide", "abbreviated")),
    )
