"""Choosing the name that each table's columns get in their data set."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cellrole_converters.datasets.combining.column_map import ColumnMap
from cellrole_converters.datasets.combining.layouts import ColumnKind, Field, Member
from cellrole_converters.datasets.combining.matching import ColumnMatch, match_columns
from cellrole_converters.datasets.stacking import RESERVED
from cellrole_converters.errors import CellroleError
from cellrole_converters.findings import Code, Finding
from cellrole_converters.grammar.units import Unit, split_unit
from cellrole_converters.tables.headers import unique_names
from cellrole_converters.tables.table import UNIT, VALUE


class Naming(NamedTuple):
    """A column's name in its data set, with what the user should know about that choice."""

    name: str
    findings: tuple[Finding, ...]


class Names:
    """The names of one data set's columns. Those that the user gave win over those that matching finds."""

    def __init__(self, data_set: str, members: list[Member], column_map: ColumnMap | None) -> None:
        self._data_set, self._column_map = data_set, column_map
        layouts = list(dict.fromkeys(member.layout for member in members))
        matches = match_columns(layouts)
        self._matches = {pair: match for match in matches for pair in match.fields.items()}
        given = defaultdict[ColumnMatch, dict[str, None]](dict)
        self._units = defaultdict[str, set[Unit]](set)  # of the columns that the user gave each name
        for member in members if column_map else ():
            for field, name in self._given(member).items():
                given[self._matches[member.layout, field]][name] = None
                if field.unit.is_stated and not field.key.level:
                    self._units[name.casefold()].add(field.unit)
        self.follows_map = bool(given)
        is_long = any(layout.is_long for layout in layouts)
        reserved = [*RESERVED, UNIT] if is_long else [*RESERVED]
        taken = [name for match, names in given.items() if not match.usual.key.level for name in names]
        self._names = _own_names([match for match in matches if len(given.get(match, ())) != 1], [*reserved, *taken])
        self._names |= {match: min(names) for match, names in given.items() if len(names) == 1}
        self.columns = _in_order(matches, given, self._names, is_long=is_long)
        self._reserved = {name.casefold() for name in reserved}

    def of(self, member: Member) -> dict[Field, Naming]:
        """Give the name that each listed field of a table gets."""
        given = self._given(member)
        namings = {
            field: Naming(given[field], self._mixed_units(field, given[field]))
            if field in given
            else self._found(member, field, given)
            for field in member.layout.fields
            if field.is_listed
        }
        names = [(field.key.level, naming.name.casefold()) for field, naming in namings.items()]
        if self._column_map and (len(set(names)) < len(names) or any(("", name) in names for name in self._reserved)):
            fault = f"gives two columns of {member.source} the same combined_column"
            raise CellroleError(f"{self._column_map.name}: {fault}")
        return namings

    def _given(self, member: Member) -> dict[Field, str]:
        if self._column_map is None:
            return {}
        fields = (field for field in member.layout.fields if field.is_listed)
        return {
            each: name for each in fields if (name := self._column_map.name_of(self._data_set, member.source, each))
        }

    def _mixed_units(self, field: Field, name: str) -> tuple[Finding, ...]:
        units = sorted(map(str, self._units[name.casefold()]))
        return (Finding(Code.JOINED_UNITS, (), (name, ", ".join(units)), field.name),) if len(units) > 1 else ()

    def _found(self, member: Member, field: Field, given: dict[Field, str]) -> Naming:
        match = self._matches[member.layout, field]
        choices = self._choices(match, field, given)
        return Naming(self._names[match], tuple(Finding(code, (), details, field.name) for code, details in choices))

    def _choices(
        self, match: ColumnMatch, field: Field, given: dict[Field, str]
    ) -> Iterator[tuple[Code, tuple[str, ...]]]:
        if field.key.words != match.usual.key.words:
            yield Code.RENAMED_COLUMN, (self._names[match],)
        elif field.kind == ColumnKind.FIGURES and field.unit != match.usual.unit:
            yield Code.ASSUMED_UNIT, (str(field.unit.completed_by(match.usual.unit)),)
        if match.kept_from and self._names[match.kept_from[0]] not in given.values():
            yield Code.KEPT_APART, (self._names[match.kept_from[0]], match.kept_from[1])


def _in_order(
    matches: list[ColumnMatch],
    given: dict[ColumnMatch, dict[str, None]],
    names: dict[ColumnMatch, str],
    *,
    is_long: bool,
) -> list[str]:
    """List the names of the data set's columns. A long table's values come after all its labels."""
    columns = [match for match in matches if not match.usual.key.level]
    columns.sort(key=lambda match: is_long and match.usual.name == VALUE)
    return [name for match in columns for name in (*given.get(match, ()), names[match])]


def _own_names(matches: list[ColumnMatch], reserved: list[str]) -> dict[ColumnMatch, str]:
    """Name each column as most tables do, and add its unit where two would have one name."""
    columns = [match for match in matches if not match.usual.key.level]
    counts = Counter(name.casefold() for name in (*reserved, *(match.usual.name for match in columns)))
    names = [
        f"{name} ({unit})" if counts[name.casefold()] > 1 and unit != split_unit(name)[1] else name
        for name, unit in ((match.usual.name, match.usual.unit) for match in columns)
    ]
    unique = dict(zip(columns, unique_names(names, reserved), strict=True))
    return {match: unique.get(match, match.usual.name) for match in matches}
