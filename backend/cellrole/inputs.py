"""Turning what a caller passes as spreadsheets into named files, on disk or in memory."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeGuard

import pandas as pd

from cellrole.problems import wrong_type
from cellrole_converters.corpus import Input
from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import find_inputs
from cellrole_converters.readers.files import File, InMemory
from cellrole_converters.sources import without

AnyPath: TypeAlias = str | PathLike[str]
Content: TypeAlias = bytes | bytearray | memoryview | IO[bytes] | IO[str]
Spreadsheets: TypeAlias = AnyPath | Content | Iterable[AnyPath | Content] | Mapping[str, Content]

_NAMING_DIGITS = 8  # of the hash, in the name of content that has no other
_SPREADSHEETS = "a path, bytes or an open file, a list of them, or a dict from names to bytes or open files"


def as_path(name: str, value: object) -> Path:
    """Check that the parameter `name` is a path, and expand its `~`."""
    if not isinstance(value, str | PathLike):
        raise wrong_type(name, "a path", value)
    return Path(value).expanduser()


def listed(given: object) -> list[Any]:
    """Make a list of several things, or of one. A text, a DataFrame or an open file counts as one."""
    is_one = isinstance(given, str | PathLike | pd.DataFrame) or is_content(given)
    return list(given) if isinstance(given, Iterable) and not is_one else [given]


def find_spreadsheets(given: Spreadsheets, labels: File | None = None) -> list[Input]:
    """Give the files on disk and then those in memory, each under a name of its own. `labels` is no spreadsheet."""
    if isinstance(given, Mapping):
        return [_under_its_key(name, content) for name, content in given.items()] or _nothing()
    items = listed(given)
    paths = [as_path("paths", item) for item in items if isinstance(item, str | PathLike)]
    found: list[Input] = [*without(find_inputs(paths), labels if isinstance(labels, Path) else None)] if paths else []
    taken = {source.name for source in found}
    for file in (_in_memory(item) for item in items if not isinstance(item, str | PathLike)):
        name, copies = file.name, 1
        while name in taken:
            copies += 1
            name = f"{file.name}~{copies}"
        taken.add(name)
        found.append(replace(file, name=name))
    return found or _nothing()


def is_content(value: object) -> TypeGuard[Content]:
    """Tell whether a value is bytes or an open file."""
    is_open_file = hasattr(value, "read") and not isinstance(value, PathLike)
    return is_open_file or isinstance(value, bytes | bytearray | memoryview)


def read_content(content: Content) -> bytes:
    """Give the bytes, with text as UTF-8. A file that can seek is read from its start, and left where it was."""
    if isinstance(content, bytes | bytearray | memoryview):
        return bytes(content)
    try:
        position = content.tell() if getattr(content, "seekable", bool)() else None
        if position is not None:
            content.seek(0)
        data = content.read()
        if position is not None:
            content.seek(position)
    except UnicodeDecodeError:
        raise CellroleError('the file was opened as text; open it with the mode "rb"') from None
    except (OSError, ValueError) as error:
        raise CellroleError(f"the open file cannot be read: {error}") from error
    if not isinstance(data, bytes | str):
        raise wrong_type("what the file's read() gives", "bytes", data)
    return data.encode() if isinstance(data, str) else data


def _in_memory(item: object) -> InMemory:
    if not is_content(item):
        raise wrong_type("paths", _SPREADSHEETS, item)
    content, path = read_content(item), getattr(item, "name", None)
    if isinstance(path, str | bytes | PathLike) and (name := Path(os.fsdecode(path)).name):
        return InMemory(name, content)
    # Under one fixed name, the labels of some bytes would pass for those of any others.
    return InMemory(f"bytes-{hashlib.sha256(content).hexdigest()[:_NAMING_DIGITS]}", content)


def _under_its_key(name: object, content: object) -> InMemory:
    if not isinstance(name, str):
        raise wrong_type("each key of paths", "a file's name", name)
    if not is_content(content):
        raise wrong_type(f"paths[{name!r}]", "bytes or an open file", content)
    return InMemory(name, read_content(content))


def _nothing() -> list[Input]:
    raise CellroleError("found no spreadsheet to read")
