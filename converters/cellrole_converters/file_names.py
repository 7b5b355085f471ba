"""Making a name that every file system takes."""

import re
import sys
import unicodedata

_NAME_BYTES = 70
# Joiners and variation selectors, which some file systems ignore when they compare names.
_INVISIBLE = re.compile(r"[\u034f\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def safe_name(name: str) -> str:
    """Shorten a name, and keep only the characters that every file system takes."""
    encoding = sys.getfilesystemencoding()
    name = unicodedata.normalize("NFC", name).encode(encoding, "replace").decode(encoding)
    marks = "".join(filter(_is_mark, name))  # \w has none, though many scripts write their vowels with them
    words = re.sub(rf"[^\w{marks}-]+", "_", _INVISIBLE.sub("", name))
    words = words.encode()[-_NAME_BYTES:].decode(errors="ignore").lstrip(f"_-{marks}").rstrip("_-") or "_"
    return f"{words}_" if _WINDOWS_DEVICE.fullmatch(words) else words
