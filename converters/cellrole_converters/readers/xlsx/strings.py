"""Shared and inline strings."""

import re
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element

from cellrole_converters.readers.markup import local_name, stream

_ESCAPES = re.compile("(?:_x[0-9A-Fa-f]{4}_)+")


class SharedStrings(NamedTuple):
    texts: list[str]
    rich: set[int]  # positions of those with formatting runs


def read_shared_strings(file: IO[bytes]) -> SharedStrings:
    strings = SharedStrings([], set())
    for name, element in stream(file, ("sst",)):
        if name == "si":
            text, is_rich = read_string(element)
            if is_rich:
                strings.rich.add(len(strings.texts))
            strings.texts.append(text)
    return strings


def read_string(element: Element) -> tuple[str, bool]:
    """The text without its phonetic guide, and whether it has formatting runs."""
    text, runs = "", 0
    for child in element:
        name = local_name(child.tag)
        if name == "t":
            text += child.text or ""
        elif name == "r":
            text += child.findtext(child.tag[:-1] + "t", "")
            runs += 1
    return unescape(text), runs > 1


def unescape(text: str) -> str:
    """Characters that XML cannot hold are written like `_x000D_`."""
    if "_x" not in text:
        return text
    return _ESCAPES.sub(lambda run: bytes.fromhex(re.sub("[_x]", "", run[0])).decode("utf-16-be", "replace"), text)
