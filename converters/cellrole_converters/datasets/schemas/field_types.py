"""Choosing a field's type, spelling and unit, by its example values and by what its sources hold elsewhere."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from cellrole_converters.datasets.schemas.locating import Location
from cellrole_converters.datasets.schemas.places import read_source
from cellrole_converters.datasets.schemas.probes import Probes
from cellrole_converters.datasets.schemas.readings import has_label
from cellrole_converters.datasets.schemas.schema import Field, Place
from cellrole_converters.datasets.schemas.wanted import Wanted
from cellrole_converters.datasets.sheets import SheetView, TableView, key_of
from cellrole_converters.datasets.values import MOMENTS, PERIODS, are_missing, column_type, readings_of, typed
from cellrole_converters.grammar.dates import read_dates
from cellrole_converters.grammar.numerals import numeral_of
from cellrole_converters.grammar.units import Unit
from cellrole_converters.tables.table import NUMERIC, Column, DateOrder, DecimalSign, Type

_WIDER: dict[str, Type] = {Type.INTEGER: Type.NUMBER, Type.DATE: Type.DATETIME}
_MOST_BROKEN = 0.1  # the share of values of another type, beyond which a field is text


class _Held(NamedTuple):
    """What a field's source holds in one table."""

    column: Column
    sheet: SheetView
    unit: Unit | None  # if it is a whole column of the table


def with_type(field: Field, shown: Sequence[tuple[Wanted, Location]], probes: Probes) -> tuple[Field, str]:
    """Give the field the narrowest type that holds its values, and say what leaves that open, if anything does."""
    values = [wanted for wanted, _ in shown if wanted.text]
    own = [(each.on(at.sheet), list(_held(field, at.sheet, at.table))) for each, at in shown if each.text]
    held = [each for probe in probes.tables for each in _held(field, probe.sheet, probe.table)]
    for type_name in _types_of(values, held):
        kinds = DecimalSign if type_name in NUMERIC else DateOrder if type_name in MOMENTS else None
        spellings = [each for each in ("", *get_args(kinds)) if _gives_all(own, type_name, each)]
        if not spellings or _is_too_narrow(field, type_name, held, probes):
            continue
        broken = {spelling: _share_broken(held, type_name, spelling) for spelling in spellings}
        best = [each for each in spellings if broken[each] == min(broken.values())]
        # A part of a text that is no number, as in A7, is a code. Only whole cells have slips.
        if broken[best[0]] > _MOST_BROKEN * (type_name not in NUMERIC or any(each.unit is not None for each in held)):
            continue
        if best[0] and len(best) > 1 and len(best := [each for each in best if _is_proven(each, held)]) != 1:
            option = "--decimal" if type_name in NUMERIC else "--dates"
            return field, f"{field.name} is left as text, since it can be read in two ways; {option} settles that"
        unit = _unit(own) if type_name in NUMERIC else None
        return field._replace(type=type_name, spelling=best[0], decimals=_decimals(values, type_name), unit=unit), ""
    return field, ""


def _is_too_narrow(field: Field, type_name: str, held: list[_Held], probes: Probes) -> bool:
    """Tell whether the field has codes somewhere that are no numbers, or fractions that are not whole."""
    whole = (each for each in field.sources if each.place == Place.VALUE or (each.name and not each.pattern))
    names = {key_of(each.name) for each in whole}
    if (type_name in NUMERIC and names & probes.coded) or (type_name == Type.INTEGER and names & probes.fractional):
        return True
    wider = _WIDER.get(type_name)
    return wider is not None and _share_broken(held, type_name, "") > _share_broken(held, wider, "")


def _is_proven(spelling: str, held: list[_Held]) -> bool:
    """Tell whether any table has text that can only be read in this spelling, as 28/01/2025 can."""
    texts = {text for each in held if each.unit is None for text in each.column.texts()}
    fitting = [set(dates.days) for text in texts if (dates := read_dates([text]))]
    fitting += (set(numeral.decimal_places) for text in texts if (numeral := numeral_of(text)))
    return any(each.column.spelling == spelling for each in held) or {spelling} in fitting


def _held(field: Field, sheet: SheetView, table: TableView) -> Iterator[_Held]:
    records = (~table.is_total & ~table.is_short).nonzero()[0]
    has_figures = any(each.type != Type.TEXT or each.is_figures for each in table.columns[table.first_measure :])
    for source in field.sources:
        if source.place == Place.VALUE:
            for at, column in list(enumerate(table.columns))[table.first_measure :]:
                is_wanted = has_label(table, at, source.pattern) if source.pattern else not column.derived
                is_wanted = is_wanted and (bool(column.header) or not table.levels)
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
    """A column of nothing but words does not count, since its table will not fit."""
    valued = (each for each in held if each.unit is None or any(map(str.isdigit, "".join(each.column.texts()))))
    read = [typed(each.column, type_name, spelling, each.sheet.stored) for each in valued]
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
