"""Spelling out the characters that a format cannot hold, as Python spells them."""


def encodable(text: str) -> str:
    r"""Spell out half a surrogate pair, as in `\ud83d`. A damaged file may hold one, but UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def without_nul(text: str) -> str:
    """Spell out the NUL character, at which some programs would end the text."""
    return text.replace("\0", r"\x00")
