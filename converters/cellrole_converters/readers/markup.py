"""Reading XML without regard to namespaces, which differ between producers and between Strict and usual OOXML."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from math import isfinite
from typing import IO, cast
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser, fromstring

_CHUNK_BYTES = 1 << 13  # small enough for a chunk's elements to stay in the processor's cache


@lru_cache(maxsize=1024)
def local_name(name: str) -> str:
    """Give the name of a tag or an attribute without its namespace."""
    return name.rpartition("}")[2]


def attributes(element: Element) -> dict[str, str]:
    """Give an element's attributes by their local names."""
    return {local_name(name): value for name, value in element.items()}


def children(element: Element) -> dict[str, Element]:
    """Give an element's first child of each local name."""
    return {local_name(child.tag): child for child in reversed(element)}


def is_true(text: str | None) -> bool:
    """Tell whether an attribute says yes, in any of the ways that producers spell it."""
    return text in ("1", "true", "True", "TRUE", "on")


def to_number(text: str | None, default: float = 0) -> float:
    """Read a number, or give the default. It serves attributes that are not worth refusing a file for."""
    try:
        number = float(text or "")
    except ValueError:
        return default
    return number if isfinite(number) else default


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    """Read a file in pieces of the size that `stream` parses at once."""
    return iter(partial(file.read, _CHUNK_BYTES), b"")


def stream(chunks: Iterable[bytes], containers: Collection[str]) -> Iterator[tuple[str, Element]]:
    """Yield the children of the named containers with their local names, in document order and in bounded memory.

    A container comes as it opens, and again as it closes, with a slash before its name. Only its attributes may be
    used. Any other element comes whole. Pruning the tree after each chunk is much quicker than `iterparse`, which runs
    Python code for every element.
    """
    builder = TreeBuilder()
    document = builder.start("document", {})
    parser = XMLParser(target=builder)
    opened: set[Element] = set()

    def take(parent: Element, complete: bool) -> Iterator[tuple[str, Element]]:
        elements = parent[:]
        growing = None if complete or not elements else elements[-1]
        del parent[: len(elements) - (growing is not None)]
        for element in elements:
            name = local_name(element.tag)
            if name in containers:
                if element not in opened:
                    opened.add(element)
                    yield name, element
                yield from take(element, element is not growing)
                if element is not growing:
                    yield f"/{name}", element
            elif element is not growing:
                yield name, element

    for number, chunk in enumerate(chunks):
        markup = chunk if number else chunk.lstrip(b" \t\r\n")
        for start in range(0, len(markup), _CHUNK_BYTES):
            parser.feed(markup[start : start + _CHUNK_BYTES])
            yield from take(document, complete=False)
    parser.close()
    yield from take(document, complete=True)


def parse(data: bytes) -> Element:
    """Parse a small document, and give its root."""
    return fromstring(data.lstrip(b" \t\r\n"))


def salvage(data: bytes) -> Element:
    """Parse as much of a small document as can be made out.

    Losing a damaged stylesheet whole would turn the workbook's dates into numbers.
    """
    try:
        return parse(data)
    except ParseError:
        from lxml import etree  # slow to import, and seldom needed

        parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
        root = None
        with suppress(etree.XMLSyntaxError):
            root = etree.fromstring(data, parser)
        if root is None:
            return Element("")
        etree.strip_elements(root, etree.Entity)
        return cast(Element, root)
