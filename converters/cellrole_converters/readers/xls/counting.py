"""Counting a sheet's values by the headers of their records, which is far quicker than reading them."""

import re
from typing import Any

from cellrole_converters.readers import limits

_SINGLE_VALUES = (b"\xfd\x00\x0a\x00", b"\x03\x02\x0e\x00", b"\x7e\x02\x0a\x00")  # LabelSst, Number and RK
_RUN_OF_NUMBERS = re.compile(rb"\xbd\x00(.[\0-\6])..(.)\0", re.DOTALL)  # MulRk, with its size and first column
_BYTES_A_NUMBER = 6


def count_values(book: Any, index: int) -> int:
    """Count a sheet's values, less its formulas. A sheet that is too short to pass the limit counts as 0."""
    start = book._sh_abs_posn[index]
    stop = min((position for position in book._sh_abs_posn if position > start), default=book.base + book.stream_len)
    if stop - start <= _BYTES_A_NUMBER * limits.MAX_CELLS:
        return 0
    count: int = sum(book.mem.count(header, start, stop) for header in _SINGLE_VALUES)
    for run in _RUN_OF_NUMBERS.finditer(book.mem, start, stop):
        size = int.from_bytes(run[1], "little")
        length, end = size // _BYTES_A_NUMBER - 1, run.start() + 4 + size
        # A true record ends with its last column.
        if length > 0 and book.mem[end - 2 : end] == (ord(run[2]) + length - 1).to_bytes(2, "little"):
            count += length
    return count
