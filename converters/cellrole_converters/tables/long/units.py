"""The unit of each observation: from its own cell, or from the labels that state one."""

import re

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.grammar.numerals import PERCENT
from cellrole_converters.sheet import Indices
from cellrole_converters.tables.long.observations import Observations
from cellrole_converters.tables.table import Column
from cellrole_converters.tables.units import PER_CENT

UNIT_NAME = re.compile(r"units? of measure(?:ment)?|unit|uom", re.IGNORECASE)
_PERCENT_WORD = r"%|per ?cent(?:age)?"
_MEASURE = rf"""{_PERCENT_WORD}|[$€£¥]|usd|eur|gbp|nok|sek|dkk|chf|cad|aud|(?:dollar|euro|pound|thousand|[mb]illion
    |trillion|tonne|ton|hectare|acre|mile|litre|liter|gallon|barrel|[a-z]*joule|[a-z]*met(?:re|er))s?
    |1[,. ]?000|'?000s?|[kmgt]wh|[kmg]w|kg|km|k?m[²³]|ha|mm?btu"""
_QUALIFIER = r"in|of|per|current|constant|chained|us|u\.s\.|metric|short|square|cubic|persons|hours|years|number"
_UNIT = re.compile(rf"(?:(?:{_QUALIFIER})\ )*(?:{_MEASURE})(?:[ /](?:{_MEASURE}|{_QUALIFIER}))*", re.VERBOSE | re.I)
_COUNTING = re.compile(r"number|persons|hours|days|years", re.IGNORECASE)
_IN_BRACKETS = re.compile(r"[(\[]([^()\[\]]+)[)\]]$")
_IS_PERCENT = re.compile(rf"(?:in )?(?:{_PERCENT_WORD})", re.IGNORECASE)
_RELATIVE = re.compile(rf"{_PERCENT_WORD}|\b(?:rates?|ratios?|shares?|index|per|average|mean|median|change)\b", re.I)
_OPEN = "?"  # the labels speak of a rate or the like, which a unit stated elsewhere may not fit


def units_of(observed: Observations, row_levels: list[Column], column_levels: list[Column]) -> list[str]:
    """Give the unit of each observation, or an empty text where the sheet does not make it clear.

    A row level has a value for each record. A column level has one for each measure, and an empty one after them.
    """
    by_row = [_units_in(level, is_heading=not level.letter) for level in row_levels]
    by_column = [_units_in(level, is_heading=True) for level in column_levels]
    of_rows, of_columns = _innermost(by_row, observed.records), _innermost(by_column, observed.measures)
    sources = list(zip(observed.units.tolist(), of_rows.tolist(), of_columns.tolist(), strict=True))
    units = {each: _agreed(*each) for each in set(sources)}
    return [units[each] for each in sources]


def _innermost(levels: list[NDArray[np.object_]], positions: Indices) -> NDArray[np.object_]:
    stated = np.full(len(positions), "", object)
    for units in levels:
        stated = np.where(units[positions] != "", units[positions], stated)
    return stated


def _units_in(level: Column, is_heading: bool) -> NDArray[np.object_]:
    texts, is_unit_column = level.texts(), UNIT_NAME.fullmatch(level.name) is not None
    units = {text: _unit_in(text, is_heading, is_unit_column) for text in set(texts)}
    return np.array([units[text] for text in texts], object)


def _unit_in(label: str, is_heading: bool, is_unit_column: bool) -> str:
    """Give the unit that a label states, if any.

    A record called `Euro` or `Miles` is no unit, and neither is a column called `1000` or `Hours`.
    """
    bracketed = _IN_BRACKETS.search(label)
    text = bracketed[1].strip() if bracketed else label
    if _IS_PERCENT.fullmatch(text) or (text.endswith(f" {PERCENT}") and not any(map(str.isdigit, text))):
        return PER_CENT
    if bracketed or is_unit_column:
        is_unit = bool(_UNIT.fullmatch(text) or _COUNTING.fullmatch(text))
    else:
        is_unit = is_heading and bool(_UNIT.fullmatch(text)) and not text[0].isdigit()
    if is_unit:
        return text
    return _OPEN if _RELATIVE.search(label) else ""


def _agreed(own: str, of_row: str, of_column: str) -> str:
    """Combine the cell's own unit with its labels'. Where the row and the column disagree, neither is taken."""
    stated = {of_row, of_column} - {""}
    if len(stated) != 1 or stated == {_OPEN} or own in (PERCENT, PER_CENT):
        return own
    (unit,) = stated
    if own in unit:
        return unit
    return own if unit == PER_CENT else f"{unit} ({own})"
