"""Where the labelling stands, and which sheets come next. The backend and the simulations both go by this.

The queue first teaches the model, by vote entropy and the risk that a sheet is wrong. From the stop signal on it checks
by that risk alone, until enough of all sheets should be right. Now and then it draws one at random, as an audit.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.forecast import Forecast, Outlook
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.stopping import Observation, Picked, Verdict, decide, percent

FEWEST_AUDITS = 5  # before the goal counts as reached
_UNKNOWN_RISK = 0.5  # of a sheet that the model has not read yet


class Pick(NamedTuple):
    """A sheet to hand out, with its mean vote entropy and the reason."""

    key: int
    entropy: float
    picked: Picked


@dataclass(frozen=True)
class Progress:
    """How many sheets are labelled, how the pre-labels did on them, and what the model claims of the others."""

    settings: Settings
    labelled: int
    total: int
    observations: Sequence[Observation]  # in the order of their annotations
    outlooks: Mapping[int, Outlook]  # of all unlabelled sheets, or of a random sample
    uncertainty: float | None = None
    objection: str | None = None  # why the observations do not speak for the pool as it is now

    @cached_property
    def verdict(self) -> Verdict:
        """Whether the model has stopped learning. Audits are easier than its own picks, and checks harder."""
        taught = [each for each in self.observations if each.picked is Picked.TO_TEACH]
        verdict = decide(taught, self.uncertainty, self.settings, len(taught) + self.total - self.labelled)
        return verdict._replace(stop=False, reason=self.objection) if self.objection else verdict

    @property
    def is_checking(self) -> bool:
        """Whether the queue now goes by how likely a sheet is to be wrong."""
        strategy = self.settings.strategy
        return not self.settings.is_paper and (strategy == "checking" or (self.verdict.stop and strategy != "random"))

    @cached_property
    def forecast(self) -> Forecast | None:
        """What is expected of the unlabelled sheets, if there are any and the model has read some."""
        unlabelled, may_be_wrong = self.total - self.labelled, (1 - self.settings.goal) * self.total
        is_known = self.outlooks and unlabelled > 0
        return Forecast.of(self.outlooks.values(), self.observations, unlabelled, may_be_wrong) if is_known else None

    @property
    def audits(self) -> int:
        """The number of sheets that were drawn at random."""
        return sum(each.picked is Picked.AT_RANDOM for each in self.observations)

    @property
    def left(self) -> int | None:
        """The number of sheets to check until the goal is reached, if that is known. The paper has no goal."""
        unlabelled, every = self.total - self.labelled, self.settings.audit_every
        if self.settings.is_paper or not self.total or (unlabelled and not self.forecast):
            return None
        to_fix = self.forecast.to_fix if self.forecast else 0
        audits = max(FEWEST_AUDITS - self.audits, to_fix // every) if every else 0
        return min(max(to_fix + audits, bool(self.objection)), unlabelled)

    @property
    def is_done(self) -> bool:
        """Whether people can stop."""
        return self.verdict.stop if self.settings.is_paper else self.left == 0

    @property
    def banner(self) -> str:
        """The sentences that annotators see above each sheet."""
        count, reason, forecast = (
            f"{self.labelled:,} of {self.total:,} sheets labelled.",
            self.verdict.reason,
            self.forecast,
        )
        if self.settings.is_paper:
            sentences = ["Enough labelled, you can stop.", reason, count] if self.is_done else [count, reason]
        elif self.is_done:
            sentences = [
                f"Done: about {self._share_right} of the sheets should be right." if forecast else "Done.",
                count,
            ]
        else:
            sentences = [count, self._phase]
            if self.left is not None:
                goal = f"{100 * self.settings.goal:g}%"
                sentences.append(f"About {self.left:,} left to check until {goal} of the sheets are right.")
        if forecast and forecast.tables > 1:
            right, tables = forecast.right_tables, forecast.tables
            sentences.append(f"The model expects about {right:,} of the {tables:,} remaining tables to be right.")
        return " ".join(sentences)

    def next_sheets(self, cycle: Cycle, count: int, open_keys: Collection[int], exclude: Collection[int]) -> list[Pick]:
        """Rank up to `count` sheets that are not excluded. An audit, if one is due, is drawn from `open_keys`."""
        settings, risks = self.settings, None
        if not settings.is_paper and settings.strategy != "random":
            risks = {key: 1 - self.outlooks[key].chance if key in self.outlooks else _UNKNOWN_RISK for key in open_keys}
        ranking = cycle.rank(count, exclude, risks, self.is_checking)
        picks = [Pick(*each, Picked.TO_CHECK if self.is_checking else Picked.TO_TEACH) for each in ranking]
        disputed = [key for key in risks or () if key in self.outlooks and self.outlooks[key].is_disputed]
        if disputed:  # an assistant and the model read these in two ways, which only a person can settle
            first = cycle.order_to_check({key: 1 - self.outlooks[key].chance for key in disputed}, count)
            checks = [Pick(*cycle.score(key), Picked.TO_CHECK) for key in first]
            picks = [*checks, *(pick for pick in picks if pick.key not in first)][:count]
        if not open_keys or (due := self._audits_due) <= self.audits:
            return picks
        # The draw holds until the next is due, in case someone sits on it.
        drawn = min(open_keys, key=lambda key: sha256(b"%d %d %d" % (settings.seed, due, key)).digest())
        return [Pick(*cycle.score(drawn), Picked.AT_RANDOM), *(pick for pick in picks if pick.key != drawn)]

    @property
    def _audits_due(self) -> int:
        if not (every := self.settings.audit_every):
            return 0
        due = len(range(self.settings.start_sheets + every // 2, len(self.observations) + 1, every))
        is_all_that_is_left = self.forecast is not None and not self.forecast.to_fix and not self.settings.is_paper
        return max(due, min(self.audits + 1, FEWEST_AUDITS) * is_all_that_is_left)

    @property
    def _share_right(self) -> str:
        right = (self.total - self.labelled) * self.forecast.share_right if self.forecast else 0
        return percent((self.labelled + right) / self.total)

    @property
    def _phase(self) -> str:
        if not self.is_checking or self.objection:
            return self.verdict.reason
        signal = "The model has stopped learning, so the" if self.verdict.stop else "The"
        return f"{signal} sheets that are likeliest to be wrong come first."
