"""Phrases for the warnings that come with a table."""

from collections.abc import Sequence

_MOST_NAMED = 5


def some_of(noun: str, items: Sequence[object]) -> str:
    """Name the first few items, as in `row 4`, `rows 4, 9` and `rows 1, 2, 3, 4, 5 and 2 more`."""
    more = f" and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return f"{noun}{'s' * (len(items) > 1)} {', '.join(map(str, items[:_MOST_NAMED]))}{more}"
