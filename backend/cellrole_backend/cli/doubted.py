"""`up --from`: finding the doubted sheets of an extraction, and adding just those to a project."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from cellrole_backend.cli.adding import importing
from cellrole_backend.cli.console import counted, say
from cellrole_backend.cli.files import Files
from cellrole_backend.studio.adding.new_tasks import NewTask, sheet_task
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.projects.project import Project
from cellrole_backend.studio.sheets.holders import Holder, SheetKey
from cellrole_converters.doubted import SheetOrigin, read_doubted
from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import find_inputs
from cellrole_converters.sheet import Sheet
from cellrole_converters.sources import Source, file_hash, hashed


@dataclass(frozen=True)
class DoubtedSheets:
    """The sheets that `extract` was unsure of, with the files that still hold them."""

    sheets: dict[SheetKey, SheetOrigin]  # least certain first
    sources: dict[str, Source]  # by hash

    @classmethod
    def find(cls, extraction: Path, paths: Sequence[Path]) -> Self:
        """Look for each file where it was, and then under `paths`. Only a file with the same hash counts."""
        former_paths = read_doubted(extraction)
        names = {origin.sha256: origin.file for origin in reversed(former_paths)}
        sources = _unmoved(former_paths)
        if paths and names.keys() - sources.keys():
            for sha256, path in hashed(each.path for each in find_inputs(paths)):
                if sha256 in names and sha256 not in sources:
                    say(f"{names[sha256]}: has moved to {path}")
                    sources[sha256] = Source(path, names[sha256])
        absent = {origin.file: path for origin, path in former_paths.items() if origin.sha256 not in sources}
        for name, path in absent.items():
            say(f"{name}: {'has changed since it was extracted' if path.is_file() else f'is no longer at {path}'}")
        if absent:
            advice = (
                "name the place of moved files, as in `cellrole up --from TABLES PATH`, or extract changed ones again"
            )
            if not sources:
                raise CellroleError(f"found none of the files in doubt; {advice}")
            say(f"Leaving out {counted(len(absent), 'file')}; {advice}.")
        return cls(
            {(origin.sha256, origin.sheet): origin for origin in former_paths if origin.sha256 in sources}, sources
        )

    def add_to(self, studio: Studio, project: Project) -> None:
        """Add these sheets. No file is noted as added in full, so its other sheets can still be added later."""
        sources = list(self.sources.values())
        with importing(studio, project, sources, [source.path for source in sources]) as importer:
            missing, held = [key for key in self.sheets if not importer.has(key)], importer.sheet_count
            importer.add_single(self.new_tasks(missing))
        added, present = importer.added, len(self.sheets) - len(missing) + importer.repeated
        others = max(0, held - present - len(importer.versions))
        say(f"Added {counted(added, 'sheet')} in doubt" + (f"; {present:,} already there." if present else "."))
        if others:
            say(f"The project also holds {counted(others, 'other sheet')}. To label these alone, give a new --home.")
        say("Once they are labelled, get their tables in a second terminal: cellrole export -o DIR")

    def new_tasks(self, keys: Sequence[SheetKey]) -> Iterator[NewTask]:
        """Give the tasks in the order of `keys`. Each file is read once, so they wait in a temporary file."""
        sources = {sha256: self.sources[sha256] for sha256, _ in keys}
        encodings = {sources[key[0]].name: encoding for key in keys if (encoding := self.sheets[key].encoding)}
        files = Files(list(sources.values()), hidden=True, encodings=encodings)
        with tempfile.TemporaryFile() as spool:
            offsets = {}
            for task in filter(None, files.map_sheets(partial(_task_if_wanted, frozenset(keys)), "Adding sheets")):
                offsets[Holder.of(task["meta"]).key] = spool.tell()
                spool.write(json.dumps(task).encode() + b"\n")
            for key in keys:
                if key in offsets:  # or else its file could not be read, which has been reported
                    spool.seek(offsets[key])
                    yield json.loads(spool.readline())


def _unmoved(former_paths: dict[SheetOrigin, Path]) -> dict[str, Source]:
    sources = {}
    for (name, sha256), path in {(origin.file, origin.sha256): path for origin, path in former_paths.items()}.items():
        with suppress(OSError):
            if sha256 not in sources and path.is_file() and file_hash(path) == sha256:
                sources[sha256] = Source(path, name)
    return sources


def _task_if_wanted(wanted: frozenset[SheetKey], file: str, sha256: str, sheet: Sheet) -> NewTask | None:
    return sheet_task(file, sha256, sheet) if (sha256, sheet.name) in wanted else None
