"""Keeping text from being run as a formula when a spreadsheet program opens it."""

import re

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@]")
_MAY_HOLD_FORMULA = re.compile(r"\0['\s]*[-+=@\t\r]")  # in texts that each follow a NUL
_HARMLESS = re.compile(r"-+|[-+][$€£¥]?[.,]?\d[\d.,\u00a0\u202f ]*(?:[eE][-+]?\d+)?[%$€£¥]?")


def defuse(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet program would run as a formula."""
    return f"'{text}" if _needs_apostrophe(text) else text


def defuse_all(texts: list[str]) -> list[str]:
    """Defuse each of the texts. Most lists need no change, which a single search shows."""
    if not _MAY_HOLD_FORMULA.search("\0" + "\0".join(filter(None, texts))):
        return texts
    return [text and defuse(text) for text in texts]


def undefuse(text: str) -> str:
    """Take off the apostrophe that `defuse` has added, and no other."""
    return text[1:] if text.startswith("'") and _needs_apostrophe(text) else text


def _needs_apostrophe(text: str) -> bool:
    bare = text.lstrip("'")  # text that looks defused already is defused again, so that it can be told apart
    return _FORMULA.match(bare) is not None and not _HARMLESS.fullmatch(bare)
