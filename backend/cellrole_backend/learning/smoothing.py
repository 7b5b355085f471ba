"""Neighbours that look alike mostly share a role, so their opinions are pooled."""

import numpy as np

from cellrole_backend.learning.forest import Scores
from cellrole_converters.features.description import Description
from cellrole_converters.features.groups import Runs

_POOLED = np.float32(0.3)  # the weight of the row, and of the column


def smooth(description: Description, opinions: Scores, *, down: bool) -> Scores:
    """Move each group's opinion towards those of the runs of like cells that it lies in, across and, if asked, down."""
    directions = (description.across, description.down) if down else (description.across,)
    return np.asarray(
        opinions + _POOLED * sum(_run_means(opinions, runs) - opinions for runs in directions), np.float32
    )


def _run_means(opinions: Scores, runs: Runs) -> Scores:
    sums = np.add.reduceat(opinions.take(runs.groups, axis=0) * runs.sizes[:, None], runs.starts)
    means: Scores = (sums / sums.sum(axis=1, keepdims=True)).take(runs.run_of, axis=0)
    return means
