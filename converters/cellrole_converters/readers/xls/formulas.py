"""Formulas, which xlrd can decompile but passes over when it reads cells ([MS-XLS] 2.4.127 and 2.4.260)."""

from collections.abc import Iterator
from struct import unpack_from
from typing import Any

from xlrd.formula import FMLA_TYPE_CELL, FMLA_TYPE_SHARED, decompile_formula

from cellrole_converters.readers.formulas import Formula, parse_formula

EXCEL_97 = 80  # its version of the BIFF format, as xlrd counts
_FORMULA, _SHARED_FORMULA, _BEGIN, _END = 0x0006, 0x04BC, 0x0809, 0x000A
_POINTER = b"\x01"  # the token that stands for the shared formula of another cell


def read_formulas(book: Any, sheet: Any) -> dict[tuple[int, int], Formula]:
    """Give a sheet's formulas by row and column. One that cannot be decompiled has no text and no ranges."""
    formulas: dict[tuple[int, int], Formula] = {}
    if book.biff_version < EXCEL_97:
        return formulas

    def decompile(data: bytes, start: int, kind: int) -> Formula:
        (length,) = unpack_from("<H", data, start)
        try:
            text = decompile_formula(book, data[start + 2 :], length, kind, browx=row, bcolx=column)
        except Exception:  # of every type, on tokens that xlrd does not know
            text = None
        return parse_formula(text or "", row, column, sheet.name)

    row = column = 0
    shared: dict[tuple[int, ...], Formula] = {}
    for kind, data in _formula_records(book.mem, book._sh_abs_posn[sheet.number]):
        if kind == _SHARED_FORMULA:  # follows the first cell that uses it
            formulas[row, column] = shared[row, column] = decompile(data, 8, FMLA_TYPE_SHARED)
            continue
        row, column = unpack_from("<HH", data)
        if data[22:23] == _POINTER:
            formulas[row, column] = shared.get(unpack_from("<HH", data, 23)) or parse_formula("", row, column, "")
        else:
            formulas[row, column] = decompile(data, 20, FMLA_TYPE_CELL)
    return formulas


def _formula_records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    depth = 0  # a chart's records nest in those of its sheet
    while True:
        kind, size = unpack_from("<HH", stream, position)
        position += 4 + size
        if kind in (_FORMULA, _SHARED_FORMULA) and depth == 1:
            yield kind, stream[position - size : position]
        elif kind in (_BEGIN, _END):
            depth += 1 if kind == _BEGIN else -1
            if depth <= 0:
                return
