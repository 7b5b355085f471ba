"""Listing the sources that explain one field of the example rows, and choosing among them.

A few rows allow many sources. The tables that resemble theirs show which of these hold throughout.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from cellrole_converters.datasets.schemas.examples import Location, Wanted
from cellrole_converters.datasets.schemas.patterns import ANY_PERIOD, has_words, part_of, patterns_for
from cellrole_converters.datasets.schemas.places import Found, filled_down, read_source, sources_in
from cellrole_converters.datasets.schemas.schema import FieldSource, Place
from cellrole_converters.datasets.sheets import LineKind, SheetView, TableView
from cellrole_converters.grammar.periods import period_of
from cellrole_converters.ranges import cell_name

Texts = list[str | None]  # one for each probe

_MOST_LINES = 6  # of titles, and of headings above a record, that are tried
_LEAST_COVERED = 0.5  # of what the best of a field's sources covers
_LEAST_AGREEING, _LEAST_AGREEING_HEADINGS = 0.98, 0.8  # a heading is there to mend the groups, so it may differ more
_LEAST_ALIKE = 0.8  # the share of the values that a further source adds which must look like the examples
_MOST_SOURCES = 3  # that a field gets beyond those that the examples need
_WHOLE, _WITH_WORDS = 4, 2  # how strict a source is; a digit in its pattern adds 1
_LINES = (Place.GROUP, Place.HEADING, Place.TITLE, Place.KEY)


class Probe(NamedTuple):
    """Some records of a table that resembles those of the examples, each with one of its columns of figures."""

    sheet: SheetView
    table: TableView
    places: list[tuple[int, int]]


class Rival(NamedTuple):
    """A source that explains the examples as well as the chosen one, and a record on which the two differ."""

    source: FieldSource
    location: Location
    chosen_value: str
    own_value: str


class Choice(NamedTuple):
    """The sources of a field."""

    sources: tuple[FieldSource, ...]
    rival: Rival | None


class Candidates:
    """The sources that give a field's value in at least one example. Each example has its value and its locations."""

    def __init__(self, examples: Sequence[tuple[Wanted, list[Location]]], probes: Sequence[Probe], fill: bool) -> None:
        self._examples, self._probes, self._fill = examples, probes, fill
        self._values = [wanted.text for wanted, _ in examples if wanted.text]
        self._texts, self._verdicts = cache(self._read_probes), cache(self._judge)
        found = (each for wanted, places in examples for place in places for each in self._sources_at(wanted, place))
        self._sources = sorted(set(found))

    def choose(self) -> Choice | None:
        """Give the fewest sources that explain all examples, and those that agree with them and reach further."""
        remaining, chosen = list(range(len(self._examples))), list[FieldSource]()
        while needed := [at for at in remaining if self._examples[at][0].text]:
            harmless = [
                each for each in self._sources if all(self._verdicts(each)[at] is not False for at in remaining)
            ]
            counts = {each: sum(self._verdicts(each)[at] is True for at in needed) for each in harmless}
            if not (most := max(counts.values(), default=0)):
                return None
            chosen.append(
                self._ranked([each for each in harmless if counts[each] == most], most == len(needed) and not chosen)[0]
            )
            remaining = [at for at in remaining if self._verdicts(chosen[-1])[at] is not True]
        in_order = sorted(chosen, key=lambda each: list(Place).index(each.place))
        chosen = in_order if self._explains_all(in_order) else chosen
        others = self._ranked(
            [each for each in self._sources if False not in self._verdicts(each) and each not in chosen]
        )
        chosen = self._extended(chosen, others)
        return Choice(tuple(chosen), self._rival(chosen, others))

    def is_right_at(self, sources: Sequence[FieldSource], wanted: Wanted, place: Location) -> bool:
        """Tell whether the first of the sources that gives a value at a location gives the wanted one."""
        verdicts = (self._verdict(source, wanted, place) for source in sources)
        return next((each for each in verdicts if each is not None), not wanted.text)

    def _explains_all(self, sources: list[FieldSource]) -> bool:
        return all(any(self.is_right_at(sources, wanted, each) for each in places) for wanted, places in self._examples)

    def _read(self, source: FieldSource, sheet: SheetView, table: TableView) -> Found | None:
        found = read_source(source, sheet, table)
        if found and self._fill and found.position is not None:
            return found._replace(
                column=replace(found.column, values=filled_down(found.column.values, found.column.missing))
            )
        return found

    def _at(self, source: FieldSource, place: Location) -> Found | None:
        """Read a source for one record, and for its column if it runs across."""
        found = self._read(source, place.sheet, place.table)
        at = place.position if found and found.is_across else place.record
        if found is None or at is None or found.column.missing[at]:
            return None
        return found._replace(column=found.column.only([at]))

    def _verdict(self, source: FieldSource, wanted: Wanted, place: Location) -> bool | None:
        """Tell whether a source gives the wanted value, or give None if it gives none."""
        found = self._at(source, place)
        return found and bool(wanted.on(place.sheet).equals(found.column)[0])

    def _judge(self, source: FieldSource) -> list[bool | None]:
        """Give each example's verdict at the best of its locations."""
        verdicts = ({self._verdict(source, wanted, each) for each in places} for wanted, places in self._examples)
        return [next(best for best in (True, None, False) if best in each) for each in verdicts]

    def _sources_at(self, wanted: Wanted, place: Location) -> Iterator[FieldSource]:
        sheet, table = place.sheet, place.table
        wanted, top = wanted.on(sheet), table.tops[place.record]
        keys = {key for (key, _), values in sheet.keys.items() if any(wanted.spans_in(value) for _, value in values)}
        lines = [each for each in sheet.lines if each.row <= top and wanted.spans_in(each.text)]
        sources = [
            each
            for each in sources_in(sheet, table, _MOST_LINES)
            if each.place not in (Place.KEY, Place.BELOW) or (each.name in keys and not re.search(r"\d", each.name))
        ]
        above = (line for line in lines if line.row <= sheet.tables[0].box.top)
        sources += (
            FieldSource(Place.CELL, name=cell_name(line.row, column)) for line in above for column in line.cells
        )
        for source in sources:
            if found := self._at(source, place):
                (text,) = found.column.texts()
                if wanted.equals(found.column)[0]:
                    yield source
                    if source.place == Place.HEADER and all(map(period_of, self._values)):
                        yield source._replace(pattern=ANY_PERIOD)
                    continue
                for pattern in (
                    self._patterns(wanted, text) if found.column.values.dtype == object or wanted.text.isdigit() else ()
                ):
                    yield source._replace(pattern=pattern)
                    if source.place == Place.NOTE and has_words(pattern):
                        yield FieldSource(Place.NOTE, pattern=pattern)
        for line in [each for each in lines if each.kind != LineKind.RECORD][-_MOST_LINES:]:
            yield from (
                FieldSource(Place.HEADING, pattern=each)
                for each in self._patterns(wanted, line.text)
                if _strictness(FieldSource(Place.HEADING, pattern=each)) % _WHOLE
            )

    @staticmethod
    def _patterns(wanted: Wanted, text: str) -> set[str]:
        return {pattern for span in wanted.spans_in(text)[:2] for pattern in patterns_for(text, *span)}

    def _read_probes(self, source: FieldSource) -> Texts:
        if source.pattern and source.place not in (Place.HEADING, Place.NOTE):
            return [text and part_of(text, source.pattern) for text in self._texts(source._replace(pattern=""))]
        texts: Texts = []
        for sheet, table, places in self._probes:
            found = self._read(source, sheet, table)
            chosen = [position if found and found.is_across else record for record, position in places]
            texts += (text or None for text in found.column.texts(chosen)) if found else [None] * len(places)
        return texts

    def _merged(self, sources: Sequence[FieldSource]) -> Texts:
        return [next(filter(None, texts), None) for texts in zip(*map(self._texts, sources), strict=True)]

    def _ranked(self, sources: list[FieldSource], is_for_all: bool = True) -> list[FieldSource]:
        """Drop the sources that hold only for the examples' own tables, and put the likeliest of the others first."""
        counts = {each: sum(map(bool, self._texts(each))) for each in sources}
        kinds = {each: len(set(self._texts(each)) - {None}) for each in sources}
        most_kinds = defaultdict[FieldSource, int](
            int
        )  # a heading that is too strict covers as much, but with old values
        for each in sources:
            most_kinds[each._replace(pattern="")] = max(most_kinds[each._replace(pattern="")], kinds[each])
        least = _LEAST_COVERED * max(counts.values(), default=0) * is_for_all

        def rank(source: FieldSource) -> tuple[object, ...]:
            texts = list(filter(None, self._texts(source)))
            is_stale = (
                source.place == Place.HEADING
                and kinds[source] < _LEAST_COVERED * most_kinds[source._replace(pattern="")]
            )
            return (
                is_stale,
                -1 if _is_whole_cell(source) else -round(_share_alike(texts, self._values), 1),
                -_strictness(source),
                list(Place).index(source.place),
                source.number > 0 if source.place != Place.GROUP else source.number < -1,
                -counts[source],
                -kinds[source] * (source.place == Place.HEADING),
                -sum(map(len, texts)),
                abs(source.number),
                source.pattern.count("*") + source.pattern.count("\n"),
                len(source.pattern),
            )

        return sorted((each for each in sources if counts[each] >= least), key=rank)

    def _extended(self, chosen: list[FieldSource], others: list[FieldSource]) -> list[FieldSource]:
        """Add the sources that agree with the chosen ones and give values where those give none."""
        most = len(chosen) + _MOST_SOURCES
        for other in others:
            texts, own = self._merged(chosen), self._texts(other)
            added = [new for old, new in zip(texts, own, strict=True) if new and not old]
            if other.place == Place.HEADING and {each.place for each in chosen} == {Place.GROUP}:
                is_useful = _agreement(texts, own) >= _LEAST_AGREEING_HEADINGS
            else:
                is_by_position = _is_by_position(other) and (other.place, other.number) != (Place.COLUMN, 1)
                is_variant = other[:3] in {each[:3] for each in chosen} and other.place != Place.HEADING
                is_useful = (
                    bool(added) and (is_variant or not is_by_position) and _agreement(texts, own) >= _LEAST_AGREEING
                )
            if is_useful and len(chosen) < most and _share_alike(added, self._values) >= _LEAST_ALIKE:
                # A looser pattern of the same place makes the stricter one needless.
                is_looser = [each[:3] == other[:3] and self._merged([each, other]) == own for each in chosen]
                chosen = [other if is_replaced else each for each, is_replaced in zip(chosen, is_looser, strict=True)]
                chosen = list(dict.fromkeys([*chosen, other]))
        return chosen

    def _rival(self, chosen: list[FieldSource], others: list[FieldSource]) -> Rival | None:
        """Find another place that is as good a guess, and yet gives other values."""
        texts, first = self._merged(chosen), chosen[0]
        locations = [Location(sheet, table, *place) for sheet, table, places in self._probes for place in places]
        met = {each[:3] for each in chosen}
        for other in others:
            if other[:3] in met or not self._explains_all([other]):
                continue
            met.add(other[:3])  # its other patterns are worse guesses
            own = self._texts(other)
            is_weaker = _strictness(other) < (
                _WHOLE if _is_whole_cell(first) else min(_strictness(first), _WITH_WORDS)
            ) or (_is_by_position(other) and not _is_by_position(first))
            is_same_line = {first.place, other.place} <= {*_LINES} and _agreement(
                texts, own
            ) >= _LEAST_AGREEING_HEADINGS
            if (
                not is_weaker
                and not is_same_line
                and _share_alike(list(filter(None, own)), self._values) >= _LEAST_ALIKE
            ):
                for location, old, new in zip(locations, texts, own, strict=True):
                    if old and new and not _are_same(old, new):
                        return Rival(other, location, " ".join(old.split()), " ".join(new.split()))
        return None


