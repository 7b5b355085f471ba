"""The calls to a language model, on any server that speaks OpenAI's protocol.

No message quotes a server's error, which may repeat the key or a cell.
"""

import math
import os
import threading
from concurrent.futures import Future
from http import HTTPStatus
from importlib.util import find_spec
from typing import NamedTuple
from urllib.parse import urlsplit

from cellrole_backend.assistant.label_text import INSTRUCTIONS
from cellrole_converters.errors import CellroleError
from cellrole_converters.wording import counted

BASE_URL, API_KEY, TIMEOUT = "OPENAI_BASE_URL", "OPENAI_API_KEY", "CELLROLE_ASSISTANT_TIMEOUT"
MOST_SHEETS = 500  # that one run asks about, unless the user says otherwise
_DEFAULT_URL = "https://api.openai.com/v1"
_SECONDS = "300"  # for one answer, with all its retries
_RETRIES = 3
_MOST_SILENCES = 3  # calls in a row that brought nothing; the server is then taken to be down
_MOST_USELESS = 10
_USELESS = f"its last {_MOST_USELESS} answers were of no use"
_LASTING: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: f"the server does not take the key in {API_KEY}",
    HTTPStatus.FORBIDDEN: f"the server allows the key in {API_KEY} no such call",
    HTTPStatus.NOT_FOUND: f"the server has no such model, or {BASE_URL} lacks its /v1",
}


class Reply(NamedTuple):
    """What one call brought."""

    text: str = ""
    fault: str = ""
    has_arrived: bool = True  # and so was paid for


class Client:
    """Asks one language model about sheets, one at a time, and counts what that has cost."""

    def __init__(self, model: str, most_sheets: int | None = None) -> None:
        """Check the settings. Nothing is sent yet."""
        if find_spec("openai") is None:
            raise CellroleError("an assistant needs the package openai, which comes with Cellrole's extra `assistant`")
        if not model.strip():
            raise CellroleError("an assistant needs the name of a model")
        self.model, self.most_sheets = model.strip(), MOST_SHEETS if most_sheets is None else most_sheets
        self.calls = self.tokens_sent = self.tokens_received = self.useless = 0
        self._silences = self._useless_in_a_row = 0
        self.stopped_by = ""  # the fault after which nothing more is asked
        self._url = os.environ.get(BASE_URL) or _DEFAULT_URL
        self.server, self._seconds = _server_in(self._url), _seconds_in(os.environ.get(TIMEOUT) or _SECONDS)
        if not (os.environ.get(API_KEY) or os.environ.get(BASE_URL)):
            raise CellroleError(f"an assistant needs a key in {API_KEY}, or a server of your own in {BASE_URL}")

    @property
    def notice(self) -> str:
        """Where cells will go, which users hear before any do."""
        most = counted(self.most_sheets, "sheet")
        return f"The cells of sheets in doubt will be sent to {self.model} at {self.server}, for at most {most}."

    @property
    def may_ask(self) -> bool:
        """Whether calls are left, and the server still answers."""
        return self.calls < self.most_sheets and not self.stopped_by

    @property
    def cost(self) -> str:
        """The calls and tokens so far, in words."""
        tokens = f"{counted(self.tokens_sent, 'token')} sent and {self.tokens_received:,} received"
        return f"{counted(self.calls, 'sheet')}, with {tokens}"

    def note_answer(self, is_useless: bool) -> None:
        """Count an answer that has arrived. A model that gives only useless ones is not paid for long."""
        self.useless += is_useless
        self._useless_in_a_row = (self._useless_in_a_row + 1) * is_useless
        if self._useless_in_a_row == _MOST_USELESS:
            self.stopped_by = _USELESS

    def resume(self) -> None:
        """Allow calls again after an outage. A wrong key or model stays wrong."""
        if self.stopped_by not in (*_LASTING.values(), _USELESS):
            self.stopped_by, self._silences = "", 0

    def ask(self, sheet_text: str) -> Future[Reply]:
        """Begin a call. It runs in a thread of its own, for which no Ctrl-C and no round has to wait."""
        reply = Future[Reply]()
        self.calls += 1
        threading.Thread(target=lambda: reply.set_result(self._reply(sheet_text)), daemon=True).start()
        return reply

    def _reply(self, sheet_text: str) -> Reply:
        import asyncio

        import openai

        try:
            reply = asyncio.run(asyncio.wait_for(self._call(sheet_text), self._seconds))
        except TimeoutError:
            reply = Reply(fault=f"nothing came within {self._seconds:g} seconds", has_arrived=False)
        except openai.APIConnectionError:
            reply = Reply(fault="the server could not be reached", has_arrived=False)
        except openai.APIStatusError as error:
            self.stopped_by = _LASTING.get(error.status_code, "")
            reply = Reply(fault=self.stopped_by or f"the server sent the status {error.status_code}", has_arrived=False)
        except Exception:  # the client checks no reply's shape, so another kind of server can cause any error
            reply = Reply(fault="the server does not speak OpenAI's protocol", has_arrived=False)
        self._silences = 0 if reply.has_arrived else self._silences + 1
        if self._silences >= _MOST_SILENCES:
            self.stopped_by = reply.fault
        return reply

    async def _call(self, sheet_text: str) -> Reply:
        import openai

        async with openai.AsyncOpenAI(
            base_url=self._url,
            api_key=os.environ.get(API_KEY) or "none",  # which a server of one's own does not need
            timeout=None,  # or the client would send a slow call again, and it would be paid twice
            max_retries=_RETRIES,
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),  # cells go only where users were told
        ) as client:
            completion = await client.chat.completions.create(
                model=self.model,
                messages=[{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": sheet_text}],
            )
        if usage := completion.usage:
            self.tokens_sent += usage.prompt_tokens or 0
            self.tokens_received += usage.completion_tokens or 0
        choice = completion.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return Reply(fault="it was a refusal")
        if choice.finish_reason == "length":
            return Reply(fault="it was cut short")
        return Reply((choice.message.content or "").rpartition("</think>")[2])  # local models think aloud first


def _server_in(url: str) -> str:
    """Give an address without the password or the key that it may hold."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    except ValueError:
        pass
    raise CellroleError(f"{BASE_URL} must be an address such as http://127.0.0.1:8000/v1")


def _seconds_in(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) < math.inf:
        raise CellroleError(f"{TIMEOUT} must be a number of seconds")
    return float(text)
