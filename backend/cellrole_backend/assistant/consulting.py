"""Asks an assistant about the sheets that are in doubt, in the order of the queue."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import wait
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from cellrole_backend.assistant.answers import Answer, now
from cellrole_backend.assistant.checking import CARELESS, checked
from cellrole_backend.assistant.client import Client
from cellrole_backend.assistant.label_text import parse_labels
from cellrole_backend.assistant.reading import SecondReader
from cellrole_backend.assistant.sheet_text import sheet_text
from cellrole_backend.assistant.teaching import Teaching
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.samples import Digest
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.survey import outlook_of
from cellrole_converters.errors import CellroleError
from cellrole_converters.identity import sheet_hash
from cellrole_converters.interruptions import WAKING_SECONDS
from cellrole_converters.labels import NO_LABELS
from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.wording import counted, place_name

Read: TypeAlias = Callable[[str, str, Sheet], Structure]  # called with the file's name, its hash and the sheet

DISTRUSTED = f"The assistant is not followed or asked again, since {CARELESS}. Try a stronger model."

log = logging.getLogger(__name__)


class Question:
    """A call about one sheet, which is sent when this is made."""

    def __init__(self, client: Client, file: str, sha256: str, sheet: Sheet) -> None:
        self.sheet, self._text, self._client = sheet, sheet_text(sheet), client
        self._about = Answer(file, sheet.name, client.model, sha256, sheet_hash(sheet), now())
        self.reply = client.ask(self._text.text)

    def answer(self, model: Model) -> Answer:
        """Wait for the reply, check it, and tell the user of it."""
        while not wait([self.reply], WAKING_SECONDS).done:
            pass
        text, fault, has_arrived = self.reply.result()
        try:
            labels = NO_LABELS if fault else checked(parse_labels(text), model, self.sheet, self._text)
        except CellroleError as error:
            labels, fault = NO_LABELS, str(error)
        if has_arrived:
            self._client.note_answer(is_useless=bool(fault))
        outcome = f"the answer was not used, since {fault}" if fault else counted(len(labels.boxes), "table")
        log.info("%s: %s. So far %s.", place_name(self._about.file, self.sheet.name), outcome, self._client.cost)
        return replace(self._about, labels=labels, fault=fault, has_arrived=has_arrived)


class Doubt(NamedTuple):
    """A sheet in doubt, with what the queue needs to rank it."""

    file: str
    sha256: str
    sheet: str
    sheet_hash: str
    risk: float  # that it is wrong
    digest: Digest


def find_doubt(read: Read, file: str, sha256: str, sheet: Sheet) -> Doubt | None:
    """Describe a sheet if it is in doubt, and no person has labelled it."""
    structure = read(file, sha256, sheet)
    if structure.is_labelled.any() or not (outlook := outlook_of(sheet, structure)).is_in_doubt:
        return None
    return Doubt(file, sha256, sheet.name, sheet_hash(sheet), 1 - outlook.chance, _queue().digest(sheet))


def _queue() -> Cycle:
    return Cycle(DEFAULT_ROLES, Settings(), load_starter())


def _in_order(doubts: Sequence[Doubt]) -> Iterator[Doubt]:
    """The likeliest to be wrong come first, and a near copy waits until each other layout has had its turn."""
    queue, risks = _queue(), {key: doubt.risk for key, doubt in enumerate(doubts)}
    for key, doubt in enumerate(doubts):
        queue.add(key, doubt.digest)
    while risks:
        for key in queue.order_to_check(risks, len(risks)):
            del risks[key]
            yield doubts[key]


def consult(
    client: Client,
    teaching: Teaching,
    doubts: Iterable[Doubt | None],
    load: Callable[[Doubt], Sheet | None],
    read_with: Callable[[SecondReader], Read],
    save: Callable[[Answer], object],
) -> None:
    """Ask about each sheet that is still in doubt when its turn comes. `teaching` takes the answers."""
    distinct: dict[str, Doubt] = {}
    for doubt in filter(None, doubts):
        distinct.setdefault(doubt.sheet_hash, doubt)
    waiting = []
    for doubt in _in_order(list(distinct.values())):
        if not (answer := teaching.reader.answers.get(doubt.sheet_hash)) or answer.model != client.model:
            waiting.append(doubt)
        elif answer.labels and doubt.sheet_hash not in teaching.overturned:  # its file has a new name
            teaching.add(answer, load(doubt))
    known, left = len(distinct) - len(waiting), 0
    while True:
        settled, calls = [], client.calls
        for doubt in waiting:
            if not client.may_ask or client.model in teaching.distrusted:
                left += 1
            elif sheet := load(doubt):
                structure = read_with(teaching.trained_reader())(doubt.file, doubt.sha256, sheet)
                if outlook_of(sheet, structure).is_in_doubt:
                    save(answer := Question(client, doubt.file, doubt.sha256, sheet).answer(teaching.model))
                    teaching.add(answer, sheet)
                    left += not answer.has_arrived
                else:
                    settled.append(doubt)
        if client.calls == calls or not client.may_ask:
            break
        waiting = settled  # a later answer may have undone what an earlier one had settled
    log.info("Asked the assistant about %s.", client.cost)
    if client.useless:
        log.warning("Of no use: %s; the finding assistant_failed says why.", counted(client.useless, "answer"))
    if known:
        log.info("Answered before, and so not asked about again: %s.", counted(known, "sheet"))
    if settled:
        log.info("Settled with no call, by its answers about like sheets: %s.", counted(len(settled), "sheet"))
    if client.model in teaching.distrusted:
        log.warning("%s", DISTRUSTED)
    elif left or client.stopped_by:
        cause = client.stopped_by or "the limit of calls was reached"
        stop = "" if client.may_ask else f"Stopped asking, since {cause}. "
        log.warning("%sLeft for the next run: %s.", stop, counted(left, "sheet"))
