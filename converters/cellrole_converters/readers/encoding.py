"""Bytes to text."""

import chardet

from cellrole_converters.errors import CellroleError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What Excel saves in, less Big5, Thai, Baltic and Mac Roman: chardet takes too many Western tables for those.
_LEGACY = ("cp932", "cp949", "gb18030", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256")


def decode(data: bytes, declared: str | None = None) -> str:
    """A file's own word on its encoding counts unless it is Unicode, which is unmistakable."""
    guess = chardet.detect(data, max_bytes=len(data), include_encodings=(*_UNICODE, *_LEGACY), compat_names=False)
    encoding = guess["encoding"] or "utf-8"  # chardet names none for text with control characters
    if declared and encoding in _LEGACY:
        encoding = declared
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        if not guess["encoding"]:
            raise CellroleError("the file is neither a workbook nor text in a known encoding") from None
        line = len(data[: error.start + 1].splitlines())
        raise CellroleError(f"line {line} is cut off, or is not in {encoding} like the rest of the file") from None
