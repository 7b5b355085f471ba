"""Yes-or-no facts about every cell. Rows, columns and neighbourhoods are described by their shares of these."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features import words
from cellrole_converters.features.arithmetic import other_results, sums
from cellrole_converters.features.content import Content, Form, number_distinct
from cellrole_converters.features.grid import ABOVE, BELOW, LEFT, RIGHT, Grid
from cellrole_converters.features.references import referred_to
from cellrole_converters.features.sums.features import SumFeatures, sum_features
from cellrole_converters.sheet import Flag, Indices, Sheet, Style

WORDY, NUMERIC, TIMELY = range(3)
_FAMILY_OF_FORM = np.array([WORDY, WORDY, NUMERIC, TIMELY, TIMELY, WORDY, NUMERIC])
_LONGEST_FIELD_NAME = 3  # words
_LOOKS = ("bold", "italic", "underline", "filled", "coloured", "centred", "right_aligned", "wrap", "top", "bottom")


def _looks(style: Style) -> tuple[bool, ...]:
    return (
        *(style.bold, style.italic, style.underline, style.fill not in ("", "FFFFFF", "ffffff")),
        *(style.colour not in ("", "000000"), style.horizontal in ("center", "across"), style.horizontal == "right"),
        *(style.wrap, bool(style.border_top), bool(style.border_bottom)),
    )


def _commonest(values: Indices, groups: Indices) -> Indices:
    """The commonest value of each entry's group."""
    size = int(values.max()) + 1
    pairs, counts = np.unique(groups * size + values, return_counts=True)
    pairs = pairs[np.argsort(counts, kind="stable")]
    winners = np.zeros(int(groups.max()) + 1, np.intp)
    winners[pairs // size] = pairs % size
    return winners[groups]


def _without_chance_years(content: Content, grid: Grid) -> Content:
    """A 1987 that lies among other numbers both ways, and beside no time, is a number."""
    years = np.flatnonzero(content.forms == Form.YEAR)
    around = np.append(content.forms, Form.WORDS)[grid.nearest[:, years]]
    numbers, times = around == Form.NUMBER, (around == Form.YEAR) | (around == Form.DATE)
    forms = content.forms.copy()
    forms[years[numbers[[ABOVE, BELOW]].any(axis=0) & numbers[[LEFT, RIGHT]].any(axis=0) & ~times.any(axis=0)]] = (
        Form.NUMBER
    )
    return replace(content, forms=forms)


@dataclass(frozen=True, eq=False)
class Cells:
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
        content, grid = Content.of(sheet), Grid.of(sheet)
        content = _without_chance_years(content, grid)
        used, style_of = np.unique(sheet.style_ids, return_inverse=True)
        styles = [sheet.styles[style] for style in used.tolist()]
        faces, _ = number_distinct((s.size, s.colour, s.bold, s.italic, s.underline, s.fill) for s in styles)
        cells = cls(
            sheet,
            content,
            grid,
            _FAMILY_OF_FORM[content.forms],
            faces[style_of],
            np.array([style.size for style in styles], np.float64)[style_of],
            np.array([2 * style.indent for style in styles])[style_of] + content["leading_spaces"],
            number_distinct(sheet.texts.tolist())[0],
            dict(zip(_LOOKS, np.array([*map(_looks, styles)]).T.take(style_of, axis=1), strict=True)),
            sum_features(sheet, content, grid),
        )
        cells.marks.update(
            cells._content_marks()
            | cells._likeness_marks()
            | cells._number_marks()
            | sums(content, grid)
            | other_results(content, grid)
        )
        return cells

    def stack(self, names: tuple[str, ...]) -> NDArray[np.bool_]:
        return np.array([self.marks[name] for name in names])

    def _content_marks(self) -> dict[str, NDArray[np.bool_]]:
        content, flags = self.content, self.sheet.flags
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
            "long": content["length"] > 40,
            "upper": content["upper_case"] > 0,
            "total_word": (content["topics"] & words.TOTAL) > 0,
            "heading_word": (content["topics"] & (words.HEADING | words.UNIT)) > 0,
            "field_name": ((content["topics"] & words.FIELD) > 0) & (content["tokens"] <= _LONGEST_FIELD_NAME),
            "key_word": (content["topics"] & words.KEY) > 0,
            "calendar_word": (content["topics"] & words.CALENDAR) > 0,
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
        echoes = same(self.texts, LEFT) & (self.families == WORDY) & (self.content["length"] > 5)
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

    def _number_marks(self) -> dict[str, NDArray[np.bool_]]:
        content, nearest = self.content, self.grid.nearest
        values = np.append(np.clip(content.values, -1e30, 1e30), np.nan)  # the last is for a missing neighbour
        own, (above, below, left, right) = values[:-1], values[nearest]
        step_across, step_down = np.append(own - left, np.nan), np.append(own - above, np.nan)
        whole_digits = content["digits"].astype(np.intp) - content["decimals"]
        return {
            "counts_across": (own > left) & ((right - own == own - left) | (step_across[nearest[LEFT]] == own - left)),
            "counts_down": (own > above) & ((below - own == own - above) | (step_down[nearest[ABOVE]] == own - above)),
            "above_is_less": own > above,
            "above_is_far_less": own > 1.5 * above,
            "below_is_less": own > below,
            "below_is_far_less": own > 1.5 * below,
            "left_is_less": own > left,
            "right_is_less": own > right,
            "hundred": own == 100,
            "zero_padded": (whole_digits > 1) & (np.abs(own) < 10.0 ** np.minimum(whole_digits - 1, 30)),
        }
