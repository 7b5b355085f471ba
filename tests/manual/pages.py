"""The manual's pages, and their code blocks."""

from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


class Block(NamedTuple):
    place: str
    heading: str
    lead: str  # the paragraph before it
    language: str
    code: str


def blocks_of(page):
    """A block that is indented or names no language counts as shell."""
    heading = lead = ""
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "inline":
            lead = token.content
            heading = lead if before.type == "heading_open" else heading
        elif token.type in ("fence", "code_block"):
            yield Block(f"{page.name}:{token.map[0] + 1}", heading, lead, token.info.strip() or "sh", token.content)
