"""Phrases that name cells, rows and sheets for a reader."""

from collections.abc import Sequence

MOST_NAMED = 5


def some_of(noun: str, items: Sequence[object]) -> str:
    """Name the first few items, as in `row 4`, `rows 4, 9` and `rows 1, 2, 3, 4, 5 and 2 more`."""
    more = f" and {len(items) - MOST_NAMED} more" if len(items) > MOST_NAMED else ""
    return f"{noun}{'s' * (len(items) > 1)} {', '.join(map(str, items[:MOST_NAMED]))}{more}"


def place_name(*parts: str | None) -> str:
    """Name a place, as in `sales.xlsx / March / A1:D9`, and leave out the parts that it lacks."""
    return " / ".join(filter(None, parts))


def counted(number: int, noun: str) -> str:
    """Put a number before a noun, as in `1 sheet` and `1,200 sheets`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
