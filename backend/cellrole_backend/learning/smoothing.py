"""Neighbours that look alike mostly share a role, so their opinions are pooled."""

import numpy as np

from cellrole_backend.learning.forest import Scores
from cellrole_converters.features.description import Description
from cellrole_converters.features.grid import run_starts

_POOLED = np.float32(0.6)


def smooth(description: Description, opinions: Scores) -> Scores:
    """Move each group's opinion towards the mean of the run of like cells in its row."""
    starts = run_starts(description.grid.row_of) | run_starts(description.families) | run_starts(description.faces)
    firsts = np.flatnonzero(starts)
    sums = np.add.reduceat(opinions.take(description.group_of, axis=0), firsts)
    means = (sums / sums.sum(axis=1, keepdims=True))[np.cumsum(starts)[description.examples] - 1]
    smoothed: Scores = opinions + _POOLED * (means - opinions)
    return smoothed
