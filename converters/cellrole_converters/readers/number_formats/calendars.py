"""The calendars and eras, other than the Gregorian, that a format code may ask for."""

import re
from enum import IntEnum

from cellrole_converters.readers.number_formats.calendar_names import language_of


class Calendar(IntEnum):
    """The calendars, by their numbers in a locale tag, such as the 07 of `[$-107041E]` or of `[$-th-TH,107]`."""

    GREGORIAN = 1
    JAPANESE = 3
    TAIWANESE = 4
    KOREAN = 5
    HIJRI = 6
    THAI = 7


YEARS_AHEAD = {Calendar.THAI: 543, Calendar.KOREAN: 2333}
_HIJRI_NAMES = "محرم,صفر,ربيع الأول,ربيع الثاني,جمادى الأولى,جمادى الثانية,رجب,شعبان,رمضان,شوال,ذو القعدة,ذو الحجة"
HIJRI_MONTHS = _HIJRI_NAMES.split(",")
_CALENDAR_NUMBER = re.compile(r"[0-9a-f]*?([0-9a-f]{1,2})[0-9a-f]{4}|.*,[0-9a-f]*?([0-9a-f]{1,2})")
_JAPANESE_ERAS = {
    (2019, 5, 1): "R令和",
    (1989, 1, 8): "H平成",
    (1926, 12, 25): "S昭和",
    (1912, 7, 30): "T大正",
    (1868, 10, 23): "M明治",
}
_BEFORE_REPUBLIC = 1911
_HIJRI_EPOCH = 227_015  # the ordinal of 1 Muharram of the year 1
_CYCLE_YEARS, _CYCLE_DAYS = 30, 10_631


def calendar_of(tag: str, fields: list[str]) -> Calendar:
    """Give the calendar that the tag names, or else that of the language's eras, which only `g` and `e` show."""
    if (stated := _CALENDAR_NUMBER.fullmatch(tag)) and (number := int(stated[1] or stated[2], 16)) in list(Calendar):
        return Calendar(number)
    language, region = language_of(tag)
    if region == "TW":
        return Calendar.TAIWANESE
    return Calendar.JAPANESE if language == "ja" or any(field[0] == "g" for field in fields) else Calendar.GREGORIAN


def era_of(calendar: Calendar, year: int, month: int, day: int) -> tuple[tuple[str, str, str], int]:
    """Give the Japanese or Taiwanese era's names from short to long, and the year within the era."""
    if calendar is Calendar.TAIWANESE:
        return ("民國", "民國", "中華民國"), year - _BEFORE_REPUBLIC
    start, name = next(era for era in _JAPANESE_ERAS.items() if era[0] <= (year, month, day))
    return (name[0], name[1], name[1:]), year - start[0] + 1


def hijri_day(ordinal: int) -> tuple[int, int, int]:
    """Give the year, month and day in the tabular Islamic calendar, which may be a day off the observed one."""
    days = ordinal - _HIJRI_EPOCH
    year = (_CYCLE_YEARS * days + 10_646) // _CYCLE_DAYS
    days -= (year - 1) * 354 + (3 + 11 * year) // _CYCLE_YEARS
    month = min(2 * days // 59, 11)  # months have 30 and 29 days in turn
    return year, month + 1, days - (59 * month + 1) // 2 + 1
