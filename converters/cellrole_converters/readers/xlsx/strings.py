"""Shared and inline strings."""

import re
from typing import IO, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from cellrole_converters.readers.markup import chunks_of, local_name, stream

_ESCAPES = re.compile("(?:_x[0-9A-Fa-f]{4}_)+")

Runs: TypeAlias = tuple[tuple[str, Element | None], ...]  # each formatting run's text, and its font if it has its own


class SharedStrings(NamedTuple):
    """The workbook's list of texts, to which cells refer by position."""

    texts: list[str]
    runs: dict[int, Runs]  # by position, for those that have any


def read_shared_strings(file: IO[bytes]) -> SharedStrings:
    """Read the part that holds the list of texts."""
    strings = SharedStrings([], {})
    for name, element in stream(chunks_of(file), ("sst",)):
        if name == "si":
            text, runs = read_string(element)
            if runs:
                strings.runs[len(strings.texts)] = runs
            strings.texts.append(text)
    return strings


def read_string(element: Element) -> tuple[str, Runs]:
    """Give a string's text without its phonetic guide, and its runs if it has formatting of its own."""
    runs: list[tuple[str, Element | None]] = []
    is_rich = False
    for child in element:
        name = local_name(child.tag)
        if name == "t":
            runs.append((unescape(child.text or ""), None))
        elif name == "r":
            runs.append((unescape(child.findtext(child.tag[:-1] + "t", "")), child.find(child.tag + "Pr")))
            is_rich = True
    return "".join([text for text, _ in runs]), tuple(runs) if is_rich else ()


def unescape(text: str) -> str:
    """Restore the characters that XML cannot hold, which are written like `_x000D_`."""
    if "_x" not in text:
        return text
    return _ESCAPES.sub(lambda run: bytes.fromhex(re.sub("[_x]", "", run[0])).decode("utf-16-be", "replace"), text)
