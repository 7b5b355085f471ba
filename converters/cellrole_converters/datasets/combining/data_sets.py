"""Stacking tables into data sets, whether the tables wait in memory or in a file."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from cellrole_converters.datasets.combining.column_map import ColumnMap, MappingRow
from cellrole_converters.datasets.combining.layouts import (
    Field,
    HeaderLayout,
    Load,
    Member,
    fields_of,
    is_long,
    unit_columns,
)
from cellrole_converters.datasets.combining.naming import Names, Naming
from cellrole_converters.datasets.combining.templates import find_templates
from cellrole_converters.datasets.source import TableSource
from cellrole_converters.datasets.stacking import SharedColumns, settle, spellings_of, with_source
from cellrole_converters.findings import OPEN_SPELLING, Code, Finding, warnings_of
from cellrole_converters.tables.headers import unique_names
from cellrole_converters.tables.listing import ColumnEntry, describe_column
from cellrole_converters.tables.table import Column, Type

_MOST_FURTHER_COLUMNS = 500  # beyond those of the widest table; more would make a data set that is nearly all gaps

log = logging.getLogger(__name__)


class StackedTable(NamedTuple):
    """What combining has found out about one table."""

    name: str
    columns: list[ColumnEntry]  # under their own names, with the types that the other tables settled
    findings: list[Finding]  # of combining alone

    def with_own(self, findings: Iterable[Finding]) -> list[Finding]:
        """Give the table's own findings, less those that the other tables settled, and then those of combining."""
        typed = {entry.column for entry in self.columns if entry.type != Type.TEXT}
        return [each for each in findings if not (each.code in OPEN_SPELLING and each.column in typed)] + self.findings


@dataclass(frozen=True, eq=False)
class Stack:
    """A data set whose values are loaded a table at a time."""

    name: str  # such as combined_1; it is safe as a file's name
    tables: list[StackedTable]
    sources: list[TableSource]  # one for each table
    mapping: list[MappingRow]
    parts: Iterable[list[Column]]  # one for each table, all with the same names and types; to be read once

    @cached_property
    def columns(self) -> list[Column]:
        """The parts, joined in memory."""
        return [
            Column(pieces[0].name, pieces[0].type, np.concatenate([piece.values for piece in pieces]))
            for pieces in zip(*self.parts, strict=True)
        ]

    @property
    def warnings(self) -> list[str]:
        """What combining has found, in words that name each table."""
        return [f"{table.name}: {warning}" for table in self.tables for warning in warnings_of(table.findings)]


class Combiner:
    """Collects the layouts of tables, and stacks the tables once all have been added."""

    def __init__(self, column_map: ColumnMap | None) -> None:
        self._column_map = column_map
        self._layouts: dict[Hashable, HeaderLayout] = {}
        self._members: list[Member] = []

    def add(self, name: str, source: TableSource, columns: list[Column], load: Load) -> None:
        """Take note of a table. `load` gives its columns again, so that they need not be kept."""
        fields, long = fields_of(source, columns), is_long(columns)
        key = (fields, long) if any(field.is_named for field in fields) else len(self._members)
        layout = self._layouts.setdefault(key, HeaderLayout(fields, long))
        self._members.append(Member(name, source, len(columns[0].values), load, layout))
        layout.members.append(self._members[-1])

    def stacks(self) -> Iterator[Stack]:
        """Give the data sets. They and their tables come in the order of the files' names."""
        templates, too_wide = _templates(self._layouts.values())
        members = sorted(self._members, key=lambda member: member.source.sort_key[0])
        follows_map = False
        for name, tables in self._data_sets(members, templates).items():
            names = Names(name, tables, self._column_map)
            follows_map |= names.follows_map
            yield _stack(name, tables, names, too_wide)
        if self._column_map and not follows_map:
            log.warning("%s: none of its rows is about a column of these tables", self._column_map.name)

    def _data_sets(self, members: list[Member], templates: dict[HeaderLayout, int]) -> dict[str, list[Member]]:
        """Group the tables by data set. One that the user's list leaves out goes with most of its template."""
        column_map = self._column_map
        given = [column_map.data_set_of(each.source, each.layout.fields) if column_map else "" for each in members]
        votes = defaultdict[int, Counter[str]](Counter)
        for member, name in zip(members, given, strict=True):
            if name:
                votes[templates[member.layout]][name] += 1
        usual = {template: names.most_common(1)[0][0] for template, names in votes.items()}
        taken = column_map.data_sets if column_map else set()
        free_names = (name for number in count(1) if (name := f"combined_{number}") not in taken)
        data_sets = defaultdict(list)
        for member, name in zip(members, given, strict=True):
            if (template := templates[member.layout]) not in usual:
                usual[template] = next(free_names)
            data_sets[name or usual[template]].append(member)
        return data_sets


