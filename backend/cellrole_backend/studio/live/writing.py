"""Writes a project's tables when the screen asks for them. It runs `cellrole export`, in a process of its own."""

import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.home import PROJECT, SETTINGS
from cellrole_backend.studio.projects.added import ExtractionNotes
from cellrole_backend.studio.projects.project import get_project
from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import read_manifest
from cellrole_converters.output.replacing import is_inside


class TableWriting:
    """The last export that the screen has asked of one project."""

    def __init__(self, studio: Studio, project: int) -> None:
        self._studio, self._project, self._lock = studio, project, threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._folder = studio.home.folder / "exports" / str(project)
        self._log = studio.home.folder / "exports" / f"{project}.log"

    @property
    def state(self) -> dict[str, Any]:
        """Whether an export runs, and otherwise what the last one said and whether it went well."""
        if self._process is None or self._process.poll() is None:
            return {"is_running": self._process is not None}
        said = self._log.read_text("utf-8", "replace").splitlines()
        return {"is_running": False, "is_written": self._process.returncode == 0, "said": said}

    def start(self) -> None:
        """Export into the folder that `up --from` was given, or else into the home folder. One runs at a time."""
        home, project = self._studio.home, get_project(self._studio, self._project)
        kept = {name: value for name, value in os.environ.items() if home.use_environment or name not in SETTINGS}
        with self._lock:
            if self.state["is_running"]:
                return
            self._folder = ExtractionNotes(home, project).latest or self._log.with_suffix("")
            self._log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            command = [sys.executable, "-P", "-m", "cellrole_backend", "export", f"--output={self._folder}"]
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    [*command, f"--home={home.folder}"],
                    env=kept | {PROJECT: str(self._project), "PYTHONIOENCODING": "utf-8"},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )

    def archive(self) -> IO[bytes]:
        """Give a temporary zip file of what the last export wrote, without its hidden records."""
        if not self.state.get("is_written"):
            raise CellroleError("the tables have not been written yet")
        folder, file = Path(os.path.realpath(self._folder)), tempfile.TemporaryFile()  # noqa: SIM115 (the caller closes it)
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            for name in sorted(read_manifest(folder)[1]):
                if not name.startswith(".") and is_inside(folder, name):
                    archive.write(folder / name, name)
        file.seek(0)
        return file

    def stop(self) -> None:
        """End an export that still runs. Its folder then holds the old output or the new one."""
        if self._process and self._process.poll() is None:
            self._process.terminate()
            self._process.wait()
