"""Making the rows that a schema asks for out of one table, or saying why the table does not fit."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.datasets.checks import Figures, withheld_cells
from cellrole_converters.datasets.schemas.patterns import has_words, part_of
from cellrole_converters.datasets.schemas.places import Found, filled_down, read_headings, read_source
from cellrole_converters.datasets.schemas.schema import Field, FieldSource, Place, Schema
from cellrole_converters.datasets.sheets import NO_ROW, Line, LineKind, Mask, SheetView, TableView
from cellrole_converters.datasets.values import Typed, are_missing, column_type, typed
from cellrole_converters.findings import Code, Finding
from cellrole_converters.grammar.units import Unit, split_unit, unit_named
from cellrole_converters.sheet import Coordinates, Indices
from cellrole_converters.tables.table import NUMERIC, Column, Type

KnownValues = Mapping[str, Collection[str]]  # the texts that each field has had so far

_MOST_BROKEN = 0.5  # the share of a column's values that may be of another type
_MOST_LABELS = 1000  # of one field in one table
_POSITIONAL = (Place.HEADER, Place.TITLE)  # these nearly always give something, so they fill no gaps of other sources


class Misfit(NamedTuple):
    """Why a table is not in the data set."""

    reason: str
    is_near: bool = False  # most of its fields were found, so it may hold rows that are wanted


@dataclass
class Reading:
    """One field in one table. Its arrays broadcast to (n_records, n_columns)."""

    values: NDArray[Any]
    is_broken: Mask
    is_across: bool
    positions: list[int] = field(default_factory=list)  # of the columns that it comes from
    rows: Coordinates | None = None  # of the headings that it comes from
    sources: list[FieldSource] = field(default_factory=list)

    def form(self, wanted: Field) -> str:
        """Say what its values must be like."""
        return wanted.type + next((f" like '{each.pattern}'" for each in self.sources if each.pattern), "")


class Fit(NamedTuple):
    """The rows of one table."""

    columns: list[Column]  # one for each field
    records: Indices  # that each row comes from
    positions: Indices  # of the column that holds each row's first value
    readings: dict[str, Reading]  # of the fields that are not unpivoted values
    labels: dict[str, list[str]]  # the first distinct values of each of those but the columns of figures and dates
    figures: list[Figures]
    findings: list[Finding]


def fit_table(schema: Schema, sheet: SheetView, table: TableView, known: KnownValues | None = None) -> Fit | Misfit:
    """Give a table's rows, without its totals. With `known`, a line with a known value counts as a heading too."""
    if schema.only and not any(read_source(source, sheet, table) for source in schema.only):
        return Misfit(f"the schema takes only tables with {' or '.join(map(str, schema.only))}")
    outcome = _fit(schema, sheet, table, known)
    if isinstance(outcome, Misfit) and len(table.header_rows) > len(table.levels):
        # Over a single column, two levels of labels look like one name that runs over two rows.
        second = _fit(schema, sheet, table.by_header_rows, known)
        return second if isinstance(second, Fit) else outcome
    return outcome


def _fit(schema: Schema, sheet: SheetView, table: TableView, known: KnownValues | None) -> Fit | Misfit:
    readings = {
        each.name: reading
        for each in schema.fields
        if (reading := read_field(each, sheet, table, (known or {}).get(each.name, ())))
    }
    _end_with_outer_groups(readings.values())
    unpivoted = [each for each in schema.fields if each.name not in readings and each.has(Place.VALUE)]
    measures = {each.name: _measures(each, sheet, table, readings) for each in unpivoted}
    lacking = [
        each for each in schema.fields if not (each.name in readings or measures.get(each.name) or each.optional)
    ]
    if lacking or not (any(measures.values()) or any(each.positions for each in readings.values())):
        wanted = (f"{each.name} ({' or '.join(map(str, each.sources))})" for each in lacking or schema.fields)
        return Misfit(f"it has no {', no '.join(wanted)}", is_near=2 * len(lacking) < len(schema.fields))
    numbers = {
        each.number or -1 for reading in readings.values() for each in reading.sources if each.place == Place.HEADER
    }
    if len({(number - (number > 0)) % len(table.levels) for number in numbers}) < len(numbers):
        return Misfit("its header has too few levels to tell the fields apart", is_near=True)
    blocks = _blocks(table, readings, measures)
    if isinstance(blocks, Misfit):
        return blocks
    return _fault(schema, table, readings, measures) or _Rows(schema, sheet, table, readings, measures, blocks).fit()


