"""Trains the whole model in a worker process, which takes seconds, while rounds go on with the model before it."""

import logging
import os
import pickle
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cellrole_backend.learning.model import Model
from cellrole_backend.learning.tuning import TRUSTED_SHEETS
from cellrole_backend.structure.teaching import TaughtSheet, Teacher, template_of, with_templates
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_backend.templates.template import Template
from cellrole_converters.batch.outcomes import Failure
from cellrole_converters.batch.workers import WorkerPool
from cellrole_converters.roles import RoleSet

_NICENESS = 10

log = logging.getLogger(__name__)


def yield_to_annotators() -> None:
    """Lower this process's priority."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)


@dataclass
class _Training:
    """Runs in the worker. It takes the labelled sheets, and gives the trained model."""

    role_set: RoleSet
    recipe: Recipe

    @cached_property
    def _teacher(self) -> Teacher:
        yield_to_annotators()
        return Teacher(self.role_set, self.recipe.settings, self.recipe.starter())

    def __call__(self, sheets: Any) -> Model:
        return self._teacher.trained(sheets)


class BackgroundTraining:
    """A project's labelled sheets, and the model that gives its pre-labels.

    A sheet's template holds at once, and the weights follow when the worker is done. The first few sheets would hardly
    move those, and so have only their templates.
    """

    def __init__(self, first: Model, recipe: Recipe) -> None:
        self._first = self._trained = first
        self._sheets: dict[int, TaughtSheet] = {}
        self._templates: dict[int, Template | None] = {}
        self._sent: Mapping[int, TaughtSheet] = {}
        self._reply: Future[bytes] | None = None
        self._process, self._thread = WorkerPool.for_work(_Training(first.role_set, recipe)), ThreadPoolExecutor(1)

    @property
    def has_work(self) -> bool:
        """Whether the weights are behind the labels."""
        return self._reply is not None or self._sent != self._wanted

    def model(self, of_cycle: Model) -> Model:
        """Give the latest weights with all the templates. With no starter to train on from, they are the cycle's."""
        return with_templates(self._trained if of_cycle.takes_context else of_cycle, self._templates.values())

    def teach(self, task: int, sheet: TaughtSheet) -> None:
        """Add a sheet, or give it new labels."""
        sent = self._sent.get(task)
        self._sheets[task] = sent if sent and sent.key == sheet.key else sheet
        self._templates[task] = template_of(self._first, sheet)

    def forget(self, task: int) -> None:
        """Drop a sheet's labels."""
        self._sheets.pop(task, None)
        self._templates.pop(task, None)

    def advance(self) -> bool:
        """Take the worker's model if it is done, and send it any newer labels. Tell whether the model has changed."""
        before = self._trained
        if self._reply and self._reply.done():
            self._take(self._reply)
            self._reply = None
        if self._reply is None and self.has_work:
            self._sent = dict(self._wanted)
            if self._sent:
                self._reply = self._thread.submit(self._process.run, list(self._sent.values()))
            else:
                self._trained = self._first
        return self._trained is not before

    def close(self) -> None:
        """End the worker, also in the middle of a training."""
        self._process.close()
        self._thread.shutdown(cancel_futures=True)

    @property
    def _wanted(self) -> Mapping[int, TaughtSheet]:
        return self._sheets if self._first.takes_context and len(self._sheets) >= TRUSTED_SHEETS else {}

    def _take(self, reply: Future[bytes]) -> None:
        outcome = Failure("its process did not start") if reply.exception() else pickle.loads(reply.result())
        if isinstance(outcome, Failure):
            log.warning("Training failed, so the pre-labels stay the last model's until the next submit")
        elif not outcome.has_weights_of(self._trained):
            self._trained = outcome
