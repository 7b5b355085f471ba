"""Making names that PostgreSQL and DuckDB take without quotes."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from cellrole_converters.tables.table import GROUPS, TRAILING

MAX_BYTES = 63  # PostgreSQL cuts a longer name
# What pg_get_keywords() and duckdb_keywords() list as reserved, or as reserved but for types and functions.
_KEYWORDS = """
    all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check
    collate collation column columns concurrently constraint create cross current_catalog current_date current_role
    current_schema current_time current_timestamp current_user default deferrable desc describe distinct do else
    end except false fetch for foreign freeze from full generated glob grant group having ilike in initially inner
    intersect into is isnull join lambda lateral leading left like limit localtime localtimestamp map natural not
    notnull null offset on only or order outer overlaps pivot pivot_longer pivot_wider placing positional primary
    qualify references returning right select semi session_user show similar some struct summarize symmetric
    system_user table tablesample then to trailing true try_cast tuple union unique unpack unpivot user using
    variadic verbose when where window with
"""
_SYSTEM_COLUMNS = ("cmax", "cmin", "ctid", "tableoid", "xmax", "xmin")  # every PostgreSQL table has these
_RESERVED = frozenset((*_KEYWORDS.split(), *_SYSTEM_COLUMNS))
# Signs that are often all that tells two columns apart.
_SIGNS = {"%": "pct", "<": "lt", ">": "gt", "≤": "le", "≥": "ge", "+": "plus", "€": "eur", "£": "gbp", "$": "dollar"}
_SPELLED = str.maketrans({sign: f" {word} " for sign, word in _SIGNS.items()})
_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")


def sql_names(names: Sequence[str]) -> list[str]:
    """Give a table's columns different names. One that needs no change keeps its name, as Cellrole's own do."""
    fit = {name for name in names if name == _shortened(_identifier(name), MAX_BYTES)}
    namer = SqlNamer(taken=(*fit, *GROUPS, *TRAILING))
    first = {name: position for position, name in reversed(list(enumerate(names)))}
    return [name if name in fit and first[name] == index else namer.name(name) for index, name in enumerate(names)]


class SqlNamer:
    """Turns texts into names for SQL, and gives out each name only once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)
        self._counts: dict[str, int] = {}

    def name(self, text: str) -> str:
        """Make a name of the text, with a number at its end if that name is taken."""
        whole = _identifier(text)
        name = first_choice = _shortened(whole, MAX_BYTES)
        while name in self._taken:
            self._counts[first_choice] = self._counts.get(first_choice, 1) + 1
            suffix = f"_{self._counts[first_choice]}"
            name = _shortened(whole, MAX_BYTES - len(suffix)).removesuffix("_") + suffix
        self._taken.add(name)
        return name


def _identifier(text: str) -> str:
    """Join the words in lower case. Both databases take the letters of any script."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", text).casefold())
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", folded)).translate(_SPELLED)
    words = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in plain).split()
    name = "_".join(words) or "unnamed"
    if name in _RESERVED:
        return f"{name}_"
    return name if name[0].isalpha() else f"_{name}"


def _shortened(name: str, size: int) -> str:
    """Cut out the middle, since joined headers differ at their ends."""
    encoded = name.encode()
    if len(encoded) <= size:
        return name
    half = (size - 1) // 2
    start, end = encoded[:half].decode(errors="ignore"), encoded[-half:].decode(errors="ignore")
    return f"{start.rstrip('_')}_{end.lstrip('_')}"
