"""Plain lists, as a program writes them: one row of names, and records that nothing sets apart from each other.

A model that looks at thousands of records will find some that resemble a total or a heading. In a plain list such a
row stays a record, unless its looks or words set it apart, or its sums beat chance. Rows are positions in the grid.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.structure.contents import NOTHING, WORDS, contents_of, sample
from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_backend.structure.looks import BULLET
from cellrole_backend.structure.proofs import (
    MOST_SEARCHED_RECORDS,
    PROBED_RECORDS,
    independent_sums,
    is_exact_sum,
    is_overwhelming,
)
from cellrole_backend.structure.wholes import figures_of
from cellrole_converters.features.sums import BEYOND_CHANCE, SumKind
from cellrole_converters.features.sums.search import LIKELY
from cellrole_converters.features.words import NOTE, RESULT, STATISTIC, TOTAL, topics_of
from cellrole_converters.roles import DATA, DERIVED, HEADER
from cellrole_converters.sheet import Flag, Indices
from cellrole_converters.structure import NO_CELL

FEWEST_LIST_ROWS = 3  # with the header
_MOST_SET_APART = 0.1  # as a share of the rows; a table with more is a report, whose layout the model knows better
_LEAST_SUMMED = 0.5  # the share of the records that totals must cover, if only arithmetic speaks for them
_CATEGORY_SHARE = 0.1  # a column of categories has at most so many different values for each row
_LABEL_COLUMNS = 4  # the first ones, in which a total is named
_TOP_ROWS = 3  # headings that divide a list begin within these
_FEWEST_SPARSE_ROWS = 5  # fewer nearly empty rows below a list are jottings


class PlainList:
    """What is usual in each column of a table, and which of its rows are no different."""

    def __init__(self, grid: TableGrid, height: int) -> None:
        self._grid, self._body = grid, np.arange(1, height)
        self._sampled = sample(self._body)
        self.usual_roles = _commonest(grid.roles[self._sampled])
        traits = self._traits(self._sampled)
        self._usual_traits = [_commonest(each) for each in traits]
        # A word such as "Total", or an indent, sets no row apart where most rows that have one are plainly records.
        signs, roles = self._signs(self._sampled, traits[0]), grid.roles[self._sampled]
        n_records = signs[(roles == DATA).sum(axis=1) > (roles == DERIVED).sum(axis=1)].sum(axis=0)
        self._signs_tell = n_records <= np.maximum(1, signs.sum(axis=0) / 2)

    @classmethod
    def of(cls, grid: TableGrid, height: int) -> Self | None:
        """Give the list if the first row gives each column a name of its own, and few rows are set apart.

        The first `height` rows are in the table's box. The others follow it without a gap.
        """
        names = grid.texts(grid.cells[0])
        if height < FEWEST_LIST_ROWS or len(names) < 2 or not all(names[1:]) or len(set(names)) < len(names):
            return None
        table, are_words = cls(grid, height), (contents_of(grid.sheet, grid.cells[0, grid.filled[0]]) == WORDS).all()
        is_header = (grid.roles[0] == HEADER).mean() >= 0.5 or (are_words and table._differs_from(names))
        most_apart = _MOST_SET_APART * len(table._sampled) + 1
        return table if is_header and table._are_set_apart(table._sampled).sum() <= most_apart else None

    def records_among(self, rows: Indices) -> Indices:
        """Give those of the rows for which nothing speaks but the model's guess."""
        grid = self._grid
        rows = rows[~self._are_set_apart(rows)]
        counts = grid.filled[rows].sum(axis=1)
        is_unusual = (grid.roles[rows] != self.usual_roles) & grid.filled[rows]
        is_header = (counts > 1) & ((is_unusual & (grid.roles[rows] == HEADER)).sum(axis=1) > counts / 2)
        is_total = (is_unusual & (grid.roles[rows] == DERIVED)).any(axis=1)
        names = set(grid.texts(grid.cells[0]))
        is_header[is_header] = [
            row <= _TOP_ROWS or bool(names & {*grid.texts(grid.cells[row])} - {""}) for row in rows[is_header]
        ]
        believed = [*rows[is_header], *self._headings(), *(self._totals() if is_total.any() else ())]
        believed += [row for row in rows[is_total].tolist() if self._is_grand_total(row)]
        records: Indices = rows[~np.isin(rows, believed)]
        return records

    def continued_rows(self) -> Indices:
        """Give the rows below the box that go on with the list."""
        grid = self._grid
        if not len(rows := np.arange(len(self._body) + 1, len(grid.rows))):
            return rows
        rows = rows[: np.append(self._are_set_apart(rows) | self._are_new_words(rows), True).argmax()]
        is_sparse = grid.filled[rows].sum(axis=1) < grid.filled[self._body].sum(axis=1).min()
        return rows if len(rows) >= _FEWEST_SPARSE_ROWS else rows[: np.append(is_sparse, True).argmax()]

    def _differs_from(self, names: list[str]) -> bool:
        """Tell whether a column holds no words, or else whether each has a few values that recur, and not its name."""
        if (self._usual_traits[0] > WORDS).any():
            return True
        columns = (set(self._grid.texts(cells)) for cells in self._grid.cells[self._sampled].T)
        most = _CATEGORY_SHARE * len(self._sampled)
        return all(len(values) <= most and name not in values for name, values in zip(names, columns, strict=True))

    def _traits(self, rows: Indices) -> list[Indices]:
        """Give each cell's kind of content, its style and its emphasis, with -1 where there is none."""
        sheet, cells = self._grid.sheet, self._grid.cells[rows]
        contents = contents_of(sheet, cells).astype(np.intp)
        is_bold = self._grid.known.is_style_bold[sheet.style_ids[cells]]
        emphases = (sheet.flags[cells] & Flag.AGGREGATE.value).astype(np.intp) + is_bold
        others = (np.where(cells == NO_CELL, -1, each) for each in (sheet.style_ids[cells], emphases))
        return [np.where(contents == NOTHING, -1, contents), *others]

    def _are_set_apart(self, rows: Indices) -> Mask:
        """Tell which rows differ from the usual in a way that a reader would see."""
        grid, (usual_contents, *_) = self._grid, self._usual_traits
        contents, styles, emphases = self._traits(rows)
        is_lone = grid.filled[rows].sum(axis=1, keepdims=True) == 1
        is_telling = (contents == WORDS) | (is_lone & (contents >= 0))  # a number among words is a code
        differs = (contents != usual_contents) & (usual_contents >= 0) & is_telling
        for traits, usual in zip((styles, emphases), self._usual_traits[1:], strict=True):
            differs |= (traits != usual) & (traits >= 0) & (usual >= 0)
        differs |= grid.known.bottoms[grid.cells[rows]] > grid.rows[rows, None] + 1  # merged downwards
        is_beside_gap = grid.after_blank[rows] | np.append(grid.after_blank, False)[rows + 1]
        has_labels = usual_contents[0] == WORDS and grid.filled[self._sampled, 0].mean() >= 1 - _MOST_SET_APART
        lacks_label = ~grid.filled[rows, 0] & has_labels
        is_apart: Mask = differs.any(axis=1) | is_beside_gap | lacks_label
        is_apart |= (self._signs(rows, contents) & self._signs_tell).any(axis=1)
        return is_apart

    def _signs(self, rows: Indices, contents: Indices) -> Mask:
        """Tell whether each row has a label with a telling word, and one that is laid out apart, as (rows, 2)."""
        cells = np.where(contents == WORDS, self._grid.cells[rows], NO_CELL)[:, :_LABEL_COLUMNS]
        labels = self._grid.known.texts[cells].tolist()
        signs = [(any(map(_has_telling_word, texts)), any(map(_is_laid_out, texts))) for texts in labels]
        return np.array(signs, bool).reshape(-1, 2)

    def _are_new_words(self, rows: Indices) -> Mask:
        """Tell which rows hold just one text, which no fuller record has in that column."""
        grid = self._grid
        is_new: Mask = grid.filled[rows].sum(axis=1) == 1
        is_new[is_new] = contents_of(grid.sheet, grid.first_cells[rows[is_new]]) == WORDS
        columns, fuller = grid.filled[rows].argmax(axis=1), self._body[grid.filled[self._body].sum(axis=1) > 1]
        for column in set(columns[is_new].tolist()):
            known = set(grid.texts(grid.cells[fuller, column]))
            is_here = is_new & (columns == column)
            is_new[is_here] = [text not in known for text in grid.texts(grid.first_cells[rows[is_here]])]
        return is_new

    def _are_capitalised(self, rows: Indices) -> bool:
        """Tell whether the rows' first texts are in capitals, while most in their columns are not."""
        grid = self._grid
        others = grid.cells[self._sampled][:, np.unique(grid.filled[rows].argmax(axis=1))]
        are_upper = [text.isupper() for text in grid.texts(others[others != NO_CELL])]
        return all(map(str.isupper, grid.texts(grid.first_cells[rows]))) and sum(are_upper) < len(are_upper) / 2

    def _headings(self) -> Indices:
        """Give the rows with a lone text, unless they may be records whose other values are all missing.

        They may if the model takes most of them so, or if they neither divide the list nor stand out from it.
        """
        is_lone = self._are_new_words(self._body)
        lone, counts = self._body[is_lone], self._grid.filled[self._body[~is_lone]].sum(axis=1)
        n_records = np.count_nonzero(self._grid.known.roles[self._grid.first_cells[lone]] == DATA)
        are_labels = self._grid.filled[lone, 0].all()
        divide = len(lone) > 1 and lone[0] <= (_TOP_ROWS if are_labels else 1)
        stand_out = (are_labels and len(set(counts.tolist())) <= 1) or self._are_capitalised(lone)
        return lone if 2 * n_records < len(lone) and (divide or stand_out) else lone[:0]

    def _is_grand_total(self, row: int) -> bool:
        """Tell whether the first or the last record is the exact sum of all the others."""
        if row not in (self._body[0], self._body[-1]):
            return False
        figures = figures_of(self._grid, self._body.tolist())[0]
        return is_exact_sum(figures[row - 1], np.delete(figures, row - 1, axis=0))

    def _totals(self) -> list[int]:
        """Give the rows that add up others, if together they cover most of the list.

        Chance finds a sum here and there in a long list, but not sums that account for it.
        """
        if len(self._body) > MOST_SEARCHED_RECORDS and not independent_sums(self._grid, self._body[:PROBED_RECORDS]):
            return []
        has_names = self._usual_traits[0][0] == WORDS  # a row of means with no name fills in for a missing record
        kinds = (SumKind.SUM, SumKind.FORMULA, *[SumKind.AVERAGE] * bool(has_names))
        sums = [each for each in independent_sums(self._grid, self._body) if each.kind in kinds]
        n_summed = len({part for each in sums for part in each.parts})
        is_covered = n_summed >= _LEAST_SUMMED * (len(self._body) - len(sums))
        is_proven = sum(each.strength for each in sums) >= (LIKELY if n_summed > 2 else BEYOND_CHANCE)
        return [each.total for each in sums if (is_covered and is_proven) or is_overwhelming(each)]


def _has_telling_word(label: str) -> bool:
    topics, first_topics = topics_of(label)
    return bool(topics & (TOTAL | STATISTIC | RESULT) or first_topics & NOTE)


def _is_laid_out(label: str) -> bool:
    """Tell whether a label is indented, or leads on to the rows below."""
    return bool(label.startswith("  ") or BULLET.match(label) or label.rstrip().endswith((":", "：")))


def _commonest(values: NDArray[np.integer[Any]]) -> Indices:
    """Give each column's commonest value other than -1, or -1 if it has none."""
    ordered, positions = np.sort(values, axis=0), np.arange(len(values))[:, None]
    run_starts = np.maximum.accumulate((np.diff(ordered, axis=0, prepend=-1) != 0) * positions, axis=0)
    longest = np.where(ordered < 0, -1, positions - run_starts).argmax(axis=0)
    return np.asarray(ordered[longest, np.arange(values.shape[1])], np.intp)
