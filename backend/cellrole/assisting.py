"""Asking a language model about the sheets in doubt."""

import logging
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from cellrole.inputs import AnyPath, as_path
from cellrole.problems import at_least, wrong_type
from cellrole_backend.assistant.client import MOST_SHEETS, Client
from cellrole_converters.labels import ANSWERS_FILE

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Assistant:
    """A language model to pass as `assistant`, where its name alone says too little.

    The server and the key are those in the environment variables OPENAI_BASE_URL and OPENAI_API_KEY.

    Attributes
    ----------
    model : str
        Its name on the server.
    sheets : int, default=500
        The most sheets that one call of a function asks about.
    answers : path, default=None
        The list of labels in which its answers are saved. None stands for one in your cache folder.

    Examples
    --------
    >>> assistant = cellrole.Assistant("my-model", sheets=20, answers="answers.csv")
    """

    model: str
    sheets: int = MOST_SHEETS
    answers: AnyPath | None = None


def connect(given: str | Assistant) -> tuple[Client, Path]:
    """Check the parameter `assistant` and say where cells will go. Give the client, and where its answers are saved."""
    assistant = given if isinstance(given, Assistant) else Assistant(given)
    if not isinstance(assistant.model, str):
        raise wrong_type("assistant", "a language model's name, or an Assistant", assistant.model)
    client = Client(assistant.model, at_least("sheets", assistant.sheets, 0))
    log.warning("%s", client.notice)
    if assistant.answers is None:
        return client, user_cache_path("cellrole") / ANSWERS_FILE
    return client, as_path("answers", assistant.answers)
