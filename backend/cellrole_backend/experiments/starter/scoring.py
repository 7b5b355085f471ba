"""Fits the scorer of boxes and the confidence. Both learn from what a network says of sheets that it has not seen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from cellrole_backend.experiments.starter.training_data import NO_FOLD, Original, generated_originals, with_variants
from cellrole_backend.learning.evidence import gather_evidence
from cellrole_backend.learning.forest import LEAF, Forest
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.table_scorer import BIAS, PARTS, TableScorer
from cellrole_backend.learning.truth import Truth
from cellrole_backend.structure.candidates import find_candidates
from cellrole_backend.structure.clues import gather_clues
from cellrole_backend.structure.reading import read_alone
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DERIVED, HEADER

T = TypeVar("T")

_VARIANTS = 2  # of each real sheet
_GENERATED_SHARE, _GENERATED_WEIGHT = 0.25, 0.3  # of the number that the networks learn from; and of each
_HELD_OUT_SEED = 1_000
_MOST_WRONG_BOXES = 40  # of one sheet; these then stand for the others
_BOOSTING = {
    "max_iter": 300,
    "learning_rate": 0.055,
    "max_leaf_nodes": 16,
    "min_samples_leaf": 30,
    "l2_regularization": 3,
    "max_features": 0.15,
    "max_bins": 63,
    "early_stopping": False,
    "random_state": 0,
}


class Cases(NamedTuple):
    """Some clues, with whether what they describe was right."""

    names: tuple[str, ...]
    clues: NDArray[np.float32]  # (cases, names)
    is_right: NDArray[np.bool_]
    weights: NDArray[np.float64]

    @classmethod
    def joined(cls, parts: Sequence["Cases"]) -> "Cases":
        """Make one of several, which have the same names."""
        return cls(parts[0].names, *(np.concatenate(each) for each in zip(*(part[1:] for part in parts), strict=True)))


def with_scorers(
    networks: Mapping[int, Model], by_fold: Mapping[int, Sequence[Original]], generated: int, processes: int
) -> dict[int, Model]:
    """Give each network a scorer, which has not seen the fold that the network has not seen.

    Every network but that under NO_FOLD reads its own fold. Each also reads some generated sheets that are new to it.
    """
    run, folds, count = Parallel(processes), list(networks), int(generated * _GENERATED_SHARE) // len(networks) + 1

    def of_others(found: Sequence[T]) -> Iterator[list[T]]:
        return (
            [each for other, each in zip(folds, found, strict=True) if other != fold or other == NO_FOLD]
            for fold in folds
        )

    boxes = run(delayed(_held_out_boxes)(networks[fold], by_fold.get(fold, ()), fold, count) for fold in folds)
    trees = run(delayed(fit_trees)(Cases.joined(each)) for each in of_others(boxes))
    scorers = [TableScorer(boxes[0].names, each, {}) for each in trees]
    models = [replace(networks[fold], scorer=scorer) for fold, scorer in zip(folds, scorers, strict=True)]
    tables = run(
        delayed(_held_out_tables)(model, by_fold.get(fold, ()), count * (fold == NO_FOLD))
        for fold, model in zip(folds, models, strict=True)
    )
    starters = {}
    for fold, model, scorer, seen in zip(folds, models, scorers, of_others(tables), strict=True):
        weights = {
            part: fit_regression(Cases.joined([c for name, c in chain(*seen) if name == part])) for part in PARTS
        }
        starters[fold] = replace(model, scorer=replace(scorer, weights=weights))
    return starters


def _held_out_boxes(model: Model, originals: Sequence[Original], fold: int, generated: int) -> Cases:
    seed = _HELD_OUT_SEED + fold
    real = with_variants([each for each in originals if each.truth.has_boxes], _VARIANTS, seed)
    sheets = chain(real, generated_originals(generated, seed, generated * _GENERATED_WEIGHT))
    return Cases.joined([cases for truth, weight, _ in sheets for cases in box_cases(model, truth, weight)])


def _held_out_tables(model: Model, originals: Sequence[Original], generated: int) -> list[tuple[str, Cases]]:
    """Only sheets as they are, and in the default convention, tell how often users' tables will be right."""
    real = [each for each in originals if each.truth.has_boxes and each.weight == 1]
    sheets = chain(real, generated_originals(generated, _HELD_OUT_SEED // 2, generated * _GENERATED_WEIGHT))
    return [case for truth, weight, _ in sheets for case in confidence_cases(model, truth, weight)]


def box_cases(model: Model, truth: Truth, weight: float) -> Iterator[Cases]:
    """Give the boxes that are proposed on a sheet, if there are any."""
    sheet, true_boxes = truth.sheet, set(truth.boxes)
    boxes, names, clues = find_candidates(
        sheet, model.role_set, gather_evidence(model, sheet), np.ones(len(sheet), bool)
    )
    if len(boxes):
        is_right = np.array([Box(*box) in true_boxes for box in boxes.tolist()])
        share = min(1, _MOST_WRONG_BOXES / len(boxes))
        is_kept = is_right | (np.random.default_rng(len(boxes)).random(len(boxes)) < share)
        weights = np.where(is_right, 1, 1 / share) * weight / max(len(true_boxes), 1) ** 0.5
        yield Cases(names, clues[is_kept], is_right[is_kept], weights[is_kept])


def confidence_cases(model: Model, truth: Truth, weight: float) -> Iterator[tuple[str, Cases]]:
    """Give the parts of each table that the model finds, up to the first that is wrong."""
    reading, true_boxes = read_alone(model, truth.sheet), set(truth.boxes)
    tables, roles = reading.structure.tables, reading.structure.roles
    for table, clues in zip(tables, gather_clues(reading), strict=True):
        cells = truth.sheet.cells_in(table.box)
        lines_agree = [((truth.roles == role) == (roles == role))[cells].all() for role in (HEADER, DERIVED)]
        for part, is_right in zip(PARTS, (table.box in true_boxes, *lines_agree), strict=True):
            if values := clues.get(part):
                case = (
                    np.array([[*values.values()]], np.float32),
                    np.array([is_right]),
                    np.array([weight / len(tables) ** 0.5]),
                )
                yield part, Cases(tuple(values), *case)
            if not is_right:
                break


def fit_trees(cases: Cases) -> Forest:
    """Fit boosted trees whose leaves add up to the log odds that a box is right."""
    fitted = HistGradientBoostingClassifier(**_BOOSTING).fit(cases.clues, cases.is_right, sample_weight=cases.weights)
    trees = [predictor.nodes for (predictor,) in fitted._predictors]  # scikit-learn has no public way to them
    sizes, nodes = np.array([len(tree) for tree in trees]), np.concatenate(trees)
    is_inner, thresholds = nodes["is_leaf"] == 0, nodes["num_threshold"].astype(np.float32)
    return Forest(
        (sizes.cumsum() - sizes).astype(np.int32),
        np.where(is_inner, nodes["feature_idx"], LEAF).astype(np.int16),
        np.where(thresholds > nodes["num_threshold"], np.nextafter(thresholds, -np.inf), thresholds),
        (is_inner * np.concatenate([tree["right"] - np.arange(len(tree)) for tree in trees])).astype(np.int32),
        (nodes["value"][~is_inner, None] + fitted._baseline_prediction / len(trees)).astype(np.float32),
    )


def fit_regression(cases: Cases) -> dict[str, float]:
    """Fit the weights of one part of the confidence. One imagined case of each outcome keeps them finite."""
    clues: Any = np.vstack([cases.clues, *[cases.clues.mean(axis=0)] * 2])
    fitted = LogisticRegression().fit(clues, [*cases.is_right, True, False], sample_weight=[*cases.weights, 1, 1])
    return dict(
        zip(
            (BIAS, *cases.names),
            np.append(fitted.intercept_, fitted.coef_).astype(float).round(4).tolist(),
            strict=True,
        )
    )
