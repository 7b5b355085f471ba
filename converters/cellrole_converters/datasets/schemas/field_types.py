"""Choosing a field's type, spelling and unit, by its example values and by what its sources hold elsewhere."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, get_args

from cellrole_converters.datasets.schemas.examples import Location, Wanted
from cellrole_converters.datasets.schemas.fitting import has_label
from cellrole_converters.datasets.schemas.places import read_source
from cellrole_converters.datasets.schemas.probes import Probe
from cellrole_converters.datasets.schemas.schema import Field, Place
from cellrole_converters.datasets.sheets import SheetView, TableView, key_of
from cellrole_converters.datasets.values import MOMENTS, PERIOD, are_missing, column_type, readings_of, typed
from cellrole_converters.grammar.units import Unit
from cellrole_converters.tables.table import NUMERIC, Column, DateOrder, DecimalSign, Type

_MOST_BROKEN = 0.1  # the share of values of another type, beyond which a field is text


class _Held(NamedTuple):
    """What a field's source holds in one table."""

    column: Column
    sheet: SheetView
    unit: Unit | None  # if it is a whole column of the table


def with_type(
    field: Field, shown: Sequence[tuple[Wanted, Location]], probes: Sequence[Probe], fractional: Collection[str]
) -> tuple[Field, str]:
    """Give the field the narrowest type that holds its values, and say what leaves that open, if anything does.

    `fractional` has the names of the columns that have fractions somewhere, and "" if unpivoted ones do.
    """
    shown = [(wanted, place) for wanted, place in shown if wanted.text]
    held = [each for probe in probes for each in _held(field, probe.sheet, probe.table)]
    own = [(wanted.on(place.sheet), list(_held(field, place.sheet, place.table))) for wanted, place in shown]
    for type_name in _types_of([wanted for wanted, _ in shown], own):
        names = (key_of(source.name) for source in field.sources if source.place in (Place.COLUMN, Place.VALUE))
        if type_name == Type.INTEGER and any(name in fractional for name in names):
            continue
        kinds = DecimalSign if type_name in NUMERIC else DateOrder if type_name in MOMENTS else None
        spellings = [each for each in ("", *get_args(kinds)) if _gives_all(own, type_name, each)]
        broken = {spelling: _share_broken(held, type_name, spelling) for spelling in spellings}
        is_typed = any(each.column.type != Type.TEXT or each.column.is_figures for each in held)
        least = min(broken.values(), default=1)
        is_narrow = type_name in (Type.INTEGER, Type.DATE) and least > min(
            _share_broken(held, _wider(type_name), each) for each in spellings or [""]
        )
        if is_narrow or least > _MOST_BROKEN * (is_typed or type_name not in NUMERIC):
            continue
        best = [each for each in spellings if broken[each] == least]
        proven = [each for each in best if any(other.column.spelling == each for other in held)]
        if best[0] and len(best) > 1 and len(proven) != 1:
            option = "--decimal" if type_name in NUMERIC else "--dates"
            return field, f"{field.name} is left as text, since it can be read in two ways; {option} settles that"
        spelling = best[0] and (proven or best)[0]
        field = field._replace(
            type=type_name, spelling=spelling, decimals=_decimals([each for each, _ in shown], type_name)
        )
        return field._replace(unit=_unit(own, held) if type_name in NUMERIC else None), ""
    return field, ""


def _wider(type_name: str) -> Type:
    return Type.NUMBER if type_name == Type.INTEGER else Type.DATETIME


def _held(field: Field, sheet: SheetView, table: TableView) -> Iterator[_Held]:
    records = (~table.is_total & ~table.is_short).nonzero()[0]
    for source in field.sources:
        if source.place == Place.VALUE:
            for at, column in list(enumerate(table.columns))[table.first_measure :]:
                if has_label(table, at, source.pattern) if source.pattern else not column.derived:
                    yield _Held(column.only(records), sheet, table.units[at])
        elif found := read_source(source, sheet, table):
            chosen = [at for at, each in enumerate(table.columns) if not each.derived] if found.is_across else records
            unit = None if found.position is None or source.pattern else table.units[found.position]
            yield _Held(found.column.only(chosen), sheet, unit)
            if not found.column.missing.any():
                return


def _types_of(values: list[Wanted], own: list[tuple[Wanted, list[_Held]]]) -> list[str]:
    """List the types but text that the example values may have, the narrowest first."""
    if values and all(each.is_period for each in values):
        is_as_written = all(any(wanted.text in each.column.texts() for each in held) for wanted, held in own)
        return [] if is_as_written else [PERIOD]
    types = (Type.INTEGER, Type.NUMBER, Type.DATE, Type.DATETIME, Type.TIME, Type.BOOLEAN)
    return [each for each in types if values and all(readings_of(value.text, each) for value in values)]


def _gives_all(own: list[tuple[Wanted, list[_Held]]], type_name: str, spelling: str) -> bool:
    """Tell whether each example's value comes out of its table under this type and spelling."""

    def gives(wanted: Wanted, held: _Held) -> bool:
        values = typed(held.column, type_name, spelling, held.sheet.stored).values
        return bool(wanted.equals(Column("", column_type(type_name), values)).any())

    return all(any(gives(wanted, each) for each in held) for wanted, held in own)


def _share_broken(held: list[_Held], type_name: str, spelling: str) -> float:
    """A column of words beside the unpivoted figures does not count."""
    read = [typed(each.column, type_name, spelling, each.sheet.stored) for each in held]
    read = [
        each
        for each, source in zip(read, held, strict=True)
        if source.unit is None or source.column.is_figures or not are_missing(each.values).all()
    ]
    broken = sum(int(each.is_broken.sum()) for each in read)
    return broken / max(1, broken + sum(int((~are_missing(each.values)).sum()) for each in read))


def _decimals(values: list[Wanted], type_name: str) -> int | None:
    """Keep the zero of 75.50, if all examples are written with as many decimals."""
    fractions = [value.text.rpartition(".")[2] if "." in value.text else "" for value in values]
    is_padded = len(set(map(len, fractions))) == 1 and any(each.endswith("0") for each in fractions)
    return len(fractions[0]) if type_name == Type.NUMBER and is_padded and all(map(str.isdigit, fractions)) else None


def _unit(own: list[tuple[Wanted, list[_Held]]], held: list[_Held]) -> str | None:
    """Give the one unit of the examples' columns. That none is stated is worth saying only if others state one."""
    units = {each.unit for _, columns in own for each in columns if each.unit is not None}
    if len(units) != 1 or (unit := units.pop()).varies:
        return None
    return str(unit) if unit.is_stated or any(each.unit and each.unit.scale for each in held) else None
