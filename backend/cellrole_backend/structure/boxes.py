"""Chooses a sheet's tables among the proposed boxes: the best first, and none that overlaps a better one."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.evidence import Evidence
from cellrole_backend.learning.forest import Scores
from cellrole_backend.learning.structure_model import logistic
from cellrole_backend.learning.table_scorer import TableScorer
from cellrole_backend.structure.candidates import Candidates, find_candidates
from cellrole_backend.structure.grid import Mask
from cellrole_backend.structure.profiles import Boxes
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.roles import RoleSet
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import OtherReading

_LEAST_ODDS = -1.4  # log odds, of a box that is taken on its score alone
_SURELY_TABULAR, _FEWEST_KEPT = 0.8, 20  # so many cells that are so likely to be in a table get one, whatever its score
_LIKELY = 0.5
_LEAST_JOINING_ODDS, _LEAST_RIVAL_ODDS = -2.5, -4.0
_SIDE_CLUES = ("rows_first_start", "columns_first_start", "rows_last_end", "columns_last_end")
_MOST_RIVALS = 3  # for each table
_MOST_DISPLACED = 100  # tables, by one other reading


class ChosenBox(NamedTuple):
    """How a box scored, and how else its cells might be read."""

    odds: float
    rival_odds: float  # of the best other box that overlaps it
    others: list[OtherReading]  # the likeliest first
    weakest_side: int | None  # a position in Box; None if the model doubts the cells more than any side


def choose_boxes(
    scorer: TableScorer, sheet: Sheet, role_set: RoleSet, evidence: Evidence, is_given: Mask, drawn: Sequence[Box]
) -> dict[Box, ChosenBox]:
    """Find the tables beside those that people have `drawn`.

    Cells that they gave a table's role get a table too, unless they cut those off one.
    """
    is_tabular = (evidence.probabilities @ role_set.in_tables > _SURELY_TABULAR)[evidence.group_of]
    is_claimed = is_given & is_tabular
    is_free, is_cut_off = np.ones(len(sheet), bool), np.zeros(len(sheet), bool)

    def search(taken: Sequence[Box]) -> dict[Box, ChosenBox]:
        found = find_candidates(sheet, role_set, evidence, is_free)
        if not len(found.boxes):
            return {}
        odds, clue = scorer.box_odds(found.names, found.clues), found.clue
        is_solid = (clue("rows_mean_tabular") > _SURELY_TABULAR) & (clue("rows_count") > 1)
        is_worthy = (odds > _LEAST_ODDS) | (is_solid & (clue("rows_cells") >= _FEWEST_KEPT))
        is_worthy &= (clue("rows_count") > 1) | (clue("rows_first_header") > _LIKELY)  # one row can only be names
        # What a person cut off a table is a table only if it has a header and records of its own.
        stands_alone = is_solid & (clue("columns_count") > 1) & (clue("rows_first_header") > _SURELY_TABULAR)
        stands_alone &= clue("rows_last_header") < _SURELY_TABULAR

        def is_accepted(index: int) -> bool:
            cells = sheet.cells_in(Box(*found.boxes[index].tolist()))
            return bool(stands_alone[index] if is_cut_off[cells].any() else is_worthy[index] or is_claimed[cells].any())

        is_allowed = np.ones(len(odds), bool)
        for box in taken:
            is_allowed &= ~_overlapping(found.boxes, np.array(box))
        is_open = is_allowed & (is_worthy | stands_alone | is_claimed.any())
        best = list(_best_apart(found.boxes, odds, is_open, is_accepted))
        return _with_rivals(found, odds, best if taken else _joined(found, odds, best))

    chosen = search(())
    for box in [box for box in chosen if any(overlap(box, other) for other in drawn)]:
        is_cut_off[sheet.cells_in(box)] = True
        del chosen[box]
    newest = [*drawn, *chosen]
    while newest:  # a box that was proposed beside a better one may have lost its place by a single line
        for box in newest:
            is_free[sheet.cells_in(box)] = False
        if not (is_free & (is_claimed | is_cut_off)).any() and np.count_nonzero(is_free & is_tabular) < _FEWEST_KEPT:
            break
        chosen |= (more := search([*drawn, *chosen]))
        newest = list(more)
    return chosen


def _overlapping(boxes: Boxes, box: Indices) -> NDArray[np.bool_]:
    tops, lefts, bottoms, rights = boxes.T
    return np.asarray((tops < box[2]) & (box[0] < bottoms) & (lefts < box[3]) & (box[1] < rights))


def _best_apart(
    boxes: Boxes, odds: Scores, is_open: Mask, is_accepted: Callable[[int], bool] = lambda _: True
) -> Iterator[int]:
    order = np.flatnonzero(is_open)[np.argsort(-odds[is_open], kind="stable")]
    boxes, is_left = np.asfortranarray(boxes[order]), np.ones(len(order), bool)
    for rank, index in enumerate(order.tolist()):
        if is_left[rank] and is_accepted(index):
            is_left[rank:] &= ~_overlapping(boxes[rank:], boxes[rank])
            yield index


def _joined(found: Candidates, odds: Scores, chosen: list[int]) -> list[int]:
    """Take a box in place of the chosen ones within it, if it beats their cells' mean score.

    One page of a printed report may score best of all, and leave no good box for the others.
    """
    boxes, sizes = np.asfortranarray(found.boxes), found.clue("rows_cells") * found.clue("rows_mean_tabular")
    is_chosen, is_rival = np.bincount(chosen, minlength=len(odds)) > 0, odds > _LEAST_RIVAL_ODDS
    for whole in np.argsort(-odds, kind="stable")[: np.count_nonzero(odds > _LEAST_JOINING_ODDS)].tolist():
        if is_chosen[whole] or sizes[whole] <= 0:
            continue
        near = np.flatnonzero(_overlapping(boxes, boxes[whole]))
        is_within = _within(boxes[near], boxes[whole]) & (near != whole)
        if is_chosen[near].any() and is_within[is_chosen[near]].all():
            ranks = np.where(is_chosen[near], np.inf, odds[near])
            parts = near[list(_best_apart(boxes[near], ranks, is_within & (is_chosen | is_rival)[near]))]
            unboxed = max(sizes[whole] - sizes[parts].sum(), 0)
            if odds[whole] > np.average([*odds[parts], _LEAST_RIVAL_ODDS], weights=[*sizes[parts], unboxed]):
                is_chosen[parts], is_chosen[whole] = False, True
    return list(np.flatnonzero(is_chosen))


def _within(boxes: Boxes, box: Indices) -> NDArray[np.bool_]:
    return np.asarray((boxes[:, :2] >= box[:2]).all(axis=1) & (boxes[:, 2:] <= box[2:]).all(axis=1))


def _with_rivals(found: Candidates, odds: Scores, chosen: list[int]) -> dict[Box, ChosenBox]:
    """Another reading takes a rival box, and fills what is left of the boxes that it displaces."""
    is_rival = odds > _LEAST_RIVAL_ODDS
    is_rival[chosen] = False
    boxes, all_rivals = (np.asfortranarray(found.boxes[each]) for each in (chosen, is_rival))
    all_odds, result = odds[is_rival], {}
    weakest = np.argmin([found.clue(name)[chosen] for name in (*_SIDE_CLUES, "rows_mean_tabular")], axis=0).tolist()
    for box, own_odds, side in zip(boxes, odds[chosen].tolist(), weakest, strict=True):
        is_near = _overlapping(all_rivals, box)
        rivals, rival_odds = all_rivals[is_near], all_odds[is_near]
        is_within = _within(rivals, box)
        others: dict[tuple[Box, ...], OtherReading] = {}
        for rival in np.argsort(-rival_odds, kind="stable")[:_MOST_RIVALS].tolist():
            displaced = _as_boxes(boxes[_overlapping(boxes, rivals[rival])][: _MOST_DISPLACED + 1])
            rest = _best_apart(rivals, rival_odds, is_within & ~_overlapping(rivals, rivals[rival]))
            new = _as_boxes(rivals[[rival, *rest]])
            if len(displaced) <= _MOST_DISPLACED:
                others.setdefault(new, OtherReading(displaced, new, float(logistic(rival_odds[rival]))))
        best = float(rival_odds.max(initial=_LEAST_RIVAL_ODDS))
        weakest_side = side if side < len(_SIDE_CLUES) else None
        result[Box(*box.tolist())] = ChosenBox(own_odds, best, list(others.values()), weakest_side)
    return result


def _as_boxes(boxes: Boxes) -> tuple[Box, ...]:
    return tuple(sorted(map(Box._make, boxes.tolist())))
