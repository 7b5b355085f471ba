"""Listing the sources that explain one field of the example rows, and choosing among them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from cellrole_converters.datasets.schemas.locating import Location
from cellrole_converters.datasets.schemas.patterns import ANY_PERIOD, has_words, part_of, patterns_for, word_spans
from cellrole_converters.datasets.schemas.places import Found, filled_down, read_source, sources_in
from cellrole_converters.datasets.schemas.probes import Probe, Texts, agreement, are_same, share_alike
from cellrole_converters.datasets.schemas.schema import FieldSource, Place
from cellrole_converters.datasets.schemas.wanted import Wanted
from cellrole_converters.datasets.sheets import LineKind, SheetView, TableView
from cellrole_converters.datasets.values import period_in, readings_of
from cellrole_converters.grammar.periods import period_of
from cellrole_converters.grammar.words import spaced, words_of
from cellrole_converters.ranges import cell_name
from cellrole_converters.tables.table import Column, Type

_MOST_LINES = 6  # of titles, and of headings above a record, that are tried
_MOST_WORDS = 2  # of a pattern; further ones may change from line to line
_MOST_MENTIONS = 2  # of a value in one text
_LEAST_COVERED = 0.5  # of what the best of a field's sources covers
_LEAST_AGREEING, _LEAST_AGREEING_LINES = 0.98, 0.8  # a heading is there to mend the groups, so it may differ more
_LEAST_ALIKE = 0.8  # the share of a further source's values that must look like the examples
_MOST_SOURCES = 3  # that a field gets beyond those that the examples need
_WHOLE, _WITH_WORDS = 4, 2  # how strict a source is; a digit in its pattern adds 1
_LINES = {Place.GROUP, Place.HEADING, Place.TITLE, Place.KEY}  # one line of a sheet may be any of these
_UNREADABLE = "no date"
_CUTS_A_DATE = re.compile(r"#[-/.]\{|\}[-/.]#")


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

    def __init__(
        self, name: str, examples: Sequence[tuple[Wanted, list[Location]]], probes: Sequence[Probe], fill: bool
    ) -> None:
        self._examples, self._probes, self._fill = examples, probes, fill
        self._words = set(words_of(spaced(name)))
        self._shown = next((wanted for wanted, _ in examples if wanted.text), Wanted(""))
        self._values = [wanted.text for wanted, _ in examples if wanted.text]
        self._locations = [location for probe in probes for location in probe.locations]
        self._written, self._texts = cache(self._read_probes), cache(self._comparable)
        self._verdicts, self._read = cache(self._judge), cache(self._read_table)
        found = (self._sources_at(wanted.on(each.sheet), each) for wanted, places in examples for each in places)
        self._sources = sorted(set().union(*found))

    def choose(self) -> Choice | None:
        """Give the fewest sources that explain all examples, and those that agree with them and reach further."""
        remaining, chosen = list(range(len(self._examples))), list[FieldSource]()
        while needed := [at for at in remaining if self._examples[at][0].text]:
            verdicts = {each: [self._verdicts(each)[at] for at in remaining] for each in self._sources}
            counts = {each: own.count(True) for each, own in verdicts.items() if False not in own}
            best = [each for each, count in counts.items() if count == max(counts.values()) > 0]
            if not best or not any(self._verdicts(best[0])[at] for at in needed):
                return None
            is_alone = not chosen and counts[best[0]] == len(remaining)
            chosen.append(self._ranked(self._widespread(best) if is_alone else best)[0])
            remaining = [at for at in remaining if not self._verdicts(chosen[-1])[at]]
        in_order = sorted(chosen, key=lambda each: list(Place).index(each.place))
        chosen = in_order if self._explain_all(in_order) else chosen
        others = [each for each in self._sources if False not in self._verdicts(each) and each not in chosen]
        others = self._ranked(self._widespread(others))
        chosen = self._extended(chosen, others)
        return Choice(tuple(chosen), self._rival(chosen, others))

    def is_right_at(self, sources: Sequence[FieldSource], wanted: Wanted, place: Location) -> bool:
        """Tell whether the first of the sources that gives a value at a location gives the wanted one."""
        values = (value for source in sources if (value := self._value_at(source, place)))
        return bool(wanted.on(place.sheet).equals(value)[0]) if (value := next(values, None)) else not wanted.text

    def _explain_all(self, sources: list[FieldSource]) -> bool:
        return all(any(self.is_right_at(sources, wanted, each) for each in places) for wanted, places in self._examples)

    def _judge(self, source: FieldSource) -> list[bool | None]:
        """Tell for each example whether a source is right at any of its locations. None says that it gives nothing."""
        return [
            any(self.is_right_at([source], wanted, each) for each in places)
            or (None if any(self._value_at(source, each) is None for each in places) else False)
            for wanted, places in self._examples
        ]

    def _read_table(self, source: FieldSource, sheet: SheetView, table: TableView) -> Found | None:
        found = read_source(source, sheet, table)
        if not (found and self._fill and found.position is not None):
            return found
        return found._replace(
            column=replace(found.column, values=filled_down(found.column.values, found.column.missing))
        )

    def _value_at(self, source: FieldSource, place: Location) -> Column | None:
        found = self._read(source, place.sheet, place.table)
        at = place.position if found and found.is_across else place.record
        return None if found is None or at is None or found.column.missing[at] else found.column.only([at])

    def _sources_at(self, wanted: Wanted, place: Location) -> set[FieldSource]:
        sheet, top = place.sheet, place.table.tops[place.record]
        lines = [each for each in sheet.lines if each.row <= top and wanted.spans_in(each.text)]
        keys = [key for key, pairs in sheet.keys.items() if any(wanted.spans_in(value) for _, value in pairs)]
        places = sources_in(sheet, place.table, _MOST_LINES, keys)
        at_top = (line for line in lines if line.row <= sheet.tables[0].box.top)
        places += (FieldSource(Place.CELL, name=cell_name(line.row, at)) for line in at_top for at in line.cells)
        found = {each for source in places for each in self._with_patterns(source, wanted, place)}
        is_label = any(each.place == Place.HEADER for each in found)
        lines = [
            each for each in lines if each.kind != LineKind.RECORD and not (is_label and each.kind == LineKind.HEADER)
        ]
        for line in lines[-_MOST_LINES:]:
            headings = (FieldSource(Place.HEADING, pattern=each) for each in _patterns(wanted, line.text) if each)
            found.update(filter(_strictness, headings))
        return found

    def _with_patterns(self, source: FieldSource, wanted: Wanted, place: Location) -> Iterator[FieldSource]:
        """Give the source if it holds the value, or else with each pattern that cuts the value out."""
        if not (value := self._value_at(source, place)):
            return
        if is_whole := wanted.equals(value)[0]:
            yield source
            if source.place == Place.HEADER and all(map(period_of, self._values)):
                yield source._replace(pattern=ANY_PERIOD)
        if (wanted.period or not is_whole) and value.type in (Type.TEXT, Type.DATE, Type.DATETIME):
            for pattern in _patterns(wanted, value.texts()[0]):
                yield source._replace(pattern=pattern)
                if source.place == Place.NOTE and has_words(pattern):
                    yield FieldSource(Place.NOTE, pattern=pattern)

    def _read_probes(self, source: FieldSource) -> Texts:
        if source.pattern and source.place not in (Place.HEADING, Place.NOTE):
            return [text and part_of(text, source.pattern) for text in self._written(source._replace(pattern=""))]
        texts: Texts = []
        for sheet, table, locations in self._probes:
            found = self._read_table(source, sheet, table)
            chosen = [each.position or 0 if found and found.is_across else each.record for each in locations]
            texts += (text or None for text in found.column.texts(chosen)) if found else [None] * len(locations)
        return texts

    def _comparable(self, source: FieldSource) -> Texts:
        """Give the probes' texts, with dates and periods in one spelling if the examples are such."""
        texts = self._written(source)
        if self._shown.period:
            return [text and (period_in(text, self._shown.period) or _UNREADABLE) for text in texts]
        return [text and _day_in(text) for text in texts] if readings_of(self._shown.text, Type.DATE) else texts

    def _merged(self, sources: Sequence[FieldSource]) -> Texts:
        return [next(filter(None, texts), None) for texts in zip(*map(self._texts, sources), strict=True)]

    def _widespread(self, sources: list[FieldSource]) -> list[FieldSource]:
        """Drop the sources that hold only for the examples' own tables. A header's words choose columns, and stay."""
        counts = {each: sum(map(bool, self._texts(each))) for each in sources}
        least = _LEAST_COVERED * max(counts.values(), default=0)
        return [each for each in sources if counts[each] >= least or each.place == Place.HEADER]

    def _ranked(self, sources: list[FieldSource]) -> list[FieldSource]:
        """Put the likeliest source first."""
        # A heading that is too strict covers as much as any, but with the values of earlier groups.
        variety = {each: len(set(self._texts(each)) - {None}) for each in sources if each.place == Place.HEADING}
        least_variety = _LEAST_COVERED * max(variety.values(), default=0)
        is_code = all(" " not in value and any(map(str.isdigit, value)) for value in self._values)

        def rank(source: FieldSource) -> tuple[object, ...]:
            texts = list(filter(None, self._texts(source)))
            return (
                variety.get(source, least_variety) < least_variety and source.place == Place.HEADING,
                -1 if _is_whole_cell(source) else -round(share_alike(texts, self._values), 1),
                bool(_CUTS_A_DATE.search(source.pattern)),
                -_strictness(source),
                list(Place).index(source.place),
                -len(self._words.intersection(words_of(spaced(source.name)))),
                source.number > 0,
                is_code and any(" " in text for text in texts),  # a loose pattern has matched a remark
                -len(texts),
                -variety.get(source, 0),
                -sum(map(len, texts)),
                abs(source.number),
                max(len(word_spans(source.pattern)), _MOST_WORDS),
                source.pattern.count("*") + source.pattern.count("\n"),
                len(source.pattern),
            )

        return sorted(sources, key=rank)

    def _extended(self, chosen: list[FieldSource], others: list[FieldSource]) -> list[FieldSource]:
        """Add the sources that agree with the chosen ones and give values where those give none."""
        most = len(chosen) + _MOST_SOURCES
        for other in others:
            texts, own = self._merged(chosen), self._texts(other)
            added = self._added(other, texts)
            if other.place == Place.HEADING and {each.place for each in chosen} == {Place.GROUP}:
                is_useful = agreement(texts, own) >= _LEAST_AGREEING_LINES
            else:
                is_useful = bool(added) and _may_stand_in(other, chosen) and agreement(texts, own) >= _LEAST_AGREEING
            if is_useful and len(chosen) < most and share_alike(added, self._values) >= _LEAST_ALIKE:
                # A looser pattern of the same place makes the stricter one needless.
                kept = (
                    other if each[:3] == other[:3] and self._merged([each, other]) == own else each for each in chosen
                )
                chosen = list(dict.fromkeys([*kept, other]))
        return chosen

    def _added(self, source: FieldSource, texts: Texts) -> list[str]:
        """Give what a source has where `texts` have nothing.

        Another column is no use for the blanks of a table's own. A looser header is none in a table of other labels.
        """
        rows = list(zip(self._locations, texts, self._texts(source), strict=True))
        covered = {location.table for location, old, _ in rows if old}
        is_wanted = {Place.COLUMN: (False,), Place.HEADER: (True,)}.get(source.place, (False, True))
        return [new for location, old, new in rows if new and not old and (location.table in covered) in is_wanted]

    def _rival(self, chosen: list[FieldSource], others: list[FieldSource]) -> Rival | None:
        """Find another source that is as good a guess, and yet gives other values."""
        texts, met = self._merged(chosen), {each[:3] for each in chosen if _strictness(each)}
        for other in others:
            own = self._texts(other)
            is_on_same_lines = {chosen[0].place, other.place} <= _LINES and agreement(
                texts, own
            ) >= _LEAST_AGREEING_LINES
            if other[:3] in met or _is_weaker(other, chosen[0]) or not self._explain_all([other]):
                continue
            met.add(other[:3])  # its other patterns are worse guesses
            if not is_on_same_lines and share_alike(own, self._values) >= _LEAST_ALIKE:
                for at, (old, new) in enumerate(zip(texts, own, strict=True)):
                    if old and new and not are_same(old, new):
                        shown = (
                            next(filter(None, (self._written(one)[at] for one in each)), "")
                            for each in (chosen, [other])
                        )
                        return Rival(other, self._locations[at], *(" ".join(text.split()) for text in shown))
        return None


