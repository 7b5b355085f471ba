"""The backend's copy of a project: what the cycle needs of each task, kept in step with Label Studio."""

import logging
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from itertools import islice
from typing import Any

from cellrole_backend.assistant.answers import Answer
from cellrole_backend.assistant.teaching import Teaching
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.samples import Digest
from cellrole_backend.structure.survey import Survey
from cellrole_backend.studio.annotations.assisted import answer_in
from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_backend.studio.annotations.trials import Outcome
from cellrole_backend.studio.api.records import Stamp, TaskRecord
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.live.background_training import AnswerTraining, BackgroundTraining
from cellrole_backend.studio.live.cache import DigestCache
from cellrole_backend.studio.live.digesting import DigestWorkers, digest_of
from cellrole_backend.studio.live.mending import Mender, without_empty_annotations
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_backend.studio.sheets.catalogue import Catalogue, earlier_names
from cellrole_backend.studio.sheets.holders import is_set_aside
from cellrole_backend.studio.sheets.uploads import UPLOADED_AS
from cellrole_backend.studio.sheets.withholding import has_wrong_overlap, withhold_set_aside
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.errors import CellroleError
from cellrole_converters.identity import sheet_hash
from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.tasks.task import Task, open_task

BACKLOG_A_PAGE = 50  # tasks
FEWEST_FOR_WORKERS = 200  # unread tasks; fewer are read in less time than workers take to start

log = logging.getLogger(__name__)


def roles_hash(roles: CellRoles) -> str:
    """Give a short hash, by which the backend's state shows what a sheet has taught."""
    return sha256(roles.tobytes()).hexdigest()[:16]


