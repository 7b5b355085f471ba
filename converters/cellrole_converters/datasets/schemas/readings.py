"""Reading one field of a table from all its sources."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.datasets.schemas.patterns import part_of
from cellrole_converters.datasets.schemas.places import Found, filled_down, read_headings, read_source
from cellrole_converters.datasets.schemas.schema import Field, FieldSource, Place
from cellrole_converters.datasets.sheets import NO_ROW, Line, LineKind, Mask, SheetView, TableView
from cellrole_converters.datasets.values import are_missing, typed
from cellrole_converters.sheet import Coordinates

_POSITIONAL = (Place.HEADER, Place.TITLE)  # these nearly always give something, so they fill no gaps of other sources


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


def end_with_outer_groups(readings: Iterable[Reading]) -> None:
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
