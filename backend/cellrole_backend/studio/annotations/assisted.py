"""An assistant's answer about a sheet, as its task's meta holds it. It is no annotation, and so no one's work."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from cellrole_backend.assistant.answers import FIELDS, Answer
from cellrole_backend.assistant.label_text import label_text, parse_labels
from cellrole_backend.studio.api.records import Stamp
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_converters.errors import CellroleError
from cellrole_converters.identity import sheet_hash
from cellrole_converters.labels import ASSISTANT, NO_LABELS
from cellrole_converters.sheet import Sheet


def meta_of(answer: Answer) -> dict[str, Any]:
    """Give the part of a task's meta that holds an answer."""
    return {ASSISTANT: dict(zip(FIELDS, answer.fields, strict=True), labels=label_text(answer.labels))}


def answer_in(meta: Mapping[str, Any]) -> Answer | None:
    """Undo `meta_of`. Give None if the task has no answer, or a damaged one."""
    with suppress(LookupError, TypeError, CellroleError):
        *fields, text = (str(meta[ASSISTANT][name]) for name in (*FIELDS, "labels"))
        return Answer.of(fields, parse_labels(text) if text else NO_LABELS)
    return None


def answered_sheets(tasks: ProjectTasks, stamps: Iterable[Stamp]) -> Iterator[tuple[Answer, Sheet | None]]:
    """Give the answers in these tasks, each with its sheet if the task holds all of that."""
    for record, task in tasks.opened(stamp.id for stamp in stamps if ASSISTANT in stamp.meta):
        if answer := answer_in(record.meta):
            yield answer, task.sheet if sheet_hash(task.sheet) == answer.sheet_hash else None
