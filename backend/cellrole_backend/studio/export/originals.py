"""Finds the files that a project's sheets came from, by their hashes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

from cellrole_converters.sources import Source, hashed, sources_still_at


@dataclass(frozen=True)
class Originals:
    found: dict[str, Source]  # by hash, under the name that the project knows
    absent: dict[str, str]  # by hash: the name, and whether it is missing or has changed

    @classmethod
    def search(cls, names: Mapping[str, str], places: Sequence[Path]) -> Self:
        """`names` has each wanted file's name by its hash. A file may have been moved or renamed."""
        return cls.among(names, files_at(places))

    @classmethod
    def among(cls, names: Mapping[str, str], paths: Mapping[str, Path]) -> Self:
        others = {path.name for path in paths.values()}
        found = {sha256: Source(paths[sha256], name) for sha256, name in names.items() if sha256 in paths}
        absent = {
            sha256: f"{name}: {'has changed' if PurePosixPath(name).name in others else 'is missing'}"
            for sha256, name in names.items()
            if sha256 not in paths
        }
        return cls(found, absent)


def files_at(places: Sequence[Path]) -> dict[str, Path]:
    """By hash. Of several copies, the first counts."""
    return dict(hashed(source.path for source in reversed(sources_still_at(places))))
