"""An extraction's record of its doubted sheets, from which `up --from` finds them again."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import read_manifest, real_path
from cellrole_converters.sources import Source

DOUBTED = ".cellrole-doubted.json"
_VERSION = 1
_HOME = "~"


class SheetOrigin(NamedTuple):
    """Which sheet of which file, and how it was read."""

    file: str
    sheet: str
    sha256: str
    encoding: str  # the one that the user gave, if the file needed it


def write_doubted(
    staged: Path, folder: Path, confidences: Mapping[SheetOrigin, float], sources: Iterable[Source]
) -> None:
    """List the sheets, least certain first, in the folder `staged`, which will become `folder`."""
    paths = {source.name: source.path for source in sources}
    sheets = [
        {
            "file": file,
            "sheet": sheet,
            "sha256": sha256,
            "encoding": encoding,
            "path": _portable_path(paths[file], folder),
        }
        for file, sheet, sha256, encoding in sorted(confidences, key=confidences.__getitem__)
    ]
    (staged / DOUBTED).write_text(json.dumps({"version": _VERSION, "sheets": sheets}, indent=1), encoding="ascii")


def read_doubted(folder: Path) -> dict[SheetOrigin, Path]:
    """Give the sheets, least certain first, each with where its file was."""
    if not (folder / DOUBTED).is_file():
        if read_manifest(folder)[0] == "export":
            raise CellroleError(f"{folder}: holds an export, whose sheets are in a project already; run `cellrole up`")
        raise CellroleError(f"{folder}: has no list of doubted sheets; write it with `cellrole extract PATH -o DIR`")
    try:
        record = json.loads((folder / DOUBTED).read_bytes())
        if record["version"] != _VERSION:
            raise CellroleError(f"{folder}: is from a newer Cellrole; upgrade, or run `cellrole extract` again")
        return {_origin(sheet): _follow(sheet["path"], folder) for sheet in record["sheets"]}
    except (ValueError, KeyError, TypeError) as error:
        raise CellroleError(f"{folder / DOUBTED}: is damaged; run `cellrole extract` again") from error


def _origin(sheet: Mapping[str, object]) -> SheetOrigin:
    return SheetOrigin(str(sheet["file"]), str(sheet["sheet"]), str(sheet["sha256"]), str(sheet["encoding"]))


def _portable_path(path: Path, folder: Path) -> str:
    """Spell a file's path from the output folder or from `~`. Output may be shared, so it names no home folder."""
    path, folder, home = real_path(path.parent) / path.name, real_path(folder), _follow(_HOME, folder)
    if path.is_relative_to(home) and not folder.is_relative_to(home):
        return f"{_HOME}/{path.relative_to(home).as_posix()}"
    if path.drive != folder.drive:  # no relative path leads there, so the user will have to name the place
        return f"./{path.name}"
    return f"./{Path(os.path.relpath(path, folder)).as_posix()}"


def _follow(portable_path: str, folder: Path) -> Path:
    return real_path(folder / os.path.expanduser(portable_path))  # noqa: PTH111 (it never raises)
