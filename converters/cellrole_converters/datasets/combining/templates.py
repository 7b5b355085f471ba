"""Deciding which tables come from one template."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from pathlib import PurePath

from cellrole_converters.datasets.combining.layouts import ColumnKind, HeaderLayout, Member
from cellrole_converters.datasets.combining.samples import overlap, sample_of
from cellrole_converters.datasets.names import Words, is_reworded
from cellrole_converters.features.words import FIELD, HEADING, KEY, topics_of
from cellrole_converters.grammar.periods import source_period, undated
from cellrole_converters.grammar.units import split_unit
from cellrole_converters.grammar.words import folded, words_of
from cellrole_converters.tables.long.naming import COLUMN_LABEL, period_name

# By the signs beside the names that two tables belong together: the share of their names that must agree, and how many.
_NEEDED = {-1: (0.85, 4), 0: (0.7, 3), 1: (0.6, 2), 2: (0.5, 1)}
_LEAST_SHARE = min(share for share, _ in _NEEDED.values())
_ALIKE_TITLES = 0.5  # the share of words in common, below which titles count against
# These keep the time linear in the number of tables.
_REMEMBERED_PER_NAME, _MOST_COMPARED, _MOST_REWORDED = 32, 8, 20


class _Header:
    """The layouts whose columns have the same names, in any order and unit."""

    def __init__(self, layouts: list[HeaderLayout]) -> None:
        self.layouts = layouts
        self.layout = min(layouts, key=lambda each: (-len(each.members), each.example.source.sort_key))
        self.source = self.layout.example.source
        self.names = _names(self.layout)
        self.title = _subject(self.source.title)

    @cached_property
    def figures(self) -> set[Words]:
        """The names of the columns of figures."""
        return _names(self.layout, ColumnKind.FIGURES)

    @cached_property
    def levels(self) -> dict[Words, str]:
        """The last of the columns without a name of their own in which a long table has each of its labels."""
        return {
            each.key.words: each.key.level for each in self.layout.fields if each.key.level.startswith(COLUMN_LABEL)
        }

    @cached_property
    def sheets(self) -> set[tuple[str, str]]:
        return {member.source.sheet_key for layout in self.layouts for member in layout.members}

    @cached_property
    def files(self) -> dict[str, Member]:
        """One of the tables from each file."""
        members = sorted(
            (each for layout in self.layouts for each in layout.members), key=attrgetter("source.sort_key")
        )
        return {member.source.file: member for member in members}

    @cached_property
    def figures_are_named(self) -> bool:
        """Whether a long table has labels from its header other than periods."""
        return any(each.key.level and each.is_listed for each in self.layout.fields)

    @cached_property
    def series(self) -> tuple[Words, Words] | None:
        """What is left of the names of the file and the sheet, if they tell a period."""
        is_dated = source_period(self.source.file, self.source.sheet)
        return (_subject(PurePath(self.source.file).stem), _subject(self.source.sheet)) if is_dated else None

    @cached_property
    def row_labels(self) -> frozenset[int]:
        return self.layout.samples[self.layout.row_labels].texts if self.layout.row_labels else frozenset()


def find_templates(layouts: Iterable[HeaderLayout]) -> list[list[list[HeaderLayout]]]:
    """Give each template's layouts, grouped by their names. A table without a header is a template of its own."""
    by_names, alone = defaultdict(list), []
    for layout in layouts:
        if any(field.is_named for field in layout.fields):
            by_names[_header_key(layout)].append(layout)
        else:
            alone.append([[layout]])
    headers = sorted(map(_Header, by_names.values()), key=lambda each: (sorted(each.names), each.source.sort_key))
    parents = list(range(len(headers)))

    def root(position: int) -> int:
        while parents[position] != position:
            parents[position] = parents[parents[position]]
            position = parents[position]
        return position

    holders = defaultdict[Words, deque[int]](lambda: deque(maxlen=_REMEMBERED_PER_NAME))
    for position, other in _long_pairs(headers):
        if root(other) != root(position) and _stack_when_long(headers[position], headers[other]):
            parents[root(other)] = root(position)
    for position, header in enumerate(headers):
        shared = Counter(other for name in header.names for other in holders[name])
        for other in sorted(shared, key=lambda each: (-shared[each], -each))[:_MOST_COMPARED]:
            if root(other) != root(position) and _belong_together(header, headers[other]):
                parents[root(other)] = root(position)
        for name in header.names:
            holders[name].append(position)
    templates = defaultdict(list)
    for position, header in enumerate(headers):
        templates[root(position)].append(header.layouts)
    return [*templates.values(), *alone]


