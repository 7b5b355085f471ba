"""What an assistant has said of a sheet, and the list of labels in which that is saved."""

import logging
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Self

from cellrole_converters.corpus import Input, file_of
from cellrole_converters.errors import CellroleError
from cellrole_converters.identity import sheet_hash
from cellrole_converters.interruptions import WAKING_SECONDS
from cellrole_converters.labels import (
    ANSWERS_FILE,
    ASSISTANT,
    COLUMNS,
    NO_LABELS,
    LabelledRange,
    Labels,
    name_of,
    read_rows,
)
from cellrole_converters.output import staged_file
from cellrole_converters.output.locks import try_lock
from cellrole_converters.ranges import Box
from cellrole_converters.readers.files import File
from cellrole_converters.readers.workbook import Workbook, read_workbook
from cellrole_converters.roles import DEFAULT_NAMES, TABLE
from cellrole_converters.run_record import RunRecord
from cellrole_converters.sheet import Sheet
from cellrole_converters.wording import place_name
from cellrole_converters.writers.csv import safe_lines

ASSISTANTS = "assistants"  # in the record of a run: the language models whose answers it followed
AGENT = "mcp"  # in place of a language model's name, for labels that were given through the MCP server
FIELDS = ("file", "sheet", "model", "sha256", "sheet_hash", "asked_at", "fault")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answer:
    """An assistant's labels of one sheet, or why there are none. They hold for any sheet with the same cells."""

    file: str
    sheet: str
    model: str  # the language model's name
    sha256: str
    sheet_hash: str  # empty in an export's labels.csv
    asked_at: str = ""  # in ISO 8601 and UTC, so that it sorts
    fault: str = ""  # as the end of "not used, since"
    labels: Labels = NO_LABELS
    has_arrived: bool = True  # if not, it is not saved, and the next run asks again

    @classmethod
    def of(cls, fields: Iterable[str], labels: Labels) -> Self:
        """Make a saved answer from a text for each of FIELDS."""
        file, sheet, model, sha256, cells, asked_at, fault = fields
        return cls(file, sheet, model or ASSISTANT, sha256, cells, asked_at, fault, labels)

    @property
    def fields(self) -> tuple[str, ...]:
        """A text for each of FIELDS."""
        return tuple(getattr(self, name) for name in FIELDS)


def read_answers(path: File) -> list[Answer]:
    """Read the rows of a list of labels whose source is an assistant."""
    ranges = defaultdict[tuple[str, ...], list[LabelledRange]](list)
    for number, row in enumerate(read_rows(path, COLUMNS), 2):
        if row.get("source") == ASSISTANT:
            listed, label = ranges[tuple(row.get(name, "") for name in FIELDS)], row.get("base") or row["label"]
            try:
                if label and label not in (TABLE, *DEFAULT_NAMES):
                    raise CellroleError(f"an assistant has no label {label!r}")
                listed += [LabelledRange(Box.from_a1(row["range"]), label)] if label else []
            except CellroleError as error:
                raise CellroleError(f"{name_of(path)}, row {number}: {error}") from None
    return [Answer.of(fields, Labels.of(rows)) for fields, rows in ranges.items()]


def saved_answers(path: Path, models: Collection[str] = ()) -> list[Answer]:
    """Read the answers of these language models, or of all, in a list that may not exist yet."""
    try:
        return [each for each in (read_answers(path) if path.exists() else ()) if not models or each.model in models]
    except CellroleError as error:
        raise CellroleError(f"{error}; mend it, or delete it and the assistant is asked afresh") from None


@contextmanager
def sole_use(path: Path) -> Iterator[None]:
    """Wait until no other run adds to this list of answers, or both would pay for the same sheets."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for attempt in count():
        with try_lock(path.with_name(f".{path.name}.lock")) as is_ours:
            if is_ours:
                yield
                return
        if not attempt:
            log.warning("Waiting for another run, which is adding answers to %s.", path)
        time.sleep(WAKING_SECONDS)


def followed_answers(folder: Path, record: RunRecord) -> list[Answer]:
    """Read the answers that the run which wrote this folder followed."""
    return saved_answers(folder / ANSWERS_FILE, record.options[ASSISTANTS]) if ASSISTANTS in record.options else []


def now() -> str:
    """Give the time as an answer holds it."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


def save_answers(path: Path, answers: Iterable[Answer]) -> None:
    """Add answers to a list, each in place of any earlier one by the same model about the same cells."""
    every = {(each.sheet_hash, each.model): each for each in (*saved_answers(path), *answers) if each.has_arrived}
    rows = (
        (each.file, each.sheet, a1, label, ASSISTANT, *each.fields[2:])
        for each in every.values()
        for a1, label in [(box.a1, label) for box, label in each.labels.rows] or [("", "")]
    )
    if every:
        with staged_file(path) as staged:
            staged.write_bytes(safe_lines([(*COLUMNS, "source", *FIELDS[2:]), *rows]))


class SourceSheets:
    """Reads single sheets of a run's files again. A file that fails is reported when its own turn comes."""

    def __init__(self, sources: Iterable[Input], encoding: str | None) -> None:
        self._sources, self._encoding = {source.name: source for source in sources}, encoding
        self._workbook = lru_cache(1)(self._read)

    def get(self, file: str, sheet: str) -> Sheet | None:
        """Give a sheet by its name and that of its file, if it is there."""
        book = self._workbook(file)
        return next((each for each in book.sheets if each.name == sheet), None) if book else None

    def paired(self, answers: Iterable[Answer]) -> Iterator[tuple[Answer, Sheet | None]]:
        """Give each answer with its sheet, if that is unchanged. Only with its sheet can an answer teach."""
        for answer in sorted(answers, key=lambda each: each.file):
            sheet = self.get(answer.file, answer.sheet) if answer.labels else None
            cells, book = sheet_hash(sheet) if sheet else "", sheet and self._workbook(answer.file)
            if not answer.sheet_hash and book and answer.sha256 in ("", book.sha256):
                answer = replace(answer, sheet_hash=cells)
            if answer.sheet_hash:
                yield answer, sheet if cells == answer.sheet_hash else None
            else:
                place = place_name(answer.file, answer.sheet)
                log.warning("%s: has an assistant's labels, but is missing or has changed; they are not used", place)

    def _read(self, file: str) -> Workbook | None:
        with suppress(CellroleError, KeyError):
            return read_workbook(file_of(self._sources[file]), hidden=True, encoding=self._encoding)
        return None
