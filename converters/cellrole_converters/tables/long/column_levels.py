"""The labels above the columns of values, sorted into levels that mean the same across the table."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from cellrole_converters.grammar.labelling_figures import numbers_columns
from cellrole_converters.grammar.periods import period_of, split_period
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import TableStructure
from cellrole_converters.tables.footnotes import Footnotes
from cellrole_converters.tables.headers import are_shared, is_rule, label_texts

_A_PERIOD = ""  # what all periods have in common; no label is empty


class Label(NamedTuple):
    """One text of the header, without its footnote marks."""

    text: str
    cell: int
    header_row: int  # from the top; the first of them, if the text is broken over several
    is_shared: bool  # with a neighbouring column
    marks: tuple[str, ...]  # as keys


Path: TypeAlias = list[Label]  # the labels above one column, from the top
Level: TypeAlias = dict[int, Label]  # by the position of each path that has a label there


def read_paths(sheet: Sheet, structure: TableStructure, footnotes: Footnotes) -> list[Path]:
    """Give a path for each of the table's columns. A row that only numbers the columns is in none."""
    spans = structure.column_labels
    texts = label_texts(sheet, spans)
    other_texts = defaultdict(list)
    for span, text in zip(spans, texts, strict=True):
        if not span.is_name:
            other_texts[span.level].append(text)
    numbering = {level for level, row in other_texts.items() if numbers_columns(row)}
    paths: list[Path] = [[] for _ in structure.columns]
    for span, text, is_shared in zip(spans, texts, are_shared(spans, texts), strict=True):
        if span.level not in numbering and not span.is_caption and not is_rule(text):
            bare, marks = footnotes.split(text)
            label = Label(bare, span.cell, span.level, is_shared or not span.is_name, marks)
            for path in paths[span.start : span.stop]:
                if not path or path[-1].text != bare:
                    path.append(label)
    return paths


def align(paths: list[Path]) -> list[Level]:
    """Sort the labels into levels, from the top.

    A label lies at the level of its header row, unless the labels that are like it lie at another.
    """
    paths = _with_whole_labels(paths)
    rows = _level_rows(paths)
    usual_levels = defaultdict[str, Counter[int]](Counter)
    for path in paths:
        for label in path:
            usual_levels[_likeness(label)][rows[label.header_row]] += len(path)
    of_periods = [level for level, _ in usual_levels[_A_PERIOD].most_common(1)]
    deepest = max(rows.values(), default=0)
    levels = defaultdict[int, Level](dict)
    for position, path in enumerate(paths):
        own = [rows[label.header_row] for label in path]
        for depth, label in enumerate(path):
            usual = usual_levels[_likeness(label)].most_common(1)[0][0]
            if usual not in own:
                own[depth] = usual
            elif period_of(label.text) and not period_of(path[other := own.index(usual)].text):
                own[depth], own[other] = usual, own[depth]
        if len(path) == 1 and own == of_periods and own[0] < deepest and not period_of(path[0].text):
            own[0] += 1  # a total beside years that have labels below them is no year
        for level, label in zip(own, path, strict=True):
            levels[level][position] = label
    return [levels[row] for row in sorted(levels)]


def split_names(levels: list[Level]) -> tuple[Level, Level] | None:
    """Part a last level of names such as `gdp_1957` into measures and periods, if no other label is a period.

    One such name among others may be chance. So may names that share neither part, such as `Shop 1901` and `Mill 1957`.
    """
    *upper, level = levels or [{}]
    parts = {position: pair for position, label in level.items() if (pair := split_period(label.text))}
    others = [label.text for position, label in level.items() if position not in parts]
    if not parts or any(map(period_of, [*others, *(label.text for each in upper for label in each.values())])):
        return None
    pairs = set(parts.values())
    measures, periods = map(set, zip(*pairs, strict=True))
    has_one_year = len(periods) == 1 and not min(periods).isalpha() and (len(pairs) > 1 or not others)
    is_numbered = any(text[-1].isdigit() and text.rstrip("0123456789_ ") in measures for text in others)  # Ward 2101
    if is_numbered or not (len(measures) < len(pairs) or has_one_year):
        return None
    named, dated = ({at: level[at]._replace(text=pair[side]) for at, pair in parts.items()} for side in (0, 1))
    return level | named, dated


def _likeness(label: Label) -> str:
    return _A_PERIOD if period_of(label.text) else label.text.casefold()


def _with_whole_labels(paths: list[Path]) -> list[Path]:
    """Join the lines of a name that is broken over several header rows.

    A text over one column is such a line, unless a period ends there, or shared labels stand beside it and the text
    below it stands below one of those too.
    """
    shared_rows = {label.header_row for path in paths for label in path[:-1] if label.is_shared}
    below_shared = {_likeness(lower) for path in paths for upper, lower in pairwise(path) if upper.is_shared}
    joined = []
    for path in paths:
        whole = path[:1]
        for upper, lower in pairwise(path):
            is_parent = upper.header_row in shared_rows and _likeness(lower) in below_shared
            if upper.is_shared or is_parent:
                whole.append(lower)
            else:
                first = whole[-1]
                whole[-1] = first._replace(text=f"{first.text} {lower.text}", marks=first.marks + lower.marks)
        joined.append(whole)
    return joined


def _level_rows(paths: list[Path]) -> dict[int, int]:
    """Give each header row's level. Neighbouring rows make one level, unless a column has a label in both."""
    columns = defaultdict[int, set[int]](set)
    for position, path in enumerate(paths):
        for label in path:
            columns[label.header_row].add(position)
    levels, level, taken = {}, 0, set[int]()
    for row in sorted(columns):
        if not taken.isdisjoint(columns[row]):
            level, taken = level + 1, set()
        taken |= columns[row]
        levels[row] = level
    return levels
