"""Giving the values of a field the type that its schema asks for."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.grammar.dates import read_dates, read_times
from cellrole_converters.grammar.missing import is_error, is_missing
from cellrole_converters.grammar.numerals import magnitudes, numeral_of
from cellrole_converters.grammar.periods import source_period
from cellrole_converters.grammar.units import PERCENT
from cellrole_converters.tables.table import NUMERIC, Column, Type

# These give text such as 2026-03 and 2026-Q1, and are read from any date, or text that names one period.
MONTH, QUARTER = PERIODS = "month", "quarter"
TYPES = (*Type, *PERIODS)
MOMENTS = (Type.DATE, Type.DATETIME)
_WHOLE = (Type.INTEGER, Type.DATE)
_PERIOD = re.compile(r"(?P<year>\d{4})-(?:(?P<month>\d\d)(?:-\d\d(?: [\d:.]+)?)?|(?P<quarter>Q\d))")
PADDED_CODE = re.compile(r"0\d+(?:\.\d+)?")
_TRUTHS = {"true": 1.0, "false": 0.0}


class Typed(NamedTuple):
    """Values as a Column holds them, and those that had to be left out since they are of another type."""

    values: NDArray[Any]
    is_broken: NDArray[np.bool_]


def column_type(type_name: str) -> Type:
    """Give the type of the column that holds a field of this type."""
    return Type.TEXT if type_name in PERIODS else Type(type_name)


def typed(column: Column, type_name: str, spelling: str, stored: Mapping[str, tuple[Type, float]]) -> Typed:
    """Convert a column. `spelling` settles text that can be read in two ways, and `stored` has what texts stand for."""
    if type_name == Type.TEXT:
        texts = column.texts()
        texts = [text.removesuffix(".0") for text in texts] if column.type == Type.NUMBER else texts
        plain = {text: " ".join(text.split()) if text else None for text in set(texts)}
        return Typed(np.array([plain[text] for text in texts], object), np.zeros(len(texts), bool))
    column = column.readings.get(spelling, column)
    if _are_alike(column.type, type_name):
        values, is_given = column.values, ~column.missing
    else:
        texts = column.texts()
        read = {text: _read(text, type_name, spelling, stored) for text in set(texts)}
        values = np.array([read[text] for text in texts], object if type_name in PERIODS else float)
        says_nothing = {text for text in read if not text or is_missing(text) or is_error(text)}
        is_given = np.array([text not in says_nothing for text in texts], bool)
    if type_name in _WHOLE:
        values = np.where(values == np.floor(values), values, np.nan)
    return Typed(values, is_given & are_missing(values))


def are_missing(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Tell which of the values are missing, in an array of any shape."""
    missing: NDArray[np.bool_] = values == None if values.dtype == object else np.isnan(values)  # noqa: E711
    return missing


def _are_alike(held: Type, wanted: str) -> bool:
    return held == wanted or any(held in kind and wanted in kind for kind in (NUMERIC, MOMENTS))


def _read(text: str, type_name: str, spelling: str, stored: Mapping[str, tuple[Type, float]]) -> float | str | None:
    held, value = stored.get(text, (Type.TEXT, 0))
    if type_name in PERIODS:
        return period_in(Column("", Type.DATE, np.array([value])).texts()[0] if held in MOMENTS else text, type_name)
    if _are_alike(held, type_name):
        return value
    readings = readings_of(text, Type(type_name))
    distinct = set(readings.values())
    return distinct.pop() if len(distinct) == 1 else readings.get(spelling)


@lru_cache(maxsize=4096)
def period_in(text: str, type_name: str) -> str | None:
    """Give the month or the quarter that a text names, or in which the day lies that it names."""
    found = _PERIOD.fullmatch(text) or _PERIOD.fullmatch(source_period("", text))
    if not found or (type_name == MONTH and not found["month"]):
        return None
    quarter = found["quarter"] or f"Q{(int(found['month']) + 2) // 3}"
    return f"{found['year']}-{found['month'] if type_name == MONTH else quarter}"


@lru_cache(maxsize=4096)
def readings_of(text: str, wanted: Type) -> dict[str, float]:
    """Give what a text means as a value of this type, under each decimal sign or order of dates that fits."""
    if wanted in NUMERIC:
        numeral = numeral_of(text)
        if not numeral or not numeral.is_exact or PADDED_CODE.fullmatch(text):
            return {}
        exponent, sign = "e-2" * (numeral.unit == PERCENT), -1 if numeral.is_negative else 1
        return {
            decimal: sign * float(magnitudes([text], [numeral.digits], decimal, exponent)[0])
            for decimal in numeral.decimal_places
            if not (exponent and "e" in text[numeral.digits].lower())
        }
    if wanted in MOMENTS:
        dates = read_dates([text])
        days = {order: float(each[0]) for order, each in dates.days.items()} if dates else {}
        return days if not dates or dates.is_order_open else dict(list(days.items())[:1])
    if wanted == Type.TIME:
        return {"": times[0]} if (times := read_times([text])) else {}
    return {"": _TRUTHS[text.lower()]} if text.lower() in _TRUTHS else {}
