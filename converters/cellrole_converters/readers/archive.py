"""The zip archive that xlsx, xlsb and ods files are."""

import struct
import zlib
from collections.abc import Callable
from typing import IO, Self
from urllib.parse import unquote
from xml.etree.ElementTree import ParseError
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers import limits
from cellrole_converters.readers.files import File, InMemory

ENCRYPTED = "the file is protected by a password; save a copy without it"
# What zipfile, the XML parser and the conversion of a record's fields raise on a broken file.
DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError, ParseError, RecursionError),
    *(struct.error, ValueError, LookupError, OverflowError),
)
_SMALLEST_CELL_BYTES = 14
_COUNTED_BYTES = 1 << 20  # at a time
_ENCRYPTED_FLAG = 1


def part_key(name: str) -> str:
    """Spell a part's name in one way. Producers differ in letter case, slashes and escaping, even within one file."""
    return unquote(name).replace("\\", "/").removeprefix("./").lstrip("/").lower()


class Archive:
    """A workbook's zip archive. Its files are called parts, and are found however their names are spelled."""

    def __init__(self, source: File) -> None:
        self._zip = ZipFile(source.open("rb") if isinstance(source, InMemory) else source)
        self._parts = {part_key(part.filename): part for part in self._zip.infolist()}
        limits.check_unpacked_size(sum(part.file_size for part in self._parts.values()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def __contains__(self, name: str) -> bool:
        return part_key(name) in self._parts

    def open(self, name: str) -> IO[bytes]:
        """Open a part, and refuse one that is missing, encrypted or compressed in an unusual way."""
        if name not in self:
            raise CellroleError("the file is damaged: a part of the workbook is missing")
        part = self._parts[part_key(name)]
        if part.flag_bits & _ENCRYPTED_FLAG:
            raise CellroleError(ENCRYPTED)
        if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise CellroleError("the file is compressed in a way that workbooks are not")
        return self._zip.open(part)

    def read(self, name: str) -> bytes:
        """Read a whole part, but no more than its stated size. A part that claims to be small may be huge."""
        with self.open(name) as part:
            return part.read(self._parts[part_key(name)].file_size)

    def check_cell_count(self, name: str, count_values: Callable[[bytes], int]) -> None:
        """Refuse a sheet with too many values by counting a mark that each has, which is quicker than parsing it."""
        if name in self and self._parts[part_key(name)].file_size > limits.MAX_CELLS * _SMALLEST_CELL_BYTES:
            count = 0
            with self.open(name) as part:
                while chunk := part.read(_COUNTED_BYTES):
                    count += count_values(chunk)
                    limits.check_cell_count(count)