def read_field(wanted: Field, sheet: SheetView, table: TableView, known: Collection[str] = ()) -> Reading | None:
    """Read a field from all its sources but `value`. Give None if the table has none of them."""
    reading = None
    for source in wanted.sources:
        if source.place != Place.VALUE and not (reading and source.place in _POSITIONAL):
            found = read_source(source, sheet, table)
            reading = _merged(reading, _reading(wanted, sheet, found, [source])) if found else reading
    if known and wanted.has(Place.GROUP, Place.HEADING, Place.TITLE) and not (reading and reading.rows is None):
        has_gaps = reading is None or bool((are_missing(reading.values[:, 0]) & ~table.is_total).any())

        def known_part(line: Line) -> str | None:
            parts = (part_of(line.text, source.pattern) or "" for source in wanted.sources)
            is_free = has_gaps or line.kind != LineKind.GROUP  # or it may be another level's namesake
            return next((part for part in parts if is_free and " ".join(part.split()) in known), None)

        if (wanted.has(Place.GROUP) or reading) and (
            found := read_headings(sheet, table, known_part, (wanted, has_gaps))
        ):
            reading = _merged(reading, _reading(wanted, sheet, found, []))
    return reading


def _reading(wanted: Field, sheet: SheetView, found: Found, sources: list[FieldSource]) -> Reading:
    values, is_broken = typed(found.column, wanted.type, wanted.spelling, sheet.stored)
    if found.position is not None or found.is_across:
        is_broken[list(found.unmatched)] = True
    if wanted.fill and found.position is not None:
        values = filled_down(values, are_missing(values) & ~is_broken)
    shape = (1, -1) if found.is_across else (-1, 1)
    positions = [] if found.position is None else [found.position]
    return Reading(values.reshape(shape), is_broken.reshape(shape), found.is_across, positions, found.rows, sources)


def _merged(first: Reading | None, second: Reading) -> Reading:
    """Fill the gaps of one reading from another. Of two headings the nearer counts, even if it gives no value."""
    if first is None or first.is_across != second.is_across:
        return first or second
    is_second, rows = are_missing(first.values) & ~first.is_broken, None
    if first.rows is not None and second.rows is not None:
        is_nearer = (second.rows > first.rows) | ((second.rows == first.rows) & is_second[:, 0])
        is_second, rows = is_nearer[:, None], np.maximum(first.rows, second.rows)
    return Reading(
        np.where(is_second, second.values, first.values),
        np.where(is_second, second.is_broken, first.is_broken),
        first.is_across,
        first.positions + second.positions,
        rows,
        first.sources + second.sources,
    )


def _end_with_outer_groups(readings: Iterable[Reading]) -> None:
    """Take a heading from the records that lie in a later outer group. The outer field is the one that begins first."""
    headings = [(each, each.rows) for each in readings if each.rows is not None and (each.rows != NO_ROW).any()]
    for (inner, inner_rows), (outer, outer_rows) in permutations(headings, 2):
        own, others = (set(each.tolist()) - {NO_ROW} for each in (inner_rows, outer_rows))
        if min(others) < min(own) and own.isdisjoint(others):
            names = outer.values[:, 0]
            goes_on = np.append(False, names[1:] == names[:-1])
            is_ended = (inner_rows < filled_down(outer_rows, goes_on)) & ~are_missing(names)
            inner.values[is_ended] = None if inner.values.dtype == object else np.nan


def has_label(table: TableView, position: int, pattern: str) -> bool:
    """Tell whether one of the labels above a column matches a pattern, or all of them together."""
    labels = table.labels_of(position)
    return any(part_of(text, pattern) for text in (*labels, " / ".join(labels)))


