"""Gets an API token from a username and password, with no clicks."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from urllib.parse import urlsplit

import httpx

from cellrole_converters.errors import CellroleError


def http_client(url: str) -> httpx.Client:
    """Make a client that follows no redirect, and uses no proxy for this machine, so credentials go to `url` alone."""
    is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    return httpx.Client(base_url=url, timeout=httpx.Timeout(300, connect=10), trust_env=not is_local)


@contextmanager
def logged_in(url: str, username: str, password: str) -> Iterator[httpx.Client]:
    """Give a session that has logged in through the form, as a browser does."""
    with http_client(url) as session:
        session.get("/user/login/")
        form = {"email": username, "password": password, "csrfmiddlewaretoken": session.cookies.get("csrftoken")}
        if not session.post("/user/login/", data=form, headers={"Referer": url}).is_redirect:
            raise CellroleError(f"Label Studio at {url} refused the password of {username}")
        session.headers.update({"X-CSRFToken": session.cookies["csrftoken"], "Referer": url})
        yield session


def new_token(url: str, username: str, password: str) -> str:
    """Make a personal token. A user has only one, which is shown only once, so any earlier one is revoked."""
    with logged_in(url, username, password) as session:
        reply = session.post("/api/token/")
        if reply.status_code == HTTPStatus.CONFLICT:
            for token in session.get("/api/token/").json():
                session.post("/api/token/blacklist/", json={"refresh": token["token"]})
            reply = session.post("/api/token/")
        return str(reply.raise_for_status().json()["token"])
