"""From a wide table to its long one."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.findings import LEFT_AS_TEXT, OPEN_SPELLING, Code, Finding
from cellrole_converters.grammar.footnotes import mark_keys, split_marks
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import NO_CELL, TableStructure
from cellrole_converters.tables.footnotes import Footnotes
from cellrole_converters.tables.headers import unique_names
from cellrole_converters.tables.listing import addresses_of, range_of
from cellrole_converters.tables.long.column_levels import Label, Level, Path, align, read_paths, split_names
from cellrole_converters.tables.long.measures import find_measures, is_called, is_words
from cellrole_converters.tables.long.naming import label_names, with_typed_years
from cellrole_converters.tables.long.observations import NO_MEASURE, Observations, observe
from cellrole_converters.tables.long.row_levels import Keys, row_levels
from cellrole_converters.tables.long.units import units_of
from cellrole_converters.tables.table import (
    GROUPS,
    IS_DERIVED,
    MARKS,
    SOURCE_CELL,
    SOURCE_MARKS,
    SOURCE_NOTES,
    SOURCE_ROW,
    TRAILING,
    UNIT,
    VALUE,
    Column,
    ExtractedTable,
    Type,
    hidden_column,
    text_column,
)

_MEASURE = "measure"
_RESERVED = (VALUE, UNIT, SOURCE_CELL, SOURCE_MARKS, SOURCE_NOTES, *TRAILING)


def long_table(
    sheet: Sheet, structure: TableStructure, table: ExtractedTable, keep: Sequence[str] = ()
) -> ExtractedTable:
    """Give the table with one observation a row. If it has nothing to unpivot, its columns stay the same list.

    `table` is the wide one that `extract_tables` made of `structure`, so that it has its notes. If it has any of the
    columns to `keep`, all its others are unpivoted.
    """
    lacking = [name for name in keep if not any(is_called(column, name) for column in table.columns)]
    if lacking:
        table = replace(
            table, findings=[*table.findings, *(Finding(Code.NO_COLUMN_TO_KEEP, (), (name,)) for name in lacking)]
        )
    own = [column for column in table.columns if column.letter]
    footnotes = Footnotes(table.notes)
    paths = read_paths(sheet, structure, footnotes)
    if is_directed := len(lacking) < len(keep):
        positions = [index for index, column in enumerate(own) if not any(is_called(column, name) for name in keep)]
    else:
        positions = find_measures(structure, own, paths)
    if not positions:
        return table
    measures = [own[index] for index in positions]
    describing = [own[index] for index in sorted(set(range(len(own))) - set(positions))]
    groups = [column for column in table.columns if column.name in GROUPS]
    has_words = is_directed and any(map(is_words, measures))
    observed = observe(sheet, measures, footnotes, ~_are_parents(structure), has_words=has_words)

    by_record, record_keys = row_levels(sheet, structure, [*groups, *describing], footnotes)
    levels = align(_told_apart([paths[index] for index in positions], measures))
    if split := split_names(levels):
        levels[-1:] = split
    letters = "-".join(dict.fromkeys((measures[0].letter, measures[-1].letter)))
    by_measure = _column_labels(levels, len(measures), letters)
    if split:
        by_measure[-2] = replace(by_measure[-2], name=_MEASURE)
    of_measures = _identities(by_measure, len(measures) + 1)
    repeats = _repeats(observed, _identities(by_record, len(table)), of_measures)
    labels = [_spread(column, observed.records) for column in by_record]
    labels += [_spread(column, observed.measures) for column in by_measure]
    names = unique_names(label_names(by_record, by_measure), _RESERVED)

    cells = np.asarray(observed.value.cells)
    is_derived = structure.derived_rows[observed.records]
    in_total_column = np.append(structure.derived_columns[positions], False)[observed.measures]
    if (~in_total_column & ~is_derived & ~observed.value.missing).any():  # totals without parts are all that there is
        is_derived |= in_total_column
    hidden_records, hidden_columns = structure.hidden_in(sheet)
    is_hidden = hidden_records[observed.records] | np.append(hidden_columns[positions], False)[observed.measures]
    marks = np.full(len(cells), "", object)
    marks[observed.is_marked] = [text.strip() for text in sheet.texts[cells[observed.is_marked]].tolist()]
    headers = tuple(dict.fromkeys(text for column in measures for text in column.header))
    units, of_units = units_of(sheet, observed, by_record, by_measure)
    columns = [
        *(replace(column, name=name) for column, name in zip(labels, names, strict=True)),
        replace(observed.value, letter=letters, header=headers),
        text_column(UNIT, units),
        Column(IS_DERIVED, Type.BOOLEAN, is_derived.astype(float)),
        *hidden_column(is_hidden),
        text_column(MARKS, list(map(sheet.struck.get, cells.tolist(), marks.tolist()))),
        text_column(SOURCE_CELL, addresses_of(sheet, cells)),
        Column(SOURCE_ROW, Type.INTEGER, structure.rows[observed.records] + 1.0),
        *_footnotes(observed, marks.tolist(), record_keys, levels, footnotes),
    ]
    findings = _inherited_findings(table, observed.value, describing) + of_units
    if observed.value.type != Type.TEXT:
        worded = (each for each in measures if is_words(each))
        findings += (Finding(Code.WORDS_AS_MARKS, range_of(sheet, each), column=each.name) for each in worded)
    findings += (
        Finding(column.left_as_text, range_of(sheet, column), column=column.name)
        for column in columns
        if column.left_as_text and (column.left_as_text in OPEN_SPELLING or column.name == VALUE)
    )
    is_explained = any(finding.code in (Code.REPEATED_LABELS, Code.REPEATED_RECORD) for finding in findings)
    if repeats and not (is_explained and len(set(of_measures[:-1].tolist())) == len(measures)):
        findings.append(Finding(Code.REPEATED_OBSERVATION, sheet.boxes_of(cells[repeats])))
    return replace(table, columns=columns, findings=findings)


def _told_apart(paths: list[Path], measures: list[Column]) -> list[Path]:
    """Give a label to the columns that the header does not tell apart.

    Where several have no label at all, each takes its name in the wide table, such as `column_3`. Where several stand
    under one header cell, as a figure and its standard error may, those after the first are `column 2` and so on.
    """
    has_several_unnamed = sum(not path for path in paths) > 1
    below_header = 1 + max((label.header_row for path in paths for label in path), default=0)
    told_apart: list[Path] = []
    for path, run in groupby(zip(paths, measures, strict=True), key=itemgetter(0)):
        columns = [column for _, column in run]
        if not path and has_several_unnamed:
            told_apart += [[Label(column.name, NO_CELL, 0, False, ())] for column in columns]
        elif len(columns) > 1 and _share_a_record(columns):
            names = (f"column {number}" for number in range(2, len(columns) + 1))
            told_apart += [path, *([*path, Label(name, NO_CELL, below_header, False, ())] for name in names)]
        else:
            told_apart += [path] * len(columns)
    return told_apart


def _share_a_record(columns: list[Column]) -> bool:
    """Tell whether any record has a cell in more than one of these columns."""
    is_filled = np.array([column.cells for column in columns]) != NO_CELL
    return bool((is_filled.sum(axis=0) > 1).any())


def _inherited_findings(table: ExtractedTable, value: Column, describing: list[Column]) -> list[Finding]:
    """Give the wide table's findings that still hold. The numbers of a column left as text may be values here."""
    findings = [finding for finding in table.findings if finding.code not in OPEN_SPELLING]
    if value.type == Type.TEXT or any(column.is_figures for column in describing):
        return findings
    return [each._replace(code=Code.WORDS_AS_MARKS) if each.code in LEFT_AS_TEXT else each for each in findings]


