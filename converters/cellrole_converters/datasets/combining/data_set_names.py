"""Naming the data sets of templates for what they hold, so that a name means the same from run to run."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count

from cellrole_converters.datasets.combining.layouts import Member
from cellrole_converters.file_names import safe_name
from cellrole_converters.grammar.periods import undated
from cellrole_converters.grammar.units import split_unit
from cellrole_converters.grammar.words import words_of

_MOST_WORDS = 5  # of the titles, and again of the columns
_LEAST_SHARED = 0.5  # a word must be in more than this share of the tables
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
    """Give the words of the titles, then those and the columns', and then these with a number."""
    titles = _usual_words([each.source.title for each in members])
    columns = _usual_words([" ".join(field.name for field in each.layout.fields if field.is_named) for each in members])
    if titles:
        yield safe_name("_".join(titles))
    words = [*dict.fromkeys([*titles, *columns])] or _usual_words(
        [each.source.file.rpartition(".")[0] for each in members]
    )
    yield (longest := safe_name("_".join(words) or "table"))
    for _ in count():
        numbers[longest] += 1
        yield f"{longest}_{numbers[longest] + 1}"


def _usual_words(texts: list[str]) -> list[str]:
    """Give the first words that most of the texts have, without periods and units."""
    distinct = Counter(texts)
    words = {text: undated(words_of(split_unit(text)[0])) for text in distinct}
    counts = Counter[str]()
    for text, number in distinct.most_common():
        counts.update(dict.fromkeys(words[text], number))
    usual = (word for word, number in counts.items() if number > _LEAST_SHARED * len(texts))
    return [word for word in usual if word[0].isalpha() and word not in _FILLERS][:_MOST_WORDS]
