"""Telling the tables of the wanted kind from those that only have its shape, as any two cross tables have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from cellrole_converters.datasets.data_set import HeldTable
from cellrole_converters.datasets.schemas.patterns import literal
from cellrole_converters.datasets.schemas.rows import Fit
from cellrole_converters.datasets.schemas.schema import Place, Schema
from cellrole_converters.datasets.sheets import TableView, key_of
from cellrole_converters.grammar.periods import period_of

TITLE_SIGN = "title: "
_PERIODS = "(periods)"  # any years or months are one sign
_ENOUGH = 3  # signs in common, of which a title counts for two
_MOST_SIGNS = 64  # of one field in one table
_SHORTEST_CODE, _LONGEST_SIGN = 4, 120  # characters


def is_named(schema: Schema, fit: Fit) -> bool:
    """Tell whether the table has a column of a name that the schema asks for, which shows its kind."""
    sources = [source for reading in fit.readings.values() for source in reading.sources]
    sources += (source for field in schema.fields if field.name not in fit.readings for source in field.sources)
    return any(
        (each.place == Place.COLUMN and each.name) or (each.place == Place.VALUE and each.pattern) for each in sources
    )


def signs_of(table: TableView, fit: Fit) -> frozenset[str]:
    """Give what a table may share with others of its kind: its title, and the labels that its rows came out with."""
    signs = {TITLE_SIGN + literal(key_of(table.source.title))[-_LONGEST_SIGN:]} if table.source.title else set()
    for name, labels in fit.labels.items():
        if not any(source.place in (Place.FILE, Place.FOLDER, Place.CONSTANT) for source in fit.readings[name].sources):
            signs.update(map(_sign_of, labels[:_MOST_SIGNS]))
    return frozenset(filter(is_telling, signs))


def is_telling(label: str) -> bool:
    """Tell whether two tables are unlikely to share a label by chance, as they do small numbers."""
    return len(label) >= _SHORTEST_CODE or any(map(str.isalpha, label))


class Kinship:
    """Finds the tables that share signs with the schema, or with a table that does."""

    def __init__(self, seen: Sequence[str]) -> None:
        """Without `seen` signs, all tables count."""
        self._takes_all = not seen
        self._signs = {sign if sign.startswith(TITLE_SIGN) else key_of(sign) for sign in seen}
        self._tables: dict[HeldTable, frozenset[str]] = {}
        self._named: list[HeldTable] = []

    def add(self, table: HeldTable, signs: frozenset[str], is_kin: bool) -> None:
        """Take note of a table that has the shape."""
        self._tables[table] = signs
        if is_kin or self.accepts(signs):
            self._named.append(table)

    def accepts(self, signs: frozenset[str]) -> bool:
        """Tell whether a table has enough of the signs that are known by now."""
        return self._takes_all or _weight(signs & self._signs) >= _ENOUGH

    def closure(self) -> set[HeldTable]:
        """Give the tables of the wanted kind, and from now on know their signs too."""
        holders = defaultdict(list)
        for table, signs in self._tables.items():
            for sign in signs - self._signs:
                holders[sign].append(table)
        shared = Counter({table: _weight(signs & self._signs) for table, signs in self._tables.items()})
        kin, waiting = set(self._named), list(self._named)
        while waiting:
            for sign in self._tables[waiting.pop()] - self._signs:
                self._signs.add(sign)
                for table in holders[sign]:
                    shared[table] += _weight([sign])
                    if shared[table] >= _ENOUGH and table not in kin:
                        kin.add(table)
                        waiting.append(table)
        return kin


@lru_cache(maxsize=1 << 16)
def _sign_of(label: str) -> str:
    return _PERIODS if period_of(label) else key_of(label[:_LONGEST_SIGN])


def _weight(signs: Iterable[str]) -> int:
    return sum(1 + sign.startswith(TITLE_SIGN) for sign in signs)