def _strictness(source: FieldSource) -> int:
    """Rate how unlikely a source is to give a value by chance."""
    if source.pattern in ("", ANY_PERIOD):
        return _WHOLE + bool(source.pattern) - (source.place in (Place.CELL, Place.BELOW)) * _WITH_WORDS
    has_key = has_words(source.pattern) or source.place == Place.KEY
    hole = source.pattern[source.pattern.find("{") : source.pattern.find("}")]
    return _WITH_WORDS * has_key + ("#" in (hole if has_key else source.pattern))


def _is_whole_cell(source: FieldSource) -> bool:
    return source.place in (Place.COLUMN, Place.HEADER, Place.KEY) and source.pattern in ("", ANY_PERIOD)


def _is_by_position(source: FieldSource) -> bool:
    is_counted = source.place in (Place.TITLE, Place.CELL) or (
        source.place in (Place.COLUMN, Place.NOTE) and source.number
    )
    return bool(is_counted) and not has_words(source.pattern)


def _are_same(first: str, second: str) -> bool:
    return first == second or first.casefold().split() == second.casefold().split()


def _agreement(first: Texts, second: Texts) -> float:
    """Give the share of equal texts, among the probes where both have one."""
    pairs = [_are_same(one, other) for one, other in zip(first, second, strict=True) if one and other]
    return sum(pairs) / len(pairs) if pairs else 0


@cache
def _kinds_of_words(text: str) -> frozenset[str]:
    kinds = {"digits": str.isdigit, "capitals": str.isupper, "lower case": str.islower}
    return frozenset(kind for kind, test in kinds.items() if any(map(test, text)))


def _share_alike(texts: Sequence[str], examples: Sequence[str]) -> float:
    """Give the share of texts that look like the examples. Words may be any words, but numbers and codes stay such."""
    allowed = frozenset().union(*map(_kinds_of_words, examples))
    is_worded = "lower case" in allowed or not allowed
    if is_worded:
        alike: Mapping[str, bool] = {text: any(map(str.isalpha, text)) for text in set(texts)}
    else:
        alike = {text: _kinds_of_words(text) <= allowed for text in set(texts)}
    return sum(alike[text] for text in texts) / len(texts) if texts else 1
