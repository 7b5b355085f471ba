"""Telling a file's format from its content."""

import re

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.archive import Archive
from cellrole_converters.readers.files import File

_HEAD_BYTES = 1 << 16
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_BARE_XLS = re.compile(rb"\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00")  # the first record of a BIFF stream
_OTHER_FORMATS = {
    b"%PDF-": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"MIME-Version:": "a web archive",
    b"\x1f\x8b": "a gzip archive",
    b"{\\rtf": "an RTF document",
}
# A CSV file may begin with a tag too, but seldom holds one of these.
_DOCUMENT_TAG = re.compile(rb"<(?:!doctype|\?xml|html|head|body|style|script|t[rd])[\s>]")


def detect_format(source: File) -> str:
    """Give the name of the module that reads this file, or refuse a file that is no spreadsheet."""
    with source.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        raise CellroleError("the file is empty")
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _archive_format(source)
    if head.startswith(_COMPOUND_FILE) or _BARE_XLS.match(head):
        return "xls"
    for signature, description in _OTHER_FORMATS.items():
        if head.startswith(signature):
            raise CellroleError(f"the file is {description}, not a spreadsheet")
    return _text_format(head)


def _archive_format(source: File) -> str:
    with Archive(source) as archive:
        if "content.xml" in archive or "encrypted-package" in archive:
            return "ods"
        return "xlsb" if "xl/workbook.bin" in archive else "xlsx"


def _text_format(head: bytes) -> str:
    # Without byte order marks and zeros, markup reads the same in every encoding.
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    if re.match(rb"<[a-z!?]", text):
        if re.search(rb"<(\w+:)?workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet", text):
            return "excel_xml"
        if b"<office:document" in text:
            return "ods"
        if _DOCUMENT_TAG.search(text):
            return "html"
    return "delimited"
