"""Deciding which tables come from one template."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable
from functools import cached_property
from pathlib import PurePath

from cellrole_converters.datasets.combining.layouts import ColumnKind, HeaderLayout
from cellrole_converters.datasets.combining.samples import overlap
from cellrole_converters.datasets.names import Words, is_reworded
from cellrole_converters.grammar.periods import source_period, undated
from cellrole_converters.grammar.units import split_unit
from cellrole_converters.grammar.words import words_of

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
    def sheets(self) -> set[tuple[str, str]]:
        return {member.source.sheet_key for layout in self.layouts for member in layout.members}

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
    shared = _shared(first.names, second.names)
    share = 2 * len(shared) / (len(first.names) + len(second.names))
    if share < _LEAST_SHARE:
        return False
    # The tables of one sheet share its title and its name, whatever they hold.
    are_apart = first.sheets.isdisjoint(second.sheets)
    same_title = are_apart and bool(first.title) and first.title == second.title
    same_series = are_apart and first.series is not None and first.series == second.series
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
