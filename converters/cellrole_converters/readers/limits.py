"""The most that a file may hold. docs/formats.md states these."""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_CELLS = 6_000_000  # non-empty cells of one sheet
MAX_FILE_CELLS = 30_000_000
MAX_CHARACTERS = 500_000_000  # of one sheet


def check_file_size(size: int) -> None:
    """Refuse a file of more than MAX_FILE_BYTES."""
    if size > MAX_FILE_BYTES:
        raise CellroleError(f"the file is larger than the limit of {MAX_FILE_BYTES // 10**6:,} MB")


def check_unpacked_size(size: int) -> None:
    """Refuse an archive whose parts add up to more than MAX_UNPACKED_BYTES."""
    if size > MAX_UNPACKED_BYTES:
        raise CellroleError(f"the file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB")


def check_cell_count(count: int) -> None:
    """Refuse a sheet with more than MAX_CELLS non-empty cells."""
    if count > MAX_CELLS:
        raise CellroleError(f"a sheet has more than the limit of {MAX_CELLS:,} non-empty cells")


def check_file_cell_count(count: int) -> None:
    """Refuse a file whose sheets have more than MAX_FILE_CELLS non-empty cells in all."""
    if count > MAX_FILE_CELLS:
        raise CellroleError(f"the file has more than the limit of {MAX_FILE_CELLS:,} non-empty cells")


def check_positions(rows: NDArray[np.integer], columns: NDArray[np.integer]) -> None:
    """Refuse cells that lie outside the largest possible sheet."""
    if ((rows < 0) | (rows >= MAX_ROWS) | (columns < 0) | (columns >= MAX_COLUMNS)).any():
        raise CellroleError(f"a cell lies beyond the limit of {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns")


def check_text_length(length: int) -> None:
    """Refuse a sheet with too much text. Even a small file can share one long string among many cells."""
    if length > MAX_CHARACTERS:
        raise CellroleError(f"a sheet has more than the limit of {MAX_CHARACTERS:,} characters")
