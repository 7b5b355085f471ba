"""The query strategies, which score how much the labels of a cell or a sheet would teach.

A larger score is more informative. Equation numbers are those of Gonsior et al. 2020.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.sheet import Indices

Floats: TypeAlias = NDArray[np.floating[Any]]

_TINY = 1e-9  # stands in for a weight of 0, in a divisor
_SHRINKAGE = 5.0  # so that a sheet of a few odd cells does not come first


def least_confident(probabilities: Floats) -> Floats:
    """Score each row of (cells, roles) by how far its likeliest role is from certain (equation 1)."""
    uncertainty: Floats = 1 - probabilities.max(axis=1)
    return uncertainty


def margin(probabilities: Floats) -> Floats:
    """Score each row of (cells, roles) by how close its two likeliest roles are (1 less equation 2)."""
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    closeness: Floats = 1 - (first - second)
    return closeness


def entropy(probabilities: Floats) -> Floats:
    """Score each row of (cells, roles) by the entropy of its probabilities (equation 3)."""
    entropies: Floats = 0.0 - (probabilities * np.log(np.where(probabilities > 0, probabilities, 1))).sum(axis=1)
    return entropies


def vote_entropy(votes: Indices) -> Floats:
    """Score each cell by how much the votes on it differ (equation 4). `votes` has the shape (members, cells)."""
    shares = (votes[:, None] == votes).mean(axis=0, dtype=np.float32)  # of the members that vote as each one does
    entropies: Floats = 0.0 - np.log(shares).mean(axis=0)
    return entropies


UNCERTAINTY_STRATEGIES = {"least_confident": least_confident, "margin": margin, "entropy": entropy}


def plain_mean(scores: Floats, weights: Floats, sheets: Indices, n_sheets: int) -> Floats:
    """Give the mean score of the cells of each sheet (equation 8).

    For each scored cell, `sheets` gives its sheet and `weights` the number of cells that it stands for.
    """
    return np.bincount(sheets, scores * weights, n_sheets) / np.maximum(np.bincount(sheets, weights, n_sheets), _TINY)


def balanced_mean(scores: Floats, weights: Floats, sheets: Indices, n_sheets: int, roles: Indices) -> Floats:
    """Average each sheet's scores within each predicted role, then over roles, so that data does not drown the rest.

    The arguments are those of `plain_mean`. A role weighs as the square root of its number of cells.
    """
    n_roles = int(roles.max(initial=0)) + 1
    pairs = sheets * n_roles + roles
    means = plain_mean(scores, weights, pairs, n_sheets * n_roles).reshape(n_sheets, n_roles)
    role_weights = np.sqrt(np.bincount(pairs, weights, n_sheets * n_roles)).reshape(n_sheets, n_roles)
    balanced: Floats = (means * role_weights).sum(axis=1) / (role_weights.sum(axis=1) + _SHRINKAGE)
    return balanced
