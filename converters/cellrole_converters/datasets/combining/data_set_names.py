"""Naming the data sets of templates for what they hold, so that a name means the same from run to run."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import PurePath
from zlib import crc32

from cellrole_converters.datasets.combining.layouts import Member
from cellrole_converters.file_names import safe_name
from cellrole_converters.grammar.periods import undated
from cellrole_converters.grammar.units import split_unit
from cellrole_converters.grammar.words import words_of

_MOST_WORDS, _LONGEST_WORDS = 6, 48  # the length is in bytes
_LEAST_SHARED = 0.5  # a title's word must be in more than this share of the tables
_FILLERS = frozenset(["a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "the", "to"])


def name_data_sets(groups: Sequence[list[Member]], earlier: Mapping[str, str], taken: Collection[str]) -> list[str]:
    """Name each group of tables. `earlier` has the last run's data set of each table, and `taken` is in lower case.

    A name stays with the group that has most of its tables, and no other group gets it.
    """
    names, used = [""] * len(groups), {*taken}
    claims = Counter(
        (at, earlier[each.name]) for at, group in enumerate(groups) for each in group if each.name in earlier
    )
    for (at, name), _ in claims.most_common():
        if not names[at] and name.casefold() not in used:
            names[at] = name
            used.add(name.casefold())
    used |= {name.casefold() for _, name in claims}
    numbers = Counter[str]()
    for at in sorted(range(len(groups)), key=lambda each: -len(groups[each])):
        names[at] = names[at] or next(name for name in _names_for(groups[at], numbers) if name.casefold() not in used)
        used.add(names[at].casefold())
    return names


def _names_for(members: list[Member], numbers: Counter[str]) -> Iterator[str]:
    """Give a name that rests on the usual header, so that further tables do not change it, and then numbered ones.

    A header of periods, or none, says little, and so the titles' words come first. A hash stands for what is cut off.
    """
    counts = Counter(tuple(field.key.words for field in each.layout.fields if field.is_named) for each in members)
    header = min(counts, key=lambda each: (-counts[each], len(each), each))
    words = [word for name in header for word in undated(name)]
    if not words or members[0].layout.is_long or any(name and not undated(name) for name in header):
        places = [f"{PurePath(each.source.file).stem} {each.source.sheet}" for each in members]
        words = [*(_usual_words([each.source.title for each in members]) or _usual_words(places)), *words]
    words = [word for word in dict.fromkeys(re.sub(r"\W", "", word) for word in words) if word and word not in _FILLERS]
    whole = "_".join(words) or "table"
    name = "_".join(words[:_MOST_WORDS]).encode()[:_LONGEST_WORDS].decode(errors="ignore") or whole
    yield (
        name := safe_name(name if name == whole else f"{name}_{crc32(' '.join(sorted(words)).encode()) % 0x10000:04x}")
    )
    while True:
        numbers[name] += 1
        yield f"{name}_{numbers[name] + 1}"


def _usual_words(texts: list[str]) -> list[str]:
    """Give the words that most of the texts have, without periods and units."""
    counts = Counter[str]()
    for text, number in Counter(texts).most_common():
        counts.update(dict.fromkeys(undated(words_of(split_unit(text)[0])), number))
    return [word for word, number in counts.items() if number > _LEAST_SHARED * len(texts)]
