"""How unlikely it is that a row agrees with a sum of other rows by chance, in bits."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from cellrole_converters.features.sums.matrix import Mask, Matrix, Numbers
from cellrole_converters.sheet import Indices

BEYOND_CHANCE = 12.0  # bits

_NEARLY = 0.005  # of a total: statistical offices perturb their figures, and people mistype them
_ROUNDED_AT_MOST = 0.1  # of a total
_USUAL_SPREAD = 0.3  # of a total: rows keep roughly their proportions from column to column
_MOST_BITS = 20  # from one column
_LONE_PART_BITS = 2  # from a column in which all parts but one are 0
_ALIKE = 1e-4  # the relative difference within which two columns are taken for one
_FEW_ROWS = 30  # more rows give chance more tries


class SumKind(IntEnum):
    SUM = 0
    DIFFERENCE = 1  # the first part less the second
    AVERAGE = 2
    COPY = 3  # of one earlier row
    FORMULA = 4  # an aggregate formula whose result is none of the above


class Candidates(NamedTuple):
    """Rows that may follow from others. All arrays but `parts` have one entry for each candidate."""

    totals: Indices
    kinds: Indices
    costs: Numbers  # the bits that it takes to single out this candidate among all that were tried
    starts: Indices  # its rows are parts[start:stop]
    stops: Indices
    parts: Indices  # rows; the candidates' slices may overlap

    def take(self, chosen: Indices | Mask) -> "Candidates":
        totals, kinds, costs, starts, stops, parts = self
        return Candidates(totals[chosen], kinds[chosen], costs[chosen], starts[chosen], stops[chosen], parts)


class Evidence(NamedTuple):
    """One entry for each candidate."""

    strengths: Numbers  # bits
    agrees: Mask  # (candidates, columns); neither holds where the total is blank, or it and its parts are 0
    disagrees: Mask


def joined(groups: Sequence[Candidates]) -> Candidates:
    totals, kinds, costs, starts, stops, parts = map(np.concatenate, zip(*groups, strict=True))
    lengths = np.array([len(group.parts) for group in groups])
    offsets = (lengths.cumsum() - lengths).repeat([len(group.totals) for group in groups])
    return Candidates(totals, kinds, costs, starts + offsets, stops + offsets, parts)


def prefix_sums(values: Numbers | Mask) -> Numbers:
    """The sums of the first 0, 1, 2 and more rows."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    values.cumsum(axis=0, out=sums[1:])
    return sums


def tolerances(sizes: Numbers, roundings: Numbers, part_counts: Numbers | Indices | int) -> Numbers:
    """How far totals of these sizes may be off. The parts' rounding errors add up like a random walk."""
    rounded = np.minimum(roundings * (0.6 + 0.5 * np.sqrt(part_counts)), _ROUNDED_AT_MOST * sizes)
    return np.asarray(np.maximum(rounded, _NEARLY * sizes))


def weigh(matrix: Matrix, candidates: Candidates) -> Evidence:
    """Check each candidate in all columns.

    A column that agrees gives log2(spread / error) bits, where the spread is how far off an unrelated number would
    be. From their sum go the candidate's cost and the bits that it takes to say which columns agree.
    """
    totals, kinds, costs, starts, stops, parts = candidates
    addends, values, grains = matrix.values[parts], matrix.values[totals], matrix.grains[totals]
    sums, counts = prefix_sums(addends), prefix_sums(addends != 0)
    expected, counts = sums[stops] - sums[starts], counts[stops] - counts[starts]
    first, last = addends[starts], addends[stops - 1]
    grains = np.minimum(grains, np.minimum(matrix.grains[parts[starts]], matrix.grains[parts[stops - 1]]))
    is_difference, is_average, is_copy = kinds[:, None] == _SPECIAL_KINDS
    expected = np.where(is_difference, first - last, expected / np.where(is_average, np.maximum(counts, 1), 1))
    sizes, errors = np.abs(values), np.abs(expected - values)
    telling = (matrix.cells[totals] >= 0) & ((counts > 0) | (sizes > 0))
    roundings = matrix.roundings[totals]
    allowed = tolerances(sizes, roundings, counts * ~is_average)
    agrees = telling & (errors <= np.where(is_copy, 0.5 * roundings, allowed))

    # A total that is close to one of its parts tells little, as in a constant column or a smooth series.
    spreads = np.maximum(_USUAL_SPREAD * sizes, np.sqrt(2 * sizes * grains))
    nearest = np.minimum(np.abs(values - first), np.abs(values - last))
    is_lone = counts < 2
    spreads = np.where(is_lone, spreads, np.minimum(spreads, nearest))
    if is_copy.any():
        above, below = (matrix.values.take(rows, axis=0, mode="wrap") for rows in (parts[starts] - 1, totals + 1))
        nearest = np.minimum(np.abs(values - above), np.abs(values - below))
        spreads = np.where(is_copy, np.minimum(spreads, nearest), spreads)
    windows = np.where(errors < grains / 2, grains, roundings + 4 * errors)
    bits = np.log2(np.maximum(spreads / windows, 1))
    bits = np.minimum(bits, np.where(is_lone & ~is_copy, _LONE_PART_BITS, _MOST_BITS)) * agrees
    disagrees = telling & ~agrees
    tries = np.log2(max(len(matrix.rows) / _FEW_ROWS, 1))
    # Columns that are equal or in proportion have one signature.
    ends = first + np.e * last
    signatures = np.where(is_lone | (ends == 0), sizes, ends / np.where(sizes > 0, sizes, 1))
    return Evidence(_of_distinct(bits, signatures) - _choice_bits(agrees, disagrees) - costs - tries, agrees, disagrees)


_SPECIAL_KINDS = np.array([SumKind.DIFFERENCE, SumKind.AVERAGE, SumKind.COPY])[:, None, None]


def _of_distinct(bits: Numbers, signatures: Numbers) -> Numbers:
    """Each row's sum of bits, in which columns of one signature count once."""
    order = np.arange(len(bits))[:, None], np.where(bits > 0, signatures, np.inf).argsort(axis=1)
    bits, signatures = bits[order], signatures[order]
    bits[:, 1:] *= signatures[:, 1:] - signatures[:, :-1] > _ALIKE * np.abs(signatures[:, 1:])
    return np.asarray(bits.sum(axis=1))


def _choice_bits(agrees: Mask, disagrees: Mask) -> Numbers:
    """The bits that say which columns agree: one by one, or by where their stretches end if that is shorter."""
    hits, misses = agrees.sum(axis=1), disagrees.sum(axis=1)
    count_bits = np.log2(np.maximum(hits + misses, 1))
    one_by_one = (hits + misses) * count_bits - hits * np.log2(hits + 1e-9) - misses * np.log2(misses + 1e-9)
    # Each column carries on the verdict of the last one that had any.
    numbered = (agrees | disagrees) * np.arange(0, 2 * agrees.shape[1], 2) + disagrees
    verdicts = np.maximum.accumulate(numbered, axis=1) & 1
    switches = (verdicts[:, 1:] != verdicts[:, :-1]).sum(axis=1)
    return np.asarray(np.minimum(one_by_one, (switches + 1) * count_bits))
