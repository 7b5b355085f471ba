"""Finds the files that a project's sheets came from, by their hashes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

from cellrole_converters.sources import Source, hashed, sources_still_at


@dataclass(frozen=True)
class Originals:
    """The wanted files that were found, and a message for each of the others."""

    found: dict[str, Source]  # by hash, under the name that the project knows
    absent: dict[str, str]  # by hash: the name, and whether it is missing or has changed

    @classmethod
    def among(cls, names: Mapping[str, str], paths: Mapping[str, Path]) -> Self:
        """Pick the wanted files from `paths`. Both arguments go by the files' hashes."""
        others = {path.name for path in paths.values()}
        found = {sha256: Source(paths[sha256], name) for sha256, name in names.items() if sha256 in paths}
        absent = {
            sha256: f"{name}: {'has changed' if PurePosixPath(name).name in others else 'is missing'}"
            for sha256, name in names.items()
            if sha256 not in paths
        }
        return cls(found, absent)


def files_at(search_paths: Sequence[Path]) -> dict[str, Path]:
    """Give each file under these paths by its hash. Of several copies, the first counts."""
    return dict(hashed(source.path for source in reversed(sources_still_at(search_paths))))
