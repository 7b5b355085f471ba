"""Telling the records that may be totals or headings, by which of their cells are filled."""

import numpy as np

from cellrole_converters.structure import NO_CELL, TableStructure
from cellrole_converters.tables.entries import Mask

_MOST_HEADING_CELLS, _LARGEST_HEADING_SHARE = 3, 0.7  # the share is of the cells of the fullest record
_FEWEST_LIKE_TOTALS, _LEAST_FILLED = 2, 0.7  # the share is of the records that fill a column


def are_like_totals(structure: TableStructure, figures: list[int]) -> Mask:
    """Tell the records that lack a label which records have, and fill the same columns as most often totals do.

    A subtotal that is wrong, or that has only one part, is hard to tell by its figures.
    """
    is_filled, is_derived = (structure.body != NO_CELL) & (structure.fills == 0), structure.derived_rows
    if is_derived.sum() < _FEWEST_LIKE_TOTALS or structure.is_transposed:
        return np.zeros_like(is_derived)
    patterns = np.unique(np.packbits(is_filled, axis=1), axis=0, return_inverse=True)[1].ravel()
    totals, records = (np.bincount(patterns[each], minlength=patterns.max() + 1) for each in (is_derived, ~is_derived))
    is_usual = is_filled[~is_derived].sum(axis=0) >= _LEAST_FILLED * (~is_derived).sum()
    is_like: Mask = ((totals >= _FEWEST_LIKE_TOTALS) & (totals > records))[patterns] & ~is_derived
    is_like &= (is_usual & ~is_filled).any(axis=1) & is_filled[:, figures].any(axis=1)
    return is_like


def are_like_parents(structure: TableStructure, figures: list[int]) -> Mask:
    """Tell the records with figures that have others below them, where most such records are totals."""
    is_parent = np.isin(structure.body[:, :1], [group.cells[0] for group in structure.groups]).any(axis=1)
    is_parent &= (structure.body[:, figures] != NO_CELL).any(axis=1) & ~structure.fills[:, :1].any(axis=1)
    totals, others = is_parent & structure.derived_rows, is_parent & ~structure.derived_rows
    is_like: Mask = others & (totals.sum() >= max(_FEWEST_LIKE_TOTALS, others.sum()))
    return is_like


def are_sparse(structure: TableStructure) -> Mask:
    """Tell the records that have far fewer cells of their own than others."""
    counts = ((structure.body != NO_CELL) & (structure.fills == 0)).sum(axis=1)
    if structure.is_transposed or not len(counts):
        return np.zeros(len(counts), bool)
    is_sparse: Mask = (counts <= _MOST_HEADING_CELLS) & (counts < _LARGEST_HEADING_SHARE * counts.max())
    return is_sparse
