"""Who changed an annotation, and who has found a sheet's labels right. Label Studio Community records neither."""

import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from cellrole_converters.tasks.results import notes_in, with_notes

CHECKED = "checked"  # a key of a task's meta
_CHANGES = "changes"  # a key of an annotation's notes


class Change(NamedTuple):
    """One person's change of an annotation, with the result that it replaced."""

    by: str
    at: datetime
    before: list[Any]


def changes_in(result: Any) -> list[Change]:
    """Give the changes that led to this result, the first one first."""
    with suppress(TypeError, LookupError, ValueError):
        noted = notes_in(result)[_CHANGES]
        return [Change(str(by), datetime.fromisoformat(at).astimezone(UTC), list(before)) for by, at, before in noted]
    return []


def with_change(old: list[Any], new: list[Any], editor: str) -> list[Any]:
    """Give the result to store when `editor` replaces `old` by `new`. One person's changes in a row count as one."""
    changes = changes_in(old)
    if _without_notes(old) != _without_notes(new):
        before = changes.pop().before if changes and changes[-1].by == editor else _without_notes(old)
        changes.append(Change(editor, datetime.now(UTC), before))
    noted = [[by, at.isoformat(), before] for by, at, before in changes]
    return with_notes(new, {_CHANGES: noted}) if noted else new


def checked_meta(results: Iterable[Any], checker: str) -> dict[str, Any]:
    """Give the meta that says that this person has found these results of a task's annotations right."""
    return {CHECKED: {"by": checker, "at": datetime.now(UTC).isoformat(), "labels": _checksum(results)}}


def checked_by(meta: Any, results: Iterable[Any]) -> tuple[str, datetime] | None:
    """Give who found a task's annotations right, and when, unless they have changed since."""
    with suppress(TypeError, LookupError, ValueError):
        if meta[CHECKED]["labels"] == _checksum(results):
            return str(meta[CHECKED]["by"]), datetime.fromisoformat(meta[CHECKED]["at"]).astimezone(UTC)
    return None


def _checksum(results: Iterable[Any]) -> int:
    return zlib.crc32(ascii(sorted(json.dumps(_without_notes(each), sort_keys=True) for each in results)).encode())


def _without_notes(result: Any) -> list[Any]:
    regions = (each for each in (result if isinstance(result, list) else ()) if isinstance(each, dict))
    return [{name: value for name, value in region.items() if name != "meta"} for region in regions]