def _templates(layouts: Iterable[HeaderLayout]) -> tuple[dict[HeaderLayout, int], set[HeaderLayout]]:
    """Give each layout the number of its template, and tell those whose template was too wide to stay whole."""
    templates, too_wide = [], set[HeaderLayout]()
    for headers in find_templates(layouts):
        whole = [layout for header in headers for layout in header]
        keys = [{field.key for field in layout.fields if not field.key.level} for layout in whole]
        if len(set().union(*keys)) > max(map(len, keys)) + _MOST_FURTHER_COLUMNS and len(headers) > 1:
            templates += headers
            too_wide.update(whole)
        else:
            templates.append(whole)
    return {layout: number for number, template in enumerate(templates) for layout in template}, too_wide


def _stack(name: str, members: list[Member], names: Names, too_wide: set[HeaderLayout]) -> Stack:
    """Go through the tables twice, to settle open text and then the types. A third pass gives the values."""

    def renamed(member: Member, columns: list[Column]) -> list[Column]:
        return _renamed(columns, names.of(member), names.columns)

    proven = set[tuple[str, str]]()
    for member in members:
        proven |= spellings_of(renamed(member, member.load()))
    schema, tables, mapping = SharedColumns(names.columns), [], list[MappingRow]()
    entries: dict[ColumnEntry, ColumnEntry] = {}  # most tables have the same, and can share them
    for member in members:
        own, namings = member.load(), names.of(member)
        columns = settle(_renamed(own, namings, names.columns), proven)
        schema.widen(columns)
        described = (describe_column(new)._replace(column=old.name) for old, new in zip(own, columns, strict=True))
        findings = [finding for naming in namings.values() for finding in naming.findings]
        findings += [Finding(Code.TOO_WIDE_TO_JOIN)] * (member.layout in too_wide)
        tables.append(StackedTable(member.name, [entries.setdefault(each, each) for each in described], findings))
        letters = {column.name: column.letter for column in own}
        for field, (combined, found) in namings.items():
            letter, remark = letters[field.key.level or field.name], "; ".join(each.words for each in found)
            mapping.append(
                MappingRow(name, combined, field.listed_name, *member.source.table_key, letter, str(field.unit), remark)
            )
    parts = (schema.conform(with_source(settle(renamed(each, each.load()), proven), each.source)) for each in members)
    return Stack(name, tables, [member.source for member in members], mapping, parts)


def _renamed(columns: list[Column], namings: dict[Field, Naming], taken: list[str]) -> list[Column]:
    """Give a table's columns, their columns of units, and a long table's labels their names in the data set."""
    names, labels = {}, defaultdict[str, dict[str, str]](dict)
    for field, naming in namings.items():
        if not field.key.level:
            names[field.name] = naming.name
        elif naming.name != field.name:
            labels[field.key.level][field.name] = naming.name
    for unit_column, column in unit_columns(columns).items():
        (names[unit_column],) = unique_names([f"{names[column]} unit"], taken)
    return [_changed(column, names.get(column.name, column.name), labels[column.name]) for column in columns]


def _changed(column: Column, name: str, labels: dict[str, str]) -> Column:
    if labels:
        column = replace(column, values=np.array([labels.get(text, text) for text in column.values.tolist()], object))
    return column if name == column.name else replace(column, name=name)


def combine_tables(
    tables: Iterable[tuple[TableSource, list[Column]]], column_map: ColumnMap | None = None
) -> list[Stack]:
    """Stack tables that are all in memory."""
    combiner = Combiner(column_map)
    for source, columns in tables:
        combiner.add(str(source), source, columns, partial(list, columns))
    return list(combiner.stacks())
