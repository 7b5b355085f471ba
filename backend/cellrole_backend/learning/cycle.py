"""The active-learning cycle, which both the live backend and the simulation drive."""

import hashlib
import heapq
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from cellrole_backend.learning.fingerprint import code_fingerprint
from cellrole_backend.learning.learner import StoredFeatures
from cellrole_backend.learning.likeness import copies_last, most_typical
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.samples import Digest, Lesson
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.strategies import (
    UNCERTAINTY_STRATEGIES,
    Floats,
    balanced_mean,
    least_confident,
    plain_mean,
    vote_entropy,
)
from cellrole_backend.learning.training import fit_in_order, learner_for
from cellrole_converters.ranges import Box
from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Sheet

SHORTLIST = 1_000  # a round scores at most this many sheets
_AVOIDED = 100  # excluded sheets whose copies are put off too


class Ranked(NamedTuple):
    key: int
    entropy: float  # the sheet's mean vote entropy, or the mean score of the chosen strategy


class CellScores(NamedTuple):
    """For the cells of some digests, end to end."""

    scores: Floats  # by the strategy; larger is more informative
    doubts: Floats  # equation 1
    roles: Indices  # predicted


class Cycle:
    """Only `digest` and `lesson` may be called from several threads at once."""

    def __init__(self, role_set: RoleSet, settings: Settings, starter: Model | None = None) -> None:
        self.role_set, self.settings = role_set, settings
        self.uncertainty: float | None = None  # equation 5, for the top sheet of the last ranking
        self._learner = learner_for(role_set, settings, starter)
        self._committee = self._learner.fit([])
        self._digests: dict[int, Digest] = {}
        self._lessons: dict[int, Lesson] = {}
        self._waiting: dict[int, float] = {}  # untaught sheets with their last scores, the stalest first

    @property
    def model(self) -> Model:
        return self._committee.model

    @property
    def uses_templates(self) -> bool:
        """Whether the labels of a sheet are carried to other sheets of the same layout."""
        return self._learner.uses_templates

    @property
    def fingerprint(self) -> str:
        """Cycles with the same fingerprint make the same digests."""
        return f"{self.settings.preset}-{code_fingerprint()}"

    def digest(self, sheet: Sheet, stored_features: StoredFeatures | None = None) -> Digest:
        return self._learner.digest(sheet, stored_features)

    def lesson(
        self, sheet: Sheet, roles: CellRoles, boxes: Sequence[Box] = (), stored_features: StoredFeatures | None = None
    ) -> Lesson:
        return self._learner.lesson(sheet, roles, boxes, stored_features)

    def add(self, key: int, digest: Digest) -> None:
        self._digests[key] = digest
        if key not in self._lessons:
            self._waiting.setdefault(key, 0.0)

    def remove(self, key: int) -> None:
        """Drop a sheet, and its lesson with it."""
        for holder in (self._digests, self._lessons, self._waiting):
            holder.pop(key, None)

    def teach(self, key: int, lesson: Lesson) -> None:
        self._lessons[key] = lesson
        self._waiting.pop(key, None)

    def forget(self, key: int) -> None:
        if self._lessons.pop(key, None) is not None and key in self._digests:
            self._waiting.setdefault(key, 0.0)

    def retrain(self) -> None:
        self._committee = fit_in_order(self._learner, self._lessons.values())

    def rank(self, count: int, exclude: Collection[int] = ()) -> list[Ranked]:
        """The untaught sheets to label next, best first."""
        keys = self._shortlist(set(exclude))
        if not keys or count < 1:
            self.uncertainty = None
            return []
        digests = [self._digests[key] for key in keys]
        cells = self.score_cells(digests)
        sheets = np.repeat(np.arange(len(keys)), [len(digest.weights) for digest in digests])
        scores = self._sheet_scores(cells, digests, sheets)
        by_score = np.argsort(-scores, kind="stable").tolist()
        for key, score in zip(keys, scores.tolist(), strict=True):
            del self._waiting[key]
            self._waiting[key] = score
        places = self._choose(keys, by_score, count, exclude)
        doubts = cells.doubts[sheets == places[0]]
        self.uncertainty = self._batch_uncertainty(doubts) if self._lessons and len(doubts) else None
        return [Ranked(keys[place], float(scores[place])) for place in places]

    def score(self, key: int) -> Ranked:
        """One sheet's score, wherever it would rank."""
        digests = [self._digests[key]]
        sheets = np.zeros(len(digests[0].weights), np.intp)
        return Ranked(key, float(self._sheet_scores(self.score_cells(digests), digests, sheets)[0]))

    def score_cells(self, digests: Sequence[Digest]) -> CellScores:
        """Under the random strategy, which needs none, the scores are vote entropies."""
        table = np.concatenate([digest.table for digest in digests])
        if not len(table):
            return CellScores(np.zeros(0), np.zeros(0), np.zeros(0, np.intp))
        strategy = UNCERTAINTY_STRATEGIES.get(self.settings.strategy)
        probabilities, votes, table_votes = self._committee.consider(table, self.settings.strategy == "committee")
        scores = strategy(probabilities) if strategy else np.mean([*map(vote_entropy, (votes, *table_votes))], 0)
        return CellScores(scores, least_confident(probabilities), probabilities.argmax(axis=1))

    def _sheet_scores(self, cells: CellScores, digests: Sequence[Digest], sheets: Indices) -> Floats:
        weights = np.concatenate([digest.weights for digest in digests])
        if self.settings.averaging == "plain":
            return plain_mean(cells.scores, weights, sheets, len(digests))
        return balanced_mean(cells.scores, weights, sheets, len(digests), cells.roles)

    def _batch_uncertainty(self, doubts: Floats) -> float:
        """The paper takes a batch's smallest. That is 0 for nearly any sheet, so the default takes the mean."""
        return float(doubts.min() if self.settings.is_paper else doubts.mean())

    def _shortlist(self, excluded: set[int]) -> list[int]:
        """The sheets that scored best before, and those that have gone unscored the longest."""
        candidates = [key for key in self._waiting if key not in excluded]
        if len(candidates) > SHORTLIST:
            best = heapq.nlargest(SHORTLIST // 2, candidates[SHORTLIST // 2 :], key=self._waiting.__getitem__)
            candidates = candidates[: SHORTLIST // 2] + best
        return sorted(candidates)

    def _choose(self, keys: list[int], by_score: list[int], count: int, exclude: Collection[int]) -> list[int]:
        """Places in `keys`."""
        starting = len(self._lessons) < self.settings.start_sheets
        if self.settings.strategy == "random" or (starting and self.settings.is_paper):
            return heapq.nsmallest(count, range(len(keys)), key=lambda place: self._lot(keys[place]))
        if self.settings.is_paper:
            return by_score[:count]
        passed_over = heapq.nlargest(_AVOIDED, (key for key in exclude if key in self._waiting))
        taken = [self._digests[key] for key in (*passed_over, *self._lessons) if key in self._digests]
        if starting:
            return most_typical([self._digests[key] for key in keys], taken, count)
        return [by_score[place] for place in copies_last([self._digests[keys[at]] for at in by_score], taken, count)]

    def _lot(self, key: int) -> bytes:
        """A sheet's place in the seed's random order."""
        return hashlib.sha256(f"{self.settings.seed} {key}".encode()).digest()
