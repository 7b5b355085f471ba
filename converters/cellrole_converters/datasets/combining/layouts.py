"""Summing up a table by its layout: its columns' names, units and kinds. Only layouts are kept in memory."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from cellrole_converters.datasets.combining.samples import ValueSample, sample_of
from cellrole_converters.datasets.names import Words
from cellrole_converters.datasets.source import TableSource
from cellrole_converters.datasets.stacking import ADDED
from cellrole_converters.grammar.periods import undated
from cellrole_converters.grammar.units import VARYING, Unit, split_unit, unit_named, unit_of_table
from cellrole_converters.grammar.words import words_of
from cellrole_converters.tables.table import NUMERIC, SOURCE_CELL, VALUE, Column, Type

Load = Callable[[], list[Column]]

_MADE_UP_NAME = re.compile(r"column_\d+")
_REPEAT = re.compile(r" \(\d{1,3}\)$")
_CODES = frozenset({"id", "code", "no", "nr", "zip", "rank"})
_PERIODS = frozenset({"fiscal", "year", "jahr", "annee", "ano", "quarter", "month", "monat", "week"})
_COUNTS = frozenset({"units", "sold", "quantity", "qty", "count", "number", "orders", "headcount", "menge", "anzahl"})


class ColumnKind(Enum):
    """The broad kind of a column's values."""

    EMPTY = auto()
    FIGURES = auto()
    TEXT = auto()
    OTHER = auto()  # dates, times and truth values


class Key(NamedTuple):
    """A column's name in the form in which it is compared with those of other tables."""

    words: Words  # without the unit; none if the sheet gives no name
    after: tuple[Words, int] | None = None  # if the name is missing or repeated: the last unique one, and the count
    level: str = ""  # for a label of a long table that was a column's name: the column that holds it


class Field(NamedTuple):
    """A column of the sheet, without its values."""

    name: str
    key: Key
    unit: Unit
    kind: ColumnKind
    is_named: bool  # by the sheet, and not by Cellrole

    @property
    def listed_name(self) -> str:
        """Its name in combined-columns.csv."""
        return f"{self.key.level} = {self.name}" if self.key.level else self.name

    @property
    def is_listed(self) -> bool:
        """Whether it is matched and listed. A long table's labels that are only periods or numbers are not."""
        return not self.key.level or bool(undated(self.key.words))


class Member(NamedTuple):
    """A table that waits to be combined."""

    name: str
    source: TableSource
    row_count: int
    load: Load
    layout: "HeaderLayout"


@dataclass(eq=False)
class HeaderLayout:
    """The fields that some tables have in the same order, together with those tables."""

    fields: tuple[Field, ...]
    is_long: bool
    members: list[Member] = field(default_factory=list)

    @cached_property
    def example(self) -> Member:
        """The table that stands for all in comparisons. Ask for it only once all are there."""
        return min(self.members, key=lambda member: (-member.row_count, member.source.sort_key))

    @cached_property
    def samples(self) -> dict[Field, ValueSample]:
        """A sample of each listed field's values in the example."""
        columns = {column.name: column for column in self.example.load()}
        labels = columns[self.row_labels.name] if self.row_labels else None
        listed = [each for each in self.fields if each.is_listed]
        levels = {each.key.level for each in listed if each.key.level}
        records = {level: _records_by_text(columns[level]) for level in levels}
        return {
            each: sample_of(columns[VALUE], labels, records[each.key.level].get(each.name, []))
            if each.key.level
            else sample_of(columns[each.name], labels)
            for each in listed
        }

    @cached_property
    def row_labels(self) -> Field | None:
        """The first field of text, which is taken to name the rows."""
        levels = {each.key.level for each in self.fields}
        return next((each for each in self.fields if each.kind == ColumnKind.TEXT and each.name not in levels), None)


def _records_by_text(column: Column) -> dict[str, list[int]]:
    records = defaultdict(list)
    for record, text in enumerate(column.values.tolist()):
        records[text].append(record)
    return records


def is_long(columns: list[Column]) -> bool:
    """Tell whether these are the columns of a long table."""
    return any(column.name == SOURCE_CELL and not column.letter for column in columns)


