"""Reducing texts to their shapes, which have a 9 for each digit: that of `12.50 kg` is `99.99 kg`.

A sheet has many texts and few shapes, so the grammar studies the shapes.
"""

_NINES = bytes.maketrans(b"012345678", b"9" * 9)
# Full-width, Arabic and Persian digits and signs
_TO_ASCII = str.maketrans("０１２３４５６７８９٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹．，％－＋٫٬٪", 3 * "0123456789" + ".,%-+.,%")


def shapes_of(texts: list[str]) -> list[bytes]:
    """Give the shapes of many texts in UTF-8, which is quicker to translate. Only ASCII digits are replaced."""
    shapes = _shape("\0".join(texts)).split(b"\0")
    return shapes if len(shapes) == len(texts) else list(map(_shape, texts))  # a text holds a NUL itself


def shape_of(text: str) -> str:
    """Give the shape of one text, whatever script its digits are in."""
    return _shape(in_ascii(text)).decode()


def in_ascii(text: str) -> str:
    """Put ASCII digits and signs in place of those of other scripts. The text's length stays the same."""
    return text if text.isascii() else text.translate(_TO_ASCII)


def _shape(text: str) -> bytes:
    return text.encode(errors="replace").translate(_NINES)
