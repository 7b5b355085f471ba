"""Sheets' digests on disk, to spare a restart most of its work. Losing any of it costs only time."""

import logging
import shutil
import zlib
from pathlib import Path

from cellrole_backend.learning.samples import Digest
from cellrole_backend.studio.api.records import Stamp

log = logging.getLogger(__name__)


class DigestCache:
    """One project's digests, in a file each. Those that another version or preset made are deleted."""

    def __init__(self, project_folder: Path, fingerprint: str) -> None:
        self._folder = project_folder / f"{zlib.crc32(fingerprint.encode()):08x}"
        self._has_warned = False
        for stale in set(project_folder.glob("*")) - {self._folder}:
            shutil.rmtree(stale, ignore_errors=True)

    def get(self, stamp: Stamp) -> Digest | None:
        """Read a task's digest, or give None if it is missing or damaged."""
        try:
            return Digest.from_bytes(zlib.decompress(self._file(stamp).read_bytes()))
        except (OSError, zlib.error):  # zlib's checksum catches a damaged or half-written file
            return None

    def put(self, stamp: Stamp, digest: Digest) -> None:
        """Store a task's digest, if the disk allows."""
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file(stamp).write_bytes(zlib.compress(digest.to_bytes(), 1))
        except OSError as error:
            if not self._has_warned:
                log.warning("Cannot write to %s (%s); carrying on without a cache", self._folder, error.strerror)
            self._has_warned = True

    def _file(self, stamp: Stamp) -> Path:
        return self._folder / f"{stamp.id}-{stamp.created_at:%Y%m%d%H%M%S%f}"
