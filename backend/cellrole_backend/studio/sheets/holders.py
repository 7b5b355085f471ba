"""The files that hold a task's sheet. Unless its meta lists them, that is the one that the task was made from."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, Self

from cellrole_converters.manifest import real_path
from cellrole_converters.wording import place_name

HELD_BY = "held_by"  # a key of a task's meta

SheetKey = tuple[str, str]  # the file's hash and the sheet's name


class Holder(NamedTuple):
    """One sheet of one file, which a task stands for."""

    file: str
    sha256: str
    sheet: str
    location: str = ""  # `location_of` the file, if that is known
    encoding: str = ""
    sheets: int | None = None  # how many the file has, if all were added
    has_own_results: bool = False  # its formulas may give other values than the task shows

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Self:
        """Read a task's data or meta, which anyone on the team can edit."""
        sheets = fields.get("sheets")
        return cls(
            file=str(fields.get("file")),
            sha256=str(fields.get("sha256")),
            sheet=str(fields.get("sheet")),
            location=str(fields.get("location", "")),
            encoding=str(fields.get("encoding", "")),
            sheets=sheets if isinstance(sheets, int) else None,
            has_own_results=bool(fields.get("has_own_results")),
        )

    @property
    def key(self) -> SheetKey:
        """The file's hash and the sheet's name."""
        return self.sha256, self.sheet

    @property
    def base_name(self) -> str:
        """The file's name without its folders."""
        return PurePosixPath(self.file).name

    @property
    def title(self) -> str:
        """The file and the sheet, as messages name them."""
        return place_name(self.file, self.sheet)

    @property
    def fields(self) -> dict[str, Any]:
        """The fields to store in a task's meta, without those that have their default."""
        defaults = self._field_defaults
        return {name: value for name, value in self._asdict().items() if name not in defaults or value}


def holders_in(meta: Mapping[str, Any], first: Holder) -> list[Holder]:
    """Give the holders that a task's meta lists, or else `first`."""
    listed = meta.get(HELD_BY)
    return [Holder.of(each) for each in listed if isinstance(each, dict)] if isinstance(listed, list) else [first]


def held_by(holders: Iterable[Holder]) -> dict[str, Any]:
    """Give the meta that lists these holders, each once."""
    return {HELD_BY: [holder.fields for holder in {holder.key: holder for holder in holders}.values()]}


def is_set_aside(meta: Mapping[str, Any]) -> bool:
    """A task that no file holds, such as an earlier version, is neither counted nor ranked. Its labels still teach."""
    return meta.get(HELD_BY) == []


def location_of(path: Path) -> str:
    """Give a hash of the file's path, so that the team does not see anyone's folders."""
    return hashlib.sha256(os.fsencode(real_path(path))).hexdigest()[:16]
