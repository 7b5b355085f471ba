"""A short cut past the XML parser for the cells that fill most of a worksheet.

A plain cell is blank, or holds a number or a shared string, and is spelled as Excel spells it. One regular expression
takes such cells out of the XML in a fraction of the parser's time, and leaves a marker for each run of them. The parser
gets all the rest, and so still reads the rows and every other cell, and finds any damage.
"""

import re
from collections.abc import Iterator
from itertools import compress, count, pairwise
from typing import IO, Any, TypeAlias

from cellrole_converters.readers.markup import chunks_of

MARKER = "cellrole-run"  # the attribute of the cell that stands for a run

# A cell's column letters, its `s` attribute, and its number or else the index of its shared string.
PlainCell: TypeAlias = tuple[str, str | None, str | None, str | None]

_PLAIN_CELL = re.compile(
    r'<c r="([A-Z]{1,3}+)([0-9]++)"(?: s="([0-9]++)")?+'
    r'(?:(?: t="n")?+(?: ?/>|><v>(-?[0-9]++(?:\.[0-9]++)?+(?:[Ee][-+]?[0-9]++)?+)</v></c>)'
    r'| t="s"><v>([0-9]{1,9}+)</v></c>)'
)
# Text in a CDATA section may look like a cell, and an array formula also belongs to the bare numbers around it.
_NEEDS_THE_PARSER = (b"<![CDATA[", b"array")
_BLOCK_BYTES = 1 << 15


class PlainCells:
    """Holds the runs of plain cells from when they are taken out of the XML until the parser reaches their markers."""

    def __init__(self) -> None:
        self._runs: dict[str, list[PlainCell]] = {}
        self._keys = map(str, count())

    def take_from(self, file: IO[bytes]) -> Iterator[bytes]:
        """Yield a worksheet's XML in pieces, with markers in place of its plain cells."""
        previous_end = b""
        while block := file.read(_BLOCK_BYTES):
            if any(sign in previous_end + block for sign in _NEEDS_THE_PARSER):
                yield block
                yield from chunks_of(file)
                return
            # Latin-1 keeps each byte, whatever the file's encoding. A cell that spans two blocks is left to the parser.
            yield "".join(self._with_markers(block.decode("latin-1"))).encode("latin-1")
            previous_end = block[-max(map(len, _NEEDS_THE_PARSER)) :]

    def pop_run(self, key: str) -> list[PlainCell]:
        """Give the cells that a marker stands for, from the value of its attribute."""
        return self._runs.pop(key)

    def _with_markers(self, markup: str) -> Iterator[str]:
        parts: list[Any] = _PLAIN_CELL.split(markup)
        step = 1 + _PLAIN_CELL.groups
        markup_before, letters, row_numbers, styles, numbers, strings = (parts[at::step] for at in range(step))
        cells = list(zip(letters, styles, numbers, strings, strict=True))
        run_edges = sorted({0, *compress(count(), markup_before), len(cells)})
        for start, stop in pairwise(run_edges):
            key = next(self._keys)
            self._runs[key] = cells[start:stop]
            yield f'{markup_before[start]}<c r="{letters[start]}{row_numbers[start]}" {MARKER}="{key}"/>'
        yield markup_before[-1]
