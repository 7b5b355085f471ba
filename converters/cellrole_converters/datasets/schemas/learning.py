"""Working out a schema from example rows, and saying what they leave open."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from cellrole_converters.datasets.data_set import HeldSheet
from cellrole_converters.datasets.schemas.candidates import Candidates, Rival
from cellrole_converters.datasets.schemas.examples import Example, Examples
from cellrole_converters.datasets.schemas.field_types import with_type
from cellrole_converters.datasets.schemas.fitting import KnownValues, fit_table
from cellrole_converters.datasets.schemas.locating import Location, locate, nearest_miss
from cellrole_converters.datasets.schemas.narrowing import narrowed
from cellrole_converters.datasets.schemas.probes import Probe, draw_probes
from cellrole_converters.datasets.schemas.readings import has_label, read_field
from cellrole_converters.datasets.schemas.rows import Fit
from cellrole_converters.datasets.schemas.schema import Field, FieldSource, Place, Schema
from cellrole_converters.datasets.schemas.wanted import Wanted, without_values
from cellrole_converters.datasets.sheets import TableView
from cellrole_converters.errors import CellroleError
from cellrole_converters.file_names import safe_name
from cellrole_converters.tables.table import Type
from cellrole_converters.wording import MOST_NAMED

_MOST_TRIED_APART = 12  # examples, each of which is left out in turn to find the odd one


class Learned(NamedTuple):
    """A schema, with what its user must hear about the examples."""

    schema: Schema
    lost: Sequence[str] = ()  # about the rows that were not found
    open_questions: Sequence[str] = ()  # about the fields that can be read in two ways
    found: Sequence[tuple[str, Example, Location]] = ()  # each with the file that it was typed in

    def unused(self, known: KnownValues | None = None) -> list[str]:
        """Say which examples do not come out, once the collection has brought these values."""
        faults = ((file, _fault(self.schema, example, place, known)) for file, example, place in self.found)
        return [*self.lost, *(f"{file}: {fault}" for file, fault in faults if fault)]


def learn_schema(examples: Examples, sheets: Sequence[HeldSheet]) -> Learned:
    """Find the example rows in the sheets, and the sources that give each field's values."""
    located = locate(examples.rows, sheets)
    dash_is_zero = False
    if with_zero := [each for each in examples.rows if each not in located and any(one.is_zero for one in each.values)]:
        zeroed = [each.with_dashes_as_zeros() for each in sheets]
        if dash_is_zero := bool(locate(with_zero, zeroed)):
            sheets, located = zeroed, locate(examples.rows, zeroed)
    lost = [each for each in examples.rows if each not in located]
    unused = [_not_found(examples, each, sheets if at < MOST_NAMED else ()) for at, each in enumerate(lost)]
    if not located:
        raise CellroleError(unused[0] + ". No other row was found either" * (len(unused) > 1))
    drawn = draw_probes([places[0] for places in located.values()], sheets)
    probes = drawn.tables
    learner = _Learner(examples, located, probes)
    fields, questions = [], []
    for at, field in enumerate(learner.fields()):
        shown = [(example.values[at], places[0]) for example, places in located.items()]
        typed_field, question = with_type(field, shown, drawn)
        fields.append(typed_field)
        questions += [f"{examples.file}: {question}"] * bool(question)
    schema = Schema(safe_name(examples.stem), tuple(fields), dash_is_zero=dash_is_zero)
    schema = narrowed(schema, located, probes, sheets)
    questions += (_question(examples.file, schema, *each) for each in learner.rivals.items())
    learned = Learned(schema, unused, questions, [(examples.file, each, places[0]) for each, places in located.items()])
    if all(_fault(schema, example, place, None) for _, example, place in learned.found):
        raise CellroleError(learned.unused()[-1])
    return learned


