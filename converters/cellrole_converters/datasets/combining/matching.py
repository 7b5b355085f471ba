"""Deciding which columns of a template's tables are the same column. In doubt they stay apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations

from cellrole_converters.datasets.combining.layouts import ColumnKind, Field, HeaderLayout, Key
from cellrole_converters.datasets.combining.samples import ValueSample, are_of_one_size, overlap
from cellrole_converters.datasets.names import are_contrasted, are_near, is_reworded
from cellrole_converters.grammar.periods import undated
from cellrole_converters.grammar.units import Unit, split_unit

_RENAMED_SIZE_FACTOR = 5  # by which the figures of a renamed column may differ in size
_SAME_NAME_SIZE_FACTOR = 30  # this only tells cents from euros, and kilograms from tonnes
_MOST_COMPARED = 200  # columns that some tables lack; each is compared with each
_MOST_WITH_A_WORD = 20
_UNSURE = "it may not mean the same"

RelativePosition = tuple[str, Key | None, int]  # after or before which shared column, and how far from it


@dataclass(eq=False)
class ColumnMatch:
    """The fields that make one column of a data set, by their layouts."""

    fields: dict[HeaderLayout, Field]
    rank: int  # the columns of a data set come in this order
    kept_from: tuple["ColumnMatch", str] | None = None  # a column that it may be the same as, and why it was not joined
    table_count: int = field(init=False)
    layout: HeaderLayout = field(init=False)  # in which it has its usual name

    def __post_init__(self) -> None:
        counts = Counter[str]()
        for layout, each in self.fields.items():
            counts[each.name] += len(layout.members)
        self.table_count = counts.total()
        name = max(self.fields.values(), key=lambda each: (each.is_named, counts[each.name])).name
        named = [(layout, each) for layout, each in self.fields.items() if each.name == name]
        self.layout = max(named, key=lambda pair: (pair[1].kind != ColumnKind.EMPTY, pair[1].unit.is_stated))[0]

    @property
    def usual(self) -> Field:
        """The field under the name that most of the tables use."""
        return self.fields[self.layout]

    @property
    def sample(self) -> ValueSample:
        """A sample of the usual field's values."""
        return self.layout.samples[self.usual]

    def excludes(self, other: "ColumnMatch") -> bool:
        """Tell whether no table has both columns, as none would if one were the other renamed."""
        return self.usual.key.level == other.usual.key.level and self.fields.keys().isdisjoint(other.fields)


def match_columns(layouts: list[HeaderLayout]) -> list[ColumnMatch]:
    """Group the fields into the columns of a data set, which come in the order of `layouts`.

    Fields of one name and unit are joined first, then those that only lack the unit, and then those that were renamed.
    """
    alike = defaultdict[tuple[Key, Unit, str], dict[HeaderLayout, Field]](dict)
    for layout in layouts:
        for each in layout.fields:
            if each.is_listed:
                is_taken = layout in alike[each.key, each.unit, ""]
                alike[each.key, each.unit, each.name if is_taken else ""][layout] = each
    matches = [ColumnMatch(fields, rank) for rank, fields in enumerate(alike.values())]
    matches = _joined(matches, _namesakes(matches), _lacks_only_the_unit)
    positions, order = cache(_relative_positions), cache(_order)

    def is_in_place_of(first: ColumnMatch, second: ColumnMatch) -> bool:
        own, others = positions(first.layout, second.layout), positions(second.layout, first.layout)
        return not own[first.usual].isdisjoint(others[second.usual])

    rivals = _rivals(matches, len(layouts))
    matches = _joined(matches, rivals, lambda one, other: _is_renamed(one, other, is_in_place_of))
    pairs = dict.fromkeys((*_namesakes(matches), *_rivals(matches, len(layouts))))
    ordered = [sorted(pair, key=lambda each: (-each.table_count, each.rank)) for pair in pairs]
    for common, rare in ordered:
        if not rare.kept_from and (reason := _doubt(rare.usual, common.usual)):
            rare.kept_from = common, reason
    # Any column may succeed one that ends, unless both have their places among the same neighbours. The labels of a
    # long table leave no gaps, and are expected to change.
    for common, rare in ordered:
        if rare.kept_from or rare.usual.key.level or not _are_of_one_kind(rare.usual, common.usual):
            continue
        if is_in_place_of(rare, common) or order(rare.layout, common.layout) != order(common.layout, rare.layout):
            rare.kept_from = common, _UNSURE
    return matches


def _namesakes(matches: list[ColumnMatch]) -> list[tuple[ColumnMatch, ColumnMatch]]:
    """Pair the columns that have one name, and that no table has both of."""
    by_key = defaultdict(list)
    for match in matches:
        by_key[match.usual.key].append(match)
    return [pair for each in by_key.values() for pair in _exclusive_pairs(each)]


