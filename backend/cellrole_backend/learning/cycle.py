"""The active-learning cycle: learn from the labelled sheets, then rank the others by how much they would teach.

Both the live backend and the simulations drive it. Equation numbers are those of Gonsior et al. 2020.
"""

import heapq
from collections.abc import Collection, Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np

from cellrole_backend.learning.learner import Shortlist, StoredFeatures
from cellrole_backend.learning.likeness import sheets_settled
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
from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Sheet

SHORTLIST = 1_000  # a round scores at most this many sheets
_MOST_PASSED_OVER = 100  # excluded sheets that count as taken, so that their copies wait too


class Ranked(NamedTuple):
    """A sheet in a ranking, with its score."""

    key: int
    entropy: float  # the sheet's mean vote entropy, or the mean score of the chosen strategy


class CellScores(NamedTuple):
    """The scores of the cells of some digests. Each array has one entry for each cell, digest after digest."""

    scores: Floats  # by the strategy; larger is more informative
    uncertainties: Floats  # equation 1
    roles: Indices  # predicted


class Cycle:
    """A pool of sheets, each known by an integer key, and the model that is trained on the labelled ones.

    A round is `teach`, `retrain` and `rank`. Only `digest` and `lesson` may be called from several threads at once.
    """

    def __init__(self, role_set: RoleSet, settings: Settings, starter: Model | None = None) -> None:
        self.role_set, self.settings, self.starter = role_set, settings, starter
        self.uncertainty: float | None = None  # equation 5, for the top sheet of the last ranking
        self._learner = learner_for(role_set, settings, starter)
        self._committee = self._learner.fit([])
        self._digests: dict[int, Digest] = {}
        self._lessons: dict[int, Lesson] = {}
        self._waiting: dict[int, float] = {}  # the unlabelled sheets' last scores, with the oldest score first

    @property
    def model(self) -> Model:
        """The committee as a model. With a starter, pre-labels come from the whole model that a `Teacher` trains."""
        return self._committee.model

    @property
    def taught(self) -> Set[int]:
        """The keys of the labelled sheets."""
        return self._lessons.keys()

    def digest(self, sheet: Sheet, stored_features: StoredFeatures | None = None) -> Digest:
        """Sample the cells by which a sheet is ranked, for `add`."""
        return self._learner.digest(sheet, stored_features)

    def lesson(self, sheet: Sheet, roles: CellRoles, stored_features: StoredFeatures | None = None) -> Lesson:
        """Sample the training examples of a labelled sheet, for `teach`."""
        return self._learner.lesson(sheet, roles, stored_features)

    def add(self, key: int, digest: Digest) -> None:
        """Put a sheet in the pool, or replace its digest."""
        self._digests[key] = digest
        if key not in self._lessons:
            self._waiting.setdefault(key, 0.0)

    def remove(self, key: int) -> None:
        """Drop a sheet, and its lesson with it."""
        for holder in (self._digests, self._lessons, self._waiting):
            holder.pop(key, None)

    def teach(self, key: int, lesson: Lesson) -> None:
        """Mark a sheet as labelled. The model changes at the next `retrain`."""
        self._lessons[key] = lesson
        self._waiting.pop(key, None)

    def forget(self, key: int) -> None:
        """Drop a sheet's lesson, so that the sheet is ranked again."""
        if self._lessons.pop(key, None) is not None and key in self._digests:
            self._waiting.setdefault(key, 0.0)

    def retrain(self) -> None:
        """Train the committee afresh on all the lessons."""
        self._committee = fit_in_order(self._learner, self._lessons.values())

    def rank(
        self,
        count: int,
        exclude: Collection[int] = (),
        risks: Mapping[int, float] | None = None,
        is_checking: bool = False,
    ) -> list[Ranked]:
        """Give up to `count` unlabelled sheets to label next, the best first, and renew `uncertainty`.

        `risks` has each sheet's chance of being wrong. While checking, those alone decide. Until then the best score
        doubles a sheet's claim. With no starter the risks mean little at first, so the scores alone decide.
        """
        risks = risks if is_checking or self.model.takes_context else None
        keys = self._keys_to_score(set(exclude), risks)
        if not keys or count < 1:
            self.uncertainty = None
            return []
        digests = [self._digests[key] for key in keys]
        cells = self.score_cells(digests)
        sheets = np.repeat(np.arange(len(keys)), [len(digest.weights) for digest in digests])
        scores = self._sheet_scores(cells, digests, sheets)
        for key, score in zip(keys, scores.tolist(), strict=True):
            del self._waiting[key]  # a new score goes to the end
            self._waiting[key] = score
        # The risk of a labelled sheet's copy already tells whether the labels have reached it.
        taken = self._taken(exclude, () if risks else self._lessons)
        shortlist = Shortlist(keys, digests, scores, taken, self.settings.seed)
        if risks:
            gains = sheets_settled(digests, np.array([risks.get(key, 0.0) for key in keys]))
            if not is_checking and scores.max() > 0:
                gains *= 1 + scores / scores.max()
            chosen = self._learner.choose_next(shortlist._replace(scores=gains), count)
        else:
            chosen = self._choose(shortlist, count)
        of_top_sheet = cells.uncertainties[sheets == chosen[0]]
        has_uncertainty = self._lessons and len(of_top_sheet)
        self.uncertainty = self._learner.sheet_uncertainty(of_top_sheet) if has_uncertainty else None
        return [Ranked(keys[index], float(scores[index])) for index in chosen]

    def order_to_check(self, risks: Mapping[int, float], count: int, seen: Collection[int] = ()) -> list[int]:
        """Order some sheets as `rank` does while checking, but leave the scores alone. Copies of the `seen` wait."""
        keys = sorted(heapq.nlargest(SHORTLIST, risks, key=risks.__getitem__))
        digests = [self._digests[key] for key in keys]
        gains = sheets_settled(digests, np.array([risks[key] for key in keys]))
        shortlist = Shortlist(keys, digests, gains, self._taken((), seen), self.settings.seed)
        return [keys[index] for index in self._learner.choose_next(shortlist, count)]

    def score(self, key: int) -> Ranked:
        """Give the score of one sheet, wherever it would rank."""
        digests = [self._digests[key]]
        sheets = np.zeros(len(digests[0].weights), np.intp)
        return Ranked(key, float(self._sheet_scores(self.score_cells(digests), digests, sheets)[0]))

    def score_cells(self, digests: Sequence[Digest]) -> CellScores:
        """Score cells by the strategy. Under the random strategy, which needs none, the scores are vote entropies."""
        table = np.concatenate([digest.table for digest in digests])
        if not len(table):
            return CellScores(np.zeros(0), np.zeros(0), np.zeros(0, np.intp))
        strategy = UNCERTAINTY_STRATEGIES.get(self.settings.strategy)
        probabilities, votes, table_votes = self._committee.consider(
            table, strategy is None and self.settings.strategy != "random"
        )
        if strategy:
            scores = strategy(probabilities)
        else:
            scores = np.mean([vote_entropy(question) for question in (votes, *table_votes)], axis=0)
        return CellScores(scores, least_confident(probabilities), probabilities.argmax(axis=1))

    def _sheet_scores(self, cells: CellScores, digests: Sequence[Digest], sheets: Indices) -> Floats:
        weights = np.concatenate([digest.weights for digest in digests])
        if self.settings.averaging == "plain":
            return plain_mean(cells.scores, weights, sheets, len(digests))
        return balanced_mean(cells.scores, weights, sheets, len(digests), cells.roles)

    def _keys_to_score(self, excluded: set[int], risks: Mapping[int, float] | None) -> list[int]:
        """Give the riskiest sheets, or else those that scored best before and as many that have waited the longest."""
        keys = [key for key in self._waiting if key not in excluded]
        if risks:
            keys = heapq.nlargest(SHORTLIST, keys, key=lambda key: risks.get(key, 0.0))
        elif len(keys) > SHORTLIST:
            half = SHORTLIST // 2
            keys = keys[:half] + heapq.nlargest(half, keys[half:], key=self._waiting.__getitem__)
        return sorted(keys)

    def _taken(self, exclude: Collection[int], labelled: Collection[int]) -> list[Digest]:
        """Give the digests of these labelled sheets, and of the newest that are excluded from this round."""
        passed_over = heapq.nlargest(_MOST_PASSED_OVER, (key for key in exclude if key in self._waiting))
        return [self._digests[key] for key in (*passed_over, *labelled) if key in self._digests]

    def _choose(self, shortlist: Shortlist, count: int) -> list[int]:
        if self.settings.strategy == "random":
            return shortlist.at_random(count)
        if len(self._lessons) < self.settings.start_sheets:
            return self._learner.choose_first(shortlist, count)
        return self._learner.choose_next(shortlist, count)
