"""The one way to Label Studio's API: its SDK, with renewed tokens and plain errors."""

import logging
import threading
from collections.abc import Callable
from http import HTTPStatus
from typing import TypeVar

import httpx
from label_studio_sdk.base_client import LabelStudioBase  # its subclass loads pandas and more, for half a second
from label_studio_sdk.core.api_error import ApiError

from cellrole_backend.studio.api.compatibility import risks
from cellrole_backend.studio.api.login import http_client, new_token
from cellrole_backend.studio.home import API_KEY, PASSWORD, PUBLIC_URL, URL, USERNAME, Home
from cellrole_converters.errors import CellroleError

T = TypeVar("T")

log = logging.getLogger(__name__)


class StudioError(CellroleError):
    """A failed call. Its `body` may quote a task, and so cell text, but its message never does."""

    def __init__(self, message: str, status: int | None = None, body: object = None) -> None:
        super().__init__(message)
        self.status = status
        self.body = body


class Studio:
    """The Label Studio that a home folder's settings name. Any thread may use it."""

    def __init__(self, home: Home, url: str | None = None) -> None:
        settings = home.settings()
        self.url = (url or settings.get(URL, "")).rstrip("/")
        if not self.url or not (API_KEY in settings or PASSWORD in settings):
            raise CellroleError(
                f"no Label Studio is set up in {home.folder}: run `cellrole up`, name its folder with --home, "
                f"or set {URL} and {API_KEY}"
            )
        if not self.url.startswith(("http://", "https://")):
            raise CellroleError(f"{URL} must start with http:// or https://")
        self.home = home
        self.key = self._stored_key = settings.get(API_KEY)
        self._public_url = settings.get(PUBLIC_URL, self.url).rstrip("/")
        self._http = http_client(self.url)
        self._sdk: LabelStudioBase | None = None
        self._renewal = threading.Lock()
        self._version_problems: list[str] | None = None

    def call(self, request: Callable[[LabelStudioBase], T]) -> T:
        """Run a request with the SDK. A refused token is renewed, and any failure becomes a `StudioError`."""
        try:
            self._check_version()
            return self._call_with_valid_token(request)
        except ApiError as error:
            raise StudioError(self._explain(error), error.status_code, error.body) from None
        except (httpx.HTTPError, ValueError) as error:  # ValueError: the reply was no JSON
            raise StudioError(
                f"Label Studio does not answer at {self.url} ({type(error).__name__}); is it running?"
            ) from None

    def link(self, project: int) -> str:
        """Give the project's address for people's browsers, which may differ from the one that we use."""
        return f"{self._public_url}/projects/{project}/data"

    def version_problems(self) -> list[str]:
        """Say what may not work because this version or edition is untested."""
        return self.call(lambda sdk: self._version_problems or [])

    def _check_version(self) -> None:
        """Warn once, before the first call, since that may be what fails. The page needs no token."""
        if self._version_problems is not None:
            return
        reply = self._http.get("/api/version/")
        if reply.is_server_error:  # as from a proxy, while Label Studio starts
            return
        self._version_problems = risks(reply.json() if reply.is_success else {})
        for problem in self._version_problems:
            log.warning("%s", problem)

    def _call_with_valid_token(self, request: Callable[[LabelStudioBase], T]) -> T:
        for renew in (self._reread_key, self._log_in):
            sdk = self._sdk
            try:
                return request(self._connected())
            except ApiError as error:
                if error.status_code != HTTPStatus.UNAUTHORIZED:
                    raise
            with self._renewal:
                if self._sdk is sdk or sdk is None:  # else another thread has renewed it already
                    renew()
                    self._sdk = None
        return request(self._connected())

    def _connected(self) -> LabelStudioBase:
        if self.key is None:
            raise ApiError(status_code=HTTPStatus.UNAUTHORIZED)
        # The SDK's retries would repeat an import that failed halfway, so callers decide what to repeat.
        self._sdk = self._sdk or LabelStudioBase(
            base_url=self.url, api_key=self.key, httpx_client=self._http, max_retries=0
        )
        return self._sdk

    def _reread_key(self) -> None:
        stored = self.home.stored_settings().get(API_KEY)
        if stored not in (None, self._stored_key):  # a key that was refused before is not tried again
            self.key = self._stored_key = stored

    def _log_in(self) -> None:
        settings = self.home.settings()
        if USERNAME in settings and PASSWORD in settings:
            self.key = new_token(self.url, settings[USERNAME], settings[PASSWORD])
            self.home.keep_token(self.key)

    def _explain(self, error: ApiError) -> str:
        if error.status_code == HTTPStatus.UNAUTHORIZED:
            return (
                f"Label Studio at {self.url} refused the token. Make a new one under Account & Settings, "
                f"Personal Access Token, and set {API_KEY} to it"
            )
        body = error.body if isinstance(error.body, dict) else {}
        message = f"Label Studio at {self.url} answered {error.status_code} {str(body.get('detail', ''))[:80]}".rstrip()
        # Only the fields' names: what Label Studio says of a field may quote its value.
        fields = [name for name in body.get("validation_errors") or {} if name != "non_field_errors"]
        return f"{message} in the field {' and '.join(f'`{name}`' for name in fields)}" if fields else message
