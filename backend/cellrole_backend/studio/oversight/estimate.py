"""Accuracy on the unlabelled sheets, from the sheets that were drawn at random."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from cellrole_backend.learning.stopping import Observation

LEVEL = 0.95
_DRAWS = 4000


class Estimate(BaseModel):
    accuracy: float
    low: float
    high: float
    sheets: int


def sheet_accuracy(observation: Observation) -> float:
    """The share of right cells among header, data and metadata, averaged over those that the sheet has."""
    shares = [right / cells for right, cells in zip(observation.right, observation.cells, strict=True) if cells]
    return sum(shares) / len(shares) if shares else 1.0


def estimate_accuracy(random_sheets: Sequence[float], worst_seen: float) -> Estimate | None:
    """A Bayesian bootstrap, with one more sheet that is as bad, or as good, as can be expected.

    A few random sheets are often all flawless, and then the usual intervals have no width. The queue seeks hard
    sheets out, so the worst of all sheets seen stands for how bad an unseen one can be.
    """
    if not random_sheets:
        return None
    weights = np.random.default_rng(0).dirichlet(np.ones(len(random_sheets) + 1), _DRAWS)
    tail = (1 - LEVEL) / 2
    return Estimate(
        accuracy=float(np.mean(random_sheets)),
        low=float(np.quantile(weights @ [*random_sheets, min(worst_seen, *random_sheets)], tail)),
        high=float(np.quantile(weights @ [*random_sheets, 1.0], 1 - tail)),
        sheets=len(random_sheets),
    )
