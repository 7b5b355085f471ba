"""Neighbours that look alike mostly share a role, so their probabilities are pooled."""

import numpy as np

from cellrole_backend.learning.forest import Scores
from cellrole_converters.features.description import Description
from cellrole_converters.features.groups import Runs

_RUN_WEIGHT = np.float32(0.3)  # of the run along the row, and of the run along the column


def smooth(description: Description, probabilities: Scores, *, down: bool) -> Scores:
    """Move each group's probabilities, (groups, roles), towards the mean of the run of like cells that it lies in.

    The run along its row always counts, and the run along its column if `down` is set.
    """
    directions = (description.across, description.down) if down else (description.across,)
    pull = sum(_run_means(probabilities, runs) - probabilities for runs in directions)
    return np.asarray(probabilities + _RUN_WEIGHT * pull, np.float32)


def _run_means(probabilities: Scores, runs: Runs) -> Scores:
    sums = np.add.reduceat(probabilities.take(runs.groups, axis=0) * runs.sizes[:, None], runs.starts)
    means: Scores = (sums / sums.sum(axis=1, keepdims=True)).take(runs.run_of, axis=0)
    return means
