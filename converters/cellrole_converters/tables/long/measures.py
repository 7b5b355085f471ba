"""Which columns of a table are unpivoted. These are its measures; the others say what a record is about.

The tables of one template should get one shape. So it rests on the header, and on which columns hold figures, but not
on how many those are, nor on what repeats or adds up.
"""

import re
from collections.abc import Iterable

from cellrole_converters.errors import CellroleError
from cellrole_converters.features.words import TOTAL, topics_of
from cellrole_converters.grammar.missing import is_missing, is_surely_missing
from cellrole_converters.grammar.periods import Period, period_of, split_period, undated
from cellrole_converters.grammar.words import spaced, words_of
from cellrole_converters.structure import TableStructure
from cellrole_converters.tables.long.column_levels import Path
from cellrole_converters.tables.long.units import UNIT_NAME
from cellrole_converters.tables.table import NUMERIC, TRAILING, Column, Type
from cellrole_converters.wording import some_of

_CODE_NAME = re.compile(r"(?:.* )?(?:code|(?:geo ?)?id|fips|zip|naics|sic)|(?:code|codigo) .*")
_ASIDE = re.compile(r"(?:.* )?(?:rank|code|notes?|remarks?|comments?)")  # these tell no record from another
_TIMES = (Type.DATE, Type.DATETIME, Type.TIME)
_WEEKDAY = re.compile(r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?", re.IGNORECASE)
# A column of such a name is a field of a record. The columns of a cross table are named by places, people or classes.
_QUANTITY = re.compile(
    r"""\b(?:price|qty|quantity|amount|amt|cost|rate|count|number|age|pay|salary|weight|value|volume|score|revenue|sale
    |unit|hour|balance|debit|credit|preis|menge|betrag|anzahl|prix|quantite|montant|precio|cantidad|importe)s?\b
    |单价|数量|金[额額]""",
    re.VERBOSE,
)
# By the columns that stand beside its figures: the fewest of a list, and the most of a cross table whose header is
# plain, or has a total or levels.
_FEWEST_OF_LISTS, _MOST_IF_PLAIN, _MOST_IF_CROSSED = 2, 3, 6


def is_called(column: Column, name: str) -> bool:
    """Tell whether the user means this column. Case, accents and the signs between words do not count."""
    return _spelled(column.name) == _spelled(name)


def check_kept(keep: Iterable[str], names: Iterable[str], fault: str = "no table has the") -> None:
    """Raise an error if a column to keep has none of these names. Without any table there is nothing to check."""
    known = {_spelled(name): name for name in names if name not in TRAILING}
    if known and (unknown := [repr(name) for name in keep if _spelled(name) not in known]):
        raise CellroleError(
            f"{fault} {some_of('column', unknown)} to keep; see the {some_of('column', [*known.values()])}"
        )


def _spelled(name: str) -> str:
    return "".join(words_of(spaced(name))) or name


def find_measures(structure: TableStructure, columns: list[Column], paths: list[Path]) -> list[int]:
    """Give the positions of the columns whose cells are observations. A list of records has none."""
    if structure.is_key_value:
        return []
    first_label = int(structure.is_label.argmax()) if structure.is_label.any() else -1
    candidates = {index for index, column in enumerate(columns) if index != first_label and not _describes(column)}
    dated = {index for index in candidates if any(_is_dated(label.text) for label in paths[index])}
    figures = {index for index in candidates if _holds_figures(columns[index])}
    measures = {index for index in figures if not (structure.is_label[index] or _may_be_categories(columns[index]))}
    filled = {index for index in measures if not columns[index].missing.all() or columns[index].marked}
    if len(dated) > 1 and not (filled and (dated & filled or all(columns[index].missing.all() for index in dated))):
        return sorted(dated)
    if not filled:
        return []
    # Values that are all withheld, or that look like years or are words, may have passed for labels or categories.
    tops = {paths[index][0].cell for index in measures if paths[index]}
    subjects = {_subject(columns[index]) for index in dated & filled}
    alike = {index for index in figures if paths[index] and (index in dated or paths[index][0].cell in tops)}
    alike |= {index for index in dated if is_words(columns[index]) and _subject(columns[index]) in subjects}
    measures |= {index for index in alike if index > first_label}
    # Numbers before a code are codes too, as a state's and a county's are before the ID of a census block.
    codes = [index for index in range(max(filled)) if _CODE_NAME.fullmatch(spaced(columns[index].name))]
    measures -= {index for index in range(max(codes, default=0)) if index not in dated and len(paths[index]) == 1}
    has_levels = bool(dated & measures) or any(label.is_shared for index in measures for label in paths[index][:-1])
    return sorted(measures) if len(dated & measures) > 1 or not _is_list(columns, measures, has_levels) else []


def _describes(column: Column) -> bool:
    name = spaced(column.name)
    return bool(UNIT_NAME.fullmatch(name) or _CODE_NAME.fullmatch(name)) or name == Period.YEAR


def _is_dated(label: str) -> bool:
    return bool(period_of(label) or split_period(label) or _WEEKDAY.fullmatch(label))


def _subject(column: Column) -> tuple[str, ...]:
    return undated(words_of(spaced(column.name)))


def is_words(column: Column) -> bool:
    """Tell whether a column holds texts in their own right, and not figures or signs for missing ones."""
    return column.type == Type.TEXT and not _holds_figures(column)


def _holds_figures(column: Column) -> bool:
    """Tell whether the column holds numbers, or only signs for missing values."""
    if column.type != Type.TEXT:
        return column.type in NUMERIC
    return column.is_figures or all(map(is_missing, column.values[~column.missing].tolist()))


def _may_be_categories(column: Column) -> bool:
    """Tell whether a text column has more kinds of words than of numbers, as names above filler zeros have."""
    texts = set(column.values[~column.missing].tolist()) if column.type == Type.TEXT else set()
    words = [text for text in texts if not (is_surely_missing(text) or any(map(str.isdecimal, text)))]
    return len(words) > sum(any(map(str.isdecimal, text)) for text in texts)


def _is_list(columns: list[Column], measures: set[int], has_levels: bool) -> bool:
    """Tell whether the columns are fields of a record, such as a count and a price, and not values of one variable."""
    others = [column for index, column in enumerate(columns) if index not in measures]
    times = [each for each in others if each.type in _TIMES or spaced(each.name) == Period.YEAR]
    # A column without a name comes and goes with a stray cell or an indented label.
    named = [each for each in others if each.header or each in times] if any(c.header for c in columns) else others
    count = sum(not _ASIDE.fullmatch(spaced(each.name)) for each in named)
    if count < _FEWEST_OF_LISTS or has_levels:
        return count > _MOST_IF_CROSSED
    names = [spaced(columns[index].name) for index in measures]
    parts = [name for name in names if not topics_of(name)[0] & TOTAL]
    if times or any(map(_QUANTITY.search, parts)):
        return True
    return count > (_MOST_IF_CROSSED if 0 < len(parts) < len(names) else _MOST_IF_PLAIN)
