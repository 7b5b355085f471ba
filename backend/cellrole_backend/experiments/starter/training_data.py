"""The starter's training sheets with their variants, and how often each is to come up."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from cellrole_backend.experiments.simulation import folds_of
from cellrole_backend.learning.model import sheet_hash
from cellrole_backend.learning.truth import EncodedSheet, Truth
from cellrole_backend.learning.variants import variant_of
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.labels import paint
from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.samples import generate_training_samples

NO_FOLD = -1
_GENERATED_SEED = 9001
_GENERATED_WEIGHT = 450  # of all generated sheets together, against 1 for a real sheet in the default convention
_OTHER_CONVENTION_WEIGHT = 0.3
_ORIGINAL_SHARE = 0.25  # of a sheet's weight; its variants have the rest
_ORDINARY_CELLS = 2_000  # a larger sheet gets fewer variants, as they take long to describe
_ORDINARY_GROUPS, _MOST_GROUPS = 400, 2_500  # a larger folded sheet comes up less often, or never


class Corpus(NamedTuple):
    """Labelled sheets, with what loosens their labels if those follow another convention than Cellrole's."""

    sheets: Sequence[LabelledSheet]
    loosen: Callable[[Truth], Truth] | None = None


class TrainingSheet(NamedTuple):
    """A training sheet or one of its variants. Its weight says how often it is drawn."""

    encoded: EncodedSheet
    weight: float
    fold: int
    sheet_hash: str  # of the sheet that it is a variant of; empty for a generated one


class _Original(NamedTuple):
    truth: Truth
    weight: float
    sheet_hash: str


def truth_of(labelled: LabelledSheet, has_boxes: bool) -> Truth:
    """Take a corpus's sheet in the default roles. `has_boxes` tells whether the corpus marks tables at all."""
    roles = paint(labelled.sheet, labelled.ranges, DEFAULT_ROLES)
    return Truth.of(labelled.sheet, DEFAULT_ROLES, roles, labelled.boxes, has_boxes)


def training_entries(
    corpora: Sequence[Corpus], variants: int, generated: int, processes: int = 1
) -> list[TrainingSheet]:
    """Describe every sheet and its variants. A variant borrows only from its own fold, so a fold can be left out."""
    by_fold: dict[int, list[_Original]] = {}
    seen: set[str] = set()
    for sheets, loosen in corpora:
        has_boxes = any(each.boxes for each in sheets)
        for labelled, fold in zip(sheets, folds_of(sheets), strict=True):
            if (name := sheet_hash(labelled.sheet)) not in seen:  # the first corpus that has a sheet counts
                seen.add(name)
                truth = truth_of(labelled, has_boxes)
                truth, weight = (loosen(truth), _OTHER_CONVENTION_WEIGHT) if loosen else (truth, 1.0)
                by_fold.setdefault(fold, []).append(_Original(truth, weight, name))
    jobs = [delayed(_fold_entries)(originals, fold, variants) for fold, originals in sorted(by_fold.items())]
    return [*chain(*Parallel(processes)([*jobs, delayed(_generated_entries)(generated)]))]


def _fold_entries(originals: list[_Original], fold: int, variants: int) -> list[TrainingSheet]:
    random = np.random.default_rng(abs(fold))
    donors = [each.truth for each in originals if each.weight == 1 and len(each.truth.sheet) <= _ORDINARY_CELLS]

    def entries(truth: Truth, weight: float, name: str) -> Iterator[TrainingSheet]:
        count = int(variants * weight * min(1, _ORDINARY_CELLS / len(truth.sheet)))
        shares = [_ORIGINAL_SHARE, *[(1 - _ORIGINAL_SHARE) / count] * count] if count else [1]
        sheets = chain([truth], (variant_of(truth, donors or [truth], random) for _ in range(count)))
        for encoded, share in zip(map(EncodedSheet.of, sheets), shares, strict=True):
            if (groups := len(encoded.rows)) <= _MOST_GROUPS:
                yield TrainingSheet(encoded, weight * share * min(1, _ORDINARY_GROUPS / groups) ** 0.5, fold, name)

    return [entry for original in originals for entry in entries(*original)]


def _generated_entries(count: int) -> list[TrainingSheet]:
    truths = (truth_of(each, has_boxes=True) for each in generate_training_samples(count, _GENERATED_SEED))
    return [TrainingSheet(EncodedSheet.of(truth), _GENERATED_WEIGHT / count, NO_FOLD, "") for truth in truths]
