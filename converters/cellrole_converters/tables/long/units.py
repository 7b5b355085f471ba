"""The unit of each observation: from its own cell, or from the labels that state one."""

import re

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.findings import Code, Finding
from cellrole_converters.grammar.units import AMBIGUOUS, PER_CENT, PERCENT, SYMBOL, TIMES, split_unit, unit_named
from cellrole_converters.grammar.words import folded
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.tables.long.observations import OPEN_UNIT, Observations
from cellrole_converters.tables.table import VALUE, Column

UNIT_NAME = re.compile(r"units? of measure(?:ment)?|unit|uom", re.IGNORECASE)
_QUALIFIER = r"in|of|per|current|constant|chained|us|u\.s|metric|short|square|cubic|persons|years|number"
_QUALIFIERS = rf"(?:(?:{_QUALIFIER})\b|[ /.])*"
_COUNTING = re.compile(r"number|persons|years|[a-z]*joules?", re.IGNORECASE)
_IN_BRACKETS = re.compile(r"[(\[]([^()\[\]]+)[)\]]$")
_RELATIVE = re.compile(r"%|per ?cent|\b(?:rates?|ratios?|shares?|index|per|average|mean|median|change)\b", re.I)


def units_of(
    sheet: Sheet, observed: Observations, row_levels: list[Column], column_levels: list[Column]
) -> tuple[list[str], list[Finding]]:
    """Give the unit of each observation, or an empty text where the sheet does not make it clear.

    A row level has a value for each record. A column level has one for each measure, and an empty one after them.
    """
    by_row = [_units_in(level, is_heading=not level.letter) for level in row_levels]
    by_column = [_units_in(level, is_heading=True) for level in column_levels]
    of_rows, of_columns = _innermost(by_row, observed.records), _innermost(by_column, observed.measures)
    sources = list(zip(observed.units.tolist(), of_rows.tolist(), of_columns.tolist(), strict=True))
    agreed = {each: _agreed(*each) for each in set(sources)}
    overruled = {each: (unit, label) for each, (unit, label) in agreed.items() if label}
    cells = np.asarray(observed.value.cells)[[each in overruled for each in sources]]
    named = ", ".join(sorted(set().union(*overruled.values())))
    findings = [Finding(Code.SEVERAL_UNITS, sheet.boxes_of(cells), (named,), VALUE)] if overruled else []
    return [agreed[each][0] for each in sources], findings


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

    A record called `Euro` or `Detroit (MI)` has no unit, and neither has a column called `1000` or `Hours`.
    """
    bracketed = _IN_BRACKETS.search(label)
    text = bracketed[1].strip() if bracketed else label
    may_be_share = _RELATIVE.search(text) and not any(map(str.isdigit, text))
    if may_be_share and (text.endswith(f" {PERCENT}") or unit_named(text).is_share):
        return PER_CENT
    is_unit: object
    if is_unit_column:
        is_unit = _COUNTING.fullmatch(text) or _ends_in_unit(f"({text})")
    elif not text or not (bracketed or is_heading) or _may_be_initials(text, label, is_heading):
        is_unit = False
    elif bracketed:
        is_stated = split_unit(f"({text})")[1].is_stated
        is_unit = _COUNTING.fullmatch(text) or (is_stated and _ends_in_unit(label))
        if is_stated and not is_unit and not text.isupper():  # such as (mil. sq. ft.)
            return OPEN_UNIT
    else:
        rest, unit = split_unit(f"in {text}" if text.islower() else text)
        is_unit = any(unit) and unit.measure not in TIMES and re.fullmatch(_QUALIFIERS, rest) and not text[0].isdigit()
    return text if is_unit else OPEN_UNIT if _RELATIVE.search(label) else ""


def _may_be_initials(text: str, label: str, is_heading: bool) -> bool:
    """Tell whether a unit's short spelling may as well be a code, a state or a footnote's letter."""
    if not re.fullmatch(AMBIGUOUS, folded(text)):
        return text == label and re.fullmatch("[A-Z]{2}", text) is not None and not re.fullmatch(SYMBOL, text)
    return text.isupper() or (len(text) == 1 and not (is_heading and f" ({text})" in f" {label}"))


def _ends_in_unit(label: str) -> bool:
    rest, unit = split_unit(label)
    return unit.is_stated and re.search(rf"[(\[]{_QUALIFIERS}[)\]]$", rest) is not None


def _agreed(own: str, of_row: str, of_column: str) -> tuple[str, str]:
    """Combine the cell's own unit with its labels'. Where the row and the column disagree, neither is taken.

    If the cell's unit overrules a label's, that label's comes second.
    """
    label, stated = of_column or of_row, {of_row, of_column} - {""}
    if OPEN_UNIT in (own, *stated) or len(set(map(unit_named, stated))) != 1 or own in (PERCENT, PER_CENT):
        return own.replace(OPEN_UNIT, ""), ""
    if not own:
        return label, ""
    shown, named = unit_named(own), unit_named(label)
    if not shown.fits(named) or (shown.measure and named.currency and not shown.currency):  # 5 t are no USD per tonne
        return own, label
    whole = shown.completed_by(named)
    return label if whole == named else own if whole == shown else f"{label} ({own})", ""