def _day_in(text: str) -> str:
    """Give a date in a form that does not depend on the order of its day and month."""
    days = readings_of(text, Type.DATETIME).values()
    iso = Column("", Type.DATE, np.array([min(days)])).texts()[0] if days else ""
    return "-".join(sorted(iso.split("-"))) or _UNREADABLE


def _patterns(wanted: Wanted, text: str) -> set[str]:
    return {pattern for span in wanted.spans_in(text)[:_MOST_MENTIONS] for pattern in patterns_for(text, *span)}


def _strictness(source: FieldSource) -> int:
    """Rate how unlikely a source is to give a value by chance."""
    if source.place == Place.PERIOD:  # any other date in a title leaves it without a value
        return 1
    if source.pattern in ("", ANY_PERIOD):
        return _WHOLE + bool(source.pattern) - (source.place in (Place.CELL, Place.BELOW)) * _WITH_WORDS
    has_key = has_words(source.pattern) or source.place == Place.KEY
    hole = source.pattern[source.pattern.find("{") : source.pattern.find("}")]
    return _WITH_WORDS * has_key + ("#" in (hole if has_key else source.pattern))


def _is_whole_cell(source: FieldSource) -> bool:
    return source.place in (Place.COLUMN, Place.HEADER, Place.KEY) and source.pattern in ("", ANY_PERIOD)


def _is_by_position(source: FieldSource) -> bool:
    is_counted = source.number and source.place in (Place.COLUMN, Place.NOTE)
    return bool(is_counted or source.place in (Place.TITLE, Place.CELL, Place.BELOW)) and not has_words(source.pattern)


def _is_weaker(other: FieldSource, first: FieldSource) -> bool:
    least = _WHOLE if _is_whole_cell(first) else min(_strictness(first), _WITH_WORDS)
    cuts_more = bool(_CUTS_A_DATE.search(other.pattern)) > bool(_CUTS_A_DATE.search(first.pattern))
    return _strictness(other) < least or _is_by_position(other) > _is_by_position(first) or cuts_more


def _may_stand_in(other: FieldSource, chosen: list[FieldSource]) -> bool:
    """A position is no evidence, unless it is a chosen one's, or a corner whose name is a date and so changes."""
    if (other.place, other.number) == (Place.COLUMN, 1) and any(map(str.isdigit, chosen[0].name)):
        return True
    return not _is_by_position(other) or other[:3] in {each[:3] for each in chosen}
