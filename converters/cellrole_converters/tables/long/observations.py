"""The cells of the unpivoted columns, with one type for all their values."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.findings import Code
from cellrole_converters.grammar.footnotes import join_runs
from cellrole_converters.grammar.numerals import numeral_of
from cellrole_converters.sheet import Indices, Kind, Sheet
from cellrole_converters.structure import NO_CELL
from cellrole_converters.tables.footnotes import Footnotes
from cellrole_converters.tables.table import NUMERIC, UNSAID, VALUE, Column, Type, text_column
from cellrole_converters.tables.values import read_columns

NO_MEASURE = -1
OPEN_UNIT = "?"  # a cell or a label says something, such as a rate, that a unit stated elsewhere may not fit
_FLAGGED = re.compile(r"(?P<figure>.*\d%?)\s?(?P<flag>[A-Za-z])")
_MULTIPLES = "kKmMbB"  # a note may well explain these as thousands, millions or billions


class Observations(NamedTuple):
    """The values of a long table. Each array has an entry for each of its rows, in the order of the records."""

    records: Indices
    measures: Indices  # positions among the unpivoted columns, or NO_MEASURE for a record without any value
    value: Column
    units: NDArray[np.object_]
    is_marked: NDArray[np.bool_]  # the cell's text says more than its value


def observe(
    sheet: Sheet, measures: list[Column], footnotes: Footnotes, is_kept: NDArray[np.bool_], *, has_words: bool
) -> Observations:
    """Make an observation of each cell of the measures that is not empty.

    `is_kept` tells the records that get a row even if they have no such cell. Words among figures become marks,
    unless `has_words` says that they are values too.
    """
    if not has_words and any(each.is_figures or (each.type in NUMERIC and not each.missing.all()) for each in measures):
        sheet = _with_raised_flags(sheet, [column for column in measures if column.type == Type.TEXT], footnotes)
        measures = [_figures_of(sheet, column) if column.type == Type.TEXT else column for column in measures]
    cells = np.column_stack([np.asarray(column.cells) for column in measures])
    is_observed = cells != NO_CELL
    is_blank = is_kept & ~is_observed.any(axis=1)
    is_observed[is_blank, 0] = True
    records, positions = observed = np.nonzero(is_observed)
    units, is_marked = np.full(cells.shape, "", object), np.zeros(cells.shape, bool)
    for position, column in enumerate(measures):
        units[:, position] = column.units or column.unit
        is_marked[list(column.marked), position] = True
        is_unread = (column.missing | (column.type == Type.TEXT)) & (sheet.kinds[cells[:, position]] == Kind.TEXT)
        for record in np.flatnonzero(is_unread & is_observed[:, position]):
            units[record, position] = _unit_beside(sheet.texts[cells[record, position]]) or units[record, position]
    value = replace(_stacked(measures, records, positions), cells=cells[observed])
    units = np.where(is_blank[records], "", units[observed])
    return Observations(records, np.where(is_blank[records], NO_MEASURE, positions), value, units, is_marked[observed])


def _unit_beside(text: str) -> str:
    """Give the unit of a text that was not read as a number, such as `250 g` among kilograms."""
    numeral = numeral_of(text.strip())
    return numeral.unit if numeral else OPEN_UNIT if re.search(r"\d ?[^\W\d]", text) else ""


def _with_raised_flags(sheet: Sheet, columns: list[Column], footnotes: Footnotes) -> Sheet:
    """Write the letter after a figure, as in `927E`, as the footnote mark that it is, if a note explains it.

    Without a note the letter may change the figure's size, as in `5k`.
    """
    if not any(map(str.isalpha, footnotes.texts)):
        return sheet
    raised = {}
    for cell in (cell for column in columns for cell in np.asarray(column.cells).tolist() if cell != NO_CELL):
        found = _FLAGGED.fullmatch(sheet.texts[cell].strip())
        if found and found["flag"] in footnotes.texts and found["flag"] not in _MULTIPLES:
            raised[cell] = join_runs([(found["figure"], False), (found["flag"], True)])
    if not raised:
        return sheet
    texts = sheet.texts.copy()
    texts[list(raised)] = list(raised.values())
    return replace(sheet, texts=texts)


def _figures_of(sheet: Sheet, column: Column) -> Column:
    """Read a column that words among its numbers have left as text. The words become marks."""
    if column.readings:
        return column
    cells = np.asarray(column.cells)
    is_number = sheet.kinds[cells] == Kind.NUMBER
    numerals = (numeral_of(text.strip()) for text in sheet.texts[cells].tolist())
    is_written = np.array([numeral is not None and numeral.is_exact for numeral in numerals], bool)
    is_written &= (sheet.kinds[cells] == Kind.TEXT) & ~column.missing
    for is_figure in (is_number | is_written, is_number):
        figures = np.where(is_figure, cells, NO_CELL)
        (reading,) = read_columns(sheet, figures[:, None], np.zeros(1, bool), np.zeros(len(cells), bool), UNSAID)
        is_read = reading.column.type in NUMERIC and not reading.findings
        if is_read and not (column.is_figures and reading.column.missing.all()):
            marked = sorted({*reading.marked, *np.flatnonzero(figures != cells).tolist()})
            return replace(reading.column, cells=cells, marked=marked, units=reading.units)
    return column


def _stacked(measures: list[Column], records: Indices, positions: Indices) -> Column:
    """Put the measures' values into one column. It is text unless they are all of one type, or all numbers."""
    types = {column.type for column in measures if column.type == Type.TEXT or not column.missing.all()}
    types = types or {Type.NUMBER}
    spellings = {column.spelling for column in measures} - {""}
    if Type.TEXT not in types and (len(types) == 1 or types == set(NUMERIC)):
        values = np.column_stack([column.values for column in measures])
        shared = Type.NUMBER if len(types) > 1 else min(types)
        spelling = min(spellings) if len(spellings) == 1 else ""
        return Column(VALUE, shared, values[records, positions], spelling=spelling)
    texts = np.array([column.texts() for column in measures], object)[positions, records]
    undecided = [column for column in measures if column.readings]
    readings = {
        spelling: _stacked([column.readings.get(spelling, column) for column in measures], records, positions)
        for spelling in (undecided[0].readings if undecided else ())
    }
    is_unlike = len(types) > 1 or any(column.is_figures for column in measures)
    why = undecided[0].left_as_text if undecided else Code.UNLIKE_MEASURES if is_unlike else None
    column = text_column(VALUE, texts.tolist())
    return replace(column, remark=why.words if why else "", readings=readings, left_as_text=why)