def _long_pairs(headers: list[_Header]) -> Iterator[tuple[int, int]]:
    """Pair the long tables that have the same columns and may share a sign of belonging together."""
    holders = defaultdict[Hashable, deque[int]](lambda: deque(maxlen=_MOST_COMPARED))
    for position, header in enumerate(headers):
        if header.layout.is_long:
            columns = frozenset("".join(each.key.words) for each in header.layout.fields if not each.key.level)
            signs = [None, header.title, header.series, *header.files, *sorted(header.row_labels)[:_MOST_COMPARED]]
            earlier = [holders[columns, sign] for sign in dict.fromkeys(signs)]
            yield from ((position, other) for other in sorted(set().union(*earlier)))
            for each in earlier:
                each.append(position)


def _stack_when_long(first: _Header, second: _Header) -> bool:
    """Tell whether long tables of the same columns belong together, whatever their unpivoted labels are.

    It takes one sign, or two if the titles have little in common. Unrelated tables share periods and common names too.
    """
    if first.title != second.title and not (first.figures_are_named and second.figures_are_named):
        return False  # only the title says what the figures are
    in_one_file = min(first.files.keys() & second.files.keys(), default=None)
    pair = (each.layout.example if in_one_file is None else each.files[in_one_file] for each in (first, second))
    same_rows = overlap(*map(_row_labels, pair))
    names = [each.name for each in first.layout.fields if each.is_named and not each.key.level]
    is_named = len(names) > 1 or any(map(_is_uncommon, names))
    signs = is_named + same_rows + (same_rows and in_one_file is not None) + sum(_same_title_and_series(first, second))
    return signs > _differ(first.title, second.title)


def _is_uncommon(name: str) -> bool:
    """Tell whether a name is not one such as `Date` or `Item`. In other scripts those are not known."""
    return folded(name).isascii() and not topics_of(name)[0] & (FIELD | HEADING | KEY)


def _row_labels(member: Member) -> frozenset[int]:
    """Sample a table's row labels, unless they are periods."""
    name = member.layout.row_labels.name if member.layout.row_labels else None
    labels = next((column for column in member.load() if column.name == name), None)
    return frozenset() if labels is None or period_name(labels) else sample_of(labels, labels).texts


def _same_title_and_series(first: _Header, second: _Header) -> tuple[bool, bool]:
    if not first.sheets.isdisjoint(second.sheets):  # the tables of one sheet share both, whatever they hold
        return False, False
    return bool(first.title) and first.title == second.title, first.series is not None and first.series == second.series


def _header_key(layout: HeaderLayout) -> Hashable:
    return layout.is_long, frozenset("".join(field.key.words) or field.name.casefold() for field in layout.fields)


def _names(layout: HeaderLayout, kind: ColumnKind | None = None) -> set[Words]:
    """Collect the names of the columns. Years, months and other numbers all count as one name, the empty one."""
    return {undated(field.key.words) for field in layout.fields if field.is_named and kind in (None, field.kind)}


def _subject(text: str) -> Words:
    """Reduce a text to what stays the same from one report to the next."""
    return undated(words_of(split_unit(text)[0]))


def _belong_together(first: _Header, second: _Header) -> bool:
    """Tell whether enough names agree. The same title, file names or row labels make fewer enough."""
    if first.layout.is_long != second.layout.is_long:
        return False
    if any(second.levels.get(name, level) != level for name, level in first.levels.items()):
        return False  # a column of labels would hold one thing in some rows and another in the rest
    shared = _shared(first.names, second.names)
    share = 2 * len(shared) / (len(first.names) + len(second.names))
    if share < _LEAST_SHARE:
        return False
    same_title, same_series = _same_title_and_series(first, second)
    if same_title and share == 1 and shared != {()}:
        return True
    if first.figures and second.figures and not (same_title or same_series or _shared(first.figures, second.figures)):
        return False
    same_rows = overlap(first.row_labels, second.row_labels)
    support = same_title + same_series + same_rows - _differ(first.title, second.title)
    least_share, fewest = _NEEDED[min(support, max(_NEEDED))]
    return share >= least_share and (len(shared - {()}) >= fewest or (same_title and support > 1))


def _shared(first: set[Words], second: set[Words]) -> set[Words]:
    """Find the names of `first` that `second` has too, perhaps in other words."""
    own, others = (sorted(each)[:_MOST_REWORDED] for each in (first - second, second - first))
    reworded = [name for name in own if any(is_reworded(name, other) for other in others)]
    return (first & second).union(reworded[: len(others)])


def _differ(first: Words, second: Words) -> bool:
    one, other = set(first), set(second)
    return len(one & other) < _ALIKE_TITLES * min(len(one), len(other))
