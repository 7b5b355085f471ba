"""Stacking tables into data sets, whether the tables wait in memory or in a file."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from cellrole_converters.datasets.combining.column_map import ColumnMap, MappingRow
from cellrole_converters.datasets.combining.data_set_names import name_data_sets
from cellrole_converters.datasets.combining.layouts import (
    Field,
    HeaderLayout,
    Member,
    fields_of,
    is_long,
    unit_columns,
)
from cellrole_converters.datasets.combining.naming import Names, Naming
from cellrole_converters.datasets.combining.templates import find_templates
from cellrole_converters.datasets.data_set import DataSet, HeldTable
from cellrole_converters.datasets.stacking import SharedColumns, settle, spellings_of, with_source
from cellrole_converters.findings import Code, Finding
from cellrole_converters.tables.headers import unique_names
from cellrole_converters.tables.listing import ColumnEntry, describe_column
from cellrole_converters.tables.table import Column

_MOST_FURTHER_COLUMNS = 500  # beyond those of the widest table; more would make a data set that is nearly all gaps

log = logging.getLogger(__name__)


def combine_tables(
    tables: Iterable[HeldTable], column_map: ColumnMap | None = None, earlier: Mapping[str, str] | None = None
) -> Iterator[DataSet]:
    """Give a data set for each template. They and their tables come in the order of the files' names.

    `earlier` has the data set that each table, by its name, went to in the last run.
    """
    layouts: dict[Hashable, HeaderLayout] = {}
    held: dict[Member, HeldTable] = {}
    for table in sorted(tables, key=lambda each: each.source.sort_key[0]):
        columns = table.load()
        fields, long = fields_of(table.source, columns), is_long(columns)
        key = (fields, long) if any(field.is_named for field in fields) else len(held)
        layout = layouts.setdefault(key, HeaderLayout(fields, long))
        layout.members.append(Member(table.name, table.source, len(columns[0].values), table.load, layout))
        held[layout.members[-1]] = table
    templates, too_wide = _templates(layouts.values())
    follows_map = False
    for name, members in _data_sets(list(held), templates, column_map, earlier or {}).items():
        names = Names(name, members, column_map)
        follows_map |= names.follows_map
        yield _stack(name, {member: held[member] for member in members}, names, too_wide)
    if column_map and not follows_map:
        log.warning("%s: none of its rows is about a column of these tables", column_map.name)


def _data_sets(
    members: list[Member], templates: dict[HeaderLayout, int], column_map: ColumnMap | None, earlier: Mapping[str, str]
) -> dict[str, list[Member]]:
    """Group the tables by data set. One that the user's list leaves out goes with most of its template."""
    given = [column_map.data_set_of(each.source, each.layout.fields) if column_map else "" for each in members]
    votes, groups = defaultdict[int, Counter[str]](Counter), defaultdict(list)
    for member, name in zip(members, given, strict=True):
        groups[templates[member.layout]].append(member)
        if name:
            votes[templates[member.layout]][name] += 1
    usual = {template: names.most_common(1)[0][0] for template, names in votes.items()}
    unnamed = {template: group for template, group in groups.items() if template not in usual}
    taken = column_map.data_sets if column_map else set()
    usual |= zip(unnamed, name_data_sets(list(unnamed.values()), earlier, taken), strict=True)
    data_sets = defaultdict(list)
    for member, name in zip(members, given, strict=True):
        data_sets[name or usual[templates[member.layout]]].append(member)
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


def _stack(name: str, members: dict[Member, HeldTable], names: Names, too_wide: set[HeaderLayout]) -> DataSet:
    """Go through the tables twice, to settle open text and then the types. A third pass gives the values."""

    def renamed(member: Member, columns: list[Column]) -> list[Column]:
        return _renamed(columns, names.of(member), names.columns)

    proven = set[tuple[str, str]]()
    for member in members:
        proven |= spellings_of(renamed(member, member.load()))
    shared, mapping = SharedColumns(names.columns), list[MappingRow]()
    entries: dict[ColumnEntry, ColumnEntry] = {}  # most tables have the same, and can share them
    for member, table in members.items():
        own, namings = member.load(), names.of(member)
        columns = settle(_renamed(own, namings, names.columns), proven)
        shared.widen(columns)
        described = (describe_column(new)._replace(column=old.name) for old, new in zip(own, columns, strict=True))
        table.findings += (finding for naming in namings.values() for finding in naming.findings)
        table.findings += [Finding(Code.TOO_WIDE_TO_JOIN)] * (member.layout in too_wide)
        table.columns = [entries.setdefault(each, each) for each in described]
        letters = {column.name: column.letter for column in own}
        for field, (combined, found) in namings.items():
            letter, remark = letters[field.key.level or field.name], "; ".join(each.words for each in found)
            mapping.append(
                MappingRow(name, combined, field.listed_name, *member.source.table_key, letter, str(field.unit), remark)
            )
    parts = (shared.conform(with_source(settle(renamed(each, each.load()), proven), each.source)) for each in members)
    return DataSet(name, list(members.values()), parts, mapping)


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
