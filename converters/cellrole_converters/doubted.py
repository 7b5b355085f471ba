"""An extraction's record of its doubted sheets, from which `up --from` finds them again."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Self

from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import followed, portable_path, read_manifest
from cellrole_converters.sources import Source

DOUBTED = ".cellrole-doubted.json"
_VERSION = 1


class SheetOrigin(NamedTuple):
    """Which sheet of which file, and how it was read."""

    file: str
    sheet: str
    sha256: str
    encoding: str  # the one that the user gave, if the file needed it

    @classmethod
    def of(cls, sheet: Mapping[str, object]) -> Self:
        """Read a sheet's entry of a record."""
        return cls(str(sheet["file"]), str(sheet["sheet"]), str(sheet["sha256"]), str(sheet["encoding"]))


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
            "path": portable_path(paths[file], folder),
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
        return {SheetOrigin.of(sheet): followed(sheet["path"], folder) for sheet in record["sheets"]}
    except (ValueError, KeyError, TypeError) as error:
        raise CellroleError(f"{folder / DOUBTED}: is damaged; run `cellrole extract` again") from error
