"""Bytes to text."""

import re
from itertools import islice

import chardet

from cellrole_converters.errors import CellroleError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What spreadsheet programs save in, and how much each is favoured. A few accents fit several of them equally well.
_LEGACY = {
    **dict.fromkeys(("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"), 1.0),
    **dict.fromkeys(("cp932", "gb18030", "big5hkscs", "cp949"), 1.0),
    "cp1257": 0.7,
    "mac-roman": 0.2,
    "cp874": 0.3,
}
_ACCENTED_FIELD = re.compile(rb"[A-Za-z ]{0,30}+[\x80-\xff][^,;<\t\r\n]*")
# What an accent turns into in the wrong script: a letter amid Latin ones, or an alphabet's letter on its own.
_ALPHABETS, _IDEOGRAPHS = "\u0370-\u0e7f", "\u3040-\ud7af\ue000-\uff9f"
_STRAY_LETTER = re.compile(
    rf"(?<=[A-Za-z])[{_ALPHABETS}{_IDEOGRAPHS}]|[{_IDEOGRAPHS}](?=[a-z])|(?<![{_ALPHABETS}])[{_ALPHABETS}](?![{_ALPHABETS}])"
)
_SAMPLE_FIELDS = 300


def decode(data: bytes, declared: str | None = None) -> str:
    """A file's own word on its encoding counts unless it is Unicode, which is unmistakable."""
    guess = chardet.detect(data, max_bytes=len(data), include_encodings=(*_UNICODE, *_LEGACY), compat_names=False)
    encoding = guess["encoding"] or "utf-8"
    if encoding in _LEGACY and not data.isascii():
        encoding = declared or _likeliest_legacy_encoding(data) or encoding
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        if not guess["encoding"]:
            raise CellroleError("the file is neither a workbook nor text in a known encoding") from None
        line = len(data[: error.start + 1].splitlines())
        raise CellroleError(f"line {line} is cut off, or is not in {encoding} like the rest of the file") from None


def _likeliest_legacy_encoding(data: bytes) -> str | None:
    """chardet knows prose. A table's few accented words drown in its numbers, so they are judged apart as well."""
    fields = [field[0] for field in islice(_ACCENTED_FIELD.finditer(data), _SAMPLE_FIELDS)]
    utf_8_count = sum(field.decode(errors="ignore").encode() == field for field in fields)
    if utf_8_count > max(2, len(fields) / 2):
        return "utf-8"  # with a flaw, which must not garble all the rest
    usual = "mac-roman" if _is_from_a_mac(data) else "cp1252"
    sample = b" ".join(fields)
    in_whole, in_fields = _confidences(data), _confidences(sample)

    def score(encoding: str) -> float:
        text = sample.decode(encoding, "ignore")
        if 2 * len(_STRAY_LETTER.findall(text)) > len(text) - len(text.encode("ascii", "ignore")):
            return 0
        confidence = 3 * in_whole.get(encoding, 0) + in_fields.get(encoding, 0)
        return 1.2 * confidence + 0.01 if encoding == usual else _LEGACY[encoding] * confidence

    ranked = sorted(_LEGACY, key=score, reverse=True)
    return next((encoding for encoding in ranked if "\ufffd" not in data.decode(encoding, "replace")), None)


def _is_from_a_mac(data: bytes) -> bool:
    """Excel's "CSV (Macintosh)" has its own line ends, and no small letters where Windows keeps them."""
    return b"\r" in data and b"\r\n" not in data and not re.search(rb"[a-z][\xe0-\xff]", data)


def _confidences(data: bytes) -> dict[str, float]:
    guesses = chardet.detect_all(data, ignore_threshold=True, include_encodings=_LEGACY, compat_names=False)
    return {str(guess["encoding"]): guess["confidence"] for guess in guesses}
