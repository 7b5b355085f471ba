"""Table 2: where each stopping rule ends a run, and the slope up to there."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from cellrole_backend.experiments.paper.runs import Step
from cellrole_backend.learning.settings import CRITERIA, Settings
from cellrole_backend.learning.stopping import decide

NO_STOPPING = "none"
RULES = (
    *CRITERIA,
    *(f" {word} ".join(some) for word in ("and", "or") for size in (2, 3) for some in combinations(CRITERIA, size)),
)


class Stop(NamedTuple):
    """The step at which a run ends, and the number of queries up to it."""

    queries: int
    step: Step


def slope(start_accuracy: float, end_accuracy: float, queries: float) -> float:
    """Give the gain in accuracy for each query, in percentage points (equation 9)."""
    return 100 * (end_accuracy - start_accuracy) / queries


def find_stop(curve: Sequence[Step], baseline: Step, rule: str, settings: Settings) -> Stop | None:
    """Find where a rule ends a run of whole sheets, which at worst is where the pool is used up (section 4.1).

    Give None if the curve was cut short before either.
    """
    used_up = Stop(baseline.sheets - curve[0].sheets, baseline)
    if rule == NO_STOPPING:
        return used_up
    settings, observations = replace(settings, stop_rule=rule), []
    for queries, step in enumerate(curve):
        if step.signals:
            observations.append(step.signals.observation)
            if decide(observations, step.signals.uncertainty, settings, baseline.sheets).stop:
                return Stop(queries, step)
    return used_up if curve[-1].sheets == baseline.sheets else None
