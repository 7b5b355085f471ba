"""Roles by rule of thumb: what is predicted before anything has been learned, and a hint afterwards."""

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.scales import Features
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER, NOTE, TITLE
from cellrole_converters.sheet import Indices


def guess_roles(features: Features) -> Indices:
    def has(name: str) -> NDArray[np.bool_]:
        return features[name] > 0

    wide, numeric = has("row_is_wide"), has("row_is_numeric")
    begun, goes_on = has("row_wide_above"), has("row_wide_below")
    of_numbers = features["row_sheet_numeric"] > 50
    unusual_over_numbers = (features["row_usual_family"] < 128) & has("row_numeric_below")
    before_numbers = of_numbers & ~has("row_numeric_above")
    heads = wide & ~numeric & (~begun | (~has("row_single") & (unusual_over_numbers | before_numbers)))
    spans = ~wide & has("row_indented_start") & before_numbers & begun
    rules = {
        HEADER: heads | spans,
        TITLE: ~wide & (~begun | (goes_on & has("row_heading_is_next") & has("row_gap_above") & of_numbers)),
        NOTE: ~wide & ~goes_on & has("wordy"),
        GROUP_HEADER: has("row_single") & ~wide & has("wordy"),
        DERIVED: has("numeric") & (has("row_lead_total") | (features["row_any_sum"] > 150)),
    }
    return np.select(list(rules.values()), list(rules), DATA)
