"""Adjusts any model's answers, so that a role that is costly to get wrong needs some support in the sheet.

A record that is taken for a total drops out of every sum, and one that is taken for a heading gives others a group
that they do not have. So each missing kind of support lowers a role's odds by some steps, and a proof raises them. A
model that is sure, or a team's labels, can overcome that.
"""

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.edges import FIRST_DOWN, LAST_ACROSS, LEFT, RIGHT, TOP
from cellrole_backend.learning.forest import Scores
from cellrole_converters.features.description import FEATURE_NAMES
from cellrole_converters.features.scales import HALF, Bytes
from cellrole_converters.features.sums.features import LIKELY_BYTE
from cellrole_converters.roles import RoleSet

_STEP = 0.3  # the factor on a role's odds
_STEPS_FOR_NO_SUM, _STEPS_FOR_A_PARENT, _STEPS_BESIDE_A_TOTAL = 3, 2, 6
_PROVEN_SHARE = 0.4  # of the bold rows above plain ones, for all of them to be parents
_WITHHELD_SHARE = 0.03  # with more signs for a missing value among the cells, a true total may well not add up
_RULED_OUT = -6.0  # log odds
_NEARLY_AS_FULL = 0.75  # as the row below
_TINY = 1e-12  # keeps a divisor from being 0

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
    """Adjust the probabilities, (groups, roles), by the support that each role has.

    All arrays have a row for each group, in row-major order. What one role inside tables loses goes to the others
    inside tables.
    """
    indent = _largest(features, "row_indent_to_below")
    is_checkable = bool(np.count_nonzero(_largest(features, "missing")) / len(features) < _WITHHELD_SHARE)
    is_parent = _parents(features, indent, is_checkable)
    is_unproven = ~is_parent & (_largest(features, "row_sum_strength", "sum_strength_across") < LIKELY_BYTE)
    is_unnamed = is_unproven & (_largest(features, *_TOTAL_NAMES) == 0)
    looks_plain = (_largest(features, *_HEADING_LOOKS) == 0) & (indent == HALF)
    opens_in_words = (edge_odds[:, TOP] > 0) & (_largest(features, "row_numeric", "row_date", "row_single") == 0)
    of_totals = _STEPS_FOR_A_PARENT * is_parent - _STEPS_FOR_NO_SUM * (is_unproven & is_checkable) - is_unnamed
    support = {
        "derived": np.where(_lies_beside_a_total(edge_odds, features), -_STEPS_BESIDE_A_TOTAL, of_totals),
        "group_header": -1 * looks_plain,
        "header": opens_in_words,
    }
    bases = np.array(role_set.bases)
    steps = sum(amounts[:, None] * (bases == base) for base, amounts in support.items())
    adjusted = probabilities * role_set.in_tables / _STEP**steps
    adjusted *= (probabilities @ role_set.in_tables + _TINY)[:, None] / (adjusted.sum(axis=1, keepdims=True) + _TINY)
    return np.where(role_set.in_tables, adjusted, probabilities).astype(np.float32)


def _lies_beside_a_total(edge_odds: Scores, features: Bytes) -> NDArray[np.bool_]:
    """Mark cells whose row looks like a total only because of what another table holds in that row."""
    begins_row = _largest(features, "across_before") == 0
    starts = (edge_odds[:, LEFT] > 0) | begins_row
    starts[0] = True
    is_borne_out = (_largest(features, "sum_strength_down") >= LIKELY_BYTE) | (_largest(features, "total_word") > 0)
    in_own_table = np.logical_or.reduceat(is_borne_out, starts.nonzero()[0])[starts.cumsum() - 1]
    row_of = begins_row.cumsum()
    in_row = np.bincount(row_of, is_borne_out)[row_of] > 0
    return np.asarray(in_row & ~in_own_table & (_largest(features, "sum_strength_across") < LIKELY_BYTE))


def _parents(features: Bytes, indent: Bytes, is_checkable: bool) -> NDArray[np.bool_]:
    """Mark rows that stand out above their parts, and add them up or look like the other rows that do.

    Withheld or perturbed figures keep some parents from adding up, while their siblings still do.
    """
    is_proven = _largest(features, "row_sum_before_parts") >= LIKELY_BYTE
    is_over_indent = indent < HALF
    is_over_plain = (_largest(features, "row_bold+1") == 0) & (_largest(features, "row_numeric+1") > 0)
    has_figures = _largest(features, "row_is_numeric") > 0
    is_bold = (_largest(features, "row_lead_bold") > 0) & has_figures & (is_over_indent | is_over_plain)
    are_often_proven = np.count_nonzero(is_bold & is_proven) > _PROVEN_SHARE * np.count_nonzero(is_bold)
    indents_mean_sums = not is_checkable and (is_proven & is_over_indent).any()
    return np.asarray((is_over_indent & (is_proven | (has_figures & indents_mean_sums))) | (is_bold & are_often_proven))


def cautious_edges(edge_odds: Scores, features: Bytes) -> Scores:
    """Lower the log odds, (groups, EDGE_NAMES), of two kinds of edge that would cut a table apart.

    A header that comes again, word for word and straight after a record, begins a page and not a table. A single column
    with others to its right holds their row labels, and is no table of its own.
    """
    follows_record = _largest(features, "row_gap_above", "row_any_sum-1", "row_lead_total-1") == 0
    follows_record &= _largest(features, "row_fullness-1") >= _NEARLY_AS_FULL * _largest(features, "row_fullness")
    edge_odds = edge_odds.copy()
    begins_page = follows_record & (_largest(features, "row_repeats_earlier") > 0)
    edge_odds[begins_page, TOP] = edge_odds[begins_page, FIRST_DOWN] = _RULED_OUT
    is_row_label = (edge_odds[:, LEFT] > 0) & (_largest(features, "across_after") > 0)
    for edge in (RIGHT, LAST_ACROSS):
        edge_odds[is_row_label, edge] += _RULED_OUT
    return edge_odds


def _largest(features: Bytes, name: str, *others: str) -> Bytes:
    """Give each group the largest of the named features."""
    largest = features[:, _COLUMN_OF[name]]
    for other in others:
        largest = np.maximum(largest, features[:, _COLUMN_OF[other]])
    return largest
