"""A schema, which says where each field of a data set comes from, and its form as schema.toml."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePath
from typing import Any, NamedTuple, Self, get_args

from cellrole_converters.datasets.schemas.patterns import is_well_formed
from cellrole_converters.datasets.values import TYPES
from cellrole_converters.errors import CellroleError
from cellrole_converters.file_names import safe_name
from cellrole_converters.labels import name_of
from cellrole_converters.readers.files import File
from cellrole_converters.tables.table import DateOrder, DecimalSign

SCHEMA_FILE = "schema.toml"
_QUOTED = r"'(?:[^']|'')*'"
_SOURCE = re.compile(
    rf"(?P<place>\w+)(?: +(?P<number>-?[1-9]\d*)| +(?P<name>{_QUOTED}))?(?: +like +(?P<pattern>{_QUOTED}))?"
)
_SPELLINGS = (*get_args(DecimalSign), *get_args(DateOrder))
_FIELD_KEYS: dict[str, type] = {
    "type": str,
    "from": list,
    "optional": bool,
    "fill": bool,
    "spelling": str,
    "unit": str,
    "decimals": int,
    "skip": list,
    "totals": list,
}
_SCHEMA_KEYS: dict[str, type] = {"name": str, "only": list, "seen": list, "dash_is_zero": bool, "fields": dict}
_KINDS = {str: "a text in quotes", list: "a text or a list of texts", bool: "true or false", int: "a number"}
_MOST_DECIMALS = 15


class Place(StrEnum):
    """Where a field may come from. Of two that both explain the examples, the earlier is preferred."""

    VALUE = "value"
    COLUMN = "column"
    HEADER = "header"
    KEY = "key"
    GROUP = "group"
    SHEET = "sheet"
    FILE = "file"
    FOLDER = "folder"
    HEADING = "heading"
    TITLE = "title"
    NOTE = "note"
    BELOW = "below"
    CELL = "cell"
    PERIOD = "period"
    CONSTANT = "constant"


_NUMBERED = (Place.COLUMN, Place.HEADER, Place.GROUP, Place.FOLDER, Place.TITLE, Place.NOTE)
_NAMED = (Place.COLUMN, Place.KEY, Place.BELOW, Place.CELL, Place.CONSTANT)


class FieldSource(NamedTuple):
    """One place that a field may come from, such as `title -1 like '{} County'`."""

    place: Place
    number: int = 0  # from 1, or from -1 for the last; 0 if it has none
    name: str = ""
    pattern: str = ""

    def __str__(self) -> str:
        name, pattern = ("'" + text.replace("'", "''") + "'" if text else "" for text in (self.name, self.pattern))
        return " ".join(filter(None, [self.place, str(self.number or name), pattern and f"like {pattern}"]))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read what `str` gives. Raise ValueError with the reason if it is no source."""
        match = _SOURCE.fullmatch(text.strip())
        if not match or match["place"].lower() not in set(Place):
            raise ValueError(f'{text!r} is not like "column \'Town\'" or "title 1"; the places are {", ".join(Place)}')
        name, pattern = ((match[part] or "''")[1:-1].replace("''", "'") for part in ("name", "pattern"))
        source = cls(Place(match["place"].lower()), int(match["number"] or 0), name, pattern)
        if (source.number and source.place not in _NUMBERED) or (name and source.place not in _NAMED):
            raise ValueError(f"{source.place} takes no {'name' if name else 'number'}")
        if source.place in _NAMED and not (name or source.number):
            raise ValueError(f"{source.place} needs a name in single quotes")
        if source.place == Place.HEADING and not pattern:
            raise ValueError("heading needs a pattern, as in \"heading like 'Account: {}'\"")
        if not is_well_formed(pattern):
            raise ValueError(f"{pattern!r} may have only one pair of braces")
        return source


class Field(NamedTuple):
    """A column of the data set."""

    name: str
    type: str
    sources: tuple[FieldSource, ...]  # the first that gives a value counts
    optional: bool = False  # a table without it fits too
    fill: bool = False  # an empty cell stands for the value above
    spelling: str = ""  # the decimal sign or the order of dates, where text leaves that open
    unit: str | None = None  # tables in another do not fit
    decimals: int | None = None  # the fewest that are written
    skip: tuple[str, ...] = ()  # patterns of the values whose rows are not wanted
    totals: tuple[str, ...] = ()  # the same, for labels of totals. A person's labels in a sheet outrank these

    def has(self, *places: Place) -> bool:
        """Tell whether it may come from any of these places."""
        return any(source.place in places for source in self.sources)


