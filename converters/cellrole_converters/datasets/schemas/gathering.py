"""Making the data set of a schema out of a whole collection. A table is taken only if it is of the wanted kind."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from cellrole_converters.datasets.checks import compare_totals
from cellrole_converters.datasets.data_set import Checks, DataSet, HeldSheet, HeldTable, Keep
from cellrole_converters.datasets.schemas.fitting import KnownValues, Misfit, fit_table
from cellrole_converters.datasets.schemas.kinship import Kinship, is_named, signs_of
from cellrole_converters.datasets.schemas.rows import Fit
from cellrole_converters.datasets.schemas.schema import FieldSource, Place, Schema
from cellrole_converters.datasets.schemas.stand_ins import find_stand_ins, is_by_position
from cellrole_converters.datasets.sheets import SheetView, TableView
from cellrole_converters.errors import CellroleError
from cellrole_converters.findings import Code, Finding
from cellrole_converters.ranges import cell_name
from cellrole_converters.tables.headers import unique_names
from cellrole_converters.tables.table import (
    SOURCE_CELL,
    SOURCE_FILE,
    SOURCE_RANGE,
    SOURCE_ROW,
    SOURCE_SHEET,
    Column,
    Type,
    text_column,
)

_MOST_KNOWN = 100_000  # texts of one field
_COMPARED_ROWS = 8  # at each end of a table, by which one that repeats another is told
_THE_EXAMPLE = Misfit("it has the name and the columns of the data set itself, as an example has")
_NO_KIN = Misfit("it shares too few names, titles and labels with the wanted tables")


class Gathered(NamedTuple):
    """A data set, with the schema that makes it. That has the names under which other layouts had its fields."""

    data_set: DataSet
    schema: Schema
    checks: Checks
    known: KnownValues


class _Attempt(NamedTuple):
    """The fit of one table, and what it has in common with others."""

    outcome: Fit | Misfit
    signs: frozenset[str] = frozenset()
    is_named: bool = False


def gather(schema: Schema, sheets: Sequence[HeldSheet], keep: Keep) -> Gathered:
    """Go through the sheets in rounds: as the schema says, and then with the values that this has brought."""
    sheets = [each.with_dashes_as_zeros() for each in sheets] if schema.dash_is_zero else sheets
    kinship, first = Kinship(schema.seen), []
    for sheet in sheets:
        view = sheet.load()
        attempts = [_attempt(schema, view, table) for table in view.tables]
        for held, attempt in zip(sheet.tables, attempts, strict=True):
            if isinstance(attempt.outcome, Fit):
                kinship.add(held, attempt.signs, attempt.is_named)
        first.append(keep([attempt.outcome for attempt in attempts]))
    kin = kinship.closure()
    tried = (zip(sheet.tables, load(), strict=True) for sheet, load in zip(sheets, first, strict=True))
    known = _known_values(schema, (outcome for held, outcome in chain.from_iterable(tried) if held in kin))
    matcher = _Matcher(schema, kinship, kin, known)
    second = [keep(matcher.settle(sheet, load())) for sheet, load in zip(sheets, first, strict=True)]
    rows = _Gathering(schema, keep)
    for sheet, load in zip(sheets, second, strict=True):
        view = sheet.load()
        rows.add(sheet, view, [matcher.with_new_names(view, *pair) for pair in zip(view.tables, load(), strict=True)])
    if not rows.tables:
        tables = (table for sheet in sheets for table in sheet.tables)
        near = min(tables, key=lambda each: not each.is_near, default=None)
        why = f"; {near.source} is {near.findings[-1].words}" if near else ""
        raise CellroleError(f"no table fits the schema{why}")
    data_set = DataSet(schema.name, rows.tables, (load() for load in rows.parts))
    return Gathered(data_set, matcher.widened, rows.checks, known)


def _attempt(schema: Schema, sheet: SheetView, table: TableView) -> _Attempt:
    if PurePosixPath(sheet.file).stem == schema.name and table.names == [field.name for field in schema.fields]:
        return _Attempt(_THE_EXAMPLE)
    outcome = fit_table(schema, sheet, table)
    if isinstance(outcome, Misfit):
        return _Attempt(outcome)
    return _Attempt(outcome, signs_of(table, outcome), is_named(schema, outcome))


def _known_values(schema: Schema, fits: Iterable[Fit | Misfit]) -> dict[str, Counter[str]]:
    """Count the tables that have each of a field's labels."""
    known = {field.name: Counter[str]() for field in schema.fields}
    for fit in (each for each in fits if isinstance(each, Fit)):
        for name, labels in fit.labels.items():
            known[name].update(each for each in labels if each in known[name] or len(known[name]) < _MOST_KNOWN)
    return known


def _may_have_moved(schema: Schema, fit: Fit, known: KnownValues) -> bool:
    """Tell whether a table that fits lacks an optional field, or has only unknown labels at a field's position."""
    is_lacking = any(field.optional and field.name not in fit.readings for field in schema.fields)
    return is_lacking or any(
        is_by_position(fit.readings[name]) and not any(each in known[name] for each in labels)
        for name, labels in fit.labels.items()
    )


