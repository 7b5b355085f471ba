"""What a row label's place and style say of its rank."""

import re
from typing import NamedTuple

from cellrole_backend.structure.grid import Cells

_SPACES_A_COLUMN, _SPACES_A_STEP = 100, 2
_SLIP = 1  # spaces that make no indent
_LONGEST_ACRONYM = 3
BULLET = re.compile(r"\s?[-–—•·]\s+[^\W\d]")  # it indents a label by one step


class Look(NamedTuple):
    indent: int | None  # in spaces; None if the label's alignment hides it
    is_bold: bool
    size: float
    is_stressed: bool  # italic or underlined
    fill: str
    is_upper: bool

    def is_indented_from(self, other: "Look") -> bool:
        return self.indent is not None and other.indent is not None and self.indent > other.indent + _SLIP

    def is_outside(self, head: "Look") -> bool:
        return self.indent is not None and head.indent is not None and self.indent <= head.indent + _SLIP

    def outranks(self, other: "Look") -> bool:
        """Whether it looks like a heading above the other."""
        if other.is_indented_from(self) or self.is_indented_from(other):
            return other.is_indented_from(self)
        return (self.is_bold, self.size) > (other.is_bold, other.size)


def look_of(known: Cells, cell: int) -> Look:
    """Spaces before a figure only align it."""
    text, style = known.texts[cell], known.style(cell)
    bare = text.lstrip()
    is_figure = bare[:1].isdigit() and not any(map(str.isalpha, bare))
    typed = len(text) - len(bare)
    steps = style.indent + bool(BULLET.match(bare))
    indent = _SPACES_A_STEP * steps + (typed if typed > _SLIP and not is_figure else 0)
    is_hidden = style.horizontal in ("center", "right", "across") or (is_figure and not indent)
    return Look(
        None if is_hidden else _SPACES_A_COLUMN * int(known.sheet.columns[cell]) + indent,
        style.bold,
        style.size,
        style.italic or style.underline,
        style.fill,
        bare.isupper() and len(bare) > _LONGEST_ACRONYM,
    )
