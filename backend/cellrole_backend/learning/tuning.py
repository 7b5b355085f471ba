"""Trains all of a model's weights on, from a team's labelled sheets.

Generated sheets are mixed in as anchors, labelled as the model read them before, or one odd sheet would change how all
others are read. Where the team's sheets agree on another convention, the anchors allow it.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning import starter
from cellrole_backend.learning.model import Model, first_model
from cellrole_backend.learning.network import Network
from cellrole_backend.learning.network_fitting import Schedule, fit_network
from cellrole_backend.learning.rearranging import without
from cellrole_backend.learning.structure_model import StructureModel, logistic
from cellrole_backend.learning.truth import EncodedSheet, Truth
from cellrole_backend.learning.variants import lookalike_of
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_NAMES, DEFAULT_ROLES, CellRoles, RoleSet
from cellrole_converters.samples import generate_training_samples
from cellrole_converters.sheet import Indices

_SCHEDULE = Schedule(steps=40, batch_cells=700, learning_rate=0.001)
# A high rate shakes what the model knows, so only labels that differ in nearly every table get all of it.
_WRONG_SHARES, _RATE_SHARES = (0.5, 0.85), (0.3, 1.0)
_RATE_SHARE_FOR_RELATIVES = 0.5
_STEPS_A_SHEET, _MOST_STEPS = 8, 400
_LOOKALIKES = 3  # of each sheet
_ORDINARY_GROUPS, _MOST_GROUPS = 300, 2_000  # a larger sheet comes up less often, or loses its middle
_MOST_ANCHORS, _ANCHOR_SEED = 200, 100_000  # there is one for each step
TRUSTED_SHEETS = 5  # from so many on, they weigh as much as the anchors; fewer weigh the square of their share
_FEWEST_FOR_A_CONVENTION = 3  # sheets with the same correction
_CONVENTION_SHARE = 0.5  # of the sheets on which the model gave the role that they correct


class TuningSheet(NamedTuple):
    """A labelled sheet with some variants, ready to train on."""

    encoded: list[EncodedSheet]
    corrections: Indices  # (default roles, the team's roles): how many cells were read as one and have the other
    wrong_share: float  # of its tables, in their boxes or their roles

    @classmethod
    def of(cls, truth: Truth, guessed: CellRoles, guessed_boxes: Sequence[Box]) -> Self:
        """`guessed` has the bases of the roles that the model gave the cells of `truth` by itself."""
        random, truths = np.random.default_rng(len(truth.sheet)), [truth]
        if len(truth.sheet) <= _MOST_GROUPS:
            truths += [lookalike_of(truth, random) for _ in range(_LOOKALIKES)]
            if plain := _without_corrected_lines(truth, truth.roles != guessed):
                truths[-1:] = [plain, lookalike_of(plain, random), lookalike_of(plain, random)]
        corrections = np.array([truth.allowed[guessed == base].sum(axis=0) for base in range(len(DEFAULT_NAMES))])
        is_changed, boxes = truth.roles != guessed, truth.boxes
        n_right = sum(not is_changed[truth.sheet.cells_in(box)].any() for box in set(boxes) & set(guessed_boxes))
        wrong_share = 1 - n_right / max(len(boxes), len(guessed_boxes)) if boxes or guessed_boxes else 0
        return cls([_without_middle(EncodedSheet.of(each)) for each in truths], corrections, wrong_share)


def _without_corrected_lines(truth: Truth, is_corrected: NDArray[np.bool_]) -> Truth | None:
    """Delete the rows and columns that people corrected, if there are any.

    From the sheet alone, a remark in the last row would teach that every last row is one.
    """
    rows, columns = (
        np.flatnonzero(np.bincount(lines, is_corrected) > np.bincount(lines) / 2).astype(np.int32)
        for lines in (truth.sheet.rows, truth.sheet.columns)
    )
    rest = without(truth, rows, columns)
    return rest if 0 < len(rest.sheet) < len(truth.sheet) else None


def tuned(model: Model, sheets: Sequence[TuningSheet], seed: int, is_for_relatives: bool = False) -> Model:
    """Give the model with its sheet network trained on, and its classifier too if that takes the network's context.

    A model that `is_for_relatives` of these sheets can harm no others, and so trusts even a single one.
    """
    if not (sheets := sheets if is_for_relatives else _without_oddities(model.role_set, sheets)):
        return model
    reader = model if model.takes_context else first_model(model.role_set, starter.load_starter())
    assert isinstance(reader.classifier, Network)
    structure, allowed = starter.structure_of(reader), _allowed_in_anchors(model.role_set, sheets)
    steps = min(_SCHEDULE.steps + _STEPS_A_SHEET * len(sheets), _MOST_STEPS)
    anchors = [_as_read_by(reader, structure, _anchor(number), allowed) for number in range(min(steps, _MOST_ANCHORS))]
    encoded = [each for sheet in sheets for each in sheet.encoded]
    weights = np.array(
        [min(1, _ORDINARY_GROUPS / len(e.rows)) ** 0.5 / len(s.encoded) for s in sheets for e in s.encoded]
    )
    trust = 1 if is_for_relatives else min(1, len(sheets) / TRUSTED_SHEETS) ** 2
    of_anchors = np.full(len(anchors), weights.sum() / trust / len(anchors))
    chances = np.append(weights, of_anchors)
    classifier, structure = fit_network(
        reader.classifier,
        structure,
        encoded + anchors,
        chances / chances.sum(),
        _SCHEDULE._replace(steps=steps, learning_rate=_learning_rate(model.role_set, sheets, is_for_relatives)),
        np.random.default_rng(seed),
    )
    return replace(model, classifier=classifier if model.takes_context else model.classifier, structure=structure)


def _learning_rate(role_set: RoleSet, sheets: Sequence[TuningSheet], is_for_relatives: bool) -> float:
    is_used = np.any([sheet.corrections.any(axis=0) for sheet in sheets], axis=0)
    if (is_used & ~np.isin(role_set.names, DEFAULT_NAMES)).any():
        return _SCHEDULE.learning_rate
    wrong_share = sum(sheet.wrong_share for sheet in sheets) / (len(sheets) + 1)  # as if one more sheet were right
    share = max(
        float(np.interp(wrong_share, _WRONG_SHARES, _RATE_SHARES)), is_for_relatives * _RATE_SHARE_FOR_RELATIVES
    )
    return share * _SCHEDULE.learning_rate


def _without_oddities(role_set: RoleSet, sheets: Sequence[TuningSheet]) -> list[TuningSheet]:
    """Leave each sheet to its template in which most cells were corrected in a way that few other sheets bear out."""
    is_rare = np.sum([sheet.corrections > 0 for sheet in sheets], axis=0) < _FEWEST_FOR_A_CONVENTION
    is_odd = is_rare & ~_has_base(role_set)
    return [sheet for sheet in sheets if 2 * sheet.corrections[is_odd].sum() <= sheet.corrections.sum()]


def _has_base(role_set: RoleSet) -> NDArray[np.bool_]:
    return np.asarray(np.array(DEFAULT_NAMES)[:, None] == np.array(role_set.bases))


def _allowed_in_anchors(role_set: RoleSet, sheets: Sequence[TuningSheet]) -> NDArray[np.bool_]:
    """Give the further roles that a cell of each default role may have, as (default roles, the team's roles)."""
    corrections = np.array([sheet.corrections > 0 for sheet in sheets])
    least = np.maximum(_CONVENTION_SHARE * corrections.any(axis=2).sum(axis=0), _FEWEST_FOR_A_CONVENTION)
    return np.asarray(
        (_has_base(role_set) & corrections.any(axis=(0, 1))) | (corrections.sum(axis=0) >= least[:, None])
    )


def _as_read_by(
    model: Model, structure: StructureModel, anchor: EncodedSheet, allowed: NDArray[np.bool_]
) -> EncodedSheet:
    """Give the anchor with the model's own probabilities as its truth, so that it teaches nothing but to stay."""
    table = structure.with_context(anchor)
    probabilities = model.classifier.probabilities(table)
    roles = probabilities.argmax(axis=1).astype(np.int8)
    bases, is_own = model.role_set.to_base(roles), roles[:, None] == np.arange(len(model.role_set))
    allowed, edges = is_own | allowed[bases], logistic(structure.edge_odds(table))
    kept = probabilities * (allowed == is_own).all(axis=1, keepdims=True)
    return anchor._replace(roles=bases, allowed=allowed, kept=kept, edges=edges)


@cache
def _anchor(number: int) -> EncodedSheet:
    (each,) = generate_training_samples(1, _ANCHOR_SEED + number)
    return EncodedSheet.of(Truth.of(each.sheet, DEFAULT_ROLES, each.roles(DEFAULT_ROLES), each.labels.boxes, True))


def _without_middle(sheet: EncodedSheet) -> EncodedSheet:
    if len(sheet.rows) <= _MOST_GROUPS:
        return sheet
    kept = np.arange(-_MOST_GROUPS // 2, _MOST_GROUPS // 2) % len(sheet.rows)
    return EncodedSheet._make(array[np.sort(kept)] for array in sheet)
