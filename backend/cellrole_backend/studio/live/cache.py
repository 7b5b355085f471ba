"""Sheets' digests on disk, to spare a restart most of its work. Losing any of it costs only time."""

import hashlib
import logging
import shutil
import zlib
from functools import cache
from pathlib import Path

import cellrole_converters
from cellrole_backend import learning
from cellrole_backend.learning.samples import Digest
from cellrole_backend.studio.api.records import Stamp

_PACKAGES = (Path(cellrole_converters.__file__).parent, Path(learning.__file__).parent)
log = logging.getLogger(__name__)


class DigestCache:
    """One project's digests, in a file each. Those that another version or preset made are deleted."""

    def __init__(self, project_folder: Path, preset: str) -> None:
        self._folder = project_folder / f"{preset}-{code_fingerprint()}"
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


@cache
def code_fingerprint(packages: tuple[Path, ...] = _PACKAGES) -> str:
    """Hash the source and the models that turn a task into a digest. Unlike a version, this cannot be forgotten."""
    checksum = hashlib.sha256()
    for package in packages:
        for file in sorted(package.rglob("*")):
            if file.suffix in (".py", ".json", ".model"):
                checksum.update(file.read_bytes())
    return checksum.hexdigest()[:16]
