"""Notes in the home folder on what was added. They are a convenience, so failing to write them stops nothing."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cellrole_backend.studio.home import Home
from cellrole_backend.studio.projects.project import Project
from cellrole_converters.manifest import real_path
from cellrole_converters.run_record import RECORD

log = logging.getLogger(__name__)


class NotesFile:
    """A text file of distinct lines, which only ever grows."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def read(self) -> list[str]:
        """Give the lines, or none if there is no file yet."""
        return self._file.read_text("utf-8", "surrogateescape").splitlines() if self._file.exists() else []

    def add(self, lines: Iterable[object]) -> None:
        """Append those of these lines that the file lacks."""
        known = set(self.read())
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("a", encoding="utf-8", errors="surrogateescape") as file:
                file.writelines(f"{line}\n" for line in dict.fromkeys(map(str, lines)) if line not in known)
        except OSError as error:
            log.warning("Cannot write to %s: %s", self._file, error.strerror)


@contextmanager
def sole_adder(home: Home, on_wait: Callable[[], object]) -> Iterator[None]:
    """Commands that share a home folder add in turn. That spares work; twins are merged in any case."""
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # the folder is read-only, or its file system has no locks
            home.create()
            lock = FileLock(home.folder / "add.lock")
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                on_wait()
                held.enter_context(lock)
        yield


def added_paths(home: Home) -> NotesFile:
    """Give the notes on where sheets came from, by which `export` finds the originals."""
    return NotesFile(home.folder / "added" / "paths.txt")


def added_hashes(home: Home, project: Project) -> NotesFile:
    """The files that were added in full, so that resuming does not bring their deleted tasks back.

    A line is a file's hash, alone or followed by the content of one of its sheets.
    """
    return NotesFile(home.folder / "added" / f"{_name_of(project)}.txt")


class ExtractionNotes:
    """The folders of the extractions that a project corrects. In Label Studio, any member could change them."""

    def __init__(self, home: Home, project: Project) -> None:
        self._notes = NotesFile(home.folder / "added" / f"{_name_of(project)}-extractions.txt")

    @property
    def folders(self) -> list[Path]:
        """Those that are still there, with the one that `up --from` was last given last."""
        noted = (Path(line.partition(" ")[2]) for line in self._notes.read())
        return [folder for folder in noted if (folder / RECORD).is_file()]

    @property
    def latest(self) -> Path | None:
        """The one that `export` covers unless it writes into another."""
        return next(reversed(self.folders), None)

    def add(self, folder: Path) -> None:
        """Note a folder as the latest."""
        if real_path(folder) != self.latest:
            self._notes.add([f"{len(self._notes.read())} {real_path(folder)}"])


def _name_of(project: Project) -> str:
    return f"{project.id}-{project.created_at:%Y%m%d%H%M%S}"
