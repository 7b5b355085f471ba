"""Showing a serial number as a date, a time of day or a duration."""

from datetime import date, datetime
from typing import NamedTuple

from cellrole_converters.readers.number_formats.calendar_names import english_names, names_for
from cellrole_converters.readers.number_formats.calendars import (
    HIJRI_MONTHS,
    YEARS_AHEAD,
    Calendar,
    calendar_of,
    era_of,
    hijri_day,
)
from cellrole_converters.readers.number_formats.tokens import (
    HIJRI_PREFIX,
    Token,
    TokenKind,
    literal_text,
    split_sections,
)
from cellrole_converters.sheet import Kind

LAST_SERIAL = 2_958_465  # 9999-12-31
DAYS_TO_1904 = 1462
FALSE_LEAP_DAY = 60  # the serial of 29 February 1900, which only Excel's calendar has
_LAST_TIME_OF_DAY = 0.99999
EPOCH = datetime(1899, 12, 30)
FIRST_TIMESTAMP = 10_000  # in 1927; a smaller serial that is shown as a clock is a sum of hours
_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
# These locale tags stand for the system's own formats, whatever follows them.
_SYSTEM_CODES = {
    **dict.fromkeys(("f800", "x-sysdate"), "dddd, mmmm d, yyyy"),
    **dict.fromkeys(("f400", "x-systime"), "h:mm:ss AM/PM"),
}


class _Moment(NamedTuple):
    year: int
    month: int
    day: int
    weekday: int  # 0 is Monday
    seconds: int  # since the epoch
    decimals: str  # of the second


class DatePattern:
    """A section of a format code that shows a date or time. Calling it with a serial number gives the text."""

    def __init__(self, tokens: list[Token], from_1904: bool) -> None:
        tags = [text for part, text in tokens if part is TokenKind.LOCALE]
        locale = next((tag for tag in tags if tag != HIJRI_PREFIX), "")
        if locale in _SYSTEM_CODES:
            tokens = split_sections(_SYSTEM_CODES[locale])[0]
        self._tokens = _mark_minutes(_mark_decimals(tokens))
        fields = [text for part, text in self._tokens if part is TokenKind.CALENDAR]
        has_names = any(len(field) > 2 and field[0] in "mda" for field in fields)
        self._names = names_for(locale) if has_names else english_names()
        self._offset = DAYS_TO_1904 if from_1904 else 0
        self.has_date = any(field[0] in "ymdeb" for field in fields)
        self._calendar = Calendar.HIJRI if HIJRI_PREFIX in tags else calendar_of(locale, fields)
        if self._calendar is Calendar.HIJRI:
            self._names = self._names._replace(months=HIJRI_MONTHS, short_months=HIJRI_MONTHS)
        self.is_elapsed = any(field[0] == "[" for field in fields)
        self._has_half_days = any("/" in field for field in fields)
        self._decimal_places = max((len(field) - 1 for field in fields if field[0] == "."), default=0)

    def kind(self, serial: float) -> Kind:
        """Tell what the serial is shown as, or give NUMBER where Excel would fill the cell with # signs.

        A timestamp is a date, even if it is shown as `h:mm`.
        """
        is_timestamp = serial >= FIRST_TIMESTAMP and not self.is_elapsed
        if not (self.has_date or is_timestamp) and (serial >= 0 or self.is_elapsed or self._offset):
            return Kind.TIME if abs(serial) < LAST_SERIAL else Kind.NUMBER
        return Kind.DATE if 0 <= serial < LAST_SERIAL - self._offset + _LAST_TIME_OF_DAY else Kind.NUMBER

    def __call__(self, serial: float) -> str:
        if self.kind(serial) is Kind.NUMBER:
            return ""
        ticks = 10**self._decimal_places
        seconds, rest = divmod(int(serial * _SECONDS["d"] * ticks + 0.5), ticks)
        days = min(seconds // _SECONDS["d"] + self._offset, LAST_SERIAL)
        day = hijri_day(EPOCH.toordinal() + days) if self._calendar is Calendar.HIJRI else _calendar_day(days)
        moment = _Moment(*day, (days + 5) % 7, seconds, str(rest).zfill(self._decimal_places))
        return "".join(self._field(text, moment) if part is TokenKind.CALENDAR else text for part, text in self._tokens)

    def _field(self, field: str, moment: _Moment) -> str:
        letter, width = field[0], len(field)
        hour = moment.seconds // 3600 % 24
        if "/" in field:
            return field.upper().split("/")[hour >= 12]
        match letter:
            case "g" | "e" if self._calendar in (Calendar.JAPANESE, Calendar.TAIWANESE):
                names, era_year = era_of(self._calendar, moment.year, moment.month, moment.day)
                return names[min(width, 3) - 1] if letter == "g" else str(era_year).zfill(min(width, 2))
            case "y" | "e" | "b":
                year = str(moment.year + YEARS_AHEAD.get(Calendar.THAI if letter == "b" else self._calendar, 0))
                return year if width > 2 or letter == "e" else year[2:]
            case "g":
                return ""
            case "m" if width > 2:
                name = (self._names.short_months if width == 3 else self._names.months)[moment.month - 1]
                return name[0] if width == 5 else name
            case "d" | "a" if width > 2:
                return (self._names.short_days if width == 3 else self._names.days)[moment.weekday]
            case "[":
                return str(moment.seconds // _SECONDS[field[1]]).zfill(width - 2)
            case ".":
                return "." + moment.decimals[: width - 1]
        clock_hour = (hour - 1) % 12 + 1 if self._has_half_days else hour
        minute, second = moment.seconds // 60 % 60, moment.seconds % 60
        number = {"m": moment.month, "d": moment.day, "h": clock_hour, "n": minute, "s": second}[letter]
        return str(number).zfill(min(width, 2))


def _calendar_day(days: int) -> tuple[int, int, int]:
    """Excel's calendar has a 0 January and a 29 February 1900."""
    if days <= FALSE_LEAP_DAY:
        return (1900, 1, days) if days <= 31 else (1900, 2, days - 31)
    day = date.fromordinal(EPOCH.toordinal() + days)
    return day.year, day.month, day.day


def _mark_decimals(tokens: list[Token]) -> list[Token]:
    """Make a field of the `.00` in `ss.00`, and text of all that is no field."""
    marked: list[Token] = []
    for token in tokens:
        if token.text == "0" and token.part is TokenKind.DIGIT and marked and marked[-1].text in (".", ".0", ".00"):
            marked[-1] = Token(TokenKind.CALENDAR, marked[-1].text + "0")
        elif token.part is TokenKind.CALENDAR:
            marked.append(Token(TokenKind.CALENDAR, token.text.lower()))
        else:
            marked.append(
                Token(TokenKind.LITERAL, token.text if token.part is TokenKind.DIGIT else literal_text([token]))
            )
    return marked


def _mark_minutes(tokens: list[Token]) -> list[Token]:
    """Write `n` for each `m` that follows hours or precedes seconds."""
    fields = [position for position, token in enumerate(tokens) if token.part is TokenKind.CALENDAR]
    letters = ["", *(tokens[position].text.lstrip("[")[0] for position in fields), ""]
    for position, previous, following in zip(fields, letters, letters[2:], strict=False):
        if tokens[position].text in ("m", "mm") and (previous == "h" or following == "s"):
            tokens[position] = Token(TokenKind.CALENDAR, "n" * len(tokens[position].text))
    return tokens
