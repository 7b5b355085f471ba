"""The marks that a restore puts on projects' titles. People see them, and take one back by renaming the project."""

import re
from collections.abc import Mapping

UNFINISHED = "Unfinished restore"
_LONGEST = 50  # Label Studio's limit
_MARK = re.compile(r" \((?:replaced by #(?P<successor>\d+)|restored as #\d+)\)$")


def replaced_title(title: str, successor: int) -> str:
    """Mark the title of a project that the project `successor` has replaced."""
    return _marked(title, f" (replaced by #{successor})")


def restored_title(title: str, project: int) -> str:
    """Mark the title of a restored project, to tell it from other work of that title."""
    return _marked(title, f" (restored as #{project})")


def plain_title(title: str) -> str:
    """Remove a restore's mark from a title."""
    return _MARK.sub("", title)


def successor_in(title: str | None) -> int | None:
    """Give the id of the project that replaced the one with this title, if any did."""
    mark = _MARK.search(title or "")
    return int(mark["successor"]) if mark and mark["successor"] else None


def latest_successor(project: int, titles: Mapping[int, str]) -> int:
    """Follow the marks from one restore to the next, and give the last project that still exists."""
    while (successor := successor_in(titles.get(project))) and successor > project and successor in titles:
        project = successor
    return project


def _marked(title: str, mark: str) -> str:
    return plain_title(title)[: _LONGEST - len(mark)] + mark
