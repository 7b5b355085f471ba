"""What a row label's position and style say of its rank."""

import re
from typing import NamedTuple

from cellrole_backend.structure.grid import CellFacts

_SPACES_A_COLUMN = 100  # a label in the next column lies deeper than any indent
_SPACES_A_STEP = 2  # of the indent that a style gives
_STRAY_SPACES = 1  # this many spaces are a slip of the hand, and make no indent
_LONGEST_ACRONYM = 3
BULLET = re.compile(r"\s?[-–—•·]\s+[^\W\d]")  # it indents a label by one step


class LabelLook(NamedTuple):
    """All that a reader sees of a label apart from its words. Labels of one rank usually look the same."""

    indent: int | None  # in spaces; None if the label's alignment hides it
    is_bold: bool
    size: float
    is_stressed: bool  # italic or underlined
    fill: str
    is_upper: bool

    def is_indented_from(self, other: "LabelLook") -> bool:
        """Tell whether it visibly begins to the right of the other."""
        return self.indent is not None and other.indent is not None and self.indent > other.indent + _STRAY_SPACES

    def is_outside(self, head: "LabelLook") -> bool:
        """Tell whether it visibly begins no further right than the head."""
        return self.indent is not None and head.indent is not None and self.indent <= head.indent + _STRAY_SPACES

    def outranks(self, other: "LabelLook") -> bool:
        """Tell whether it looks like a heading above the other, by its indent, or else by bold type and size."""
        if other.is_indented_from(self) or self.is_indented_from(other):
            return other.is_indented_from(self)
        return (self.is_bold, self.size) > (other.is_bold, other.size)


def look_of(known: CellFacts, cell: int) -> LabelLook:
    """Give the look of a label. Spaces before a figure only align it, so they are no indent."""
    text, style = known.texts[cell], known.style(cell)
    bare = text.lstrip()
    is_figure = bare[:1].isdigit() and not any(map(str.isalpha, bare))
    typed = len(text) - len(bare)
    steps = style.indent + bool(BULLET.match(bare))
    indent = _SPACES_A_STEP * steps + (typed if typed > _STRAY_SPACES and not is_figure else 0)
    is_hidden = style.horizontal in ("center", "right", "across") or (is_figure and not indent)
    return LabelLook(
        None if is_hidden else _SPACES_A_COLUMN * int(known.lefts[cell]) + indent,
        style.bold,
        style.size,
        style.italic or style.underline,
        style.fill,
        bare.isupper() and len(bare) > _LONGEST_ACRONYM,
    )
