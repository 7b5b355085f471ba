"""Guesses roles by rule of thumb. That is the prediction before anything is learned, and a feature afterwards."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.scales import HALF, Bytes
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER, NOTE, TITLE
from cellrole_converters.sheet import Indices

# These are shares, of 255.
_SHEET_OF_NUMBERS = 50  # of the rows are numeric
_ROW_OF_SUMS = 150  # of the row's numbers add others up


def guess_roles(feature: Callable[[str], Bytes]) -> Indices:
    """Give each cell the default role of the first rule that holds. `feature` gives a feature's values by its name."""

    def has(name: str) -> NDArray[np.bool_]:
        return feature(name) > 0

    wide, numeric = has("row_is_wide"), has("row_is_numeric")
    wide_above, wide_below = has("row_wide_above"), has("row_wide_below")
    of_numbers = feature("row_sheet_numeric") > _SHEET_OF_NUMBERS
    unusual_over_numbers = (feature("row_usual_family") < HALF) & has("row_numeric_below")
    before_numbers = of_numbers & ~has("row_numeric_above")
    is_header = wide & ~numeric & (~wide_above | (~has("row_single") & (unusual_over_numbers | before_numbers)))
    spans_columns = ~wide & has("row_indented_start") & before_numbers & wide_above
    rules = {
        HEADER: is_header | spans_columns,
        TITLE: ~wide & (~wide_above | (wide_below & has("row_heading_is_next") & has("row_gap_above") & of_numbers)),
        NOTE: ~wide & ~wide_below & has("wordy"),
        GROUP_HEADER: has("row_single") & ~wide & has("wordy"),
        DERIVED: has("numeric") & (has("row_lead_total") | (feature("row_any_sum") > _ROW_OF_SUMS)),
    }
    roles = np.full(len(wide), DATA)
    for role, holds in reversed(rules.items()):
        roles[holds] = role
    return roles
