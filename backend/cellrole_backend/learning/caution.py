"""Leanings towards `data` where nothing bears another role out.

A record that is taken for a total drops out of every sum, and one that is taken for a heading gives others a group
that they do not have. The reverse mistakes leave the sheet as it was. So each missing kind of support lowers a role's
odds by one factor, which a model that is sure, or a team's labels, can overcome.
"""

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Scores
from cellrole_converters.features.description import FEATURE_NAMES
from cellrole_converters.features.scales import Bytes
from cellrole_converters.features.sums.features import LIKELY_BYTE
from cellrole_converters.roles import RoleSet

_UNSUPPORTED = 0.3
_EVEN = 128  # of a feature that compares two amounts
_TINY = 1e-12

_SUMS = ("row_sum_strength", "sum_strength_across")
_TOTAL_NAMES = (
    *("row_total_word", "row_lead_statistic", "row_result_word", "row_lead_bold"),
    *("under_total_word", "under_statistic", "after_statistic", "column_headed_total"),
)
_HEADING_LOOKS = ("bold", "italic", "underline", "filled", "merged", "upper", "ends_with_colon", "row_gap_above")
_COLUMN_OF = {name: column for column, name in enumerate(FEATURE_NAMES)}


def cautious(probabilities: Scores, features: Bytes, role_set: RoleSet) -> Scores:
    """Both arrays have a row for each group. What a role loses stays among the roles of a table's body."""

    def largest(*names: str) -> NDArray[np.uint8]:
        return np.asarray(features[:, [_COLUMN_OF[name] for name in names]].max(axis=1))

    is_unproven = largest(*_SUMS) < LIKELY_BYTE
    is_unnamed = is_unproven & (largest(*_TOTAL_NAMES) == 0)
    is_plain = (largest(*_HEADING_LOOKS) == 0) & (largest("row_indent_to_below") == _EVEN)
    is_plain &= largest("row_first_column", "row_indented_start+1") == 0
    bases = np.array(role_set.bases)
    lacks = np.outer(is_unproven * 1 + is_unnamed, bases == "derived") + np.outer(is_plain, bases == "group_header")
    in_body = np.isin(bases, ("data", "derived", "group_header"))
    lowered = probabilities * in_body * _UNSUPPORTED**lacks
    lowered *= (probabilities @ in_body + _TINY)[:, None] / (lowered.sum(axis=1, keepdims=True) + _TINY)
    return np.where(in_body, lowered, probabilities).astype(np.float32)
