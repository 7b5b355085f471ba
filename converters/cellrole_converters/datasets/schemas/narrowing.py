"""Adding to a learned schema what keeps other tables, and totals, out of its data set."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cellrole_converters.datasets.data_set import HeldSheet
from cellrole_converters.datasets.schemas.examples import Example
from cellrole_converters.datasets.schemas.fitting import Misfit, fit_table
from cellrole_converters.datasets.schemas.kinship import TITLE_SIGN, is_named, signs_of
from cellrole_converters.datasets.schemas.locating import Location
from cellrole_converters.datasets.schemas.patterns import literal, part_of, plain
from cellrole_converters.datasets.schemas.places import read_source
from cellrole_converters.datasets.schemas.probes import Probe
from cellrole_converters.datasets.schemas.rows import Fit
from cellrole_converters.datasets.schemas.schema import Field, FieldSource, Place, Schema
from cellrole_converters.datasets.schemas.wanted import without_values
from cellrole_converters.features.words import TOTAL, topics_of, without_total
from cellrole_converters.grammar.periods import period_of

_LEAST_SHARED = 0.5  # of a table's rows that another has too, for the two to clash
_FEWEST_LIKE_TOTALS = 3  # that begin with the same two words, or that have one label for each record that has it
_MOST_SEEN, _SEEN_OF_A_TABLE = 6, 3
_TELLING_PLACES = (
    FieldSource(Place.SHEET),
    FieldSource(Place.TITLE, -1),
    FieldSource(Place.TITLE, 1),
    FieldSource(Place.TITLE, 2),
)


def narrowed(
    schema: Schema, located: dict[Example, list[Location]], probes: list[Probe], sheets: Sequence[HeldSheet]
) -> Schema:
    """Give the schema its `totals`, its `only` and its `seen`."""
    schema = replace(schema, fields=tuple(_without_totals(schema, list(located), probes)))
    schema = replace(schema, only=tuple(_only(schema, located, sheets)))
    return replace(schema, seen=tuple(_seen(schema, located, probes)))


def _without_totals(schema: Schema, examples: list[Example], probes: list[Probe]) -> Iterator[Field]:
    """Give each field the labels of totals that passed for records, as a total of rates or of one row may."""
    fits = [fit for each in probes if isinstance(fit := fit_table(schema, each.sheet, each.table), Fit)]
    totals = Counter(label for each in probes for label in each.table.total_labels.values())
    openings = Counter(" ".join([*label.split()[:2], "*"]) for label in totals if topics_of(label)[1] & TOTAL)
    usual = [plain(opening) for opening, count in openings.items() if count >= _FEWEST_LIKE_TOTALS]
    for at, field in enumerate(schema.fields):
        labels = Counter(text for fit in fits if field.name in fit.labels for text in fit.columns[at].texts())
        patterns = {plain(label) for label in labels if topics_of(label)[1] & TOTAL and not without_total(label)}
        patterns |= {
            plain(each) for each, count in labels.items() if each and totals[each] >= _FEWEST_LIKE_TOTALS * count
        }
        patterns |= {pattern for pattern in usual if any(part_of(label, pattern) for label in labels)}
        unshown = (each for each in patterns if not any(part_of(row.values[at].text, each) for row in examples))
        yield field._replace(totals=tuple(sorted(unshown))) if field.has(Place.COLUMN, Place.HEADER) else field


def _only(schema: Schema, located: dict[Example, list[Location]], sheets: Sequence[HeldSheet]) -> list[FieldSource]:
    """Tell the examples' tables from others in their files that have the same rows, as a plan has beside the facts."""
    own = {places[0].table.source.table_key: (example, places[0]) for example, places in located.items()}
    rows = defaultdict[str, list[_Labels]](list)
    for _, place in own.values():
        rows[place.sheet.file].append(_labels(fit_table(schema, place.sheet, place.table)))
    clashing = []
    for view in (held.load() for held in sheets if held.file in rows):
        for table in (each.excerpt() for each in view.tables if each.source.table_key not in own):
            if any(map(_labels(fit_table(schema, view, table)).clash_with, rows[view.file])):
                clashing.append((view, table))
    for telling in _TELLING_PLACES if clashing else ():
        found = ((example, read_source(telling, place.sheet, place.table)) for example, place in own.values())
        texts = [(each.column.texts([0])[0], example.values) for example, each in found if each]
        sources = sorted({telling._replace(pattern=literal(without_values(*each))) for each in texts})
        if len(texts) == len(own) and not any(read_source(each, *pair) for each in sources for pair in clashing):
            return sources
    return []


class _Labels(NamedTuple):
    """The labels that a table's rows have from its records, and the periods that they have from its header."""

    rows: set[tuple[str, ...]]
    periods: set[str]

    def clash_with(self, other: "_Labels") -> bool:
        goes_on = self.periods and other.periods and self.periods.isdisjoint(other.periods)
        return len(self.rows & other.rows) > _LEAST_SHARED * len(self.rows) and not goes_on


def _labels(fit: Fit | Misfit) -> _Labels:
    if isinstance(fit, Misfit):
        return _Labels(set(), set())
    readings = [(column, fit.readings[column.name]) for column in fit.columns if column.name in fit.readings]
    figures = {each.field for each in fit.figures}
    along = (column.texts() for column, reading in readings if not reading.is_across and column.name not in figures)
    across = {text for column, reading in readings if reading.is_across for text in column.texts()}
    return _Labels(set(zip(*along, strict=True)), set(filter(period_of, across)))


def _seen(schema: Schema, located: dict[Example, list[Location]], probes: list[Probe]) -> list[str]:
    """Choose the most widespread signs of the examples' tables, unless names of columns tell those tables anyway."""
    fits = {each.table.source.table_key: (each.table, fit_table(schema, each.sheet, each.table)) for each in probes}
    signs = {key: signs_of(table, fit) for key, (table, fit) in fits.items() if isinstance(fit, Fit)}
    by_position = any(each.place == Place.COLUMN and each.number for field in schema.fields for each in field.sources)
    if not by_position and all(is_named(schema, fit) for _, fit in fits.values() if isinstance(fit, Fit)):
        return []
    counts = Counter(sign for own in signs.values() for sign in own)

    def commonest(some: frozenset[str], count: int) -> list[str]:
        return sorted(some, key=lambda sign: (-counts[sign], sign.startswith(TITLE_SIGN), sign))[:count]

    own = [signs.get(places[0].table.source.table_key, frozenset()) for places in located.values()]
    seen = commonest(frozenset().union(*own), _MOST_SEEN)
    return list(dict.fromkeys([*seen, *(sign for each in own for sign in commonest(each, _SEEN_OF_A_TABLE))]))
