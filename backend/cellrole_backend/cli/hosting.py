"""Where Label Studio and the backend listen, and how people are told to reach them."""

import os
import re
import socket
import subprocess
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from cellrole_backend.cli.console import say
from cellrole_backend.plugin.tickets import write_ticket
from cellrole_backend.studio import home as names
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.home import Home
from cellrole_backend.studio.local.ports import address_towards, listen
from cellrole_backend.studio.local.process import LOOPBACK, LocalStudio, postgres_settings
from cellrole_backend.studio.projects.connection import BackendAddress
from cellrole_converters.errors import CellroleError
from cellrole_converters.interruptions import WAKING_SECONDS

OWNER = "owner@cellrole.local"
DEFAULT_STUDIO_PORT = 8080
EVERY_ADDRESS = "0.0.0.0"
MOST_RESTARTS = 3
_STUDIO_FOLDER = "label-studio"
RESTART_WINDOW_SECONDS = 600

# The home folder holds both addresses whether a person chose them or we worked them out. These tell which it was.
CHOSEN_PUBLIC_URL = "CELLROLE_CHOSEN_PUBLIC_URL"
DERIVED_BACKEND_URL = "CELLROLE_DERIVED_BACKEND_URL"

CHOSEN_HOST = "CELLROLE_CHOSEN_HOST"  # the last --host of `up`


@dataclass(frozen=True)
class Place:
    """Where the command line wants Label Studio to listen, and to keep its data."""

    host: str | None
    port: int | None
    database: str | None


def local_studio(home: Home, place: Place) -> LocalStudio:
    """Settle the address, port, database and owner, from the command line and what the home folder remembers."""
    settings = home.settings()
    database = place.database or settings.get(names.DATABASE, "sqlite")
    if database != "sqlite":
        postgres_settings(database)
    port = place.port or urlsplit(settings.get(names.URL, "")).port or DEFAULT_STUDIO_PORT
    public_url = _public_url(os.environ.get(names.PUBLIC_URL, settings.get(CHOSEN_PUBLIC_URL, "")))
    if names.USERNAME not in settings:
        home.keep_secret(names.USERNAME, OWNER)
    username, password = home.settings()[names.USERNAME], home.secret(names.PASSWORD)
    postgres = None if database == "sqlite" else database
    if (host := place.host or settings.get(CHOSEN_HOST, LOOPBACK)) != LOOPBACK:
        say(f"Label Studio listens on {host}, now and at later starts. For this machine alone, give --host {LOOPBACK}.")
    local = LocalStudio(home.folder / _STUDIO_FOLDER, port, username, password, host, postgres, public_url)
    local.check_port()
    return local


def _public_url(text: str) -> str | None:
    url = text.rstrip("/")
    if url and not re.fullmatch(r"https?://[^/?#@\s]+", url, re.IGNORECASE):
        raise CellroleError(f"{names.PUBLIC_URL} must be like https://labels.example.com, with no path, not {text!r}")
    return url or None


def backend_listener(home: Home) -> socket.socket:
    """Listen on the port that the backend had last time, or else on any free one."""
    with suppress(CellroleError):
        return listen(LOOPBACK, urlsplit(home.settings().get(names.BACKEND_URL, "")).port or 0)
    return listen(LOOPBACK, 0)


def backend_address(home: Home, host: str, port: int) -> BackendAddress:
    """Work out the address at which Label Studio reaches a backend that listens here."""
    settings = home.settings()
    url = settings.get(names.BACKEND_URL, "")
    if os.environ.get(names.BACKEND_URL):
        if not _suits_webhooks(url):
            raise CellroleError(
                f"Label Studio sends no webhooks to {url}: {names.BACKEND_URL} needs http:// or https://, and an IP "
                "address or a host name with a dot, such as http://backend.internal:9090"
            )
    elif urlsplit(url).port != port or not _suits_webhooks(url) or url == settings.get(DERIVED_BACKEND_URL):
        url = f"http://{_reachable_host(host, settings.get(names.URL, ''))}:{port}"
        home.remember({DERIVED_BACKEND_URL: url})
    return BackendAddress(url.rstrip("/"), home.secret())


def _suits_webhooks(url: str) -> bool:
    """Django's URLField, which holds a webhook's address, refuses every host name without a dot but localhost."""
    host = urlsplit(url).hostname or ""
    return host == "localhost" or "." in host or ":" in host


def _reachable_host(host: str, studio_url: str) -> str:
    """What Label Studio should call a backend that listens on `host`."""
    try:
        if host == EVERY_ADDRESS:
            return address_towards(urlsplit(studio_url).hostname or LOOPBACK)
        return host if _suits_webhooks(f"//{host}") else socket.gethostbyname(host)
    except OSError as error:
        raise CellroleError(
            f"cannot tell at which address Label Studio reaches {host} ({error.strerror}); set {names.BACKEND_URL}"
        ) from None


def keep_running(local: LocalStudio, process: subprocess.Popen[bytes]) -> None:
    """Start Label Studio again whenever it dies, unless it keeps dying or cannot start."""
    deaths: list[float] = []
    while True:
        while process.poll() is None:
            time.sleep(WAKING_SECONDS)
        now, reason = time.monotonic(), local.why_stopped(process)
        deaths = [*(each for each in deaths if now - each < RESTART_WINDOW_SECONDS), now]
        if len(deaths) > MOST_RESTARTS:
            minutes = RESTART_WINDOW_SECONDS // 60
            raise CellroleError(f"{reason}\nThat is {len(deaths)} times in {minutes} minutes, so it stays stopped.")
        say(f"{reason}\nStarting it again.")
        process = local.restart()
        say("Label Studio is back.")


def announce(studio: Studio, local: LocalStudio, address: BackendAddress, project: int, page: str) -> None:
    """Remember the addresses, and print how to log in and which page to open."""
    home = studio.home
    home.keep_secret(names.DATABASE, local.database or "sqlite")
    direct = f"http://{socket.gethostname()}:{local.port}" if local.host == EVERY_ADDRESS else local.url
    public = local.public_url or direct
    home.remember(
        {
            names.PUBLIC_URL: public,
            CHOSEN_PUBLIC_URL: local.public_url or "",
            CHOSEN_HOST: local.host,
            names.URL: local.url,
            names.API_KEY: studio.key or "",
            names.PROJECT: str(project),
            names.BACKEND_URL: address.url,
        }
    )
    invite = studio.call(lambda sdk: sdk.organizations.invites.get_invite_link()).invite_url
    lines = [
        f"Open      {local.url}{page}",
        f"Log in    {local.username}",
        f"Password  {local.password}",
        f"Invite    {public}{invite}",
    ]
    if local.host == LOOPBACK and not local.public_url:
        lines.append(f"          (other machines can open it once you add --host {EVERY_ADDRESS})")
    print("\n" + "\n".join(f"  {line}" for line in lines), flush=True)
    advice = 'Correct the sheets there, and press "Write tables".' if "?" in page else 'Press "Label All Tasks" there.'
    print(f"\nReady. {advice} Ctrl-C here stops everything.", flush=True)


def open_browser(home: Home, page: str, is_staying: bool = True) -> None:
    """Open a page of Label Studio as its owner. Without a screen, a text browser would take over the terminal."""
    has_screen = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if os.environ.get("BROWSER") or (has_screen and sys.stderr.isatty()):
        ticket = write_ticket(home.folder / _STUDIO_FOLDER, home.settings()[names.URL], page)
        # Some browsers are waited for until their window closes.
        threading.Thread(target=webbrowser.open, args=[ticket.resolve().as_uri()], daemon=is_staying).start()