class _Learner:
    """Chooses each field's sources, and with them keeps only the locations that bear them out."""

    def __init__(self, examples: Examples, located: dict[Example, list[Location]], probes: list[Probe]) -> None:
        self._examples, self._located, self._probes = examples, located, probes
        self.rivals: dict[str, Rival] = {}

    def fields(self) -> list[Field]:
        """Learn the labels first. If one runs across the header, the figures below it are unpivoted."""
        numbers = range(len(self._examples.names))
        figures = [at for at in numbers if self._may_be_unpivoted(at)]
        fields = {at: self._field(at) for at in numbers if at not in figures}
        across = {at: field for at, field in fields.items() if self._runs_across(field)}
        fields |= {at: (across and self._unpivoted(at, across)) or self._field(at) for at in figures}
        if across and not any(field.has(Place.VALUE) for field in fields.values()):
            name = next(iter(across.values())).name
            raise CellroleError(f"{self._examples.file}: {name} stands in a header, but no field in the columns below")
        return [fields[at] for at in numbers]

    def _holding(self, wanted: Wanted, place: Location) -> list[int]:
        """List the columns of figures that have the value in this record."""
        columns, wanted = list(enumerate(place.table.columns))[place.table.first_measure :], wanted.on(place.sheet)
        return [at for at, column in columns if wanted.equals(column.only([place.record]))[0]]

    def _may_be_unpivoted(self, at: int) -> bool:
        return all(
            any(place.position is not None and self._holding(example.values[at], place) for place in places)
            for example, places in self._located.items()
            if example.values[at].text
        ) and any(example.values[at].text for example in self._located)

    def _runs_across(self, field: Field) -> bool:
        readings = (read_field(field, each.sheet, each.table) for places in self._located.values() for each in places)
        return any(reading and reading.is_across for reading in readings)

    def _field(self, at: int) -> Field:
        name, shown = self._examples.names[at], [(each.values[at], places) for each, places in self._located.items()]
        if not any(wanted.text for wanted, _ in shown):
            return _as_shown(Field(name, Type.TEXT, (FieldSource(Place.COLUMN, name=name),)), shown)
        filled = [each for each in shown if each[0].text]  # an empty value may only have been left out
        for heeded, fill in product((shown, filled), (False, True)):
            candidates = Candidates(name, heeded, self._probes, fill)
            if choice := candidates.choose():
                break
        else:
            raise CellroleError(f"{self._examples.file}: no one rule gives the {name} of all rows{self._odd_rows(at)}")
        for wanted, own in heeded:
            own[:] = [each for each in own if candidates.is_right_at(choice.sources, wanted, each)] or own
        if choice.rival:
            self.rivals[name] = choice.rival
        return _as_shown(Field(name, Type.TEXT, choice.sources, fill=fill), shown)

    def _odd_rows(self, at: int) -> str:
        """Name the one example without which a field has a rule, or else say where all of them were found."""
        shown = {each: (each.values[at], places) for each, places in self._located.items() if each.values[at].text}

        def has_rule_without(odd: Example) -> bool:
            others = [pair for each, pair in shown.items() if each is not odd]
            return Candidates(self._examples.names[at], others, self._probes, False).choose() is not None

        odd = list(filter(has_rule_without, shown)) if len(shown) <= _MOST_TRIED_APART else []
        places = {each: f"row {each.number} in {self._located[each][0]}" for each in shown}
        if len(odd) == 1:
            return f". Only {places[odd[0]]} differs: correct that row, or label its sheet"
        return f", found as: {'; '.join(places.values())}"

    def _unpivoted(self, at: int, across: dict[int, Field]) -> Field | None:
        """Make a field of the values under the example's labels, or give None if an example has its value elsewhere."""
        patterns = {}
        for example, (place, *_) in self._located.items():
            if not example.values[at].text:
                continue
            readings = (read_field(field, place.sheet, place.table) for field in across.values())
            labels = [each.values[0].tolist() for each in readings if each and each.is_across]
            keys = list(zip(*labels, strict=True)) or [()] * len(place.table.columns)
            block = [
                each for each, key in enumerate(keys) if place.position is not None and key == keys[place.position]
            ]
            held = [each for each in self._holding(example.values[at], place) if each in block]
            if not held:
                return None
            used = [example.values[each] for each in across]
            options = [_label_pattern(place.table, each, block, used) for each in held]
            patterns[example] = options
        # Where two measures are equal in one example, the others tell which is meant.
        counts = Counter(option for options in patterns.values() for option in set(options))
        chosen = dict.fromkeys(max(options, key=counts.__getitem__) for options in patterns.values())
        sources = tuple(FieldSource(Place.VALUE, pattern=each) for each in [each for each in chosen if each] or [""])
        return Field(self._examples.names[at], Type.TEXT, sources)


