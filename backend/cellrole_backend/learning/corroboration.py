"""How far to believe that a correction of the starter holds for other sheets too.

A correction is a pair of roles: the starter's and the person's. An edge of a table has two, yes and no.
One sheet cannot tell an oddity from a convention, so a correction counts as far as other sheets bear it out. Templates
carry the rest to the sheets that look alike.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.roles import CellRoles

_CONVENTION_SHARE = 0.5  # of the sheets on which the starter gave the role, for a correction to count in full
_DOUBTING_SHEETS = 2  # imagined ones that needed no correction
_AMPLE_SHEETS = 30  # so many others bear a correction out, whatever their share
_AMPLE_FOR_A_NEW_ROLE = 2
_LEAST_CREDIT = 0.01
_SHEETS_FOR_FULL_RATE = 10


def boldness(sheets: int) -> float:
    """Give the share of the full learning rate that so many sheets warrant."""
    return min(1, sheets / _SHEETS_FOR_FULL_RATE)


def credit_of_cells(
    sizes: Sequence[int], guessed: CellRoles, taught: CellRoles, is_new_role: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Give each cell a weight of up to 1, by how far other sheets bear out its correction.

    `sizes` has each sheet's number of cells. `guessed` and `taught` have the starter's role and the person's for each
    cell, sheet after sheet. A cell that the starter has right gets 1.
    """
    sheets = np.repeat(np.arange(len(sizes)), sizes)
    # occurs[sheet, guess, label] tells whether that sheet has a cell with that guess and that label.
    occurs = np.zeros((len(sizes), len(is_new_role), len(is_new_role)), bool)
    occurs[sheets, guessed, taught] = True
    with_guess = occurs.any(axis=2).sum(axis=0)[:, None]
    needed = np.minimum(_CONVENTION_SHARE * (with_guess + _DOUBTING_SHEETS), _AMPLE_SHEETS)
    # A sheet does not bear itself out, so one is taken off each count.
    support = (occurs.sum(axis=0) - 1) / needed
    support[:, is_new_role] = (occurs.any(axis=1).sum(axis=0)[is_new_role] - 1) / _AMPLE_FOR_A_NEW_ROLE
    np.fill_diagonal(support, 1)
    return np.asarray(np.maximum(np.clip(support, 0, 1) ** 2, _LEAST_CREDIT)[guessed, taught])
