"""What a file stores in a cell, and the kind, number and text that follow from it."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from math import nan
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.number_formats import parse_format
from cellrole_converters.readers.number_formats.dates import DAYS_TO_1904, EPOCH, FALSE_LEAP_DAY, FIRST_TIMESTAMP
from cellrole_converters.sheet import Coordinates, Kind, Style

_Text = TypeVar("_Text")
_DAY = timedelta(days=1)
_ELAPSED = re.compile(r"\d{5}")
_ERROR_CODES = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}


class ShownValue(NamedTuple):
    """A value whose text needs no number format."""

    kind: Kind
    number: float
    text: str


Value: TypeAlias = str | float | ShownValue
BOOLEANS = (ShownValue(Kind.BOOLEAN, 0.0, "FALSE"), ShownValue(Kind.BOOLEAN, 1.0, "TRUE"))


class Values(NamedTuple):
    """The cells' texts, kinds and numbers, as a Sheet holds them."""

    texts: NDArray[np.object_]
    kinds: NDArray[np.uint8]
    numbers: NDArray[np.float64]


def error_value(text: str) -> ShownValue:
    """Make the value of a cell that shows an error, such as `#DIV/0!`."""
    return ShownValue(Kind.ERROR, nan, text)


def coded_error(code: int) -> ShownValue:
    """Make the value of an error from the number by which xls and xlsb files store it."""
    return error_value(_ERROR_CODES.get(code, "#N/A"))


def shared_string(texts: Sequence[_Text], index: int) -> _Text | Value:
    """Look up a text in a workbook's list of shared strings.

    One lost string is an error in its cell. If all are lost the file is refused, since the numbers left would only
    mislead.
    """
    if index >= 0 and not texts:
        raise CellroleError("the file is damaged: its texts are missing")
    return "" if index < 0 else texts[index] if index < len(texts) else error_value("#REF!")


def time_value(days: float, text: str) -> ShownValue:
    """Make the value of a duration. One that is shown as a time of day, and reaches past 1927, is a timestamp."""
    is_timestamp = days >= FIRST_TIMESTAMP and not _ELAPSED.search(text)
    return ShownValue(Kind.DATE if is_timestamp else Kind.TIME, days, text)


def moment_value(moment: date | time | timedelta, code: str = "") -> ShownValue:
    """Make the value of a date or time that is stored as such. Without a date format, it is shown in ISO order."""
    if isinstance(moment, time):
        moment = datetime.combine(EPOCH, moment, None) - EPOCH
    if isinstance(moment, timedelta):
        days = moment / _DAY
        number_format = parse_format(code if parse_format(code).is_temporal else "[h]:mm:ss")
        return time_value(days, number_format.show(days))
    clock = moment.time() if isinstance(moment, datetime) else time()
    moment = datetime.combine(moment, clock)
    days = (moment - EPOCH) / _DAY
    if parse_format(code).is_temporal and days > FALSE_LEAP_DAY:
        return ShownValue(Kind.DATE, days, parse_format(code).show(days))
    return ShownValue(Kind.DATE, days, moment.isoformat(" ", "seconds").removesuffix(" 00:00:00"))


def resolve(stored: NDArray[np.object_], style_ids: Coordinates, styles: Sequence[Style], from_1904: bool) -> Values:
    """Apply each cell's number format, once for each distinct number."""
    values = Values(stored.copy(), np.zeros(len(stored), np.uint8), np.full(len(stored), nan))
    type_numbers = {str: 0, float: 1, ShownValue: 2}
    types = np.fromiter(map(type_numbers.__getitem__, map(type, stored.tolist())), np.uint8, len(stored))
    is_text, is_number, is_shown = (types == number for number in type_numbers.values())
    values.numbers[is_number] = stored[is_number]
    shown = stored[is_shown]
    values.kinds[is_shown] = [value.kind for value in shown]
    values.numbers[is_shown] = [value.number for value in shown]
    values.texts[is_shown] = [value.text for value in shown]
    for code, cells in _by_format(style_ids, styles):
        _show_numbers(values, cells[is_number[cells]], code, from_1904)
        before, after = parse_format(code).around_text
        if before or after:
            text_cells = cells[is_text[cells]]
            values.texts[text_cells] = [before + text + after for text in stored[text_cells]]
    return values


def _by_format(style_ids: Coordinates, styles: Sequence[Style]) -> list[tuple[str, NDArray[np.intp]]]:
    codes: dict[str, int] = {}
    code_ids = np.array([codes.setdefault(style.number_format, len(codes)) for style in styles])[style_ids]
    ends = np.bincount(code_ids, minlength=len(codes)).cumsum()
    return list(zip(codes, np.split(code_ids.argsort(kind="stable"), ends[:-1]), strict=True))


def _show_numbers(values: Values, cells: NDArray[np.intp], code: str, from_1904: bool) -> None:
    if not len(cells):
        return
    number_format = parse_format(code, from_1904)
    numbers, positions = np.unique(values.numbers[cells], return_inverse=True)
    texts = np.array(number_format.show_all(numbers.tolist()), object)
    kinds = np.full(len(numbers), Kind.NUMBER, np.uint8)
    if number_format.is_temporal:
        kinds[:] = list(map(number_format.kind, numbers.tolist()))
        # The 1900 system counts a 29 February 1900, so its earlier days are one short.
        numbers += (kinds == Kind.DATE) * (DAYS_TO_1904 if from_1904 else numbers < FALSE_LEAP_DAY)
    is_finite = np.isfinite(numbers)
    kinds[~is_finite], numbers[~is_finite] = Kind.ERROR, nan
    values.texts[cells] = texts[positions]
    values.kinds[cells] = kinds[positions]
    values.numbers[cells] = numbers[positions]
