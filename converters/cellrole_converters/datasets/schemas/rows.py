"""The rows of a table that fits a schema, with what its user should know about them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from cellrole_converters.datasets.checks import Figures, withheld_cells
from cellrole_converters.datasets.schemas.patterns import has_words, part_of
from cellrole_converters.datasets.schemas.readings import Reading, has_label
from cellrole_converters.datasets.schemas.schema import Field, Place, Schema
from cellrole_converters.datasets.sheets import NO_ROW, Mask, SheetView, TableView
from cellrole_converters.datasets.values import Typed, are_missing, column_type, typed
from cellrole_converters.findings import Code, Finding
from cellrole_converters.sheet import Indices
from cellrole_converters.tables.table import NUMERIC, Column, Type

_MOST_LABELS = 1000  # of one field in one table


class Fit(NamedTuple):
    """The rows of one table."""

    columns: list[Column]  # one for each field
    records: Indices  # that each row comes from
    positions: Indices  # of the column that holds each row's first value
    readings: dict[str, Reading]  # of the fields that are not unpivoted values
    labels: dict[str, list[str]]  # the first distinct values of each of those but the columns of figures and dates
    figures: list[Figures]
    findings: list[Finding]


def _matching(wanted: Field, grid: Typed, patterns: Sequence[str]) -> Mask:
    """Tell which of a field's values match any of the patterns."""
    if not patterns:
        return np.zeros(grid.values.shape, bool)
    texts = Column("", column_type(wanted.type), grid.values.ravel()).texts()
    matching = {text for text in set(texts) if any(part_of(text, pattern) for pattern in patterns)}
    return np.array([text in matching for text in texts], bool).reshape(grid.values.shape)


@dataclass
class Rows:
    """The rows of a table that fits: one for each record and each block of columns that has a value there."""

    schema: Schema
    sheet: SheetView
    table: TableView
    readings: dict[str, Reading]
    measures: dict[str, dict[int, Typed]]
    blocks: list[dict[str, int]]

    def fit(self) -> Fit:
        """Make the rows."""
        table = self.table
        own = [position for reading in self.readings.values() for position in reading.positions]
        firsts = np.array([min(block.values()) if block else own[0] for block in self.blocks])
        grids = {each.name: self._grid(each, firsts) for each in self.schema.fields}
        is_given = {name: ~are_missing(values) | is_broken for name, (values, is_broken) in grids.items()}
        from_cells = [name for name, positions in self.measures.items() if positions]
        from_cells = from_cells or [name for name, reading in self.readings.items() if reading.positions]
        has_values = np.any([is_given[name] for name in from_cells], axis=0)
        is_row = has_values & ~table.is_total[:, None]
        is_heading, is_stray = self._short_records(grids)
        left_out = np.flatnonzero(is_stray & ~is_heading & is_row.any(axis=1))
        is_row &= ~(is_heading | is_stray)[:, None]
        is_skipped = np.zeros_like(is_row)
        is_like_total = table.is_like_total | (table.is_unexplained_total & has_values.any(axis=1))
        for each in self.schema.fields:
            is_skipped |= _matching(each, grids[each.name], each.skip)
            is_total = _matching(each, grids[each.name], each.totals) & ~table.is_labelled[:, firsts]
            is_like_total = is_like_total | (is_total.all(axis=1) & is_row.any(axis=1))
            is_row &= ~is_total
        records, blocks = chosen = np.nonzero(is_row & ~is_skipped)
        columns = [
            Column(each.name, column_type(each.type), grids[each.name].values[chosen], decimals=each.decimals or 0)
            for each in self.schema.fields
        ]
        findings = [*self._gaps(grids, chosen, firsts), *self._columns_left_out()]
        for code, own_records in (
            (Code.ROW_LEFT_OUT, left_out),
            (Code.TAKEN_FOR_TOTAL, np.flatnonzero(is_like_total)),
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
        of_figures = (each for each in self.schema.fields if self._positions(each) and not each.fill)
        amounts = [~are_missing(grids[each.name].values) for each in of_figures]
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
                    used.add(at)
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
