"""Leanings that hold whatever the model: a role needs something to bear it out.

A record that is taken for a total drops out of every sum, and one that is taken for a heading gives others a group
that they do not have. So each missing kind of support lowers a role's odds by one factor, and a proof raises them. A
model that is sure, or a team's labels, can overcome that.
"""

import numpy as np

from cellrole_backend.learning.edges import FIRST_DOWN, TOP
from cellrole_backend.learning.forest import Scores
from cellrole_converters.features.description import FEATURE_NAMES
from cellrole_converters.features.scales import Bytes
from cellrole_converters.features.sums.features import LIKELY_BYTE
from cellrole_converters.roles import RoleSet

_UNSUPPORTED = 0.3
_RULED_OUT = -6.0  # log odds
_NEARLY_AS_FULL = 0.75
_EVEN = 128  # of a feature that compares two amounts
_TINY = 1e-12

_TOTAL_NAMES = (
    *("row_total_word", "row_lead_statistic", "row_result_word"),
    *("under_total_word", "under_statistic", "after_statistic", "column_headed_total"),
)
_HEADING_LOOKS = (
    *("bold", "italic", "underline", "filled", "merged", "upper", "ends_with_colon"),
    *("row_gap_above", "row_first_column", "row_indented_start+1"),
)
_COLUMN_OF = {name: column for column, name in enumerate(FEATURE_NAMES)}


def cautious_roles(probabilities: Scores, edge_odds: Scores, features: Bytes, role_set: RoleSet) -> Scores:
    """The arrays have a row for each group. What one of a table's roles loses goes to its others."""
    is_unproven = _largest(features, "row_sum_strength", "sum_strength_across") < LIKELY_BYTE
    is_unnamed = is_unproven & (_largest(features, *_TOTAL_NAMES) == 0)
    indent = _largest(features, "row_indent_to_below")
    sums_indented_rows = (_largest(features, "row_sum_before_parts") >= LIKELY_BYTE) & (indent < _EVEN)
    looks_plain = (_largest(features, *_HEADING_LOOKS) == 0) & (indent == _EVEN)
    opens_in_words = (edge_odds[:, TOP] > 0) & (_largest(features, "row_numeric", "row_date", "row_single") == 0)
    support = {
        "derived": 2 * sums_indented_rows - is_unproven - is_unnamed,
        "group_header": -1 * looks_plain,
        "header": opens_in_words,
    }
    bases = np.array(role_set.bases)
    powers = sum(np.outer(amounts, bases == base) for base, amounts in support.items())
    leaning = probabilities * role_set.in_tables / _UNSUPPORTED**powers
    leaning *= (probabilities @ role_set.in_tables + _TINY)[:, None] / (leaning.sum(axis=1, keepdims=True) + _TINY)
    return np.where(role_set.in_tables, leaning, probabilities).astype(np.float32)


def cautious_edges(edge_odds: Scores, features: Bytes) -> Scores:
    """A header that comes again, word for word and straight after a record, begins a page and no table."""
    follows_record = _largest(features, "row_gap_above", "row_any_sum-1", "row_lead_total-1") == 0
    follows_record &= _largest(features, "row_fullness-1") >= _NEARLY_AS_FULL * _largest(features, "row_fullness")
    edge_odds = edge_odds.copy()
    edge_odds[np.ix_(follows_record & (_largest(features, "row_repeats_earlier") > 0), [TOP, FIRST_DOWN])] = _RULED_OUT
    return edge_odds


def _largest(features: Bytes, *names: str) -> Bytes:
    return np.asarray(features[:, [_COLUMN_OF[name] for name in names]].max(axis=1))
