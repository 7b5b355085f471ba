"""The home folder, and the settings that it and the environment hold."""

import logging
import os
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from dotenv import dotenv_values, set_key

from cellrole_converters.errors import CellroleError

URL = "LABEL_STUDIO_URL"
API_KEY = "LABEL_STUDIO_API_KEY"
USERNAME = "LABEL_STUDIO_USERNAME"
PASSWORD = "LABEL_STUDIO_PASSWORD"
PROJECT = "CELLROLE_PROJECT"
BACKEND_URL = "CELLROLE_BACKEND_URL"
SECRET = "CELLROLE_SECRET"
DATABASE = "CELLROLE_DATABASE"

_OF_ONE_SERVER = (API_KEY, USERNAME, PASSWORD, PROJECT, BACKEND_URL)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Home:
    """`.env` says where Label Studio is; `secrets.env` keeps what was generated before it first ran."""

    folder: Path
    use_environment: bool = True

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    def create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def settings(self) -> dict[str, str]:
        """Read afresh on each call, so that a replaced token is picked up without a restart."""
        stored = self._stored()
        if self._points_elsewhere():
            # The stored credentials must never reach another server.
            stored = {name: value for name, value in stored.items() if name not in _OF_ONE_SERVER}
        return stored | self._given()

    def project(self) -> int | None:
        value = self.settings().get(PROJECT)
        if value is not None and not value.isdecimal():
            raise CellroleError(f"{PROJECT} must be a project's id, the number in its address, not {value!r}")
        return None if value is None else int(value)

    def remember(self, values: dict[str, str]) -> None:
        """Store settings in `.env`, unless that file describes another Label Studio than the one in use."""
        self._write_if_possible(".env", values)

    def keep_secret(self, name: str, value: str) -> None:
        self._write("secrets.env", {name: value})

    def keep_token(self, token: str) -> None:
        """Other commands then share this token. Making one of their own would revoke it."""
        is_shown = API_KEY in dotenv_values(self.folder / ".env")
        self._write_if_possible(".env" if is_shown else "secrets.env", {API_KEY: token})

    def secret(self, name: str = SECRET) -> str:
        """The setting's value, generated on first use."""
        if name not in self.settings():
            self.keep_secret(name, secrets.token_hex(12))
        return self.settings()[name]

    def added_paths(self) -> list[Path]:
        """Where sheets were added from, so that `export` finds the originals."""
        file = self.folder / "added.txt"
        return [Path(line) for line in file.read_text("utf-8").splitlines()] if file.exists() else []

    def note_added(self, paths: Iterable[Path]) -> None:
        self.create()
        known = dict.fromkeys([*self.added_paths(), *(path.resolve() for path in paths)])
        (self.folder / "added.txt").write_text("".join(f"{path}\n" for path in known), "utf-8")

    def _given(self) -> dict[str, str]:
        names = (URL, SECRET, DATABASE, *_OF_ONE_SERVER) if self.use_environment else ()
        return {name: os.environ[name] for name in names if os.environ.get(name)}

    def _stored(self) -> dict[str, str]:
        files = (dotenv_values(self.folder / name, interpolate=False) for name in ("secrets.env", ".env"))
        return {name: value for file in files for name, value in file.items() if value}

    def _points_elsewhere(self) -> bool:
        urls = (settings[URL] for settings in (self._given(), self._stored()) if URL in settings)
        return len({url.rstrip("/").replace("//localhost:", "//127.0.0.1:") for url in urls}) > 1

    def _write_if_possible(self, name: str, values: dict[str, str]) -> None:
        try:
            if not self._points_elsewhere():
                self._write(name, values)
        except OSError as error:
            log.warning("Cannot store %s in %s: %s", ", ".join(values), self.folder / name, error.strerror)

    def _write(self, name: str, values: dict[str, str]) -> None:
        self.create()
        file, draft = self.folder / name, self.folder / f"{name}.{secrets.token_hex(4)}"
        try:
            draft.touch(0o600)
            draft.write_bytes(file.read_bytes() if file.exists() else b"")
            for key, value in values.items():
                set_key(draft, key, value, quote_mode="never" if _is_plain(value) else "always")
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def _is_plain(value: str) -> bool:
    return all(character.isalnum() or character in "-_.:/@" for character in value)
