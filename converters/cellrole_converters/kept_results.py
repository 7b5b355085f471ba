"""What each file gave in the last run, kept in its output folder so that an unchanged file is not read again.

The results are pickles. Each is signed with a key that only this user has, since loading a stranger's would run code.
"""

import hmac
import os
import pickle
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar, cast
from zipfile import BadZipFile, ZipFile, ZipInfo

from platformdirs import user_cache_path

from cellrole_converters.batch import Failure
from cellrole_converters.sheetwise import FileResult
from cellrole_converters.sources import Source, file_hash

T = TypeVar("T")
Results = Iterator[tuple[Source, FileResult[T] | Failure]]

KEPT_RESULTS = ".cellrole-kept.zip"
_KEY_BYTES = _SIGNATURE_BYTES = 32


class KeptResults:
    """Takes results from the folder `earlier`, and keeps this run's in the folder `staged`."""

    def __init__(self, earlier: Path, staged: Path, settings: object) -> None:
        """`settings` must print all that a result depends on, besides its file's name and content."""
        self.reused = 0
        self._earlier, self._staged = earlier / KEPT_RESULTS, staged / KEPT_RESULTS
        self._key = hmac.digest(_users_key(), ascii(settings).encode(), "sha256")

    def results(self, sources: Sequence[Source], read: Callable[[Sequence[Source]], Results[T]]) -> Results[T]:
        """Yield each source with its result, in order. `read` gives those that were not kept."""
        with ExitStack() as files:
            new, kept = files.enter_context(ZipFile(self._staged, "w")), {}
            with suppress(OSError, BadZipFile):
                old = files.enter_context(ZipFile(self._earlier))
                kept = {source: name for source in sources if (name := self._sound_entry(old, source))}
            fresh = read([source for source in sources if source not in kept])
            for source in sources:
                if source in kept and (content := self._verified(old, kept[source])):
                    self.reused += 1
                    name, result = kept[source], cast(FileResult[T] | Failure, pickle.loads(content))
                else:
                    _, result = next(read([source]) if source in kept else fresh)
                    name = "" if isinstance(result, Failure) else self._name(source, result.sha256)
                    content = pickle.dumps(result, pickle.HIGHEST_PROTOCOL)
                if name:
                    new.writestr(ZipInfo(name), self._signature(name, content) + content)
                yield source, result
            next(fresh, None)  # lets the workers end

    def _name(self, source: Source, sha256: str) -> str:
        return hmac.digest(self._key, ascii((source.name, sha256)).encode(), "sha256").hex()

    def _signature(self, name: str, content: bytes) -> bytes:
        return hmac.digest(self._key + name.encode(), content, "sha256")

    def _sound_entry(self, archive: ZipFile, source: Source) -> str | None:
        with suppress(OSError, KeyError):
            return (
                archive.getinfo(self._name(source, file_hash(source.path))).filename if source.path.is_file() else None
            )
        return None

    def _verified(self, archive: ZipFile, name: str) -> bytes | None:
        with suppress(OSError, BadZipFile, EOFError, RuntimeError):
            signed = archive.read(name)
            signature, content = signed[:_SIGNATURE_BYTES], signed[_SIGNATURE_BYTES:]
            return content if hmac.compare_digest(signature, self._signature(name, content)) else None
        return None


def _users_key() -> bytes:
    """Give the key in the user's cache folder, and make it if need be. Without that folder no result is used twice."""
    key = secrets.token_bytes(_KEY_BYTES)
    with suppress(OSError):
        path = user_cache_path("cellrole", ensure_exists=True) / "results.key"
        if path.exists() and len(stored := path.read_bytes()) == _KEY_BYTES:
            return stored
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(key)
    return key


def code_version(*packages: Path) -> list[tuple[str, int, int]]:
    """Tell one state of the installed code from another, which the version's number does not between releases."""
    files = (path for package in packages for path in package.rglob("*.*") if path.suffix != ".pyc")
    return sorted((path.name, (status := path.stat()).st_size, status.st_mtime_ns) for path in files)
