"""Weighs how unlikely it is that a row agrees with a sum of other rows by chance, in bits."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from cellrole_converters.features.sums.matrix import Mask, Matrix, Numbers
from cellrole_converters.sheet import Indices

BEYOND_CHANCE = 12.0  # bits

NEARLY = 0.005  # of a total: statistical offices perturb their figures, and people mistype them
UNALLOCATED = 0.02  # of a grand total: it may hold what belongs to none of its parts
ROUNDED_AT_MOST = 0.1  # of a total
_USUAL_SPREAD = 0.3  # of a total: rows keep roughly their proportions from column to column
_MOST_BITS = 20  # from one column
_LONE_PART_BITS = 2  # from a column in which all parts but one are 0
_ALIKE = 1e-4  # the relative difference within which two columns are taken for one
# Parts that are indented below their total add so many times what the numbers give, up to so many bits.
_OUTLINE_FACTOR, _OUTLINE_BITS = 2.5, 9
_TOTAL_ROUNDING, _PART_ROUNDING = 0.6, 0.5  # the error that rounding allows, in units of the last digit shown
_ERROR_WINDOW = 4  # times its error: a match that is not exact stands for so wide a range of numbers
_TINY_COUNT = 1e-9  # keeps a logarithm finite
_TINY = 1e-30  # keeps divisors from being 0
_FEW_ROWS = 30  # more rows give chance more tries


class SumKind(IntEnum):
    """How a row follows from its parts."""

    SUM = 0
    DIFFERENCE = 1  # the first part less the second
    AVERAGE = 2
    COPY = 3  # of the row before, or of an indented row that comes next
    FORMULA = 4  # an aggregate formula whose result is none of the above


_SPECIAL_KINDS = np.array([SumKind.DIFFERENCE, SumKind.AVERAGE, SumKind.COPY])[:, None]
_AROUND_A_COPY = np.array([[-1], [2]])  # from the upper of two equal rows to the rows before and after both


class Candidates(NamedTuple):
    """Rows that may follow from others. All arrays but `parts` have one entry for each candidate."""

    totals: Indices
    kinds: Indices
    costs: Numbers  # the bits that it takes to single out this candidate among all that were tried
    is_grand: Mask  # its parts are all the other rows of their level
    starts: Indices  # its rows are parts[start:stop]
    stops: Indices
    parts: Indices  # rows; the candidates' slices may overlap

    def take(self, chosen: Indices | Mask) -> "Candidates":
        """Give only the chosen candidates."""
        totals, kinds, costs, is_grand, starts, stops, parts = self
        return Candidates(
            totals[chosen], kinds[chosen], costs[chosen], is_grand[chosen], starts[chosen], stops[chosen], parts
        )


_NONE = np.zeros(0, np.intp)
NO_CANDIDATES = Candidates(_NONE, _NONE, np.zeros(0), np.zeros(0, bool), _NONE, _NONE, _NONE)


class SumEvidence(NamedTuple):
    """How well the columns bear out each candidate. All arrays have one entry for each candidate."""

    strengths: Numbers  # bits
    agrees: Mask  # (candidates, columns); neither holds where the total is blank, or it and its parts are 0
    disagrees: Mask

    def take(self, chosen: Mask) -> "SumEvidence":
        """Give the evidence of only the chosen candidates."""
        return SumEvidence(self.strengths[chosen], self.agrees[chosen], self.disagrees[chosen])


def joined(groups: Sequence[Candidates]) -> Candidates:
    """Put several groups of candidates together, in order."""
    totals, kinds, costs, is_grand, starts, stops, parts = map(np.concatenate, zip(*groups, strict=True))
    lengths = np.array([len(group.parts) for group in groups])
    offsets = (lengths.cumsum() - lengths).repeat([len(group.totals) for group in groups])
    return Candidates(totals, kinds, costs, is_grand, starts + offsets, stops + offsets, parts)


def prefix_sums(values: Numbers | Mask) -> Numbers:
    """Give the sums of the first 0, 1, 2 and more rows, so the result has one row more."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    sums[1:] = values
    return sums.cumsum(axis=0, out=sums)


def tolerances(sizes: Numbers, roundings: Numbers, part_counts: Numbers | Indices | int) -> Numbers:
    """Give how far totals of these sizes may be off. The parts' rounding errors add up like a random walk."""
    rounded = np.minimum(roundings * (_TOTAL_ROUNDING + _PART_ROUNDING * np.sqrt(part_counts)), ROUNDED_AT_MOST * sizes)
    return np.asarray(np.maximum(rounded, NEARLY * sizes))