def _rivals(matches: list[ColumnMatch], layout_count: int) -> list[tuple[ColumnMatch, ColumnMatch]]:
    """Pair the columns of which one may be the other renamed. Of very many, most must share a word that few have."""
    partial = [match for match in matches if len(match.fields) < layout_count]
    partial.sort(key=lambda each: (bool(each.usual.key.level), undated(each.usual.key.words) != each.usual.key.words))
    by_word = defaultdict(list)
    for match in partial if len(partial) > _MOST_COMPARED else ():
        for word in dict.fromkeys(match.usual.key.words):
            by_word[word].append(match)
    groups = (partial, *(each for each in by_word.values() if len(each) <= _MOST_WITH_A_WORD))
    return [pair for group in groups for pair in _exclusive_pairs(group)]


def _exclusive_pairs(matches: list[ColumnMatch]) -> list[tuple[ColumnMatch, ColumnMatch]]:
    return [(first, second) for first, second in combinations(matches[:_MOST_COMPARED], 2) if first.excludes(second)]


def _joined(
    matches: list[ColumnMatch],
    pairs: Iterable[tuple[ColumnMatch, ColumnMatch]],
    are_one: Callable[[ColumnMatch, ColumnMatch], bool],
) -> list[ColumnMatch]:
    """Join the columns of a group only if each fits all the others, and none fits a further one."""
    fitting = {match: {match} for match in matches}
    for first, second in pairs:
        if are_one(first, second):
            fitting[first].add(second)
            fitting[second].add(first)
    joined = []
    for match, group in fitting.items():
        ordered = sorted(group, key=lambda each: each.rank)
        if len(group) == 1 or any(fitting[other] != group for other in group):
            joined.append(match)
        elif match is ordered[0]:
            joined.append(
                ColumnMatch({layout: own for each in ordered for layout, own in each.fields.items()}, match.rank)
            )
    return joined


def _lacks_only_the_unit(first: ColumnMatch, second: ColumnMatch) -> bool:
    """Tell whether two namesakes differ only in that one states no unit. `thousand` is never assumed."""
    one, other = first.usual, second.usual
    if split_unit(one.name)[1] != split_unit(other.name)[1]:
        return False
    if any(all(each.kind != ColumnKind.FIGURES for each in match.fields.values()) for match in (first, second)):
        return True
    is_open = one.unit.fits(other.unit) and one.unit.scale == other.unit.scale
    is_plain = not any(each.unit.is_share or each.unit.varies for each in (one, other))
    return is_open and is_plain and are_of_one_size(first.sample, second.sample, _SAME_NAME_SIZE_FACTOR)


def _is_renamed(
    first: ColumnMatch, second: ColumnMatch, is_in_place_of: Callable[[ColumnMatch, ColumnMatch], bool]
) -> bool:
    """Tell whether one column is the other under a new name.

    Figures are never joined by their values alone, since a budget looks just like what was spent.
    """
    one, other = first.usual, second.usual
    if one.unit != other.unit or not _are_of_one_kind(one, other):
        return False
    if one.key.after == other.key.after and is_reworded(one.key.words, other.key.words):
        return are_of_one_size(first.sample, second.sample, _RENAMED_SIZE_FACTOR)
    if not one.kind == other.kind == ColumnKind.TEXT or not is_in_place_of(first, second):
        return False
    names = [each.key.words for each in (one, other)]
    if one == first.layout.row_labels and other == second.layout.row_labels:
        names = list(map(undated, names))  # the corner often holds the report's date
    elif any(undated(name) != name for name in names):
        return False
    same_texts = overlap(first.sample.texts, second.sample.texts)
    in_same_rows = overlap(first.sample.labelled_texts, second.sample.labelled_texts)
    return same_texts and in_same_rows and not are_contrasted(*names)


def _doubt(one: Field, other: Field) -> str:
    """Say why two columns of similar names are not joined, or give "" if their names are not similar."""
    has_same_words = one.key.words == other.key.words and one.is_named == other.is_named
    is_namesake = has_same_words and (one.key == other.key or bool(one.key.words))
    is_alike = is_namesake or is_reworded(one.key.words, other.key.words)
    if is_alike and one.unit != other.unit:
        return f"the units differ: {str(one.unit) or 'none stated'} and {str(other.unit) or 'none stated'}"
    return _UNSURE if is_alike or are_near(one.key.words, other.key.words) else ""


def _are_of_one_kind(one: Field, other: Field) -> bool:
    return one.kind == other.kind or ColumnKind.EMPTY in (one.kind, other.kind)


def _order(layout: HeaderLayout, other: HeaderLayout) -> list[Key]:
    """List the columns that both layouts have, in the order of the first."""
    shared = {each.key for each in other.fields}
    return [each.key for each in layout.fields if each.key in shared]


def _relative_positions(layout: HeaderLayout, other: HeaderLayout) -> dict[Field, set[RelativePosition]]:
    """Find where each field lies among the columns that both layouts have."""
    shared = {each.key for each in other.fields}
    positions = defaultdict[Field, set[RelativePosition]](set)
    for side, fields in (("after", layout.fields), ("before", layout.fields[::-1])):
        neighbour, distance = None, 0
        for each in fields:
            positions[each].add((side, neighbour, distance))
            neighbour, distance = (each.key, 0) if each.key in shared else (neighbour, distance + 1)
    return positions