def unit_columns(columns: list[Column]) -> dict[str, str]:
    """Map the name of each added column of units to the name of the column that it belongs to."""
    own = {column.name for column in columns if column.letter}
    bare = (
        (column.name, _REPEAT.sub("", column.name).removesuffix(" unit")) for column in columns if not column.letter
    )
    return {name: other for name, other in bare if other in own and name not in ADDED}


def fields_of(source: TableSource, columns: list[Column]) -> tuple[Field, ...]:
    """Describe the columns that a table has from its sheet, with the units that names, formats and titles state."""
    varying, table_unit = unit_columns(columns), unit_of_table(source.file, source.sheet, source.title, source.notes)
    unpivoted = next(column.letter for column in columns if column.name == VALUE) if is_long(columns) else None
    own = [each for each in columns if each.letter or not (each.name in ADDED or each.name in varying)]
    fields, with_varying_unit = [], set(varying.values())
    for column in own:
        name = _without_count(column)
        rest, unit = split_unit("" if _MADE_UP_NAME.fullmatch(name) else name)
        words, kind = words_of(rest), _kind(column)
        is_named = bool(column.header) and column.letter != unpivoted and (bool(words) or unit.is_stated)
        if kind == ColumnKind.FIGURES:
            for text in () if unpivoted else column.header:
                unit = unit.completed_by(split_unit(text)[1])
            shown = VARYING if column.name in with_varying_unit else unit_named(column.unit)
            unit = _with_table_unit(_with_format(unit, shown), name, words, table_unit)
        fields.append(Field(column.name, Key(words), unit, kind, is_named))
    return (*_anchored(fields), *(_column_labels(own, unpivoted) if unpivoted else ()))


def _without_count(column: Column) -> str:
    """Drop the `(2)` that tells a name from an earlier one, unless the sheet says that itself."""
    count = _REPEAT.search(column.name)
    is_added = count and not any(count[0].strip() in text for text in column.header)
    return _REPEAT.sub("", column.name) if is_added else column.name


def _kind(column: Column) -> ColumnKind:
    if column.missing.all():
        return ColumnKind.EMPTY
    types = {reading.type for reading in column.readings.values()} or {column.type}
    if types.issubset(NUMERIC) or (column.is_figures and not column.readings):
        return ColumnKind.FIGURES
    return ColumnKind.TEXT if Type.TEXT in types else ColumnKind.OTHER


def _with_format(named: Unit, shown: Unit) -> Unit:
    """Join the unit of the name with that of the format. If they disagree, it has both and so equals neither."""
    unit = shown.completed_by(named)
    if shown.is_share:
        return unit
    return Unit(*(own if said in ("", own) else f"{said}/{own}" for said, own in zip(named, unit, strict=True)))


def _with_table_unit(unit: Unit, name: str, words: Words, table_unit: Unit) -> Unit:
    """Complete a column's unit by that of its table, where that can be meant.

    A title's money does not speak of years, codes, shares, counts and weights, though it does of prices per kg.
    """
    if unit.is_share or _CODES.intersection(words[-1:]) or (words and _PERIODS.issuperset(words)):
        return unit
    is_rate = "/" in name or "per" in words
    if (unit.measure and not is_rate) or (words and _COUNTS.issuperset(words)):
        table_unit = table_unit._replace(currency="", scale="" if table_unit.currency else table_unit.scale)
    return unit.completed_by(table_unit._replace(measure="") if unit.currency else table_unit)


def _anchored(fields: list[Field]) -> Iterator[Field]:
    """Key a second `Total`, or a column without a name, by the column that it follows."""
    names = [(each.key.words, split_unit(each.name)[1]) for each in fields]
    counts, since = Counter(names), Counter[tuple[Words, Words]]()
    anchor: Words = ()
    for each, name in zip(fields, names, strict=True):
        if counts[name] == 1 and (name[0] or name[1].is_stated):
            anchor = name[0]
            yield each
        else:
            since[anchor, name[0]] += 1
            yield each._replace(key=Key(name[0], (anchor, since[anchor, name[0]])))


def _column_labels(columns: list[Column], letters: str) -> Iterator[Field]:
    """Make fields of the columns that were unpivoted, whose names are now labels of a long table."""
    for column in columns:
        if column.letter == letters and column.name != VALUE:
            for label in column.header:
                rest, unit = split_unit(label)
                yield Field(label, Key(words_of(rest), level=column.name), unit, ColumnKind.FIGURES, is_named=True)
