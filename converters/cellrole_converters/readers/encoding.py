"""Bytes to text."""

import chardet

from cellrole_converters.errors import CellroleError

# What spreadsheet programs save in. Each further candidate makes a wrong guess on a short file likelier.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "gb18030", "big5", "cp949"),
)


def decode(data: bytes) -> str:
    guess = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS, compat_names=False)
    try:
        return data.decode(guess["encoding"] or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise CellroleError("the file is neither a workbook nor text in a known encoding") from None
