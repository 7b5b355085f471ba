"""The full values that Excel and LibreOffice save beside a cell's text, as `x:num` and `sdval`."""

import re
from math import isfinite

from cellrole_converters.grammar.dates import is_clock, is_temporal
from cellrole_converters.grammar.numerals import Numeral, magnitudes, numeral_of
from cellrole_converters.grammar.units import PERCENT
from cellrole_converters.readers.number_formats.dates import DAYS_TO_1904, LAST_SERIAL
from cellrole_converters.readers.values import ShownValue, Value, time_value
from cellrole_converters.sheet import Kind

_SCALES = (1, 1e-3, 1e-6)  # a format may show thousands or millions
_DASH_FOR_ZERO = re.compile(r"[$€£]?\s*[-–—]\s*€?")


def html_value(text: str, saved: str, from_1904: bool) -> Value:
    """Use the saved number where the text shows it, or shows a date. Otherwise the text stays text."""
    shown = text.strip()
    try:
        number = float(saved or shown)  # an empty `x:num` says that the text is the number
    except ValueError:
        return text
    if not isfinite(number):
        return text
    if numeral := numeral_of(shown):
        return ShownValue(Kind.NUMBER, number, shown) if _shows(shown, numeral, number) else text
    if is_clock(shown):
        value = time_value(number, shown)
    elif is_temporal(shown) and 0 <= number <= LAST_SERIAL - DAYS_TO_1904:
        value = ShownValue(Kind.DATE, number, shown)
    else:
        return ShownValue(Kind.NUMBER, 0.0, shown) if not number and _DASH_FOR_ZERO.fullmatch(shown) else text
    return value._replace(number=number + DAYS_TO_1904) if from_1904 and value.kind is Kind.DATE else value


def _shows(text: str, numeral: Numeral, number: float) -> bool:
    """Tell whether the text is the number, rounded. With leading zeros it is a code."""
    digits = text[numeral.digits]
    if digits.startswith("0") and digits[1:2].isdigit():
        return False
    sizes = [abs(number) * scale for scale in ((100, 1) if numeral.unit == PERCENT else _SCALES)]
    for decimal, places in numeral.decimal_places.items():
        (shown,) = magnitudes([text], [numeral.digits], decimal)
        rounding = 10.0**-places * (max(shown, 1) if "e" in digits.lower() else 1)
        if any(abs(shown - size) <= rounding for size in sizes):
            return True
    return False