class Pool:
    """A project's sheets and lessons, in a cycle. Only labelled sheets are kept, and others are fetched when needed."""

    def __init__(self, tasks: ProjectTasks, role_set: RoleSet, recipe: Recipe) -> None:
        self.tasks, self.role_set, self._recipe = tasks, role_set, recipe
        self.cycle = Cycle(role_set, recipe.settings, recipe.starter())
        self._training = BackgroundTraining(role_set, recipe, self.cycle.starter)
        self.model = self._training.model(self.cycle.model)  # which gives the pre-labels
        self.teaching = Teaching(self._training.first)  # an assistant's answers
        self.answer_training = AnswerTraining(self.teaching)
        self.survey = Survey(lambda *sheet: self.teaching.reader.sources(*sheet))
        self.stamps: dict[int, Stamp] = {}
        self.outcomes: dict[int, Outcome] = {}  # of every readable task with an annotation or a skip
        self.taught: dict[int, str] = {}  # the hash of each taught sheet's roles
        self.unreadable: set[int] = set()
        self.prelabelled: set[int] = set()  # tasks whose stored pre-labels have changed behind the backend's back
        self.submitted: set[int] = set()  # tasks that webhooks have named since the last round
        self.needs_training, self.needs_ranking = True, False
        self._answers: dict[int, Answer] = {}  # that `teaching` has, by task
        self._in_cycle: set[int] = set()
        self._stale: set[int] = set()  # annotations have changed: read these before the next round
        self._backlog: dict[int, None] = {}  # new and unannotated: read these when there is time
        self._catalogue = Catalogue(tasks)
        self._mender = Mender(tasks, self._catalogue, role_set)
        self._named: dict[str, int] = {}  # taught tasks, by the name that their later versions know them by
        self._cache = DigestCache(tasks.studio.home.cache / str(tasks.project), recipe.settings.preset)
        self._workers: DigestWorkers | None = None
        # Each look goes back to the newest change seen two looks ago, because transactions commit out of order.
        self._seen_until: deque[datetime | None] = deque([None], maxlen=2)

    @property
    def has_changes(self) -> bool:
        """Whether some tasks must be read before the next round."""
        return bool(self._stale)

    @property
    def is_loading(self) -> bool:
        """Whether some sheets are still unread, and so cannot be ranked yet."""
        return bool(self._backlog)

    @property
    def sheets_read(self) -> int:
        """The number of tasks that a round can choose among, with those that are labelled already."""
        return len(self.stamps) - len(self._backlog)

    @property
    def open_tasks(self) -> set[int]:
        """The tasks that have been read, and that nobody has labelled or skipped."""
        return self._in_cycle - self.outcomes.keys()

    @property
    def unlabelled(self) -> set[int]:
        """The tasks that have been read, and that teach nothing. Skipped ones are among them."""
        return self._in_cycle - self.taught.keys()

    def is_unlabelled(self, task: int) -> bool:
        """Tell whether a task is among `unlabelled`."""
        return task in self._in_cycle and task not in self.taught

    @property
    def is_training(self) -> bool:
        """Whether the model's weights have yet to catch up with the labels."""
        return self._training.has_work or self.answer_training.has_work

    def retrain(self) -> None:
        """Fit the committee to all lessons, and give the model the latest templates."""
        self.cycle.retrain()
        self.model, self.needs_training = self._training.model(self.cycle.model), False

    def advance_training(self) -> None:
        """Keep the training of the whole model going, and take its weights when it is done."""
        if self._training.advance() | self.answer_training.advance():
            self.model = self._training.model(self.cycle.model)

    def model_after(self, submitted: Collection[int]) -> Model:
        """Give the model with the templates of tasks that the pool has not learned yet. Any thread may ask."""
        labellings = (Labelling.of(record, task, self.role_set) for record, task in self.tasks.opened(submitted))
        later = {each.record.id: each.labelled_sheet for each in labellings if each.teaches}
        return self._training.model(self.cycle.model, later) if later else self.model

    def earlier_version(self, meta: Mapping[str, Any]) -> LabelledSheet | None:
        """Give the last labelled version of the sheet whose task has this meta, if there is one."""
        versions = (self._training.sheets.get(self._named.get(name, 0)) for name in earlier_names(meta))
        return next(filter(None, versions), None)

    def suspect(self, tasks: Collection[int], annotations: Collection[int]) -> None:
        """Note tasks, and the tasks of annotations, that are said to have changed."""
        self.submitted = self.submitted | set(tasks)
        self._stale.update(tasks)
        if annotations:
            stamps = self.stamps.values()
            self._stale.update(each.id for each in stamps if any(a.id in annotations for a in each.annotations))

    def look_for_new_tasks(self) -> None:
        """Note the tasks that were added after the last one that is known."""
        self._compare(self.tasks.stamps(after_id=max(self.stamps, default=0)))
        self._mend()

    def look_for_changes(self, queued: Collection[int]) -> None:
        """Find whatever no webhook told of."""
        since = self._seen_until[0]
        self._compare(self.tasks.stamps(changed_after=since))
        if since is not None and self._has_lost_something(queued):
            present = list(self.tasks.stamps())
            self._drop(self.stamps.keys() - {stamp.id for stamp in present})
            self._compare(present)
            self.needs_ranking = True
        newest = max((stamp.updated_at for stamp in self.stamps.values()), default=None)
        self._seen_until.append(newest)
        self._seen_until[0] = self._seen_until[0] or newest
        self._mend()

    def read_changes(self) -> None:
        """Read the tasks whose annotations may have changed."""
        self._read(set(self._stale))

    def read_some_backlog(self) -> None:
        """Do one short piece of the reading of new sheets, in the order of their ids.

        The first page is read in this process, so that there is a queue before any worker has started.
        """
        if self._workers is None and len(self._backlog) >= FEWEST_FOR_WORKERS and self.open_tasks:
            self._workers = DigestWorkers(self.role_set, self._recipe)
        if self._workers:
            self._feed_or_collect(self._workers)
        else:
            self._read(set(islice(self._backlog, BACKLOG_A_PAGE)))
        if not self.is_loading:
            self._mend()

    def close(self) -> None:
        """End the worker processes, if there are any."""
        self._end_digesting()
        self._training.close()
        self.answer_training.close()

    def _end_digesting(self) -> None:
        if self._workers:
            self._workers.close()
        self._workers = None

    def fetch(self, ids: set[int]) -> dict[int, tuple[TaskRecord, Task]]:
        """Give those of these tasks that are still open, fresh from Label Studio."""
        records = list(without_empty_annotations(self.tasks, self.tasks.records(ids)))
        self._drop(ids - {record.id for record in records})
        fetched = [(record, self._absorb(record)) for record in records]
        open_tasks = self.open_tasks
        return {record.id: (record, task) for record, task in fetched if task and record.id in open_tasks}

    def _read(self, ids: set[int]) -> None:
        missing = set(ids)
        for record in without_empty_annotations(self.tasks, self.tasks.records(ids)):
            missing.discard(record.id)
            self._absorb(record)
        self._drop(missing)

    def _feed_or_collect(self, workers: DigestWorkers) -> None:
        under_way = workers.under_way
        page = set(islice((task for task in self._backlog if task not in under_way), BACKLOG_A_PAGE))
        if page and workers.has_room:
            records = list(self.tasks.records(page, page_size=BACKLOG_A_PAGE))
            self._drop(page - {record.id for record in records})
            for record in records:
                self._catalogue.note(record)
            workers.submit(records)
            return
        left_over = set()
        for stamp, digest in workers.collect():
            if stamp.id not in self._backlog:  # it was read or deleted meanwhile
                continue
            known = self.stamps[stamp.id]
            is_plain = known.version == stamp.version and not (is_set_aside(known.meta) or self._new_answer(known))
            if digest and is_plain and stamp.id not in self.unreadable:
                self._cache.put(stamp, digest)
                self._add(stamp.id, digest)
                del self._backlog[stamp.id]
            else:
                left_over.add(stamp.id)
        self._read(left_over)

    def _add(self, task: int, digest: Digest) -> None:
        self.cycle.add(task, digest)
        self._in_cycle.add(task)
        self.needs_ranking = True

    def _absorb(self, record: TaskRecord) -> Task | None:
        self.tasks.mend_counters(record)
        stamp, task = record.stamp, None
        self._note(stamp)
        self._catalogue.note(record)
        try:
            task = open_task(record.data)
            self._learn(record, task)
            if answer := self._new_answer(stamp):
                self._answers[stamp.id] = answer
                self.teaching.add(answer, task.sheet if sheet_hash(task.sheet) == answer.sheet_hash else None)
                self.model = replace(self.model)  # so that the sheets which it may bear on are read again
            self.unreadable.discard(record.id)
        except CellroleError as error:
            if record.id not in self.unreadable and UPLOADED_AS not in record.meta:
                log.warning("Project %d: leaving out task %d: %s", self.tasks.project, record.id, error)
            self._unlearn(record.id)
            self.unreadable.add(record.id)
        self._stale.discard(record.id)
        self._backlog.pop(record.id, None)
        return task

    def _new_answer(self, stamp: Stamp) -> Answer | None:
        answer = answer_in(stamp.meta)
        return None if answer == self._answers.get(stamp.id) else answer

    def _mend(self) -> None:
        if not self.is_loading:
            self._end_digesting()
        changed = self._mender.mend(self.stamps.values(), may_wait=self.is_loading)
        if changed := changed | withhold_set_aside(self.tasks, self.stamps.values()):
            present = list(self.tasks.stamps_of(changed))
            self._drop(changed - {stamp.id for stamp in present})
            self._compare([*present, *self.tasks.stamps(after_id=max(self.stamps, default=0))])
            self._read(self._stale | (changed & self._backlog.keys()))  # or the backlog would start this again
            withhold_set_aside(self.tasks, present)  # those that mending has set aside

    def _learn(self, record: TaskRecord, task: Task) -> None:
        if is_set_aside(record.meta) and all(each.was_cancelled for each in record.annotations):
            self._unlearn(record.id)
            return
        if record.id not in self._in_cycle:
            digest = self._cache.get(record.stamp)
            if digest is None:
                digest = digest_of(self.cycle, task)
                self._cache.put(record.stamp, digest)
            self._add(record.id, digest)
        self._forget_labels(record.id)
        if record.annotations:
            labelling = Labelling.of(record, task, self.role_set)
            self.outcomes[record.id] = outcome = Outcome.of(labelling)
            self.needs_ranking = True
            if outcome.teaches:
                self.cycle.teach(record.id, self.cycle.lesson(task.sheet, labelling.roles, task.paper_features))
                self._training.teach(record.id, labelling.labelled_sheet)
                self.survey.forget(record.id)
                if entry := self._catalogue.entry(record):
                    self._named[entry.name] = record.id
                self.taught[record.id] = roles_hash(labelling.roles)
                self.needs_training = True

    def _compare(self, stamps: Iterable[Stamp]) -> None:
        for stamp in stamps:
            old = self._note(stamp)
            was_aside, is_aside = bool(old and is_set_aside(old.meta)), is_set_aside(stamp.meta)
            if self._new_answer(stamp):
                self._backlog[stamp.id] = None
            if old and (old.version, was_aside) == (stamp.version, is_aside) and stamp.id not in self.unreadable:
                continue
            if stamp.annotations or stamp.id in self.outcomes or was_aside != is_aside:
                self._stale.add(stamp.id)
            elif old is None and (digest := self._cache.get(stamp)):
                self._add(stamp.id, digest)
            else:
                self._backlog[stamp.id] = None

    def _note(self, stamp: Stamp) -> Stamp | None:
        """Store a stamp, and return the one that it replaces."""
        if stamp.id in self.stamps and self.stamps[stamp.id].created_at != stamp.created_at:
            self._drop([stamp.id])
        old = self.stamps.get(stamp.id)
        self.stamps[stamp.id] = stamp
        if old and old.prelabels != stamp.prelabels:
            self.prelabelled.add(stamp.id)
        if old is None or is_set_aside(old.meta) != is_set_aside(stamp.meta):
            self._mender.is_due = self.needs_ranking = True
        elif is_set_aside(stamp.meta) and old.version != stamp.version:
            self._mender.is_due = True
        return old

    def _has_lost_something(self, queued: Collection[int]) -> bool:
        """Deleting a task or predictions in bulk leaves no newer `updated_at` behind, nor does resetting overlaps."""
        withheld = islice((stamp.id for stamp in self.stamps.values() if stamp.overlap == 0), 1)
        if any(map(has_wrong_overlap, self.tasks.stamps_of(withheld))):
            return True
        if self.tasks.count(up_to_id=max(self.stamps, default=0)) != len(self.stamps):
            return True
        return any(stamp.score is None for stamp in self.tasks.stamps_of(queued))

    def _drop(self, ids: Iterable[int]) -> None:
        for task in list(ids):
            self._unlearn(task)
            self.needs_ranking |= self.stamps.pop(task, None) is not None
            self._backlog.pop(task, None)
            self._stale.discard(task)
            self.unreadable.discard(task)

    def _unlearn(self, task: int) -> None:
        self._forget_labels(task)
        if task in self._in_cycle:
            self._in_cycle.remove(task)
            self.cycle.remove(task)
            self.survey.forget(task)
            self.needs_ranking = True

    def _forget_labels(self, task: int) -> None:
        if self.outcomes.pop(task, None):
            self.needs_ranking = True
        if self.taught.pop(task, None) is not None:
            self.cycle.forget(task)
            self._training.sheets.pop(task)
            self._named = {name: other for name, other in self._named.items() if other != task}
            self.needs_training = True
