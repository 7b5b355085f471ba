"""Turning the bytes of a CSV or HTML file into text."""

from typing import NamedTuple

from cellrole_converters.errors import CellroleError
from cellrole_converters.findings import Code, Finding

# Bytes show these beyond doubt. The names utf-16 and utf-32 are chardet's for a file with a byte order mark.
_CERTAIN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "iso2022_jp_2")
# What Excel saves in, less Big5, Thai, Baltic and Mac Roman: chardet takes too many Western tables for those.
_GUESSED = (
    *("utf-16-le", "utf-16-be", "cp932", "cp949", "gb18030"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
)


class Decoded(NamedTuple):
    """A file's text, with a finding if its encoding had to be guessed."""

    text: str
    findings: tuple[Finding, ...]
    given: str  # the user's encoding, if it was needed


def check_encoding(name: str) -> None:
    """Refuse a name that is none of Python's text encodings."""
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise CellroleError(f"there is no encoding {name!r}; try one such as cp1252, cp932 or utf-8") from None


def decode(data: bytes, given: str | None = None, declared: str | None = None) -> Decoded:
    """Decode a file in the encoding that the user gave, or else in the one that it declares, or else by a guess.

    A file in Unicode is recognised whatever was given, so one encoding can be given for a folder that also has files in
    UTF-8.
    """
    import chardet  # slow to import, and not needed for workbooks

    found = chardet.detect(data, max_bytes=len(data), include_encodings=_CERTAIN + _GUESSED, compat_names=False)
    guess = found["encoding"]  # None for text with control characters
    is_certain = guess in _CERTAIN
    encoding = (guess if is_certain else given or declared or guess) or "utf-8"
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        if not (guess or given):
            raise CellroleError("the file is neither a workbook nor text in a known encoding") from None
        line = len(data[: getattr(error, "start", 0) + 1].splitlines())
        advice = " like the rest of the file" if is_certain else "; give the file's encoding with --encoding"
        raise CellroleError(f"line {line} is cut off, or is not in {encoding}{advice}") from None
    if is_certain:
        return Decoded(text, (), "")
    if given and data.count(b"\n") > 1 and "\n" not in text:  # nearly any bytes decode as UTF-16
        raise CellroleError(f"the file is not in {given}; give its encoding with --encoding")
    findings = (Finding(Code.GUESSED_ENCODING, details=(guess,)),) if guess and not (given or declared) else ()
    return Decoded(text, findings, given or "")
