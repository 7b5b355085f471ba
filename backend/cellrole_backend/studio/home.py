"""The home folder, and the settings that it and the environment hold."""

import logging
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dotenv import dotenv_values, set_key
from filelock import FileLock, Timeout

from cellrole_converters.errors import CellroleError

URL = "LABEL_STUDIO_URL"
API_KEY = "LABEL_STUDIO_API_KEY"
USERNAME = "LABEL_STUDIO_USERNAME"
PASSWORD = "LABEL_STUDIO_PASSWORD"
PROJECT = "CELLROLE_PROJECT"
BACKEND_URL = "CELLROLE_BACKEND_URL"
SECRET = "CELLROLE_SECRET"
DATABASE = "CELLROLE_DATABASE"
PUBLIC_URL = "CELLROLE_PUBLIC_URL"

_OF_ONE_DATABASE = (PROJECT, BACKEND_URL, PUBLIC_URL)
_OF_ONE_SERVER = (API_KEY, USERNAME, PASSWORD, *_OF_ONE_DATABASE)
SETTINGS = (URL, SECRET, DATABASE, *_OF_ONE_SERVER)

log = logging.getLogger(__name__)


class HomeInUseError(CellroleError):
    """Another command is running this home folder's Label Studio."""


@dataclass(frozen=True)
class Home:
    """`.env` says where Label Studio is; `secrets.env` keeps what was generated before it first ran."""

    folder: Path
    use_environment: bool = True

    @property
    def cache(self) -> Path:
        """The folder of what can be rebuilt from Label Studio."""
        return self.folder / "cache"

    @property
    def uploads(self) -> Path:
        """The folder of the files that were given to the Import button."""
        return self.folder / "uploads"

    def create(self) -> None:
        """Make the folder, so that only its owner can read it."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    @contextmanager
    def sole_use(self) -> Iterator[None]:
        """Lock the folder for the one command that runs its Label Studio."""
        self.create()
        try:
            lock = FileLock(self.folder / "up.lock").acquire(blocking=False)
        except Timeout:
            where = self.settings().get(URL, "start-up")
            raise HomeInUseError(
                f"{self.folder} is in use by another `cellrole up` (at {where}) or by a restore; "
                "`cellrole add PATH` adds sheets to a running one"
            ) from None
        with lock:
            yield

    @property
    def is_for_up(self) -> bool:
        """Whether the Label Studio in use is the one that `up` runs, or will run, and not a team's own."""
        given, stored = self._given(), self._stored()
        if URL in stored:
            return DATABASE in stored and not self._foreign()
        return URL not in given and API_KEY not in given

    @property
    def is_project_given(self) -> bool:
        """Whether the environment names the project, which is otherwise only remembered."""
        return PROJECT in self._given()

    def settings(self) -> dict[str, str]:
        """Read the stored settings and the environment's afresh, so that a new token needs no restart."""
        return self.stored_settings() | self._given()

    def stored_settings(self) -> dict[str, str]:
        """Read the folder's settings, except for those that belong to another Label Studio."""
        foreign = self._foreign()
        return {name: value for name, value in self._stored().items() if name not in foreign}

    def project(self) -> int | None:
        """Give the id of the current project, if one is named or remembered."""
        value = self.settings().get(PROJECT)
        if value is not None and not value.isdecimal():
            raise CellroleError(f"{PROJECT} must be a project's id, the number in its address, not {value!r}")
        return None if value is None else int(value)

    def remember(self, values: dict[str, str]) -> None:
        """Store settings in `.env`, unless that file describes another Label Studio than the one in use."""
        self._write_if_possible(".env", values)

    def keep_secret(self, name: str, value: str) -> None:
        """Store a setting in `secrets.env`."""
        self._write("secrets.env", {name: value})

    def keep_token(self, token: str) -> None:
        """Store the token for other commands to share. Making one of their own would revoke it."""
        is_shown = API_KEY in dotenv_values(self.folder / ".env")
        self._write_if_possible(".env" if is_shown else "secrets.env", {API_KEY: token})

    def secret(self, name: str = SECRET) -> str:
        """Give the setting's value, which is generated on first use."""
        if name not in self.settings():
            self.keep_secret(name, secrets.token_hex(12))
        return self.settings()[name]

    def _given(self) -> dict[str, str]:
        names = SETTINGS if self.use_environment else ()
        return {name: os.environ[name] for name in names if os.environ.get(name)}

    def _stored(self) -> dict[str, str]:
        files = (dotenv_values(self.folder / name, interpolate=False) for name in ("secrets.env", ".env"))
        return {name: value for file in files for name, value in file.items() if value}

    def _foreign(self) -> tuple[str, ...]:
        """The stored settings that belong to another Label Studio than the one that the environment names."""
        given, stored = self._given(), self._stored()
        urls = (settings[URL] for settings in (given, stored) if URL in settings)
        if len({url.rstrip("/").replace("//localhost:", "//127.0.0.1:") for url in urls}) > 1:
            return _OF_ONE_SERVER  # its credentials must never reach this one
        # A team's own Label Studio may well have the address that `up` once used.
        is_from_up = DATABASE in stored
        return _OF_ONE_DATABASE if is_from_up and given.get(API_KEY) not in (None, stored.get(API_KEY)) else ()

    def _write_if_possible(self, name: str, values: dict[str, str]) -> None:
        try:
            if not self._foreign():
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