def weigh(matrix: Matrix, candidates: Candidates) -> SumEvidence:
    """Check each candidate in all columns.

    A column that agrees gives log2(spread / error) bits, where the spread is how far off an unrelated number would
    be. From their sum go the candidate's cost and the bits that it takes to say which columns agree.
    """
    totals, kinds, costs, is_grand, starts, stops, parts = candidates
    values, roundings = matrix.values[totals], matrix.roundings[totals]
    addends, first_rows, last_rows = matrix.values[parts], parts[starts], parts[stops - 1]
    first, last = matrix.values[first_rows], matrix.values[last_rows]
    sums, counts = prefix_sums(addends), prefix_sums(addends != 0)
    expected, counts = sums[stops] - sums[starts], counts[stops] - counts[starts]
    sizes, is_lone = np.abs(values), counts < 2
    telling = (matrix.cells[totals] >= 0) & (counts + sizes > 0)
    allowed = tolerances(sizes, roundings, counts)
    # A total that is close to one of its parts tells little, as in a constant column or a smooth series.
    nearest = np.where(is_lone, np.inf, np.minimum(np.abs(values - first), np.abs(values - last)))
    most_bits = np.where(is_lone, _LONE_PART_BITS, _MOST_BITS)

    is_difference, is_average, is_copy = kinds == _SPECIAL_KINDS
    if is_difference.any():
        expected[is_difference] = (first - last)[is_difference]
    if is_average.any():
        present = prefix_sums(matrix.cells[parts] >= 0)
        expected[is_average] /= np.maximum(present[stops[is_average]] - present[starts[is_average]], 1)
        allowed[is_average] = roundings[is_average]
    if is_copy.any():
        around = matrix.values.take(np.minimum(totals, first_rows)[is_copy] + _AROUND_A_COPY, axis=0, mode="wrap")
        nearest[is_copy], most_bits[is_copy] = np.abs(values[is_copy] - around).min(axis=0), _MOST_BITS
        allowed[is_copy] = NEARLY * sizes[is_copy]
    errors = np.abs(expected - values)
    agrees = errors <= allowed
    if is_grand.any():
        agrees |= is_grand[:, None] & (expected < values) & (errors <= UNALLOCATED * sizes)
    agrees &= telling
    disagrees = telling ^ agrees

    precisions = np.minimum(
        matrix.precisions[totals], np.minimum(matrix.precisions[first_rows], matrix.precisions[last_rows])
    )
    spreads = np.minimum(np.maximum(_USUAL_SPREAD * sizes, np.sqrt(2 * sizes * precisions)), nearest)
    windows = np.where(2 * errors < precisions, precisions, roundings + _ERROR_WINDOW * errors + _TINY)
    bits = np.minimum(np.log2(np.maximum(spreads / windows, 1)), most_bits) * agrees
    # Columns that are equal or in proportion have one signature.
    ends = first + np.e * last
    signatures = np.where(is_lone | (ends == 0), sizes, ends / (sizes + _TINY))
    gains = _of_distinct(bits, signatures) - _choice_bits(agrees, disagrees)
    indents = matrix.indents[first_rows]
    is_outline = (
        (indents > matrix.indents[totals]) & (indents == matrix.indents[last_rows]) & (first_rows == totals + 1)
    )
    gains += is_outline * np.minimum(_OUTLINE_FACTOR * gains, _OUTLINE_BITS)
    tries = math.log2(max(len(matrix.rows) / _FEW_ROWS, 1))
    return SumEvidence(gains - costs - tries, agrees, disagrees)


def _of_distinct(bits: Numbers, signatures: Numbers) -> Numbers:
    """Add up each row's bits, counting columns of one signature only once."""
    order = np.arange(len(bits))[:, None], np.where(bits > 0, signatures, np.inf).argsort(axis=1)
    bits, signatures = bits[order], signatures[order]
    bits[:, 1:] *= signatures[:, 1:] - signatures[:, :-1] > _ALIKE * np.abs(signatures[:, 1:])
    return np.asarray(bits.sum(axis=1))


def _choice_bits(agrees: Mask, disagrees: Mask) -> Numbers:
    """Count the bits that say which columns agree: one by one, or by where their stretches end if that is shorter."""
    hits, misses = agrees.sum(axis=1), disagrees.sum(axis=1)
    count_bits = np.log2(np.maximum(hits + misses, 1))
    one_by_one = (
        (hits + misses) * count_bits - hits * np.log2(hits + _TINY_COUNT) - misses * np.log2(misses + _TINY_COUNT)
    )
    # Each column carries on the verdict of the last one that had any.
    numbered = (agrees | disagrees) * np.arange(0, 2 * agrees.shape[1], 2) + disagrees
    verdicts = np.maximum.accumulate(numbered, axis=1) & 1
    switches = (verdicts[:, 1:] != verdicts[:, :-1]).sum(axis=1)
    return np.asarray(np.minimum(one_by_one, (switches + 1) * count_bits))
