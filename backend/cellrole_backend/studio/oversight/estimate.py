"""The paper preset's accuracy on the unlabelled sheets, from the sheets that were drawn at random."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from cellrole_backend.learning.stopping import Observation

LEVEL = 0.95
_DRAWS = 4000
_BEST_CLAIM = 0.99  # a few flawless sheets do not show that all are
_MILDEST_WORST = 2 / 3  # some unseen sheet may have a whole class wrong, even if none has so far
_DRAWS_A_FLAWLESS_SHEET = 3  # for the upper end, one more flawless sheet is imagined for this many real ones


class Estimate(BaseModel):
    """The expected share of right sheets, or the paper's of right cells, with its 95% interval and its audits."""

    accuracy: float
    low: float
    high: float
    sheets: int


def sheet_accuracy(observation: Observation) -> float:
    """Give the share of right cells among header, data and metadata, averaged over those that the sheet has."""
    shares = [right / cells for right, cells in zip(observation.right, observation.cells, strict=True) if cells]
    return sum(shares) / len(shares) if shares else 1.0


def estimate_accuracy(random_sheets: Sequence[float], worst_seen: float) -> Estimate | None:
    """Run a Bayesian bootstrap, with one more sheet that is as bad, or as good, as can be expected.

    A few random sheets are often all flawless, and then the usual intervals have no width. The queue seeks hard
    sheets out, so the worst of all sheets seen stands for how bad an unseen one can be. The flawless sheet
    weighs more as draws mount up, because the earlier ones met a weaker model and a harder pool.
    """
    if not random_sheets:
        return None
    tail = (1 - LEVEL) / 2

    def means(extra: float, weight: float) -> NDArray[np.float64]:
        shares = np.random.default_rng(0).dirichlet([*np.ones(len(random_sheets)), weight], _DRAWS)
        return np.asarray(shares @ [*random_sheets, extra], np.float64)

    return Estimate(
        accuracy=min(float(np.mean(random_sheets)), _BEST_CLAIM),
        low=min(float(np.quantile(means(min(worst_seen, _MILDEST_WORST, *random_sheets), 1), tail)), _BEST_CLAIM),
        high=float(np.quantile(means(1, 1 + len(random_sheets) / _DRAWS_A_FLAWLESS_SHEET), 1 - tail)),
        sheets=len(random_sheets),
    )
