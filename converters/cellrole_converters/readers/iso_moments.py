"""Dates, times and durations that a file stores as ISO 8601 text."""

import re
from datetime import datetime, time, timedelta

from cellrole_converters.readers.number_formats import parse_format
from cellrole_converters.readers.number_formats.dates import EPOCH
from cellrole_converters.readers.values import ShownValue, moment_value

_DURATION = re.compile(r"(-?)P(?:0+Y)?(?:0+M)?(?:([\d.]+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?")
_ZONE = re.compile(r"(?:Z|[-+]\d\d:\d\d)$")
_END_OF_DAY = re.compile(r"24(?=:00:00(?:\.0+)?$)")
_LAST_DAY_ZERO = datetime(1904, 1, 2)  # each program hangs a bare time of day on a day of its own before this


def iso_value(text: str, code: str = "", day_zero: datetime = EPOCH) -> ShownValue:
    """Read an ISO 8601 date, time or duration in the number format `code`, or raise ValueError.

    A spreadsheet has no zones, so the time stays as it is written. A format that shows no date makes a duration of a
    moment soon after `day_zero`.
    """
    text = _ZONE.sub("", text.strip())
    try:
        if duration := _DURATION.fullmatch(text):
            days, hours, minutes, seconds = map(float, duration.groups("0")[1:])
            length = timedelta(days, hours=hours, minutes=minutes, seconds=seconds)
            return moment_value(-length if duration[1] else length, code)
        text, whole_days = _END_OF_DAY.subn("00", text)
        if "-" not in text and ":" in text:
            return moment_value(datetime.combine(EPOCH, time.fromisoformat(text)) - EPOCH + timedelta(whole_days), code)
        moment = datetime.fromisoformat(text).replace(tzinfo=None) + timedelta(whole_days)
    except OverflowError as error:
        raise ValueError from error
    number_format = parse_format(code)
    if number_format.is_elapsed:
        return moment_value(moment - day_zero, code)
    if number_format.is_temporal:
        is_time = number_format.is_clock and moment < _LAST_DAY_ZERO
    else:
        is_time = moment.date() == day_zero.date() and moment.time() != time()
    return moment_value(moment.time() if is_time else moment, code)