def _measures(wanted: Field, sheet: SheetView, table: TableView, readings: dict[str, Reading]) -> dict[int, Typed]:
    """Find the columns that a field's values are unpivoted from. A column of totals counts only if it is named."""
    patterns = [source.pattern for source in wanted.sources if source.place == Place.VALUE]
    used = {position for reading in readings.values() for position in reading.positions}
    is_refused = np.zeros(len(table.columns), bool)
    for reading in (each for each in readings.values() if each.is_across):
        is_refused |= reading.is_broken.any(axis=0)
    # Figures without a name beyond the last named column are someone's reckoning in the margin.
    last = max((at for at, column in enumerate(table.columns) if column.header), default=len(table.columns))
    found = {}
    for at, column in enumerate(table.columns):
        if at < table.first_measure or at in used or is_refused[at] or at > last >= table.first_measure:
            continue
        if any(has_label(table, at, pattern) if pattern else not column.derived for pattern in patterns):
            read = typed(column, wanted.type, wanted.spelling, sheet.stored)
            if column.is_figures or column.type != Type.TEXT or not _is_mostly_broken(*read):
                found[at] = read
    plain = {at: read for at, read in found.items() if not table.columns[at].derived}
    return plain or found


def _is_mostly_broken(values: NDArray[Any], is_broken: Mask) -> bool:
    return bool(is_broken.sum() > _MOST_BROKEN * (is_broken | ~are_missing(values)).sum())


def _blocks(
    table: TableView, readings: dict[str, Reading], measures: dict[str, dict[int, Typed]]
) -> list[dict[str, int]] | Misfit:
    """Group the unpivoted columns, each by its field, so that a record gives one row for each group."""
    across = [np.broadcast_to(each.values, (1, len(table.columns)))[0] for each in readings.values() if each.is_across]
    blocks = defaultdict[tuple[object, ...], dict[str, int]](dict)
    for name, positions in measures.items():
        counts = Counter[tuple[object, ...]]()
        for at in positions:
            labels = tuple(str(values[at]) for values in across)
            if counts[labels] and table.labels_of(first := blocks[labels, 0][name]) != table.labels_of(at):
                both = " and ".join(repr(table.names[each]) for each in (first, at))
                return Misfit(f"no field tells its columns {both} apart", is_near=True)
            blocks[labels, counts[labels]][name] = at
            counts[labels] += 1
    return sorted(blocks.values(), key=lambda block: min(block.values())) or [{}]


def _fault(
    schema: Schema, table: TableView, readings: dict[str, Reading], measures: dict[str, dict[int, Typed]]
) -> Misfit | None:
    """Refuse a table whose column is of another type or in another unit."""
    for wanted in schema.fields:
        reading, unit = readings.get(wanted.name), unit_named(wanted.unit or "")
        if reading and not reading.is_across:
            records = ~table.is_total & ~table.is_short
            if _is_mostly_broken(reading.values[records], reading.is_broken[records]):
                remarks = "".join(f" ({remark})" for at in reading.positions if (remark := table.columns[at].remark))
                return Misfit(f"its {wanted.name} cannot be read as {reading.form(wanted)}{remarks}", is_near=True)
        for at in reading.positions if reading else measures.get(wanted.name, ()):
            own = table.units[at]
            if wanted.unit is not None and str(own) != wanted.unit and not (own.fits(unit) and own.scale == unit.scale):
                if _is_told_by_a_field(own, readings):
                    continue
                said = f"{str(own) or 'no stated unit'}, and not in {wanted.unit or 'plain numbers'}"
                return Misfit(f"its {wanted.name} is in {said}", is_near=True)
    return None


def _is_told_by_a_field(unit: Unit, readings: dict[str, Reading]) -> bool:
    """Tell whether the words of a unit stand in a field, as `Thousand Oaks` does, so that no row hides them."""
    texts = (each.values.flat[0] for each in readings.values() if not each.positions and each.values.size)
    stated = (split_unit(text)[1] for text in texts if isinstance(text, str))
    return any(each.is_stated and each.completed_by(unit) == unit for each in stated)


def _matching(wanted: Field, grid: Typed, patterns: Sequence[str]) -> Mask:
    """Tell which of a field's values match any of the patterns."""
    if not patterns:
        return np.zeros(grid.values.shape, bool)
    texts = Column("", column_type(wanted.type), grid.values.ravel()).texts()
    matching = {text for text in set(texts) if any(part_of(text, pattern) for pattern in patterns)}
    return np.array([text in matching for text in texts], bool).reshape(grid.values.shape)


