"""A sheet's numbers, laid out for the search as a matrix of bounded size.

The search speaks of rows that follow from other rows. To find such columns, it is given the matrix transposed.
"""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.content import Content, Form, number_distinct
from cellrole_converters.features.grid import ABOVE, LEFT, Grid, ranks_of, run_starts
from cellrole_converters.sheet import Indices, Sheet

Numbers: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

_SMALLEST, _LARGEST = 1e-12, 1e15  # beyond these, one number would cost the others of its column their precision
_MOST_ENTRIES = 6000  # a larger matrix keeps only a sample of its columns,
_FEWEST_COLUMNS = 6  # but no fewer than these
_COLUMN_INDENT = 1000  # in spaces: a label in the next column lies deeper than any indent
_DIGITS = 9  # significant ones; any more are taken for noise
_POWERS = 10 ** np.arange(1, _DIGITS, dtype=np.int32)[:, None]


def counted_cells(content: Content, grid: Grid) -> Mask:
    """Mark the cells that may take part in a sum: numbers, and what looks like a year but lies beside no time."""
    years = content.forms == Form.YEAR
    if years.any():
        times = np.append(years | (content.forms == Form.DATE), False)
        years[years] = ~times[grid.nearest[:, years]].any(axis=0)
    return np.asarray(((content.forms == Form.NUMBER) | years) & (np.abs(content.values) < _LARGEST))


def _precisions(values: Numbers) -> Numbers:
    """Give the unit of each value's last digit that is not 0, such as 100 for 2,500."""
    sizes = np.maximum(np.abs(values), _SMALLEST)
    finest = 10 ** (np.floor(np.log10(sizes)) - (_DIGITS - 1))
    zeros = (np.rint(sizes / finest).astype(np.int32) % _POWERS == 0).sum(axis=0)
    return np.asarray(finest * 10.0**zeros)


def _sample_of_columns(column_of: Indices, count: int) -> Mask:
    """Mark the cells of up to `count` columns, which are spread evenly over all the cells."""
    cell_counts = np.bincount(column_of)
    quantiles = (np.arange(count) + 0.5) * len(column_of) / count
    is_sampled = np.zeros(len(cell_counts), bool)
    is_sampled[cell_counts.cumsum().searchsorted(quantiles)] = True
    return is_sampled[column_of]


@dataclass(frozen=True, eq=False)
class Matrix:
    """The rows and columns that hold a number. Arrays have the shape (rows, columns) or (rows,)."""

    cells: Indices  # -1 where there is no number
    values: Numbers  # 0 where there is no number
    precisions: Numbers  # the unit of the last digit that is not 0; huge if there is none
    roundings: Numbers  # the unit of the last digit shown
    largest: Numbers  # (columns,): the size of the largest value, and more than 0
    rows: Indices  # positions among the sheet's rows that are not empty
    coordinates: Indices  # the same rows, as the sheet numbers them
    after_blank: Mask
    after_text: Mask  # the row before holds no number, or there is none
    labels: Indices  # equal for rows of one label, and less than the number of rows
    indents: Indices  # of the labels; larger is deeper
    looks: Indices  # likewise for rows of one indent, weight and sort of number

    @classmethod
    def of(cls, sheet: Sheet, content: Content, grid: Grid, counted: Mask, *, transposed: bool) -> Self:
        """Lay out the `counted` cells, of which there must be at least one."""
        cells = counted.nonzero()[0]
        row_of, column_of = (grid.column_of, grid.row_of) if transposed else (grid.row_of, grid.column_of)
        (rows, row), (columns, column) = ranks_of(row_of[cells]), ranks_of(column_of[cells])
        # A row's label is the first cell that is no number and comes just before one.
        before = grid.nearest[ABOVE if transposed else LEFT][cells]
        labelled = ((before >= 0) & ~counted[before]).nonzero()[0][::-1]
        label_cells, coordinates = np.full((2, len(rows)), -1)
        label_cells[row[labelled]] = before[labelled]
        coordinates[row] = (sheet.columns if transposed else sheet.rows)[cells]

        most_columns = max(_MOST_ENTRIES // len(rows), _FEWEST_COLUMNS)
        if len(columns) > most_columns:
            kept = _sample_of_columns(column, most_columns)
            cells, row = cells[kept], row[kept]
            columns, column = ranks_of(column[kept])
        width = len(columns)
        cell_at = np.full((len(rows), width), -1)
        values, precisions, roundings = np.zeros((3, len(rows), width))
        cell_at[row, column] = cells
        values[row, column] = numbers = content.values[cells]
        precisions += _LARGEST
        precisions[row, column] = precision = np.where(numbers == 0, _LARGEST, _precisions(numbers))
        roundings[row, column] = np.minimum(precision, 0.1 ** content["decimals"][cells])

        percentages = ((content["has_percent"][cell_at] > 0) | (cell_at < 0)).all(axis=1)
        whole = (values == np.rint(values)).all(axis=1)
        used, style_of = ranks_of(sheet.style_ids[label_cells])
        styles = [sheet.styles[style] for style in used.tolist()]
        style_indents, is_bold = np.array([(style.indent, style.bold) for style in styles])[style_of].T
        spaces = content["leading_spaces"][label_cells] + 2 * style_indents
        indents = np.where(label_cells < 0, -1, column_of[label_cells] * _COLUMN_INDENT + spaces)
        looks = indents * 8 + 4 * is_bold + 2 * percentages + whole  # a bit for each of three facts
        labels = np.where(label_cells < 0, "", sheet.texts[label_cells])
        positions = np.arange(len(rows))
        return cls(
            cells=cell_at,
            values=values,
            precisions=precisions,
            roundings=roundings,
            largest=np.abs(values).max(axis=0) + _SMALLEST,
            rows=rows,
            coordinates=coordinates,
            after_blank=run_starts(coordinates - positions),
            after_text=run_starts(rows - positions),
            labels=number_distinct(labels.tolist())[0],
            indents=indents,
            looks=number_distinct(looks.tolist())[0],
        )
