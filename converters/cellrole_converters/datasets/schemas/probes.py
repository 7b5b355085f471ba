"""A sample of the tables that resemble those of the examples. It shows which of many sources hold throughout."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from cellrole_converters.datasets.data_set import HeldSheet
from cellrole_converters.datasets.schemas.locating import Location
from cellrole_converters.datasets.schemas.patterns import literal
from cellrole_converters.datasets.sheets import SheetView, TableView, key_of
from cellrole_converters.datasets.values import PADDED_CODE
from cellrole_converters.tables.table import Column, Type

Texts: TypeAlias = list[str | None]  # what a source gives for each record of the probes

_MOST_TABLES, _MOST_CELLS, _RECORDS_A_TABLE = 60, 2_000_000, 10
_MOST_COMPARED_LABELS = 200
_LEAST_SHARED = 0.5  # of two tables' names or row labels, for one to resemble the other
_GOLDEN_RATIO = 0.618034  # its multiples spread evenly, and never fall in step with the tables of a file


class Probe(NamedTuple):
    """Some records of a table, each with one of its columns of figures."""

    sheet: SheetView
    table: TableView
    locations: list[Location]


class Probes(NamedTuple):
    """The sample, which begins with the examples' own tables."""

    tables: list[Probe]
    fractional: set[str]  # the names of the columns that have fractions anywhere; "" for any of a resembling table
    coded: set[str]  # those of the resembling tables' columns that hold codes


def draw_probes(locations: Sequence[Location], sheets: Sequence[HeldSheet]) -> Probes:
    """Draw tables from all over the collection that resemble those of these locations."""
    is_by_rows = any(each.table.levels is each.table.header_rows for each in locations)
    own = {each.table.source.table_key: each for each in locations}
    known = [_traits(each.table) for each in own.values()]
    alike, fractional, coded = [], set(), set()
    for held in sheets:
        for number, table in enumerate(held.load().tables):
            fractions = [each for each in table.columns if each.type == Type.NUMBER and not each.missing.all()]
            fractional |= {key_of(each.name) for each in fractions}
            if table.source.table_key not in own and _resembles(_traits(table), known):
                alike.append((held, number))
                coded |= {key_of(each.name) for each in table.columns if _holds_codes(each, table)}
                fractional |= {"" for each in fractions if each.header and not each.derived}
    probes = [_probe(each.sheet, each.table) for each in own.values()]
    cells, views = 0, dict[int, SheetView]()
    for at in sorted(range(len(alike)), key=lambda each: each * _GOLDEN_RATIO % 1)[:_MOST_TABLES]:
        held, number = alike[at]
        if id(held) not in views and cells < _MOST_CELLS:
            views[id(held)] = held.load()
            cells += sum(len(table) * len(table.columns) for table in views[id(held)].tables)
        if view := views.get(id(held)):
            table = view.tables[number].excerpt()
            probes.append(_probe(view, table.by_header_rows if is_by_rows else table))
    return Probes(probes, fractional, coded)


def _holds_codes(column: Column, table: TableView) -> bool:
    """Tell whether a column's records have codes such as 007 or A7, which are no slips among numbers."""
    if column.type != Type.TEXT:
        return False
    texts = column.texts(np.flatnonzero(~table.is_total & ~table.is_sparse)[:_MOST_COMPARED_LABELS])
    return any(PADDED_CODE.fullmatch(text) or (not column.is_figures and any(map(str.isdigit, text))) for text in texts)


def _traits(table: TableView) -> tuple[set[str], set[str]]:
    """Give a table's names and its first row labels."""
    names = {literal(column.name.casefold()) for column in table.columns if column.header and not column.derived}
    labels = (column.texts(slice(_MOST_COMPARED_LABELS)) for column in table.columns[:1] if column.type == Type.TEXT)
    return names, {text for texts in labels for text in texts if text}


def _resembles(traits: tuple[set[str], ...], known: Iterable[tuple[set[str], ...]]) -> bool:
    pairs = (pair for others in known for pair in zip(traits, others, strict=True))
    return any(len(one & other) > _LEAST_SHARED * max(len(one), len(other)) for one, other in pairs)


def _probe(sheet: SheetView, table: TableView) -> Probe:
    records = np.flatnonzero(~table.is_total & ~table.is_short)
    records = records[np.linspace(0, len(records) - 1, min(len(records), _RECORDS_A_TABLE)).astype(int)].tolist()
    measures = [at for at, each in enumerate(table.columns) if at >= table.first_measure and not each.derived] or [0]
    step = max(1, len(measures) // _RECORDS_A_TABLE)
    locations = [Location(sheet, table, each, measures[at * step % len(measures)]) for at, each in enumerate(records)]
    return Probe(sheet, table, locations)


def are_same(first: str, second: str) -> bool:
    """Tell whether two texts differ at most in their case and their spaces."""
    return first == second or first.casefold().split() == second.casefold().split()


def agreement(first: Texts, second: Texts) -> float:
    """Give the share of equal texts, among the records for which both have one."""
    pairs = [are_same(one, other) for one, other in zip(first, second, strict=True) if one and other]
    return sum(pairs) / len(pairs) if pairs else 0


def share_alike(texts: Iterable[str | None], examples: Sequence[str]) -> float:
    """Give the share of texts that look like the examples. Words may be any words, but numbers and codes stay such."""
    allowed = frozenset().union(*map(_kinds_of_signs, examples))
    is_worded = str.islower in allowed or not allowed
    given = list(filter(None, texts))
    alike = {
        text: any(map(str.isalpha, text)) if is_worded else _kinds_of_signs(text) <= allowed for text in set(given)
    }
    return sum(map(alike.__getitem__, given)) / len(given) if given else 1


@lru_cache(maxsize=4096)
def _kinds_of_signs(text: str) -> frozenset[object]:
    return frozenset(test for test in (str.isdigit, str.isupper, str.islower) if any(map(test, text)))
