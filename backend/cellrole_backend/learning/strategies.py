"""How informative a cell or a sheet is. Equation numbers are those of Gonsior et al. 2020. Larger is better."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.sheet import Indices

Floats: TypeAlias = NDArray[np.floating[Any]]

_SHRINKAGE = 5.0  # so that a sheet of a few odd cells does not come first


def least_confident(probabilities: Floats) -> Floats:
    """Equation 1, for (cells, roles)."""
    doubt: Floats = 1 - probabilities.max(axis=1)
    return doubt


def margin(probabilities: Floats) -> Floats:
    """One less the margin of equation 2, since the smallest margin is the most informative."""
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    closeness: Floats = 1 - (first - second)
    return closeness


def entropy(probabilities: Floats) -> Floats:
    """Equation 3."""
    entropies: Floats = 0.0 - (probabilities * np.log(np.where(probabilities > 0, probabilities, 1))).sum(axis=1)
    return entropies


def vote_entropy(votes: Indices) -> Floats:
    """Equation 4, for the role that each member gives each cell, as (members, cells)."""
    shares = (votes[:, None] == votes).mean(axis=0, dtype=np.float32)  # of the members that vote as each one does
    entropies: Floats = 0.0 - np.log(shares).mean(axis=0)
    return entropies


UNCERTAINTY_STRATEGIES = {"least_confident": least_confident, "margin": margin, "entropy": entropy}


def plain_mean(scores: Floats, weights: Floats, sheets: Indices, count: int) -> Floats:
    """Equation 8 for `count` sheets at once. Each scored cell stands for `weights` cells of its sheet."""
    return np.bincount(sheets, scores * weights, count) / np.maximum(np.bincount(sheets, weights, count), 1e-9)


def balanced_mean(scores: Floats, weights: Floats, sheets: Indices, count: int, roles: Indices) -> Floats:
    """The mean within each predicted role, then over roles, so that data cells do not drown the rest.

    A role weighs as the square root of its number of cells.
    """
    width = int(roles.max(initial=0)) + 1
    pairs = sheets * width + roles
    means = plain_mean(scores, weights, pairs, count * width).reshape(count, width)
    says = np.sqrt(np.bincount(pairs, weights, count * width)).reshape(count, width)
    balanced: Floats = (means * says).sum(axis=1) / (says.sum(axis=1) + _SHRINKAGE)
    return balanced
