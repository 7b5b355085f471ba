"""Making the rows that a schema asks for out of one table, or saying why the table does not fit."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.datasets.schemas.places import read_source
from cellrole_converters.datasets.schemas.readings import Reading, end_with_outer_groups, has_label, read_field
from cellrole_converters.datasets.schemas.rows import Fit, Rows
from cellrole_converters.datasets.schemas.schema import Field, Place, Schema
from cellrole_converters.datasets.sheets import Mask, SheetView, TableView
from cellrole_converters.datasets.values import Typed, are_missing, typed
from cellrole_converters.grammar.units import Unit, split_unit, unit_named
from cellrole_converters.tables.table import Type

KnownValues = Mapping[str, Collection[str]]  # the texts that each field has had so far

_MOST_BROKEN = 0.5  # the share of a column's values that may be of another type


class Misfit(NamedTuple):
    """Why a table is not in the data set."""

    reason: str
    is_near: bool = False  # most of its fields were found, so it may hold rows that are wanted


def fit_table(schema: Schema, sheet: SheetView, table: TableView, known: KnownValues | None = None) -> Fit | Misfit:
    """Give a table's rows, without its totals. With `known`, a line with a known value counts as a heading too."""
    if schema.only and not any(read_source(source, sheet, table) for source in schema.only):
        return Misfit(f"the schema takes only tables with {' or '.join(map(str, schema.only))}")
    outcome = _fit(schema, sheet, table, known)
    if isinstance(outcome, Misfit) and len(table.header_rows) > len(table.levels):
        # Over a single column, two levels of labels look like one name that runs over two rows.
        second = _fit(schema, sheet, table.by_header_rows, known)
        return second if isinstance(second, Fit) or second.is_near > outcome.is_near else outcome
    return outcome


def _fit(schema: Schema, sheet: SheetView, table: TableView, known: KnownValues | None) -> Fit | Misfit:
    readings = {
        each.name: reading
        for each in schema.fields
        if (reading := read_field(each, sheet, table, (known or {}).get(each.name, ())))
    }
    end_with_outer_groups(readings.values())
    unpivoted = [each for each in schema.fields if each.name not in readings and each.has(Place.VALUE)]
    measures = {each.name: _measures(each, sheet, table, readings) for each in unpivoted}
    lacking = [
        each for each in schema.fields if not (each.name in readings or measures.get(each.name) or each.optional)
    ]
    if lacking or not (any(measures.values()) or any(each.positions for each in readings.values())):
        wanted = (f"{each.name} ({' or '.join(map(str, each.sources))})" for each in lacking or schema.fields)
        own = [each for each in schema.fields if each.has(Place.COLUMN, Place.VALUE)]  # titles are shared with others
        is_near = 2 * len(lacking) < len(schema.fields) and 2 * sum(each in lacking for each in own) <= len(own)
        return Misfit(f"it has no {', no '.join(wanted)}", is_near)
    if _share_a_label(table, list(readings.values())):
        return Misfit("its header has too few levels to tell the fields apart", is_near=True)
    blocks = _blocks(table, readings, measures)
    if isinstance(blocks, Misfit):
        return blocks
    return _fault(schema, table, readings, measures) or Rows(schema, sheet, table, readings, measures, blocks).fit()


def _share_a_label(table: TableView, readings: list[Reading]) -> bool:
    """Tell whether two fields come from one level of the header, or one from a line of it that begins the other."""
    numbers = {each.number or -1 for one in readings for each in one.sources if each.place == Place.HEADER}
    if len({(number - (number > 0)) % len(table.levels) for number in numbers}) < len(numbers):
        return True
    first = 0 if len(table.header_rows) > len(table.levels) else -1  # a heading may have joined any of the names
    labels = [str(label) for each in readings if each.is_across for label in each.values[0, first:]]
    lines = (each.values[0, 0] for each in readings if each.rows is not None and (each.rows[:1] >= table.box.top).any())
    return any(isinstance(line, str) and label.startswith(line) for line in lines for label in labels)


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
    texts = {text for each in readings.values() if not each.positions for text in each.values.ravel().tolist()}
    stated = (split_unit(text)[1] for text in texts if isinstance(text, str))
    return any(each.is_stated and each.completed_by(unit) == unit for each in stated)
