"""Choosing a field's type, spelling and unit, by its example values and by what its sources hold elsewhere."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from cellrole_converters.datasets.schemas.examples import Location, Wanted
from cellrole_converters.datasets.schemas.fitting import has_label
from cellrole_converters.datasets.schemas.places import read_source
from cellrole_converters.datasets.schemas.probes import Probes
from cellrole_converters.datasets.schemas.schema import Field, Place
from cellrole_converters.datasets.sheets import SheetView, TableView, key_of
from cellrole_converters.datasets.values import MOMENTS, PERIODS, are_missing, column_type, readings_of, typed
from cellrole_converters.grammar.units import Unit
from cellrole_converters.tables.table import NUMERIC, Column, DateOrder, DecimalSign, Type

_MOST_BROKEN = 0.1  # the share of values of another type, beyond which a field is text


class _Held(NamedTuple):
    """What a field's source holds in one table."""

    column: Column
    sheet: SheetView
    unit: Unit | None  # if it is a whole column of the table


def with_type(field: Field, shown: Sequence[tuple[Wanted, Location]], probes: Probes) -> tuple[Field, str]:
    """Give the field the narrowest type that holds its values, and say what leaves that open, if anything does."""
    shown = [(wanted, place) for wanted, place in shown if wanted.text]
    held = [each for probe in probes.tables for each in _held(field, probe.sheet, probe.table)]
    own = [(wanted.on(place.sheet), list(_held(field, place.sheet, place.table))) for wanted, place in shown]
    for type_name in _types_of([wanted for wanted, _ in shown], held):
        names = {
            key_of(each.name)
            for each in field.sources
            if each.place == Place.VALUE or (each.place == Place.COLUMN and each.name and not each.pattern)
        }
        if type_name == Type.INTEGER and any(name in probes.fractional for name in names):
            continue
        kinds = DecimalSign if type_name in NUMERIC else DateOrder if type_name in MOMENTS else None
        spellings = [each for each in ("", *get_args(kinds)) if _gives_all(own, type_name, each)]
        broken = {spelling: _share_broken(held, type_name, spelling) for spelling in spellings}
        # A code such as 007 or A7 is no slip among numbers, as a word among figures is.
        codes = [
            each
            for each in held
            if type_name in NUMERIC and not each.column.is_figures and each.column.type == Type.TEXT
        ]
        if (
            any(name in probes.worded for name in names)
            and type_name in NUMERIC
            or _share_broken(codes, type_name, spellings[-1] if spellings else "")
        ):
            continue
        least = min(broken.values(), default=1)
        is_narrow = type_name in (Type.INTEGER, Type.DATE) and least > min(
            _share_broken(held, _wider(type_name), each) for each in spellings or [""]
        )
        if is_narrow or least > _MOST_BROKEN:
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
        return field._replace(unit=_unit(own) if type_name in NUMERIC else None), ""
    return field, ""


def _wider(type_name: str) -> Type:
    return Type.NUMBER if type_name == Type.INTEGER else Type.DATETIME


def _held(field: Field, sheet: SheetView, table: TableView) -> Iterator[_Held]:
    records = (~table.is_total & ~table.is_short).nonzero()[0]
    has_figures = any(each.type != Type.TEXT or each.is_figures for each in table.columns[table.first_measure :])
    for source in field.sources:
        if source.place == Place.VALUE:
            for at, column in list(enumerate(table.columns))[table.first_measure :]:
                is_wanted = has_label(table, at, source.pattern) if source.pattern else not column.derived
                if is_wanted and (column.type != Type.TEXT or column.is_figures or not has_figures):
                    yield _Held(column.only(records), sheet, table.units[at])
        elif found := read_source(source, sheet, table):
            chosen = [at for at, each in enumerate(table.columns) if not each.derived] if found.is_across else records
            unit = None if found.position is None or source.pattern else table.units[found.position]
            yield _Held(found.column.only(chosen), sheet, unit)
            if not found.column.missing.any():
                return


def _types_of(values: list[Wanted], held: list[_Held]) -> list[str]:
    """List the types but text that the example values may have, the narrowest first. With none, the columns tell."""
    types = (Type.INTEGER, Type.NUMBER, Type.DATE, Type.DATETIME, Type.TIME, Type.BOOLEAN)
    if not values:
        return [each for each in types if any(one.column.type == each for one in held)]
    periods = [each for each in PERIODS if all(value.period == each for value in values)]
    return periods or [each for each in types if all(readings_of(value.text, each) for value in values)]


def _gives_all(own: list[tuple[Wanted, list[_Held]]], type_name: str, spelling: str) -> bool:
    """Tell whether each example's value comes out of its table under this type and spelling."""

    def gives(wanted: Wanted, held: _Held) -> bool:
        values = typed(held.column, type_name, spelling, held.sheet.stored).values
        return bool(wanted.equals(Column("", column_type(type_name), values)).any())

    return all(any(gives(wanted, each) for each in held) for wanted, held in own)


def _share_broken(held: list[_Held], type_name: str, spelling: str) -> float:
    read = [typed(each.column, type_name, spelling, each.sheet.stored) for each in held]
    broken = sum(int(each.is_broken.sum()) for each in read)
    return broken / max(1, broken + sum(int((~are_missing(each.values)).sum()) for each in read))


def _decimals(values: list[Wanted], type_name: str) -> int | None:
    """Keep the zero of 75.50, if all examples are written with as many decimals."""
    fractions = [value.text.rpartition(".")[2] if "." in value.text else "" for value in values]
    is_padded = len(set(map(len, fractions))) == 1 and any(each.endswith("0") for each in fractions)
    return len(fractions[0]) if type_name == Type.NUMBER and is_padded and all(map(str.isdigit, fractions)) else None


def _unit(own: list[tuple[Wanted, list[_Held]]]) -> str | None:
    """Give the one unit of the examples' columns, or "" if they state none."""
    units = {each.unit for _, columns in own for each in columns if each.unit is not None}
    return None if len(units) != 1 or min(units).varies else str(min(units))