def _are_parents(structure: TableStructure) -> NDArray[np.bool_]:
    """Tell whether each record has nothing but a label that comes again as the group of others."""
    heads = [cell for group in structure.groups for cell in group.cells]
    return np.asarray(np.isin(structure.body, [*heads, NO_CELL]).all(axis=1))


def _column_labels(levels: list[Level], measure_count: int, letters: str) -> list[Column]:
    """Give the levels with a value for each measure, and a last, empty one for NO_MEASURE."""
    columns = []
    for level in levels:
        labels = [level.get(position) for position in range(measure_count + 1)]
        texts = [label.text if label else "" for label in labels]
        column = text_column("", texts, np.array([label.cell if label else NO_CELL for label in labels]))
        header = tuple(dict.fromkeys(filter(None, texts)))
        columns.append(with_typed_years(replace(column, letter=letters, header=header)))
    return columns


def _spread(column: Column, positions: Indices) -> Column:
    """Repeat the labels for their observations. A label that was filled in counts as such once for each record."""
    is_first = np.diff(positions, prepend=-1) != 0
    return replace(
        column,
        values=column.values[positions],
        cells=None if column.cells is None else column.cells[positions],
        fills=None if column.fills is None else column.fills[positions] * is_first,
        readings={spelling: _spread(reading, positions) for spelling, reading in column.readings.items()},
        marked=(),
        units=(),
    )


def _identities(columns: list[Column], count: int) -> Indices:
    """Number the rows, so that those with the same labels have the same number."""
    numbers: dict[Hashable, int] = {}
    rows: Iterator[Hashable] = zip([""] * count, *(column.texts() for column in columns), strict=True)
    return np.array([numbers.setdefault(labels, len(numbers)) for labels in rows], np.intp)


def _repeats(observed: Observations, of_records: Indices, of_measures: Indices) -> list[int]:
    """List the observations that have the same labels as an earlier one."""
    identities = of_records[observed.records] * len(of_measures) + of_measures[observed.measures]
    is_repeat = observed.measures != NO_MEASURE
    is_repeat[np.unique(identities, return_index=True)[1]] = False
    repeats: list[int] = np.flatnonzero(is_repeat).tolist()
    return repeats


def _footnotes(
    observed: Observations, marks: list[str], record_keys: Keys, levels: list[Level], footnotes: Footnotes
) -> list[Column]:
    """Give the columns with the marks that bear on each observation, and with what their notes say."""
    measure_keys: Keys = defaultdict(list)
    for level in levels:
        for position, label in level.items():
            measure_keys[position] += label.marks
    own_keys = {text: _own_keys(text, footnotes) for text in set(marks)}
    keys = [
        (*record_keys.get(record, ()), *measure_keys.get(measure, ()), *own_keys[text])
        for record, measure, text in zip(observed.records.tolist(), observed.measures.tolist(), marks, strict=True)
    ]
    distinct = {each: list(dict.fromkeys(each)) for each in set(keys)}
    listed = {each: " ".join(unique) for each, unique in distinct.items()}
    explained = {each: footnotes.explain(unique) for each, unique in distinct.items()}
    return [
        text_column(SOURCE_MARKS, [listed[each] for each in keys]),
        text_column(SOURCE_NOTES, [explained[each] for each in keys]),
    ]


def _own_keys(text: str, footnotes: Footnotes) -> list[str]:
    """Give the keys of the marks beside a figure, or of the sign that stands in for it if a note explains that."""
    if marks := split_marks(text).marks:
        return [key for mark in marks for key in mark_keys(mark)]
    keys = mark_keys(text)
    is_sign = len(keys) == 1 and not text.lstrip("<>≤≥ ").isdecimal()
    return [key for key in (keys if is_sign else filter(str.isalpha, keys)) if key in footnotes.texts]
