"""Finding a field in a table of another layout, by its name or by the values that it has had in other tables."""

from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from cellrole_converters.datasets.names import are_contrasted, is_reworded
from cellrole_converters.datasets.schemas.fitting import KnownValues
from cellrole_converters.datasets.schemas.kinship import is_telling
from cellrole_converters.datasets.schemas.patterns import has_words
from cellrole_converters.datasets.schemas.places import read_source, sources_in
from cellrole_converters.datasets.schemas.readings import Reading, read_field
from cellrole_converters.datasets.schemas.schema import Field, FieldSource, Place, Schema
from cellrole_converters.datasets.sheets import SheetView, TableView
from cellrole_converters.grammar.units import split_unit
from cellrole_converters.grammar.words import spaced, words_of
from cellrole_converters.tables.table import NUMERIC

_LEAST_KNOWN = 0.6  # the share of a place's texts that the field must have had before
_FEWEST_KNOWN = 2  # texts of a column or a header; one may be there by chance
_MOST_COMPARED = 200  # texts of one place
_BY_NAME = (Place.COLUMN, Place.KEY)
_BY_VALUES = (Place.COLUMN, Place.HEADER, Place.GROUP, Place.SHEET, Place.TITLE)


class StandIn(NamedTuple):
    """A source that the schema does not name."""

    source: FieldSource
    evidence: str  # "name" or "values"


def find_stand_ins(schema: Schema, sheet: SheetView, table: TableView, known: KnownValues) -> dict[str, StandIn]:
    """Find another source for each field that the table lacks, or whose position there holds unknown values."""
    readings = {field.name: read_field(field, sheet, table) for field in schema.fields}
    named = [each for each in readings.values() if each and not is_by_position(each)]
    taken = {FieldSource(Place.COLUMN, name=table.names[at]) for reading in named for at in reading.positions}
    taken |= {FieldSource(Place.COLUMN, at + 1) for reading in named for at in reading.positions}
    lacks_key = any(not readings[each.name] and each.has(Place.KEY, Place.COLUMN) for each in schema.fields)
    keys = [key for key in islice(sheet.keys, _MOST_COMPARED) if not key[1]] if lacks_key else []
    places = [
        each for each in sources_in(sheet, table, 1, keys) if each not in taken and each != FieldSource(Place.TITLE, 1)
    ]
    found = {}
    # The columns come first, since a table that lacks one of them is not worth more time.
    for field in sorted(schema.fields, key=lambda each: not each.has(Place.COLUMN)):
        reading = readings[field.name]
        if reading and (
            not is_by_position(reading)
            or any(_share_known(each, sheet, table, known[field.name]) for each in reading.sources)
        ):
            continue
        kinds = (*_BY_VALUES, *[Place.KEY] * field.has(Place.KEY, Place.COLUMN))
        if source := _by_name(field, [each for each in places if each.place in _BY_NAME and each.name]):
            found[field.name] = StandIn(source, "name")
        elif source := _by_values(
            field, [each for each in places if each.place in kinds], sheet, table, known[field.name]
        ):
            found[field.name] = StandIn(source, "values")
        elif not (reading or field.optional or field.has(Place.VALUE, Place.GROUP)):
            return {}
    claims = [each.source for each in found.values()]
    return {name: each for name, each in found.items() if claims.count(each.source) == 1}


def is_by_position(reading: Reading) -> bool:
    """Tell whether a field was read from where it usually stands, with no name or word to show that it does."""
    places = (Place.COLUMN, Place.HEADER, Place.TITLE)
    return all(each.place in places and not each.name and not has_words(each.pattern) for each in reading.sources)


def _by_name(field: Field, places: list[FieldSource]) -> FieldSource | None:
    """Give the one column or key whose name is the field's, or that of one of its sources, in nearly the same words."""
    wanted = [(source.name, source.pattern) for source in field.sources if source.name and source.place in _BY_NAME]
    if not any(pattern for _, pattern in wanted):
        # With the field's own name in it, `Qty on hand` is `On hand` for the field `quantity`.
        wanted += [(field.name, ""), *((f"{field.name} {name}", "") for name, _ in wanted)]
    places = [each for each in places if each.place == (Place.KEY if field.has(Place.KEY) else Place.COLUMN)]
    # Figures under a longer name are often others, as `Sales tax` is. A date or a text is seldom there twice.
    for is_alike in (_is_same_name, *[_is_longer_name] * (field.type not in NUMERIC and field.has(*_BY_NAME))):
        if alike := {
            each._replace(pattern=pattern) for name, pattern in wanted for each in places if is_alike(name, each.name)
        }:
            return alike.pop() if len(alike) == 1 else None
    return None


def _is_longer_name(first: str, second: str) -> bool:
    one, other = (words_of(spaced(name)) for name in (first, second))
    return bool(one) and set(one) < set(other) and not are_contrasted(one, other)


def _is_same_name(first: str, second: str) -> bool:
    """A remark in brackets may come or go. The units are compared when the table is fitted."""
    whole = [_words_of(name) for name in (first, second)]
    bare = [_words_of(name.partition(" (")[0] or name) for name in (first, second)]
    has_one_remark = (" (" in first) != (" (" in second) and not are_contrasted(*whole)
    return bool(whole[0]) and (whole[0] == whole[1] or is_reworded(*whole) or (has_one_remark and bare[0] == bare[1]))


def _words_of(name: str) -> tuple[str, ...]:
    """Give a name's words without its unit, unless that is all of it, as in `Hours`."""
    return words_of(split_unit(name)[0]) or words_of(spaced(name))


def _by_values(
    field: Field, places: list[FieldSource], sheet: SheetView, table: TableView, known: Collection[str]
) -> FieldSource | None:
    """Give the place whose texts the field has had most, unless two columns have them, as home and away teams do."""
    patterns = dict.fromkeys(["", *(source.pattern for source in field.sources)])
    sources = [place._replace(pattern=pattern) for place in places for pattern in patterns] if known else []
    shares = {each: share for each in sources if (share := _share_known(each, sheet, table, known)) >= _LEAST_KNOWN}
    if len({each.number for each in shares if each.place == Place.COLUMN and each.number}) > 1:
        return None
    return min(shares, key=lambda each: (-shares[each], list(Place).index(each.place), not each.name), default=None)


def _share_known(source: FieldSource, sheet: SheetView, table: TableView, known: Collection[str]) -> float:
    if not (found := read_source(source, sheet, table)):
        return 0
    is_total = [each.derived for each in table.columns] if found.is_across else table.is_total.tolist()
    pairs = zip(found.column.texts(slice(_MOST_COMPARED)), is_total, strict=False)
    texts = {" ".join(text.split()) for text, is_left_out in islice(pairs, _MOST_COMPARED) if text and not is_left_out}
    count = sum(text in known for text in texts if is_telling(text))
    fewest = min(_FEWEST_KNOWN, len(table) - int(table.is_total.sum())) if source.place == Place.COLUMN else 1
    return count / len(texts) if texts and count >= fewest else 0
