"""Marks are yes-or-no facts about a cell. Rows and columns are described by their shares of each mark."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features import words
from cellrole_converters.features.arithmetic import sum_marks
from cellrole_converters.features.content import FAMILY_OF_FORM, NUMERIC, WORDY, Content, Form, number_distinct
from cellrole_converters.features.grid import ABOVE, BELOW, LEFT, RIGHT, Grid, ranks_of
from cellrole_converters.features.references import referred_to
from cellrole_converters.features.sums.features import SumFeatures, sum_features
from cellrole_converters.sheet import Flag, Indices, Sheet, Style

_LONGEST_FIELD_NAME = 3  # words
_LONG_TEXT = 40  # characters
_SHORTEST_ECHO = 6  # characters; a shorter text often repeats by chance
_FAR_MORE = 1.5  # times
_LARGEST_POWER = 30  # of ten; larger numbers are clipped, so that no difference overflows
_POWERS_OF_TEN = 10.0 ** np.arange(_LARGEST_POWER + 1)
_LOOKS = ("bold", "italic", "underline", "filled", "coloured", "centred", "right_aligned", "wrap", "top", "bottom")


def _looks(style: Style) -> tuple[bool, ...]:
    return (
        *(style.bold, style.italic, style.underline, style.fill not in ("", "FFFFFF", "ffffff")),
        *(style.colour not in ("", "000000"), style.horizontal in ("center", "across"), style.horizontal == "right"),
        *(style.wrap, bool(style.border_top), bool(style.border_bottom)),
    )


def _commonest(values: Indices, groups: Indices) -> Indices:
    """Give each entry the commonest value of its group. Of values that are equally common, the largest wins."""
    size = int(values.max()) + 1
    pairs, counts = np.unique(groups * size + values, return_counts=True)
    pairs = pairs[counts.argsort(kind="stable")]
    winners = np.zeros(int(groups.max()) + 1, np.intp)
    winners[pairs // size] = pairs % size
    return winners[groups]


def _without_chance_years(content: Content, grid: Grid) -> Content:
    """Take a 1987 for a number if it has numbers beside it in its row and in its column, and no time."""
    years = (content.forms == Form.YEAR).nonzero()[0]
    if not len(years):
        return content
    around = np.append(content.forms, Form.WORDS)[grid.nearest[:, years]]
    numbers, times = around == Form.NUMBER, (around == Form.YEAR) | (around == Form.DATE)
    among_numbers = (numbers[ABOVE] | numbers[BELOW]) & (numbers[LEFT] | numbers[RIGHT])
    forms = content.forms.copy()
    forms[years[among_numbers & ~times.any(axis=0)]] = Form.NUMBER
    return replace(content, forms=forms)


@dataclass(frozen=True, eq=False)
class MarkedCells:
    """A sheet that is not empty, with what is known of each cell."""

    sheet: Sheet
    content: Content
    grid: Grid
    families: Indices  # WORDY, NUMERIC or TIMELY
    faces: Indices  # equal for cells of one font and fill
    sizes: NDArray[np.float64]  # of the font
    indents: Indices
    texts: Indices  # equal for equal texts
    marks: dict[str, NDArray[np.bool_]]
    sums: SumFeatures

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        """Study every cell of a sheet that is not empty."""
        content, grid = Content.of(sheet), Grid.of(sheet)
        content = _without_chance_years(content, grid)
        # These need the most memory, so they come while little else is held.
        of_numbers = _number_marks(content, grid) | sum_marks(content, grid)
        of_sums = sum_features(sheet, content, grid)
        used, style_of = ranks_of(sheet.style_ids)
        styles = [sheet.styles[style] for style in used.tolist()]
        faces, _ = number_distinct((s.size, s.colour, s.bold, s.italic, s.underline, s.fill) for s in styles)
        cells = cls(
            sheet,
            content,
            grid,
            FAMILY_OF_FORM[content.forms].astype(np.intp),
            faces[style_of],
            np.array([style.size for style in styles], np.float64)[style_of],
            np.array([2 * style.indent for style in styles])[style_of] + content["leading_spaces"],
            number_distinct(sheet.texts.tolist())[0],
            dict(zip(_LOOKS, np.array([*map(_looks, styles)]).T.take(style_of, axis=1), strict=True)),
            of_sums,
        )
        cells.marks.update(cells._content_marks() | cells._likeness_marks() | of_numbers)
        return cells

    def stack(self, names: tuple[str, ...]) -> NDArray[np.bool_]:
        """Give the named marks as one array of (names, cells)."""
        return np.array([self.marks[name] for name in names])

    def _content_marks(self) -> dict[str, NDArray[np.bool_]]:
        content, flags, topics = self.content, self.sheet.flags, self.content["topics"]
        aggregates = (flags & Flag.AGGREGATE) > 0
        formulas, top, _, bottom, _ = self.sheet.references.T
        down_a_column = np.zeros(len(flags), bool)
        down_a_column[formulas[(top != self.sheet.rows[formulas]) | (bottom - top > 1)]] = True
        return {
            "wordy": self.families == WORDY,
            "numeric": self.families == NUMERIC,
            "year": content.forms == Form.YEAR,
            "date": content.forms == Form.DATE,
            "missing": content.forms == Form.MISSING,
            "decimal": content["decimals"] > 0,
            "long": content["length"] > _LONG_TEXT,
            "upper": content["upper_case"] > 0,
            "total_word": (topics & words.TOTAL) > 0,
            "heading_word": (topics & (words.HEADING | words.UNIT)) > 0,
            "field_name": ((topics & words.FIELD) > 0) & (content["tokens"] <= _LONGEST_FIELD_NAME),
            "key_word": (topics & words.KEY) > 0,
            "calendar_word": (topics & words.CALENDAR) > 0,
            "formula": (flags & Flag.FORMULA) > 0,
            "aggregate": aggregates,
            "aggregate_down": aggregates & down_a_column,
            "aggregated": referred_to(self.sheet, self.grid, aggregates),
        }

    def _likeness_marks(self) -> dict[str, NDArray[np.bool_]]:
        nearest, columns = self.grid.nearest, self.grid.column_of

        def same(values: NDArray[Any], side: int) -> NDArray[np.bool_]:
            result: NDArray[np.bool_] = (values[nearest[side]] == values) & (nearest[side] >= 0)
            return result

        _, pair_of, repeats = np.unique(self.texts * len(columns) + columns, return_inverse=True, return_counts=True)
        # A CSV file shows a merged cell as one text over and over.
        echoes = same(self.texts, LEFT) & (self.families == WORDY) & (self.content["length"] >= _SHORTEST_ECHO)
        likeness = {"family": self.families, "face": self.faces, "shape": self.content.shapes}
        return {
            **{f"{name}_as_above": same(values, ABOVE) for name, values in likeness.items()},
            **{f"{name}_as_below": same(values, BELOW) for name, values in likeness.items()},
            "usual_family": self.families == _commonest(self.families, columns),
            "usual_face": self.faces == _commonest(self.faces, columns),
            "repeated_in_column": repeats[pair_of] > 1,
            "family_as_left": same(self.families, LEFT),
            "face_as_left": same(self.faces, LEFT),
            "text_as_above": same(self.texts, ABOVE),
            "echo": echoes,
            "merged": (self.grid.widths > 1) | echoes | np.append(echoes[1:], False),
        }


def _number_marks(content: Content, grid: Grid) -> dict[str, NDArray[np.bool_]]:
    """Compare each number with its neighbours."""
    largest = float(10**_LARGEST_POWER)
    values = np.append(content.values.clip(-largest, largest), np.nan)  # the last is for a missing neighbour
    own, (above, below, left, right) = values[:-1], values[grid.nearest]

    def counts_on(before: NDArray[np.float64], after: NDArray[np.float64], side: int) -> NDArray[np.bool_]:
        step = own - before
        step_before = np.append(step, np.nan)[grid.nearest[side]]
        return np.asarray((own > before) & ((after - own == step) | (step_before == step)))

    whole_digits = content.whole_digits
    least_unpadded = _POWERS_OF_TEN.take(whole_digits - 1, mode="clip")
    return {
        "counts_across": counts_on(left, right, LEFT),
        "counts_down": counts_on(above, below, ABOVE),
        "above_is_less": own > above,
        "above_is_far_less": own > _FAR_MORE * above,
        "below_is_less": own > below,
        "below_is_far_less": own > _FAR_MORE * below,
        "left_is_less": own > left,
        "right_is_less": own > right,
        "hundred": own == 100,
        "zero_padded": (whole_digits > 1) & (np.abs(own) < least_unpadded),
    }