def _as_shown(field: Field, shown: Sequence[tuple[Wanted, list[Location]]]) -> Field:
    """Make a field optional if an example lacks more than a cell for it, and filled in if its tables were."""
    readings = [(wanted, place, read_field(field, place.sheet, place.table)) for wanted, (place, *_) in shown]
    is_optional = any(not wanted.text and not (reading and reading.positions) for wanted, _, reading in readings)
    columns = (place.table.columns[at] for _, place, reading in readings if reading for at in reading.positions)
    return field._replace(optional=is_optional, fill=field.fill or any(column.is_filled for column in columns))


def _label_pattern(table: TableView, position: int, block: list[int], used: list[Wanted]) -> str:
    """Give what tells a column from the others of its block, such as `Sales` or `sales_*`, or "" if it is alone."""
    labels, columns = table.labels_of(position), table.columns
    others = [each for each in block if table.labels_of(each) != labels and each >= table.first_measure]
    others = [
        each
        for each in others
        if not columns[each].derived and (columns[each].type == Type.TEXT) == (columns[position].type == Type.TEXT)
    ]
    rests = [without_values(label, used) for label in labels]
    if not others and not (columns[position].derived and any(rest != "*" for rest in rests)):
        return ""
    telling = (
        each for each in rests[::-1] if each != "*" and not any(has_label(table, other, each) for other in others)
    )
    return next(telling, " / ".join(rests))


def _not_found(examples: Examples, example: Example, sheets: Sequence[HeldSheet]) -> str:
    opening = f"{examples.file}: row {example.number} was not found"
    if not sheets:
        return opening
    if not (nearest := nearest_miss(example, sheets)):
        return f"{opening}, nor any table's record with half of its values"
    place, lacking = nearest
    values = " and ".join(f"the {examples.names[at]} {example.values[at].text!r}" for at in lacking)
    return f"{opening}. The nearest is {place}, which lacks {values}"


def _question(file: str, schema: Schema, name: str, rival: Rival) -> str:
    (field,) = (each for each in schema.fields if each.name == name)
    return (
        f"{file}: {name} was taken from {field.sources[0]}, but may come from {rival.source}. To decide, add a row for "
        f"{rival.location}, whose {name} is {rival.chosen_value!r} or else {rival.own_value!r}"
    )


def _fault(schema: Schema, example: Example, place: Location, known: KnownValues | None) -> str:
    """Say why an example that was found is not among the rows that come out, or give "" if it is."""
    fit = fit_table(schema, place.sheet, place.table, known)
    if not isinstance(fit, Fit):
        return f"row {example.number} is in {place}, but that table does not fit, since {fit.reason}"
    pairs = zip(example.values, fit.columns, strict=True)
    if np.all([wanted.on(place.sheet).equals(column) for wanted, column in pairs if wanted.text], axis=0).any():
        return ""
    is_total = place.table.is_total[place.record] or (
        place.position is not None and place.table.columns[place.position].derived
    )
    why = "it was read as a total; labels can correct that" if is_total else "the other rows follow another rule"
    return f"row {example.number} is in {place}, but does not come out, since {why}"