@dataclass
class _Rows:
    """The rows of a table that fits: one for each record and each block of columns that has a value there."""

    schema: Schema
    sheet: SheetView
    table: TableView
    readings: dict[str, Reading]
    measures: dict[str, dict[int, Typed]]
    blocks: list[dict[str, int]]

    def fit(self) -> Fit:
        table = self.table
        own = [position for reading in self.readings.values() for position in reading.positions]
        firsts = np.array([min(block.values()) if block else own[0] for block in self.blocks])
        grids = {each.name: self._grid(each, firsts) for each in self.schema.fields}
        is_given = {name: ~are_missing(values) | is_broken for name, (values, is_broken) in grids.items()}
        from_cells = [name for name, positions in self.measures.items() if positions]
        from_cells = from_cells or [name for name, reading in self.readings.items() if reading.positions]
        is_row = np.any([is_given[name] for name in from_cells], axis=0) & ~table.is_total[:, None]
        is_heading, is_stray = self._short_records(grids)
        left_out = np.flatnonzero(is_stray & ~is_heading & is_row.any(axis=1))
        is_row &= ~(is_heading | is_stray)[:, None]
        is_skipped = np.zeros_like(is_row)
        for each in self.schema.fields:
            is_skipped |= _matching(each, grids[each.name], each.skip)
            is_row &= ~_matching(each, grids[each.name], each.totals) | table.is_labelled[:, firsts]
        records, blocks = chosen = np.nonzero(is_row & ~is_skipped)
        columns = [
            Column(each.name, column_type(each.type), grids[each.name].values[chosen], decimals=each.decimals or 0)
            for each in self.schema.fields
        ]
        findings = [*self._gaps(grids, chosen, firsts), *self._columns_left_out()]
        for code, own_records in (
            (Code.ROW_LEFT_OUT, left_out),
            (Code.TAKEN_FOR_TOTAL, np.flatnonzero(table.is_like_total)),
        ):
            findings += [Finding(code, table.boxes_of(own_records, np.zeros_like(own_records)))] * bool(
                len(own_records)
            )
        figures = [
            self._figures(each, columns[at], chosen, is_row & is_skipped) for at, each in enumerate(self.schema.fields)
        ]
        labels = {
            each.name: list(islice(filter(None, dict.fromkeys(each.texts())), _MOST_LABELS))
            for each in columns
            if each.name in self.readings and (each.type == Type.TEXT or not self.readings[each.name].positions)
        }
        return Fit(columns, records, firsts[blocks], self.readings, labels, list(filter(None, figures)), findings)

    def _grid(self, wanted: Field, firsts: Indices) -> Typed:
        """Give a field's values as (n_records, n_blocks)."""
        shape = len(self.table), len(self.blocks)
        if reading := self.readings.get(wanted.name):
            both = (each[:, firsts] if reading.is_across else each for each in (reading.values, reading.is_broken))
            return Typed(*(np.broadcast_to(each, shape) for each in both))
        values = np.full(shape, None, object) if column_type(wanted.type) == Type.TEXT else np.full(shape, np.nan)
        grid = Typed(values, np.zeros(shape, bool))
        for at, block in enumerate(self.blocks):
            if wanted.name in block:
                grid.values[:, at], grid.is_broken[:, at] = self.measures[wanted.name][block[wanted.name]]
        return grid

    def _short_records(self, grids: dict[str, Typed]) -> tuple[Mask, Mask]:
        """Tell the short records that served as headings, and the sparse ones that have none of the wanted figures."""
        table = self.table
        if not table.is_sparse.any():
            return table.is_short, table.is_short
        rows = {row for each in self.readings.values() if each.rows is not None for row in each.rows.tolist()}
        amounts = [~are_missing(grids[each.name].values) for each in self.schema.fields if self._positions(each)]
        has_figures = np.any(amounts, axis=(0, 2)) if amounts else np.ones(len(table), bool)
        return table.is_short & np.isin(table.rows, list(rows - {NO_ROW})), table.is_sparse & ~has_figures

    def _positions(self, wanted: Field) -> list[int]:
        """Give the columns that a field's numbers come from, or none if it is no field of figures."""
        reading = self.readings.get(wanted.name)
        positions = reading.positions if reading else list(self.measures.get(wanted.name, ()))
        is_part = reading is not None and any(source.pattern for source in reading.sources)
        is_figures = wanted.type in NUMERIC and not is_part
        return [at for at in positions if is_figures and at >= self.table.first_measure]

    def _gaps(self, grids: dict[str, Typed], chosen: tuple[Indices, ...], firsts: Indices) -> Iterator[Finding]:
        """Report the values that break their type, and the labels that were not found."""
        records, blocks = chosen
        for wanted in self.schema.fields:
            reading, is_broken = self.readings.get(wanted.name), grids[wanted.name].is_broken[chosen]
            if is_broken.any():
                of_blocks = np.array([block.get(wanted.name, 0) for block in self.blocks])[blocks]
                positions = np.full(len(blocks), (reading.positions or [0])[0]) if reading else of_blocks
                cells = self.table.boxes_of(records[is_broken], positions[is_broken])
                yield Finding(Code.BROKEN_TYPE, cells, (wanted.name, reading.form(wanted) if reading else wanted.type))
            if reading and not reading.positions and not wanted.optional:
                is_empty = are_missing(grids[wanted.name].values[chosen]) & ~is_broken
                if reading.is_across:
                    blank = (self.table.names[at] for at in np.unique(firsts[blocks[is_empty]]).tolist())
                    yield from (Finding(Code.EMPTY_LABEL, details=(wanted.name,), column=name) for name in blank)
                elif is_empty.any():
                    cells = self.table.boxes_of(records[is_empty], firsts[blocks[is_empty]])
                    yield Finding(Code.EMPTY_FIELD, cells, (wanted.name,))

    def _columns_left_out(self) -> Iterator[Finding]:
        """Report the columns of figures whose header gives a field nothing, unless the schema names its columns."""
        values = [source for each in self.schema.fields for source in each.sources if source.place == Place.VALUE]
        used = {position for reading in self.readings.values() for position in reading.positions}
        used |= {position for block in self.blocks for position in block.values()}
        for name, reading in self.readings.items():
            is_unnamed = reading.is_broken | are_missing(reading.values)
            for at in np.flatnonzero(is_unnamed).tolist() if reading.is_across else ():
                column = self.table.columns[at]
                is_wanted = any(
                    not has_words(each.pattern) or has_label(self.table, at, each.pattern) for each in values
                )
                if (
                    is_wanted
                    and column.type in NUMERIC
                    and not column.derived
                    and at not in used
                    and at >= self.table.first_measure
                ):
                    yield Finding(Code.COLUMN_LEFT_OUT, details=(name,), column=column.name)

    def _figures(self, wanted: Field, column: Column, chosen: tuple[Indices, ...], is_skipped: Mask) -> Figures | None:
        """Put a field's numbers back where they came from, beside the totals that the table states for them."""
        table, positions = self.table, self._positions(wanted)
        if not positions or (wanted.name in self.readings and len(positions) > 1):
            return None
        origins = np.array([block.get(wanted.name, positions[0]) for block in self.blocks])
        totals = []
        if wanted.name not in self.readings:
            patterns = [source.pattern for source in wanted.sources if source.place == Place.VALUE]
            derived = (at for at, each in enumerate(table.columns) if each.derived and at not in positions)
            totals = [at for at in derived if any(not each or has_label(table, at, each) for each in patterns)]
        positions = sorted({*positions, *totals})
        read = (typed(table.columns[at], Type.NUMBER, wanted.spelling, self.sheet.stored) for at in positions)
        stated = np.column_stack([each.values for each in read])
        taken, is_value = np.full_like(stated, np.nan), ~column.missing
        of_blocks, (records, blocks) = np.searchsorted(positions, origins), chosen
        taken[records[is_value], of_blocks[blocks[is_value]]] = column.values[is_value]
        is_withheld, (records, blocks) = withheld_cells(table, positions, stated), np.nonzero(is_skipped)
        skipped = records, of_blocks[blocks]
        is_withheld[skipped], taken[skipped] = True, stated[skipped]
        return Figures(wanted.name, positions, stated, taken, is_withheld, [positions.index(at) for at in totals])
