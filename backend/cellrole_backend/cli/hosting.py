"""Where Label Studio and the backend listen, and how people are told to reach them."""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from cellrole_backend.studio import home as names
from cellrole_backend.studio.client import Studio
from cellrole_backend.studio.connection import BackendAddress
from cellrole_backend.studio.home import Home
from cellrole_backend.studio.local.process import LOOPBACK, LocalStudio, postgres_settings
from cellrole_backend.studio.ports import listen
from cellrole_converters.errors import CellroleError

OWNER = "owner@cellrole.local"


@dataclass(frozen=True)
class Place:
    host: str
    port: int | None
    database: str | None


def local_studio(home: Home, place: Place) -> LocalStudio:
    settings = home.settings()
    database = place.database or settings.get(names.DATABASE, "sqlite")
    if database != "sqlite":
        postgres_settings(database)
    port = place.port or urlsplit(settings.get(names.URL, "")).port or 8080
    for host in {place.host, LOOPBACK}:  # Label Studio would move to another port without a word
        listen(host, port).close()
    if names.USERNAME not in settings:
        home.keep_secret(names.USERNAME, OWNER)
    username, password = home.settings()[names.USERNAME], home.secret(names.PASSWORD)
    folder = home.folder / "label-studio"
    return LocalStudio(folder, port, username, password, place.host, None if database == "sqlite" else database)


def backend_listener(home: Home) -> socket.socket:
    with suppress(CellroleError):
        return listen(LOOPBACK, urlsplit(home.settings().get(names.BACKEND_URL, "")).port or 0)
    return listen(LOOPBACK, 0)


def backend_address(home: Home, host: str, port: int) -> BackendAddress:
    settings = home.settings()
    url = settings.get(names.BACKEND_URL, "")
    if names.BACKEND_URL not in os.environ and urlsplit(url).port != port:
        url = f"http://{socket.gethostname() if host == '0.0.0.0' else host}:{port}"
    return BackendAddress(url.rstrip("/"), home.secret())


def keep_running(local: LocalStudio, process: subprocess.Popen[bytes]) -> None:
    process.wait()
    raise local.failure()


def announce(studio: Studio, local: LocalStudio, address: BackendAddress, project: int) -> str:
    home = studio.home
    home.keep_secret(names.DATABASE, local.database or "sqlite")
    public = f"http://{socket.gethostname()}:{local.port}" if local.host == "0.0.0.0" else local.url
    home.remember(
        {
            names.PUBLIC_URL: public,
            names.URL: local.url,
            names.API_KEY: studio.key or "",
            names.PROJECT: str(project),
            names.BACKEND_URL: address.url,
        }
    )
    link = f"{local.url}/projects/{project}/data"
    lines = [f"Open      {link}", f"Log in    {local.username}", f"Password  {local.password}"]
    if local.database or local.host != LOOPBACK:
        invite = studio.call(lambda sdk: sdk.organizations.invites.get_invite_link()).invite_url
        lines.append(f"Invite    {public}{invite}")
    if local.host != LOOPBACK and not local.database:
        lines.append("On SQLite, two annotators may be handed the same sheet. For a team, use --database.")
    print("\n" + "\n".join(f"  {line}" for line in lines), flush=True)
    print('\nReady. Press "Label All Tasks" there. Ctrl-C here stops everything.', flush=True)
    return link


def has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
