"""Names of months and weekdays in the language that a format code asks for."""

import re
from functools import cache, lru_cache
from locale import windows_locale
from typing import NamedTuple


class CalendarNames(NamedTuple):
    """One language's names of months and weekdays."""

    months: list[str]
    short_months: list[str]
    days: list[str]  # from Monday
    short_days: list[str]


_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_PRIMARY_LANGUAGE, _MAIN_REGION = 0x3FF, 0x400  # bits of a Windows locale's number
_GENITIVE = re.compile("fc(?:19|22|23)|.*x-gen.*")  # as in Russian dates


@cache
def english_names() -> CalendarNames:
    """Give the English names, which need no library."""
    months, days = _MONTHS.split(), _DAYS.split()
    return CalendarNames(months, [month[:3] for month in months], days, [day[:3] for day in days])


def language_of(tag: str) -> tuple[str, str]:
    """Give the language and region of what follows the dash in `[$-40C]` or `[$-fr-FR]`, such as `fr` and `FR`."""
    if re.fullmatch("[0-9a-f]{3,8}|[0-9][0-9a-f]?", tag):
        number = int(tag[-4:], 16)
        tag = windows_locale.get(number) or windows_locale.get(number & _PRIMARY_LANGUAGE | _MAIN_REGION, "")
    language, region, *_ = *re.split("[-_,]", tag), ""
    return language, region.upper() if re.fullmatch("[a-zA-Z]{2}", region) else ""


@lru_cache(maxsize=64)
def names_for(tag: str) -> CalendarNames:
    """Give the names in the language of a locale tag, or in English if that language is unknown."""
    context = "format" if _GENITIVE.fullmatch(tag) else "stand-alone"
    language, region = language_of(tag)
    if language == "en" or not re.fullmatch("[a-z]{2,3}", language):
        return english_names()

    from babel import Locale, localedata  # slow to import, and seldom needed

    known = [name for name in (f"{language}_{region}", language) if localedata.exists(name)]
    if not known:
        return english_names()
    locale = Locale.parse(known[0])
    months, days = locale.months[context], locale.days["format"]
    return CalendarNames(
        *([months[width][month] for month in range(1, 13)] for width in ("wide", "abbreviated")),
        *([days[width][day] for day in range(7)] for width in ("wide", "abbreviated")),
    )