class _Matcher:
    """Fits tables again with the values that are now known, and looks elsewhere for the fields that they lack."""

    def __init__(self, schema: Schema, kinship: Kinship, kin: set[HeldTable], known: dict[str, Counter[str]]) -> None:
        self.widened = schema  # with the names of the columns and keys that have stood in
        self._schema, self._kinship, self._kin, self._known = schema, kinship, kin, known
        self._recurring = {name: {text for text, count in own.items() if count > 1} for name, own in known.items()}
        self._has_headings = any(field.has(Place.GROUP, Place.HEADING) for field in schema.fields)
        self._evidence: dict[tuple[str, FieldSource], str] = {}

    def settle(self, sheet: HeldSheet, outcomes: list[Fit | Misfit]) -> list[Fit | Misfit]:
        view = sheet.load()
        tables = zip(sheet.tables, view.tables, outcomes, strict=True)
        return [self._settled(view, table, outcome, held in self._kin) for held, table, outcome in tables]

    def with_new_names(self, sheet: SheetView, table: TableView, outcome: Fit | Misfit) -> Fit | Misfit:
        """Try a table that did not fit with the names that other tables have brought, as the next run would."""
        if isinstance(outcome, Fit) or outcome == _THE_EXAMPLE or not self._evidence:
            return outcome
        fit = fit_table(self.widened, sheet, table, self._known)
        if isinstance(fit, Misfit) or not self._is_kin(self.widened, table, fit):
            return outcome
        used = ((name, source) for name, reading in fit.readings.items() for source in reading.sources)
        fit.findings.extend(_other_source(*each, self._evidence[each]) for each in used if each in self._evidence)
        return fit

    def _settled(self, sheet: SheetView, table: TableView, first: Fit | Misfit, is_kin: bool) -> Fit | Misfit:
        schema = self._schema
        if isinstance(first, Misfit) and first == _THE_EXAMPLE:
            return first
        outcome = fit_table(schema, sheet, table, self._known) if self._has_headings else first
        if isinstance(outcome, Fit) and not is_kin and not self._is_kin(schema, table, outcome):
            outcome = _NO_KIN
        known: KnownValues = self._recurring if is_kin else self._known  # or its own values would speak for it
        if isinstance(outcome, Fit) and not _may_have_moved(schema, outcome, known):
            return outcome
        if not (stand_ins := find_stand_ins(schema, sheet, table, known)):
            return outcome
        other = _with_sources(schema, {name: (each.source,) for name, each in stand_ins.items()})
        second = fit_table(other, sheet, table, self._known)
        if isinstance(second, Misfit):
            return second if isinstance(outcome, Misfit) and second.is_near else outcome
        if not self._is_kin(other, table, second):
            return outcome
        for name, (source, evidence) in stand_ins.items():
            second.findings.append(_other_source(name, source, evidence))
            if source.name and (name, source) not in self._evidence:  # a position would be looked at in every table
                self._evidence[name, source] = evidence
                (field,) = (each for each in self.widened.fields if each.name == name)
                self.widened = _with_sources(self.widened, {name: (*field.sources, source)})
        return second

    def _is_kin(self, schema: Schema, table: TableView, fit: Fit) -> bool:
        return is_named(schema, fit) or self._kinship.accepts(signs_of(table, fit))


def _with_sources(schema: Schema, sources: dict[str, tuple[FieldSource, ...]]) -> Schema:
    fields = (each._replace(sources=sources.get(each.name, each.sources)) for each in schema.fields)
    return replace(schema, fields=tuple(fields))


def _other_source(name: str, source: FieldSource, evidence: str) -> Finding:
    return Finding(Code.OTHER_SOURCE, details=(name, str(source), evidence))


class _Gathering:
    """Collects the rows of the tables that fit, with their sources, and checks their totals."""

    def __init__(self, schema: Schema, keep: Keep) -> None:
        self.tables: list[HeldTable] = []
        self.parts: list[Callable[[], list[Column]]] = []
        self.checks = Checks(keep)
        self._keep = keep
        self._first_rows: dict[Hashable, HeldTable] = {}
        self._is_long = any(field.has(Place.VALUE) for field in schema.fields)
        added = (SOURCE_FILE, SOURCE_SHEET, SOURCE_RANGE, SOURCE_ROW, *[SOURCE_CELL] * self._is_long)
        self._source_names = unique_names(added, [field.name for field in schema.fields])

    def add(self, sheet: HeldSheet, view: SheetView, outcomes: list[Fit | Misfit]) -> None:
        fitting = []
        for held, table, outcome in zip(sheet.tables, view.tables, outcomes, strict=True):
            if isinstance(outcome, Misfit):
                held.findings.append(Finding(Code.DOES_NOT_FIT, details=(outcome.reason,)))
                held.is_near = outcome.is_near
                continue
            held.findings += (*outcome.findings, *self._repeats(held, outcome))
            self.tables.append(held)
            self.parts.append(self._keep([*outcome.columns, *self._sources(table, outcome)]))
            fitting.append((held.name, table, outcome.figures))
        self.checks.add(sheet.tables, compare_totals(fitting))

    def _repeats(self, held: HeldTable, fit: Fit) -> Iterator[Finding]:
        """Report a table whose rows have the labels of an earlier one's. In a list, the figures count as labels."""
        numbers = range(len(fit.records))
        ends = [*numbers[:_COMPARED_ROWS], *numbers[-_COMPARED_ROWS:]]
        rows = set(zip(*(column.texts(ends) for column in fit.columns if column.name in fit.readings), strict=True))
        earlier = Counter(self._first_rows.setdefault(row, held) for row in sorted(rows))
        for other, count in earlier.most_common(1):
            if other is not held and count > 1:
                yield Finding(Code.REPEATED_ROWS, details=(str(other.source),))

    def _sources(self, table: TableView, fit: Fit) -> list[Column]:
        names, count = self._source_names, len(fit.records)
        texts = zip(names, table.source.table_key, strict=False)
        columns = [Column(name, Type.TEXT, np.full(count, text or None, object)) for name, text in texts]
        columns.append(Column(names[len(columns)], Type.INTEGER, table.rows[fit.records] + 1.0))
        if self._is_long:
            cells = [cell_name(*place) for place in table.places_of(fit.records, fit.positions)]
            columns.append(text_column(names[-1], cells))
        return columns