@dataclass(frozen=True)
class Schema:
    """The fields of a data set, and what tells its tables from others."""

    name: str
    fields: tuple[Field, ...]
    only: tuple[FieldSource, ...] = ()  # if there are any, a table must have one of them
    seen: tuple[str, ...] = ()  # labels and titles that its tables are known by
    dash_is_zero: bool = False  # or else it is a missing figure

    def to_toml(self) -> str:
        """Give the text of schema.toml."""
        settings = {"name": self.name, "only": list(map(str, self.only)), "seen": list(self.seen)}
        lines = [f"{key} = {_toml(value)}" for key, value in settings.items() if value]
        lines += ["dash_is_zero = true"] * self.dash_is_zero
        lines += ["", "[fields]"]
        for field in self.fields:
            key = field.name if re.fullmatch(r"[A-Za-z0-9_-]+", field.name) else _toml(field.name)
            lines.append(f"{key} = {{ {', '.join(_settings_of(field))} }}")
        return "\n".join(lines) + "\n"


def _settings_of(field: Field) -> Iterator[str]:
    sources = list(map(str, field.sources))
    yield f"type = {_toml(field.type)}, from = {_toml(sources if len(sources) > 1 else sources[0])}"
    for key, default in Field._field_defaults.items():
        if getattr(field, key) != default:
            yield f"{key} = {_toml(getattr(field, key))}"


def _toml(value: object) -> str:
    """JSON is TOML too, once the characters that TOML lacks are gone."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode().replace("\x7f", r"\u007f")


def read_schema(file: File) -> Schema:
    """Read schema.toml, and refuse one that cannot work with a message that names the fault."""
    try:
        settings = _checked(tomllib.loads(file.read_bytes().decode("utf-8-sig")), _SCHEMA_KEYS)
        fields = tuple(_field(*pair) for pair in settings.get("fields", {}).items())
        only = tuple(map(FieldSource.parse, settings.get("only", ())))
        if not any(field.has(Place.COLUMN, Place.VALUE) for field in fields):
            raise ValueError("needs [fields], of which at least one comes from a column or from value")
        if any(field.has(Place.HEADER) for field in fields) and not any(field.has(Place.VALUE) for field in fields):
            raise ValueError('a field from the header needs another with from = "value"')
        if len({field.name.casefold() for field in fields}) < len(fields):
            raise ValueError("two fields have names that differ only in their case")
    except OSError as error:
        raise CellroleError(f"{name_of(file)}: {error.strerror}") from error
    except UnicodeDecodeError:
        raise CellroleError(f"{name_of(file)}: is not text in UTF-8") from None
    except ValueError as error:
        raise CellroleError(f"{name_of(file)}: {error}") from None
    name = safe_name(settings.get("name") or PurePath(file.name).stem)
    return Schema(name, fields, only, tuple(settings.get("seen", ())), settings.get("dash_is_zero", False))


def _field(name: str, given: object) -> Field:
    """A field with only a type comes from the column of its name."""
    try:
        settings = _checked(given if isinstance(given, dict) else {"type": given}, _FIELD_KEYS)
        sources = tuple(map(FieldSource.parse, settings.pop("from", ()))) or (FieldSource(Place.COLUMN, name=name),)
        field = Field(name, settings.pop("type", "text"), sources, **settings)
        if not name.strip():
            raise ValueError("needs a name")
        if field.type not in TYPES:
            raise ValueError(f"the type {field.type!r} is none of {', '.join(TYPES)}")
        if field.spelling not in ("", *_SPELLINGS):
            raise ValueError(f"the spelling {field.spelling!r} is none of {', '.join(_SPELLINGS)}")
        if not 0 <= (field.decimals or 0) <= _MOST_DECIMALS or not all(
            map(is_well_formed, (*field.skip, *field.totals))
        ):
            raise ValueError(f"decimals must be from 0 to {_MOST_DECIMALS}, and skip and totals must hold patterns")
    except ValueError as error:
        raise ValueError(f"the field {name}: {error}") from None
    return field


def _checked(settings: dict[str, Any], kinds: dict[str, type]) -> dict[str, Any]:
    """Refuse unknown keys and values of the wrong kind. Lists become tuples, and one text stands for a list of it."""
    checked = {}
    for key, given in settings.items():
        if key not in kinds:
            raise ValueError(f"{key!r} is none of {', '.join(kinds)}")
        value = [given] if kinds[key] is list and isinstance(given, str) else given
        if type(value) is not kinds[key] or (type(value) is list and not all(isinstance(each, str) for each in value)):
            raise ValueError(f"{key} must be {_KINDS.get(kinds[key], 'a section')}")
        checked[key] = tuple(value) if isinstance(value, list) else value
    return checked
