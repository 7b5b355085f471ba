"""The extraction that an export repeats, with the project's labels applied."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cellrole_backend.studio.projects.added import ExtractionNotes
from cellrole_converters.doubted import SheetOrigin
from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import read_manifest, real_path
from cellrole_converters.run_record import RunRecord, TableSummary
from cellrole_converters.sources import Source


@dataclass(frozen=True)
class Extraction:
    """An output of `extract` that was given to `up --from`."""

    folder: Path
    record: RunRecord
    is_replaced: bool  # the export goes into this very folder, and then holds no other sheets

    @classmethod
    def for_output(cls, output: Path, notes: ExtractionNotes) -> Self | None:
        """Give the one that lies in `output`, or else the project's latest, if it has any."""
        is_replaced = real_path(output) in notes.folders
        if not is_replaced and read_manifest(output)[0] and (other := RunRecord.read(output)) and other.files:
            raise CellroleError(
                f"{output}: holds an extraction that this project does not correct; "
                "choose another folder, or first give this one to `cellrole up --from`"
            )
        folder = output if is_replaced else notes.latest
        record = RunRecord.read(folder) if folder else None
        return cls(folder, record, is_replaced) if folder and record else None

    @property
    def first_tables(self) -> Mapping[SheetOrigin, list[TableSummary]]:
        """The tables as `extract` wrote them, however often they have been replaced since."""
        return self.record.sheets if self.record.extracted is None else self.record.extracted

    def sources(self, found: Mapping[str, Path]) -> tuple[list[Source], list[str]]:
        """Give the files, and the names of those that had sheets and are gone. `found` has files by their hashes."""
        hashes = {origin.file: origin.sha256 for origin in self.record.sheets}
        sources, missing = [], []
        for name, former in self.record.files.items():
            if path := former if former.is_file() else found.get(hashes.get(name, "")):
                sources.append(Source(path, name))
            elif name in hashes:
                missing.append(name)
        return sources, missing
